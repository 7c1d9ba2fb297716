"""The short-time spectra that every network hears: 20 ms Hann windows, every 10 ms."""

import numpy as np

from binloc_ros.core.frames import FRAME_SAMPLES, HOP_SAMPLES
from binloc_ros.core.kernels import kernel

_WINDOW = np.hanning(FRAME_SAMPLES + 1)[:-1]


class Spectra:
    """Each frame ends with its hop, so the first of a stream is half silence."""

    def __init__(self) -> None:
        self._last_hop = np.zeros((HOP_SAMPLES, 2), np.float32)

    def reset(self) -> None:
        """Forget all audio so far."""
        self._last_hop[:] = 0

    def push(self, hops: np.ndarray) -> np.ndarray:
        """complex128 [hops, 2, 161], from C-contiguous float32 [160 * hops, 2] at 16 kHz."""
        windowed = np.empty((len(hops) // HOP_SAMPLES, 2, FRAME_SAMPLES))
        _window(hops, self._last_hop, windowed)
        return np.fft.rfft(windowed)


@kernel
def _window(hops: np.ndarray, last: np.ndarray, out: np.ndarray) -> None:
    for frame in range(len(out)):
        for ear in range(2):
            for i in range(HOP_SAMPLES):
                sample = hops[frame * HOP_SAMPLES + i, ear]
                out[frame, ear, i] = last[i, ear] * _WINDOW[i]
                out[frame, ear, HOP_SAMPLES + i] = sample * _WINDOW[HOP_SAMPLES + i]
                last[i, ear] = sample
