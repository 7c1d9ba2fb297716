"""What tells the echo that the filter leaves from a visitor, in each of 24 bands.

Every cue is a ratio, so neither the level of the ears nor that of the reference matters.
"""

import numpy as np

from binloc_ros.core.echo.path import TINY
from binloc_ros.core.fft import BINS, PAIR, SIZE, STEP, forward
from binloc_ros.core.kernels import Record, subroutine

EDGES = np.array(
    [0, 6, 10, 14, 18, 22, 26, 31, 36, 42, 49, 57, 66, 76, 88, 102, 118, 136, 156, 178, 202, 228,
     256, 286, BINS],
    np.uintp,
)  # fmt: skip
BANDS = len(EDGES) - 1
CUE_COUNT = 12
WINDOW = np.sin(np.pi * (np.arange(SIZE) + 0.5) / SIZE).astype(np.float32)
"""Its square overlaps to 1."""

# What is summed over both ears and over a band's bins, with E the error and Y the echo.
_ERROR, _ECHO, _EARS, _RESIDUAL = range(4)  # Powers.
_CROSS = 4  # E conj(Y): real and imaginary, for each ear.
_ALIGNED = 8  # The power of E that comes from where Y does.
_ALIKE = 9  # |E| |Y|, which is high if they have the same harmonics.
_COHERENT = 10  # The power of E that has kept in phase with Y, and all its power in that time.
_EXPECTED = 12  # The power of E that the filter's own doubt explains.
_EXPOSED = 13  # The power of E in bins that the echo leaves free.
_SUMS = 14

_KEEP = np.float32(0.7)
_FLOOR_FALL, _FLOOR_RISE, _PEAK_FALL = 0.3, 0.015, 0.002
"""For each step, of the logarithm of a power."""

CUES = np.dtype(
    [
        ("last_error", "f4", (2, STEP)),
        ("last_echo", "f4", (2, STEP)),
        ("error", *PAIR),  # Over the last two steps, through the window.
        ("echo", *PAIR),
        ("smoothed", "f4", (2, 4, BINS)),  # E conj(Y), |Y|^2 and |E|^2.
        ("bins", "f4", (_SUMS, BINS)),
        ("bands", "f4", (_SUMS, BANDS)),
        ("values", "f4", (BANDS + 2) * CUE_COUNT),  # With a band of zeros at either end.
        ("floor", "f4", BANDS),
        ("peak", "f4"),
        ("has_begun", "i4"),
    ]
)


@subroutine
def describe(cues: Record, path: Record, fft: Record, loudness: float) -> None:
    """Fill in the `values` for the path's latest step. `loudness` is the reference's, up to 1."""
    _analyse(fft, cues.last_error, path.error_samples, cues.error)
    _analyse(fft, cues.last_echo, path.echo_samples, cues.echo)
    for ear in range(2):
        _smooth(cues.error[ear], cues.echo[ear], cues.smoothed[ear])
    _compare(cues, path)
    sums, total = cues.bands, TINY
    for band in range(BANDS):
        for row in range(_SUMS):
            value = np.float32(0)
            for k in range(EDGES[band], EDGES[band + 1]):
                value += cues.bins[row, k]
            sums[row, band] = value
        total += sums[_EARS, band]
    cues.peak = max(np.log(total), cues.peak - _PEAK_FALL) if cues.has_begun else np.log(total)
    for band in range(BANDS):
        power, out = sums[_ERROR, band], cues.values[(band + 1) * CUE_COUNT :]
        error = np.log(power)
        above = error - cues.floor[band]
        cues.floor[band] += min(_FLOOR_FALL * above, _FLOOR_RISE) if cues.has_begun else above
        out[0] = (error - cues.peak) / 4 + 2.5
        for row in _ECHO, _EARS, _RESIDUAL:
            out[row] = (np.log(sums[row, band] + TINY) - error) / 3
        out[4] = (error - cues.floor[band]) / 3 - 1
        both = np.sqrt(power) * np.sqrt(sums[_ECHO, band])
        left = np.sqrt(sums[_CROSS, band] ** 2 + sums[_CROSS + 1, band] ** 2)
        right = np.sqrt(sums[_CROSS + 2, band] ** 2 + sums[_CROSS + 3, band] ** 2)
        out[5], out[6] = (left + right) / both, sums[_ALIKE, band] / both
        out[7], out[8] = sums[_ALIGNED, band] / power, sums[_EXPECTED, band] / power
        out[9] = sums[_EXPOSED, band] / power
        out[10], out[11] = sums[_COHERENT, band] / sums[_COHERENT + 1, band], loudness
        for cue in range(CUE_COUNT):
            out[cue] = min(max(out[cue] if cue < 5 else 4 * out[cue] - 2, -4), 4)
    cues.has_begun = 1


