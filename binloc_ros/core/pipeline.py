"""The whole loop, from two ears' samples to a command for the neck."""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing.localiser import Localiser
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.tracking.tracker import Tracker
from binloc_ros.core.turning.controller import HeadCommand, HeadController


class Update(NamedTuple):
    """What one block of audio brought."""

    frames: Frames
    states: list[TrackState]
    command: HeadCommand | None


class Pipeline:
    """Three stages in a row. Angles are in radians and stamps in nanoseconds."""

    def __init__(self, localiser: Localiser, tracker: Tracker, controller: HeadController) -> None:
        self.localiser, self.tracker, self.controller = localiser, tracker, controller
        self.push_base, self.push_robot_speaking = tracker.push_base, tracker.push_robot_speaking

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
        return Update(frames, states, command)

    def push_head(self, stamp_ns: int | np.ndarray, angle: float | np.ndarray) -> None:
        """One reading of the neck's angle, or arrays of them."""
        self.tracker.push_head(stamp_ns, angle)
        self.controller.push_head(stamp_ns, angle)

    def flush(self) -> Update:
        """At the end of a recording, the states that are still waiting for head angles."""
        return Update(Frames.join([]), self.tracker.flush(), None)

    def reset(self) -> None:
        """Forget everything."""
        for stage in self.localiser, self.tracker, self.controller:
            stage.reset()
