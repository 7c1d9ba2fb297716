"""Frames of 40 ms, every 20 ms, and the way back. Longer than the localiser's, they part harmonics.

A spectrum is float32 [2, BINS]: its real parts and then its imaginary ones, which vectorise.
"""

import numpy as np

from binloc_ros.core import fft
from binloc_ros.core.kernels import Record, aligned_zeros, kernel, subroutine
from binloc_ros.core.separation.cells import BINS, HOP

WINDOW = np.sin(np.pi * (np.arange(2 * HOP) + 0.5) / (2 * HOP)).astype(np.float32)
"""For analysis and for synthesis. Its squares overlap to 1."""
_STRAIN = (WINDOW / (0.99 * (WINDOW**2 + 0.1) / 1.2)).astype(np.float32)
"""Frames whose product with this stays under 1 overlap to less than full scale."""

MEMORY = np.dtype(
    [
        ("fft", fft.FFT),
        ("ears", *fft.PAIR),
        ("voice", *fft.PAIR),  # The second spectrum stays empty.
        ("halves", "f4", (2, 2, HOP)),
        ("tail", "f4", HOP),  # The second half of the last frame.
    ]
)


@subroutine
def analyse(memory: Record, samples: np.ndarray) -> None:
    """Put in `memory.ears` the spectra of the first frame of `samples` [n, 2]."""
    both, signals = samples.reshape(-1), memory.fft.signals
    for i in range(2 * HOP):
        signals[0, i], signals[1, i] = both[2 * i] * WINDOW[i], both[2 * i + 1] * WINDOW[i]
    fft.forward(memory.fft, memory.ears)


@subroutine
def synthesise(memory: Record, out: np.ndarray) -> None:
    """The block `out` [HOP] that the spectrum in `memory.voice` completes.

    A frame that would clip is turned down, and the overlap fades its gain in and out.
    """
    halves, excess = memory.halves, np.float32(1)
    fft.inverse(memory.fft, memory.voice)
    for half in range(2):
        fft.read_half(memory.fft, half, halves[half])
        for i in range(HOP):
            excess = max(excess, abs(halves[half, 0, i]) * _STRAIN[half * HOP + i])
    gain = np.float32(1) / excess
    for i in range(HOP):
        out[i] = memory.tail[i] + gain * halves[0, 0, i] * WINDOW[i]
        memory.tail[i] = gain * halves[1, 0, i] * WINDOW[HOP + i]


def spectra_of(samples: np.ndarray) -> np.ndarray:
    """[blocks - 1, 2 ears, 2, BINS], from C-contiguous float32 [HOP * blocks, 2]."""
    spectra = np.empty((len(samples) // HOP - 1, 2, 2, BINS), np.float32)
    _analyse_all(aligned_zeros(1, MEMORY), samples, spectra)
    return spectra


@kernel
def _analyse_all(memory: np.ndarray, samples: np.ndarray, out: np.ndarray) -> None:
    for frame in range(len(out)):
        analyse(memory[0], samples[frame * HOP :])
        source, target = memory[0].ears.reshape(-1), out[frame].reshape(-1)
        for i in range(len(target)):
            target[i] = source[i]
