"""What the robot knows of itself: its neck, its base and its own voice, lined up with the audio."""

import math
from collections import deque
from typing import NamedTuple

from binloc_ros.core.frames import HOP_NS
from binloc_ros.core.tracking.head_history import RESTART_NS, AngleHistory
from binloc_ros.core.tracking.settings import TrackerSettings

_ECHO_NS = 500_000_000
"""The robot's voice is still in the room, and in the model's memory, this long after it stops."""
_STALE_NS = 10**9
"""A neck that has not been read for this long may be anywhere."""
_LONGEST_STEP_S = 3600.0


class Pose(NamedTuple):
    """The robot during one step of the tracker."""

    stamp_ns: int
    dt: float
    """Seconds since the step before."""
    base: float
    neck: float
    precision: float
    """The inverse of the variance of `neck`: infinite if it is exact, 0 if there is no reading."""
    muted: bool
    """Whether the robot's own voice covers the step."""


class Body:
    """Keeps readings until the audio that they belong to has come."""

    def __init__(self, settings: TrackerSettings) -> None:
        self.neck, self.base = AngleHistory(), AngleHistory()
        self._variance = math.radians(settings.head_sigma_deg) ** 2
        self._wait_ns = round(settings.max_wait_s * 1e9)
        self._seated = bool(settings.seats_deg)
        self._voice: deque[tuple[int, bool]] = deque(maxlen=100_000)

    def push_voice(self, stamp_ns: int, speaking: bool) -> None:
        """From this moment the robot speaks, or is silent."""
        if self._voice and stamp_ns < self._voice[-1][0] - RESTART_NS:
            self._voice.clear()
        if speaking != (self._voice[-1][1] if self._voice else False):
            self._voice.append((stamp_ns, speaking))

    def known_until(self, start_ns: int, now_ns: int) -> int:
        """The latest stamp that need wait no longer for readings, when audio has reached `now_ns`.

        A source of readings that has fallen further behind than we wait, or that has not shown
        up so long after the `start_ns` of the audio, holds nothing up.
        """
        until_ns, overdue_ns = now_ns, now_ns - self._wait_ns
        neck_ns = start_ns - 1 if self.neck.newest_ns is None else self.neck.newest_ns
        for newest_ns in (neck_ns, self.base.newest_ns):
            if (
                newest_ns is not None
                and overdue_ns - _STALE_NS * (newest_ns >= start_ns) < newest_ns
            ):
                until_ns = min(until_ns, max(newest_ns, overdue_ns))
        return until_ns

    def pose(self, after_ns: int, stamp_ns: int) -> Pose:
        """The pose for the step between two stamps."""
        dt = min(max(stamp_ns - after_ns, HOP_NS) / 1e9, _LONGEST_STEP_S)
        base = 0.0 if self.base.newest_ns is None else self.base.angle_at(stamp_ns)
        if self.neck.newest_ns is None:
            # Seats can tell where the head points. Without them, its own frame is the fixed one.
            neck, precision = 0.0, 0.0 if self._seated else math.inf
        elif self._variance:
            neck, readings = self.neck.mean(after_ns, stamp_ns)
            precision = readings / self._variance
        else:
            neck = self.neck.angle_at(stamp_ns)
            precision = math.inf if stamp_ns - self.neck.newest_ns < 2 * HOP_NS else 0.0
        return Pose(
            stamp_ns, dt, base, neck, precision, bool(self._voice) and self._muted(stamp_ns)
        )

    def _muted(self, stamp_ns: int) -> bool:
        """Changes alternate, and the first one kept is always a start."""
        voice = self._voice
        while len(voice) > 1 and voice[1][0] + _ECHO_NS <= stamp_ns:
            voice.popleft()
            voice.popleft()
        return bool(voice) and voice[0][0] <= stamp_ns + HOP_NS
