"""When the robot itself speaks: as far as it has said, and as far as its echo is cancelled."""

from collections import deque

from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.echo.playing import Playing
from binloc_ros.core.frames import HOP_NS, Frames
from binloc_ros.core.tracking.head_history import RESTART_NS

_TRUST_NS = 800_000_000
"""The canceller is trusted through a pause this long. After that, its reference may have failed."""
_LONGEST_S = 60
"""Whoever said that the robot speaks, and says no more for this long, has failed."""
_LAPSED = Finding(
    "robot_speaking",
    f"robot_speaking has been true for {_LONGEST_S} s with no further word, so the robot listens "
    "again. Send false when it stops speaking, and repeat true during a longer speech.",
)


class OwnVoice:
    """False while nothing is known of it that could still cover any audio.

    The voice is still in the room, and in the model's memory, for `tail_s` after it stops.
    """

    def __init__(self, tail_s: float = 0.5) -> None:
        self.findings: tuple[Finding, ...] = ()
        self.is_covering = False
        """What `covers` last said."""
        self._tail_ns = round(tail_s * 1e9)
        self._changes: deque[int] = deque(maxlen=100_000)  # A start, a stop, a start...
        self._said_ns = 0
        self._cancelled = Playing()

    def __bool__(self) -> bool:
        return bool(self._changes)

    def push(self, stamp_ns: int, speaking: bool) -> None:
        """From this moment the robot speaks, or is silent."""
        if stamp_ns < self._said_ns - RESTART_NS:
            self._changes.clear()
        self._lapse(stamp_ns)
        if bool(speaking) != len(self._changes) % 2:
            self._changes.append(int(stamp_ns))
        self._said_ns, self.findings = int(stamp_ns), ()

    def hear(self, frames: Frames) -> None:
        """Note in which frames the voice was cancelled."""
        self._cancelled.push(frames)

    def covers(self, stamp_ns: int) -> bool:
        """Whether it is heard at this moment, uncancelled. Earlier ones are then forgotten."""
        self._lapse(stamp_ns)
        changes, cancelled_ns = self._changes, self._cancelled.last_ns(stamp_ns)
        while len(changes) > 1 and changes[1] + self._tail_ns <= stamp_ns:
            changes.popleft()
            changes.popleft()
        self.is_covering = bool(changes) and changes[0] <= stamp_ns + HOP_NS
        if self.is_covering and cancelled_ns is not None:
            spoke_ns = min(changes[1], stamp_ns) if len(changes) > 1 else stamp_ns
            self.is_covering = spoke_ns - cancelled_ns > _TRUST_NS
        return self.is_covering

    def _lapse(self, now_ns: int) -> None:
        due_ns = self._said_ns + _LONGEST_S * 10**9
        if len(self._changes) % 2 and now_ns > due_ns:
            self._changes.append(due_ns)
            self.findings = (_LAPSED,)
