"""From posteriors and head angles, in whatever blocks and order they come, to talkers."""

from collections import deque
from collections.abc import Callable

import numpy as np

from binloc_ros.core.attention.attention import Attention
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import Attend, Faces, Forget
from binloc_ros.core.frames import HOP_NS, Frames
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.tracking.body import Body, Readings
from binloc_ros.core.tracking.paper_filter import PaperFilter
from binloc_ros.core.tracking.pending import Pending
from binloc_ros.core.tracking.room_filter import RoomFilter
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.step import STEP_FRAMES, Pose, Step
from binloc_ros.core.tracking.talkers import TrackState

Namer = Callable[[TrackState], TrackState]


class Tracker:
    """Follows talkers in the fixed frame, and gives a `TrackState` for every 40 ms.

    Frames wait, for at most `max_wait_s` of audio, until head angles have caught up with them.
    With no head angles and no seats, the head's own frame is the fixed frame. `ears` says how the
    head is mounted on the neck.
    """

    _filter: RoomFilter | PaperFilter
    _start_ns: int
    _newest_ns: int | None

    def __init__(
        self, settings: TrackerSettings | None = None, ears: EarSettings | None = None
    ) -> None:
        self._settings = settings or TrackerSettings()
        self.body = Body(self.settings, ears or EarSettings())
        self.reset()
        self._compile()

    @property
    def settings(self) -> TrackerSettings:
        """They may be replaced at any time by others that differ only in the live ones."""
        return self._settings

    @settings.setter
    def settings(self, settings: TrackerSettings) -> None:
        for name, value, spec in settings.described():
            if not spec.live and value != getattr(self._settings, name):
                raise BinlocError(f"{name} cannot change while the tracker runs")
        self._settings = self.attention.settings = settings
        self._filter.configure(settings)

    def push(self, frames: Frames, name: Namer | None = None) -> list[TrackState]:
        """The states that these frames complete. Stamps that jump back start everything afresh.

        `name` gives each state its voices, which then count in the next.
        """
        states = []
        if len(frames):
            first_ns = frames.stamp_ns.item(0)
            if self._newest_ns is None or first_ns < self._newest_ns - HOP_NS:
                states = self.flush(name)
                self._restart(first_ns)
            self._block_ns, self._newest_ns = first_ns, frames.stamp_ns.item(-1)
            self._queue(frames)
        if self._waiting and self._newest_ns is not None:
            known_ns = self.body.known_until(self._start_ns, self._block_ns, self._newest_ns)
            states += self._advance(known_ns, name)
        return states

    def push_head(self, stamp_ns: int | np.ndarray, angle: float | np.ndarray) -> None:
        """One reading of the neck's angle, or arrays of them, in radians."""
        self.body.neck.push(stamp_ns, angle)

    def push_base(
        self, stamp_ns: int | np.ndarray, yaw: Readings, x: Readings = 0.0, y: Readings = 0.0
    ) -> None:
        """The pose of whatever carries the neck, or arrays of poses, in radians and metres."""
        self.body.push_base(stamp_ns, yaw, x, y)

    def push_robot_speaking(self, stamp_ns: int, speaking: bool) -> None:
        """From this moment the robot speaks, or is silent. It hears nobody while it speaks."""
        self.body.voice.push(stamp_ns, speaking)

    def expect(self, event: Faces | Attend | Forget) -> None:
        """Keep an event until the audio has reached its stamp. One that is late counts at once."""
        if isinstance(event, Faces):
            self._faces.push(event._replace(azimuth=np.ravel(event.azimuth).tolist()))
        else:
            self._requests.push(event)

    def flush(self, name: Namer | None = None) -> list[TrackState]:
        """The states that are still waiting for head angles, at the end of a recording."""
        return [] if self._newest_ns is None else self._advance(self._newest_ns, name)

    def reset(self) -> None:
        """Forget all talkers, frames and readings."""
        self.body.reset()
        self._faces: Pending[Faces] = Pending()
        self._requests: Pending[Attend | Forget] = Pending()
        self._newest_ns = None
        self._restart(0)

    def _restart(self, start_ns: int) -> None:
        kind = PaperFilter if self.settings.filter == "paper" else RoomFilter
        self._filter = kind(self.settings)
        self.attention = Attention(self.settings)
        self._start_ns = self._block_ns = start_ns
        self._done_ns = start_ns - HOP_NS
        self._partial, self._filled = Step.blank(), 0
        self._waiting: deque[tuple[int, Step]] = deque()

    def _queue(self, frames: Frames) -> None:
        """Cut frames into whole steps. They are copied, since they may have to wait."""
        taken, rows = 0, len(frames.count)
        if rows == STEP_FRAMES and not self._filled:  # The usual block.
            self._waiting.append((frames.stamp_ns.item(-1), Step.of(frames)))
            return
        while taken < rows:
            size = min(STEP_FRAMES - self._filled, rows - taken)
            step, part = self._partial, frames if size == rows else frames[taken : taken + size]
            target = slice(self._filled, self._filled + size)
            step.probability[target] = part.probability
            step.activity[target] = part.activity
            step.count[target] = part.count
            step.power[target] = part.power
            step.doubt, step.traits = part.doubt.item(-1), part.traits
            taken += size
            self._filled += size
            if self._filled == STEP_FRAMES:
                self._waiting.append((frames.stamp_ns.item(taken - 1), step))
                self._partial, self._filled = Step.blank(), 0

    def _advance(self, until_ns: int, name: Namer | None) -> list[TrackState]:
        states = []
        while self._waiting and self._waiting[0][0] <= until_ns:
            stamp_ns, step = self._waiting.popleft()
            self._apply_events(stamp_ns)
            pose = self.body.pose(self._done_ns, stamp_ns)
            power = sum(step.power.tolist()) / STEP_FRAMES
            state = self.attention.push(self._filter.step(step, pose), power, pose.dt)
            if name:
                state = name(state)
                if isinstance(self._filter, RoomFilter):
                    self._filter.hear_voices(state, step.traits)
            states.append(state)
            self._done_ns = stamp_ns
        return states

    def _apply_events(self, until_ns: int) -> None:
        for request in self._requests.take(until_ns):
            if isinstance(request, Attend):
                self.attention.attended = request.talker
            else:
                self._filter.forget()
                self.attention = Attention(self.settings)
        for stamp_ns, azimuths, from_nose in self._faces.take(until_ns):
            nose = self.body.nose(stamp_ns) if from_nose else 0.0
            self.attention.faces.see(stamp_ns, [nose + azimuth for azimuth in azimuths])

    def _compile(self) -> None:
        """Run every kernel once, so that no block of real audio has to wait for the compiler."""
        self._filter.step(Step.blank(), Pose(0, dt=1.0, base=0.0, neck=0.0, precision=1.0))
        self.push_head(np.zeros(1, np.int64), np.zeros(1))
        self.body.neck.angle_at(-1)
        self.body.neck.mean(0, 0)
        self.reset()
