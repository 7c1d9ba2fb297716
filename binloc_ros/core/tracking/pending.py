"""Events that wait until the audio has reached their stamps."""

from collections import deque
from typing import Generic, TypeVar

from binloc_ros.core.events import Attend, Faces, Forget
from binloc_ros.core.tracking.head_history import RESTART_NS

Waiting = TypeVar("Waiting", bound=Attend | Faces | Forget)


class Pending(Generic[Waiting]):
    """Those of one source, in the order that they came, in bounded memory."""

    def __init__(self) -> None:
        self._events: deque[Waiting] = deque(maxlen=100_000)

    def push(self, event: Waiting) -> None:
        """Add one. If time has started again, the earlier ones are void."""
        if self._events and event.stamp_ns < self._events[-1].stamp_ns - RESTART_NS:
            self._events.clear()
        self._events.append(event)

    def take(self, until_ns: int) -> list[Waiting]:
        """Those that are due."""
        due = []
        while self._events and self._events[0].stamp_ns <= until_ns:
            due.append(self._events.popleft())
        return due
