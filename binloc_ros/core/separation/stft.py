"""Frames of 40 ms, every 20 ms, and the way back. Longer than the localiser's, they part harmonics.

A spectrum is float32 [2, BINS]: its real parts and then its imaginary ones, which vectorise.
"""

import numpy as np

from binloc_ros.core.kernels import kernel
from binloc_ros.core.separation.cells import BINS, HOP

WINDOW = np.sin(np.pi * (np.arange(2 * HOP) + 0.5) / (2 * HOP)).astype(np.float32)
"""For analysis and for synthesis. Its squares overlap to 1."""
_CEILING = (0.99 * (WINDOW**2 + 0.1) / 1.2).astype(np.float32)
"""Frames that stay under this overlap to less than full scale."""


def analyse(samples: np.ndarray) -> np.ndarray:
    """[hops - 1, 2 ears, 2, BINS], from C-contiguous float32 [HOP * hops, 2]."""
    windowed = np.empty((len(samples) // HOP - 1, 2, 2 * HOP))
    _window(samples, windowed)
    spectra = np.empty((len(windowed), 2, 2, BINS), np.float32)
    _split(np.fft.rfft(windowed), spectra)
    return spectra


def synthesise(spectra: np.ndarray, tail: np.ndarray) -> np.ndarray:
    """float32 [HOP * frames]: the first half of each of `spectra`, complex [frames, BINS + 1].

    `tail` [HOP] holds the second half of the frame before, and then that of the last. A frame that
    would clip is turned down, and the overlap fades its gain in and out.
    """
    samples = np.empty(len(spectra) * HOP, np.float32)
    _overlap(np.fft.irfft(spectra), tail, samples)
    return samples


@kernel
def _window(samples: np.ndarray, out: np.ndarray) -> None:
    for frame in range(len(out)):
        part = samples[frame * HOP :].reshape(-1)
        for i in range(2 * HOP):
            out[frame, 0, i] = part[2 * i] * WINDOW[i]
            out[frame, 1, i] = part[2 * i + 1] * WINDOW[i]


@kernel
def _split(spectra: np.ndarray, out: np.ndarray) -> None:
    for frame in range(len(out)):
        for ear in range(2):
            for k in range(BINS):
                out[frame, ear, 0, k] = spectra[frame, ear, k].real
                out[frame, ear, 1, k] = spectra[frame, ear, k].imag


@kernel
def _overlap(frames: np.ndarray, tail: np.ndarray, out: np.ndarray) -> None:
    for frame in range(len(frames)):
        excess, first = np.float32(1), out[frame * HOP :]
        for i in range(2 * HOP):
            excess = max(excess, np.float32(abs(frames[frame, i])) * (WINDOW[i] / _CEILING[i]))
        gain = np.float32(1) / excess
        for i in range(HOP):
            first[i] = tail[i] + gain * frames[frame, i] * WINDOW[i]
            tail[i] = gain * frames[frame, HOP + i] * WINDOW[HOP + i]