@subroutine
def _analyse(fft: Record, last: np.ndarray, new: np.ndarray, spectra: np.ndarray) -> None:
    for ear in range(2):
        frame, old, fresh = fft.signals[ear], last[ear], new[ear]
        for n in range(STEP):
            frame[n], frame[STEP + n] = WINDOW[n] * old[n], WINDOW[STEP + n] * fresh[n]
            old[n] = fresh[n]
    forward(fft, spectra)


@subroutine
def _smooth(e: np.ndarray, y: np.ndarray, smoothed: np.ndarray) -> None:
    real, imag, echo, error = smoothed[0], smoothed[1], smoothed[2], smoothed[3]
    for k in range(BINS):
        e_real, e_imag, y_real, y_imag = e[0, k], e[1, k], y[0, k], y[1, k]
        real[k] = _KEEP * real[k] + e_real * y_real + e_imag * y_imag + TINY
        imag[k] = _KEEP * imag[k] + e_imag * y_real - e_real * y_imag + TINY
        echo[k] = _KEEP * echo[k] + y_real * y_real + y_imag * y_imag + TINY
        error[k] = _KEEP * error[k] + e_real * e_real + e_imag * e_imag + TINY


@subroutine
def _compare(cues: Record, path: Record) -> None:
    """Fill in the `bins`."""
    for k in range(BINS):
        error = echo = TINY
        ears = coherent = recent = residual = real = imag = np.float32(0)
        for ear in range(2):
            e_real, e_imag = cues.error[ear, 0, k], cues.error[ear, 1, k]
            y_real, y_imag = cues.echo[ear, 0, k], cues.echo[ear, 1, k]
            error += e_real * e_real + e_imag * e_imag
            echo += y_real * y_real + y_imag * y_imag
            ears += (e_real + y_real) * (e_real + y_real) + (e_imag + y_imag) * (e_imag + y_imag)
            residual += path.residual[ear, k]
            cues.bins[_CROSS + 2 * ear, k] = along = e_real * y_real + e_imag * y_imag
            cues.bins[_CROSS + 2 * ear + 1, k] = across = e_imag * y_real - e_real * y_imag
            real, imag = real + along, imag + across
            along, across = cues.smoothed[ear, 0, k], cues.smoothed[ear, 1, k]
            coherent += (along * along + across * across) / cues.smoothed[ear, 2, k]
            recent += cues.smoothed[ear, 3, k]
        cues.bins[_ERROR, k], cues.bins[_ECHO, k], cues.bins[_EARS, k] = error, echo, ears
        cues.bins[_RESIDUAL, k], cues.bins[_ALIKE, k] = residual, np.sqrt(error * echo)
        cues.bins[_ALIGNED, k] = (real * real + imag * imag) / echo
        cues.bins[_COHERENT, k], cues.bins[_COHERENT + 1, k] = coherent, recent
        cues.bins[_EXPECTED, k] = error * residual / (residual + error)
        cues.bins[_EXPOSED, k] = error * error / (error + np.float32(0.05) * echo)
