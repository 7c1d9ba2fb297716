"""When the robot played, for the stages that run behind the localiser."""

from collections import deque

from binloc_ros.core.frames import Frames


class Playing:
    """Keeps the stamps of the frames whose echo was cancelled, until they are asked for."""

    def __init__(self) -> None:
        self._stamps: deque[int] = deque()
        self._last_ns: int | None = None

    def push(self, frames: Frames) -> None:
        """Note some frames."""
        if 1 in frames.echo.tolist():
            stamps = frames.stamp_ns[frames.echo > 0].tolist()
            if self._stamps and stamps[0] < self._stamps[-1]:
                self._stamps.clear()
            self._stamps.extend(stamps)

    def last_ns(self, now_ns: int) -> int | None:
        """When the robot last played, up to this moment. Time may begin again."""
        while self._stamps and self._stamps[0] <= now_ns:
            self._last_ns = self._stamps.popleft()
        if self._last_ns is not None and self._last_ns > now_ns:
            self._last_ns = None
        return self._last_ns
