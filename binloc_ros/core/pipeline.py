"""The whole loop, from two ears' samples to a command for the neck."""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.frames import SAMPLE_RATE, Frames
from binloc_ros.core.hearing.localiser import Localiser, TrainedModel
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.tracking.tracker import Tracker
from binloc_ros.core.turning.controller import HeadCommand, HeadController
from binloc_ros.core.turning.settings import TurnSettings


class Update(NamedTuple):
    """What one block of audio brought."""

    frames: Frames
    states: list[TrackState]
    command: HeadCommand | None


class Pipeline:
    """Localiser, tracker and head controller. Angles are in radians and stamps in nanoseconds."""

    def __init__(
        self,
        model: TrainedModel,
        sample_rate: int = SAMPLE_RATE,
        tracker: TrackerSettings | None = None,
        turning: TurnSettings | None = None,
        ears: EarSettings | None = None,
    ) -> None:
        self.localiser = Localiser(model, sample_rate, ears)
        self.tracker = Tracker(tracker)
        self.controller = HeadController(turning)

    def push(self, samples: np.ndarray, stamp_ns: int | None = None) -> Update:
        """Hear a block [n, 2] of any length, whose first sample was taken at `stamp_ns`."""
        # Where does speech come from, as seen from the nose?
        frames = self.localiser.push(samples, stamp_ns)
        # Who is in the room, given where the head was pointing?
        states = self.tracker.push(frames)
        # Would a turn settle front against back, or face the speaker?
        command = None
        for state in states:
            command = self.controller.push(state) or command
        if command and self.localiser.ears.reverse_neck:
            command = command._replace(angle=-command.angle)
        return Update(frames, states, command)

    def push_head(self, stamp_ns: int | np.ndarray, angle: float | np.ndarray) -> None:
        """One reading of the neck's angle, or arrays of them."""
        ears = self.localiser.ears
        angle = angle if isinstance(angle, float) else np.asarray(angle, float)
        self.tracker.push_head(stamp_ns, ears.head_angle(angle))
        self.controller.push_head(stamp_ns, -angle if ears.reverse_neck else angle)

    def push_base(self, stamp_ns: int | np.ndarray, yaw: float | np.ndarray) -> None:
        """One reading of the base's yaw, or arrays of them."""
        self.tracker.push_base(stamp_ns, yaw)

    def push_robot_speaking(self, stamp_ns: int, speaking: bool) -> None:
        """From this moment the robot speaks, or is silent."""
        self.tracker.push_robot_speaking(stamp_ns, speaking)

    def flush(self) -> Update:
        """At the end of a recording, the states that are still waiting for head angles."""
        return Update(Frames.join([]), self.tracker.flush(), None)

    def reset(self) -> None:
        """Forget everything."""
        self.localiser.reset()
        self.tracker.reset()
        self.controller.reset()
