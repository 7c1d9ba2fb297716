"""Stamped blocks, from samples that a device gives as soon as it has them.

Asked for blocks of one size, a sound server keeps the rest back. That delay creeps up to a whole
block, and cannot be told from a slow crystal. So we ask for none, and let a block grow by quarters.
"""

import numpy as np

from binloc_ros.io.sample_clock import SampleClock

_MOST_BACKLOG = 8
"""In pieces. A simulated clock may stand still for any number of them."""


class Blocks:
    """Gathers pieces of any length into blocks of at least `block_s`."""

    def __init__(self, sample_rate: int, block_s: float) -> None:
        self._sample_rate = sample_rate
        self._quarter = round(block_s * sample_rate) // 4
        self._clock = SampleClock()
        self._parts: list[np.ndarray] = []
        self._opened_ns: int | None = None
        self._backlog = _MOST_BACKLOG

    def restart(self) -> None:
        """Samples went missing."""
        self._clock.restart()
        self._parts = []

    def push(self, arrival_ns: int, samples: np.ndarray) -> tuple[int, np.ndarray] | None:
        """The stamp and the samples of the block that these complete, if they do."""
        if self._is_backlog(arrival_ns):
            return None
        stamp_ns = self._clock.stamp(arrival_ns, self._duration_ns(len(samples)))
        waiting = np.concatenate([*self._parts, samples])
        quarters = len(waiting) // self._quarter
        size = quarters * self._quarter if quarters >= 4 else 0
        self._parts = [waiting[size:]]
        if not size:
            return None
        return stamp_ns - self._duration_ns(len(waiting) - len(samples)), waiting[:size]

    def _is_backlog(self, arrival_ns: int) -> bool:
        """What comes at once on opening is left out, so that blocks end where pieces do."""
        self._opened_ns = arrival_ns if self._opened_ns is None else self._opened_ns
        at_once = arrival_ns - self._opened_ns < self._duration_ns(self._quarter)
        self._backlog = self._backlog - 1 if at_once else -1
        return self._backlog >= 0

    def _duration_ns(self, samples: int) -> int:
        return samples * 10**9 // self._sample_rate
