"""The last seconds of audio, kept for the tracker's wait and for a newcomer's first word."""

import numpy as np

from binloc_ros.core.frames import HOP_NS, HOP_SAMPLES
from binloc_ros.core.separation.cells import HOP

_HOPS = HOP // HOP_SAMPLES
_ROOM, _SILENCE = 400, 4 * _HOPS
"""Hops that a new buffer has to spare, and those of them that stay empty for the stream's end."""


class History:
    """Counts in blocks of `HOP` samples from the start of a stream. Frame n ends with block n."""

    def __init__(self) -> None:
        self._first, self._rows = -_HOPS, _HOPS
        """The hop in the first row, and the rows in use. A stream begins with a silent block."""
        self._stamps = np.full(_HOPS, np.iinfo(np.int64).min)
        self._samples = np.zeros((_HOPS + _SILENCE, HOP_SAMPLES, 2), np.float32)
        self._start_ns: int | None = None

    @property
    def blocks(self) -> int:
        """How many have been begun."""
        return -(-(self._first + self._rows) // _HOPS)

    def push(self, stamp_ns: np.ndarray, samples: np.ndarray, needed: int) -> None:
        """Add the front end's hops. Nothing before the block `needed` will be asked for."""
        if self._rows + len(stamp_ns) > len(self._stamps):
            kept = slice(max(needed * _HOPS - self._first, 0), self._rows)
            room = len(stamp_ns) + _ROOM
            self._stamps = np.pad(self._stamps[kept], (0, room))
            self._samples = np.pad(self._samples[kept], ((0, room + _SILENCE), (0, 0), (0, 0)))
            self._first, self._rows = self._first + kept.start, self._rows - kept.start
        if self._start_ns is None:
            self._start_ns = stamp_ns.item(0)
        new = slice(self._rows, self._rows + len(stamp_ns))
        self._stamps[new], self._samples[new] = stamp_ns, samples.reshape(-1, HOP_SAMPLES, 2)
        self._rows = new.stop

    def frames_until(self, stamp_ns: int) -> int | None:
        """How many are whole with the hop of this stamp. None if it is not of this stream."""
        rows = self._rows
        if self._start_ns is None or not self._start_ns <= stamp_ns <= self._stamps.item(rows - 1):
            return None
        if stamp_ns < self._stamps.item(rows - 1):
            rows = int(self._stamps[:rows].searchsorted(stamp_ns, "right"))
        return (self._first + rows) // _HOPS

    def stamp_ns(self, block: int) -> int:
        """When it begins."""
        row = block * _HOPS - self._first
        known = min(row, self._rows - 1)
        return self._stamps.item(known) + (row - known) * HOP_NS

    def samples(self, start: int, stop: int) -> np.ndarray:
        """[n, 2]: all that these frames cover."""
        rows = slice((start - 1) * _HOPS - self._first, stop * _HOPS - self._first)
        return self._samples[rows].reshape(-1, 2)
