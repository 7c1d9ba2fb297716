"""The Fourier transform of two real signals at once, for kernels, where numpy's cannot be called.

An adaptive filter needs each transform before it can ask for the next, and from Python the calls
would cost several times what the sums do.
"""

import numpy as np

from binloc_ros.core.frames import HOP_SAMPLES
from binloc_ros.core.kernels import Record, subroutine

STEP = 2 * HOP_SAMPLES
"""The canceller and the separator take this many samples at a time."""
SIZE = 2 * STEP
BINS = STEP
"""Of 25 Hz each. The one at 8 kHz is left out."""

PAIR = ("f4", (2, 2, BINS))
"""Two spectra, each as a row of real parts and a row of imaginary ones."""
FFT = np.dtype([("signals", "f4", (2, SIZE)), ("spare", "f4", (2, SIZE))])

_STAGES, _RADIX = 7, 5
_RUN = 2**_STAGES
_ANGLES = [-2 * np.pi / SIZE * (np.arange(STEP) >> stage << stage) for stage in range(_STAGES)]
_TWIDDLES = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], 1).astype(np.float32)
_ROOTS = np.exp(-2j * np.pi / _RADIX * np.outer(range(_RADIX), range(_RADIX))).astype(np.complex64)
_PLACE = np.array(
    [k // _RUN * _RUN + int(f"{k % _RUN:07b}"[::-1], 2) for k in [*range(SIZE), 0]], np.uint16
)
"""Where each bin ends up."""


@subroutine
def forward(fft: Record, spectra: np.ndarray) -> None:
    """The `PAIR` of `spectra` of `fft.signals`, which are lost."""
    _transform(fft)
    z, half = fft.signals, np.float32(0.5)
    for k in range(BINS):
        up, down = _PLACE[k], _PLACE[SIZE - k]
        real, imag, mirror_real, mirror_imag = z[0, up], z[1, up], z[0, down], z[1, down]
        spectra[0, 0, k], spectra[0, 1, k] = (
            half * (real + mirror_real),
            half * (imag - mirror_imag),
        )
        spectra[1, 0, k], spectra[1, 1, k] = (
            half * (imag + mirror_imag),
            half * (mirror_real - real),
        )


@subroutine
def inverse(fft: Record, spectra: np.ndarray) -> None:
    """Find the two signals that have these `spectra`, for `read_half`."""
    z = fft.signals
    for k in range(BINS):
        z[1, k], z[0, k] = spectra[0, 0, k] - spectra[1, 1, k], spectra[0, 1, k] + spectra[1, 0, k]
    z[0, BINS] = z[1, BINS] = 0
    for k in range(1, BINS):
        z[1, SIZE - k] = spectra[0, 0, k] + spectra[1, 1, k]
        z[0, SIZE - k] = spectra[1, 0, k] - spectra[0, 1, k]
    _transform(fft)


@subroutine
def read_half(fft: Record, half: int, samples: np.ndarray) -> None:
    """`samples` [2, STEP] gets half 0 or 1 of the signals that `inverse` has found."""
    z, scale, places = fft.signals, np.float32(1 / SIZE), _PLACE[half * STEP :]
    for n in range(STEP):
        place = places[n]
        samples[0, n], samples[1, n] = scale * z[1, place], scale * z[0, place]


@subroutine
def _transform(fft: Record) -> None:
    """Pease's arrangement, in which every stage is the same long loop, and so vectorises."""
    for stage in range(_STAGES):
        x, y = (fft.spare, fft.signals) if stage % 2 else (fft.signals, fft.spare)
        _halve(x[0], x[1], _TWIDDLES[stage, 0], _TWIDDLES[stage, 1], y[0], y[1])
    x, y = fft.spare, fft.signals
    for row in range(_RADIX):
        y_real, y_imag = y[0, row * _RUN :], y[1, row * _RUN :]
        for n in range(_RUN):
            real, imag = x[0, n], x[1, n]
            for term in range(1, _RADIX):
                root, at = _ROOTS[row, term], term * _RUN + n
                real += root.real * x[0, at] - root.imag * x[1, at]
                imag += root.real * x[1, at] + root.imag * x[0, at]
            y_real[n], y_imag[n] = real, imag


@subroutine
def _halve(
    x_real: np.ndarray, x_imag: np.ndarray, cosines: np.ndarray, sines: np.ndarray,
    y_real: np.ndarray, y_imag: np.ndarray,
) -> None:  # fmt: skip
    for n in range(STEP):
        real, imag = x_real[n] - x_real[n + STEP], x_imag[n] - x_imag[n + STEP]
        sum_real, sum_imag = x_real[n] + x_real[n + STEP], x_imag[n] + x_imag[n + STEP]
        cosine, sine = cosines[n], sines[n]
        y_real[2 * n], y_real[2 * n + 1] = sum_real, real * cosine - imag * sine
        y_imag[2 * n], y_imag[2 * n + 1] = sum_imag, real * sine + imag * cosine
