"""When the robot itself speaks, as far as it has said."""

from collections import deque

from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.frames import HOP_NS
from binloc_ros.core.tracking.head_history import RESTART_NS

_ECHO_NS = 500_000_000
"""The robot's voice is still in the room, and in the model's memory, this long after it stops."""
_LONGEST_S = 60
"""Whoever said that the robot speaks, and says no more for this long, has failed."""
_LAPSED = Finding(
    "robot_speaking",
    f"robot_speaking has been true for {_LONGEST_S} s with no further word, so the robot listens "
    "again. Send false when it stops speaking, and repeat true during a longer speech.",
)


class OwnVoice:
    """False while nothing is known of it that could still cover any audio."""

    def __init__(self) -> None:
        self.findings: tuple[Finding, ...] = ()
        self._changes: deque[int] = deque(maxlen=100_000)  # A start, a stop, a start...
        self._said_ns = 0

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

    def covers(self, stamp_ns: int) -> bool:
        """Whether it is heard at this moment. Earlier ones are then forgotten."""
        self._lapse(stamp_ns)
        changes = self._changes
        while len(changes) > 1 and changes[1] + _ECHO_NS <= stamp_ns:
            changes.popleft()
            changes.popleft()
        return bool(changes) and changes[0] <= stamp_ns + HOP_NS

    def _lapse(self, now_ns: int) -> None:
        due_ns = self._said_ns + _LONGEST_S * 10**9
        if len(self._changes) % 2 and now_ns > due_ns:
            self._changes.append(due_ns)
            self.findings = (_LAPSED,)
