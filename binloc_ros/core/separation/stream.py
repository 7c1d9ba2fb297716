"""One talker's audio, from a little before each of their turns to a little after."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from binloc_ros.core.separation.network import Forward

LAG = 2
"""Frame n completes block n - 2: one for the overlap, and one that the network hears ahead."""


@dataclass(slots=True)
class Stretch:
    """Successive frames that are due to be separated."""

    start: int
    angles: list[tuple[float, float]] = field(default_factory=list)
    """The talker's lateral angle and their rival's, in each."""
    is_last: bool = False

    @property
    def stop(self) -> int:
        return self.start + len(self.angles)


class Stream:
    """The frames that are due for one talker, and the network's memory of them."""

    def __init__(self, forward: Forward) -> None:
        self.due: list[Stretch] = []
        self.is_open = False
        self.stop = 0
        """The first frame that is neither done nor due."""
        self.azimuth = self.recent_score = 0.0
        self.spoke = 0
        """The frame at which the talker was last speaking."""
        self._kept: deque[tuple[int, np.ndarray]] = deque()
        self._forward = forward
        self._is_fresh = True

    @property
    def blocks(self) -> int:
        """The block at which its audio ends, once all that is due is done."""
        return self.stop - LAG + (not self.is_open)

    def add(self, start: int, angles: list[tuple[float, float]]) -> None:
        """Make these frames due. An open stream goes on from its `stop`."""
        if not (self.is_open and self.due):
            self.due.append(Stretch(start))
        self.due[-1].angles += angles
        self.is_open, self.stop = True, start + len(angles)

    def close(self) -> None:
        """Fade out after the frames that are due."""
        if self.is_open:
            self.add(self.stop, [])
            self.due[-1].is_last, self.is_open = True, False

    def separate(
        self, stretch: Stretch, samples: np.ndarray, table: np.ndarray
    ) -> tuple[int, np.ndarray]:
        """The first block and the rows [blocks, HOP] that a stretch completes."""
        rows = self._forward.push(samples, table, np.array(stretch.angles).reshape(-1, 2))
        if stretch.is_last:
            rows = np.vstack([rows, self._forward.fade_out()])
        # A fresh stream's first answer is about the frame before it, which was not heard.
        first = max(stretch.start - LAG + self._is_fresh, 0)
        self._kept.append((first, rows[first - stretch.start + LAG :]))
        self._is_fresh = stretch.is_last
        return self._kept[-1]

    def take(self, start: int, stop: int) -> Iterator[tuple[int, np.ndarray]]:
        """As `separate` gave them, the blocks in this range. All before `stop` are then gone."""
        while self._kept and self._kept[0][0] < stop:
            first, rows = self._kept.popleft()
            if first + len(rows) > stop:
                self._kept.appendleft((stop, rows[stop - first :]))
            if len(wanted := rows[max(start - first, 0) : stop - first]):
                yield max(start, first), wanted

    def forget(self, block: int) -> None:
        """Drop the audio that ends before this block."""
        while self._kept and self._kept[0][0] + len(self._kept[0][1]) <= block:
            self._kept.popleft()
