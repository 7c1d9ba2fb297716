"""The recent part of a stream, by the numbers of its samples."""

import numpy as np

_LEAST_ROOM = 2**16


class Tape:
    """What was never written, or is forgotten, reads as silence."""

    def __init__(self, end: int, *channels: int) -> None:
        self.end = end
        """The number of the sample after the last."""
        self.needed_from = end
        """Earlier samples may be forgotten."""
        self._first, self._samples = end, np.zeros((0, *channels), np.float32)

    def write(self, start: int, samples: np.ndarray) -> None:
        """Add samples from `start` on, which is `end` or later."""
        stop = start + len(samples)
        if stop > self._first + len(self._samples):
            first = min(max(self.needed_from, self._first), start)
            self._samples = self.read(first, first + max(2 * (stop - first), _LEAST_ROOM))
            self._first = first
        self._samples[start - self._first : stop - self._first] = samples
        self.end = stop

    def read(self, start: int, stop: int) -> np.ndarray:
        """The samples between two numbers, not to be changed."""
        start, stop, kept = start - self._first, stop - self._first, self._samples
        if start >= 0 and stop <= len(kept):
            return kept[start:stop]
        samples = np.zeros((stop - start, *kept.shape[1:]), np.float32)
        part = kept[max(start, 0) : max(stop, 0)]
        samples[max(-start, 0) :][: len(part)] = part
        return samples
