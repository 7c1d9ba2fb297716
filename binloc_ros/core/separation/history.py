"""The last seconds of audio, kept for the tracker's wait and for a newcomer's first word."""

from bisect import bisect_right

import numpy as np

from binloc_ros.core.frames import HOP_NS, HOP_SAMPLES
from binloc_ros.core.separation.cells import HOP
from binloc_ros.core.separation.stft import analyse

_HOPS = HOP // HOP_SAMPLES


class History:
    """Counts in blocks of `HOP` samples from the start of a stream. Frame n ends with block n.

    It only holds on to what it is given, so it costs next to nothing until a frame is asked for.
    """

    def __init__(self) -> None:
        self._firsts: list[int] = []
        self._starts_ns: list[int] = []
        self._parts: list[tuple[np.ndarray, np.ndarray]] = []
        self._hops = 0

    @property
    def blocks(self) -> int:
        """How many have been begun."""
        return -(-self._hops // _HOPS)

    def push(self, stamp_ns: np.ndarray, samples: np.ndarray) -> None:
        """Add the front end's hops."""
        self._firsts.append(self._hops)
        self._starts_ns.append(stamp_ns.item(0))
        self._parts.append((stamp_ns, samples))
        self._hops += len(stamp_ns)

    def frames_until(self, stamp_ns: int) -> int | None:
        """How many are whole with the hop of this stamp. None if it is not of this stream."""
        part = bisect_right(self._starts_ns, stamp_ns) - 1
        if part < 0 or stamp_ns > self._parts[-1][0].item(-1):
            return None
        return (self._firsts[part] + bisect_right(self._parts[part][0], stamp_ns)) // _HOPS

    def stamp_ns(self, block: int) -> int:
        """When it begins."""
        part = bisect_right(self._firsts, block * _HOPS) - 1
        stamps, hop = self._parts[part][0], block * _HOPS - self._firsts[part]
        known = min(hop, len(stamps) - 1)
        return stamps.item(known) + (hop - known) * HOP_NS

    def spectra(self, start: int, stop: int) -> np.ndarray:
        """Of these frames. Before and after the stream there is silence."""
        first, last = (start - 1) * HOP, stop * HOP
        samples = np.zeros((last - first, 2), np.float32)
        for part in range(
            max(bisect_right(self._firsts, first // HOP_SAMPLES) - 1, 0), len(self._parts)
        ):
            at = self._firsts[part] * HOP_SAMPLES - first
            if at >= len(samples):
                break
            piece = self._parts[part][1][max(-at, 0) : len(samples) - at]
            samples[max(at, 0) : max(at, 0) + len(piece)] = piece
        return analyse(samples)

    def forget(self, block: int) -> None:
        """Nothing before this block will be asked for."""
        if (old := bisect_right(self._firsts, block * _HOPS) - 1) > 0:
            del self._firsts[:old], self._starts_ns[:old], self._parts[:old]
