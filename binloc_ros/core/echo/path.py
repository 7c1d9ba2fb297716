"""The path from the loudspeaker to each ear: a partitioned-block frequency-domain Kalman filter.

In each bin, with X_p the reference's spectrum p steps ago and E that of the error:

    Y = sum W_p X_p                     the echo
    R = sum P_p |X_p|^2                 what is expected to be left of it
    K_p = P_p / (R + smoothed |E|^2)    so that a visitor's speech slows the learning
    W_p += K_p conj(X_p) E
    P_p *= 1 - K_p |X_p|^2 / 4

It only subtracts, so the cues between the ears stay as they are.
"""

import numpy as np

from binloc_ros.core.fft import BINS, PAIR, STEP, forward, inverse, read_half
from binloc_ros.core.kernels import Record, subroutine

PARTS = 20
"""The filter is 400 ms long."""
TINY = np.float32(1e-15)
"""The power of a bin that counts as nothing."""

_PRIOR = np.array([1.0, *0.15 * 0.6 ** np.arange(PARTS - 1)], np.float32) + np.float32(1e-4)
"""How the power of an unknown path is thought to be spread over the parts."""
_WANDER = np.float32(1e-4)
"""The variance that a path gains in each step, as a share of its power."""
_NOISE_RATE = np.float32(0.2)
_CHANGE_EDGES = np.arange(0, BINS + 1, 32, dtype=np.uintp)
_CHANGE_BANDS = len(_CHANGE_EDGES) - 1
_CHANGE_KEEP = np.float32(0.6)
_CHANCE, _AGREED = 0.2, 0.033
"""The coherence of the error with the echo that a visitor may give: in one band, and on average."""
_CHANGE_DOUBT = np.array([6.0, *[1.5] * (PARTS - 1)], np.float32)
"""Of a change of the path, only a part is coherent with the echo. Most is in the direct sound."""

PATH = np.dtype(
    [
        ("played", "f4", (PARTS, 2, BINS)),  # X, in a ring.
        ("weights", "f4", (PARTS, 2, 2, BINS)),  # W, for each ear.
        ("variance", "f4", (PARTS, 2, BINS)),  # P.
        ("echo", *PAIR),  # Y.
        ("error", *PAIR),  # E, of a frame whose first half is zero.
        ("residual", "f4", (2, BINS)),  # R.
        ("noise", "f4", (2, BINS)),
        ("gain", "f4", (2, BINS)),  # K / P.
        ("echo_samples", "f4", (2, STEP)),
        ("error_samples", "f4", (2, STEP)),
        ("taps", "f4", (2, STEP)),
        ("change", "f4", (2, _CHANGE_BANDS, 5)),  # E conj(Y), |Y|^2, |E|^2 and their coherence.
        ("strength", "f4", (PARTS, 2, _CHANGE_BANDS)),  # The mean of |W|^2.
        ("steps", "i8"),
    ]
)


def prior(coupling: float) -> np.ndarray:
    """The `variance` of an unknown path that multiplies the reference's power by `coupling`."""
    return coupling * _PRIOR[:, None, None]


@subroutine
def slot(path: Record, age: int) -> int:
    """The row of `played` that is so many steps old."""
    return (path.steps - age) % PARTS


@subroutine
def predict(path: Record, fft: Record, ears: np.ndarray) -> None:
    """Find the echo in `ears` [STEP, 2], and the error that is left without it."""
    for ear in range(2):
        y, residual = path.echo[ear], path.residual[ear]
        for k in range(BINS):
            y[0, k] = y[1, k] = residual[k] = 0
        for part in range(PARTS):
            x, w, p = (
                path.played[slot(path, part)],
                path.weights[part, ear],
                path.variance[part, ear],
            )
            for k in range(BINS):
                real, imag, w_real, w_imag = x[0, k], x[1, k], w[0, k], w[1, k]
                y[0, k] += w_real * real - w_imag * imag
                y[1, k] += w_real * imag + w_imag * real
                residual[k] += p[k] * (real * real + imag * imag)
    inverse(fft, path.echo)
    read_half(fft, np.intp(1), path.echo_samples)
    for ear in range(2):
        for n in range(STEP):
            path.error_samples[ear, n] = error = ears[n, ear] - path.echo_samples[ear, n]
            fft.signals[ear, n], fft.signals[ear, STEP + n] = 0, error
    forward(fft, path.error)


@subroutine
def update(path: Record, fft: Record) -> None:
    """Learn from the error."""
    for ear in range(2):
        e, noise, gain = path.error[ear], path.noise[ear], path.gain[ear]
        for k in range(BINS):
            noise[k] += _NOISE_RATE * (e[0, k] * e[0, k] + e[1, k] * e[1, k] + TINY - noise[k])
            gain[k] = np.float32(1) / (path.residual[ear, k] + noise[k])
        for part in range(PARTS):
            x, w = path.played[slot(path, part)], path.weights[part, ear]
            _correct(x[0], x[1], e[0], e[1], gain, w[0], w[1], path.variance[part, ear])
    _notice_change(path)
    # The first part is kept a linear convolution in every step, and the others in turn.
    for turn in range(2):
        _constrain(path, fft, turn * (1 + path.steps % (PARTS - 1)))


@subroutine
def _correct(
    x_real: np.ndarray, x_imag: np.ndarray, e_real: np.ndarray, e_imag: np.ndarray,
    gain: np.ndarray, w_real: np.ndarray, w_imag: np.ndarray, p: np.ndarray,
) -> None:  # fmt: skip
    """One part, for one ear. With rows as arguments, and few written at once, it vectorises."""
    for k in range(BINS):
        real, imag, kalman = x_real[k], x_imag[k], p[k] * gain[k]
        along, across = real * e_real[k] + imag * e_imag[k], real * e_imag[k] - imag * e_real[k]
        w_real[k], w_imag[k] = w_real[k] + kalman * along, w_imag[k] + kalman * across
    for k in range(BINS):
        learnt = np.float32(0.25) * p[k] * gain[k] * (x_real[k] * x_real[k] + x_imag[k] * x_imag[k])
        power = w_real[k] * w_real[k] + w_imag[k] * w_imag[k] + TINY
        p[k] += _WANDER * power - learnt * p[k]


@subroutine
def _notice_change(path: Record) -> None:
    """A visitor and a turn of the head both raise the error. Only the turn's resembles the echo.

    It does so in all bands, so the more they agree, the less of a band's coherence is chance.
    """
    mean = 0.0
    for ear in range(2):
        for band in range(_CHANGE_BANDS):
            mean += _measure_change(path, ear, band) / (2 * _CHANGE_BANDS)
    chance = _CHANCE * max(1 - mean / _AGREED, 0.0)
    for ear in range(2):
        for band in range(_CHANGE_BANDS):
            sums = path.change[ear, band]
            if sums[4] > chance:
                share = np.float32(min(4 * (sums[4] - chance) * sums[3] / sums[2], 1.0))
                for part in range(PARTS):
                    least = share * _CHANGE_DOUBT[part] * path.strength[part, ear, band]
                    p = path.variance[part, ear]
                    for k in range(_CHANGE_EDGES[band], _CHANGE_EDGES[band + 1]):
                        p[k] = max(p[k], least)


@subroutine
def _measure_change(path: Record, ear: int, band: int) -> np.float32:
    """The coherence of the error with the echo in a band, with all bins given a like weight."""
    f32, e, y, sums = np.float32, path.error[ear], path.echo[ear], path.change[ear, band]
    real = imag = echo = error = f32(0)
    for k in range(_CHANGE_EDGES[band], _CHANGE_EDGES[band + 1]):
        echo_power = y[0, k] * y[0, k] + y[1, k] * y[1, k]
        error_power = e[0, k] * e[0, k] + e[1, k] * e[1, k]
        weight = f32(1) / (path.noise[ear, k] + error_power + f32(0.05) * echo_power)
        real += weight * (e[0, k] * y[0, k] + e[1, k] * y[1, k])
        imag += weight * (e[1, k] * y[0, k] - e[0, k] * y[1, k])
        echo, error = echo + weight * echo_power, error + weight * error_power
    for index, value in enumerate((real, imag, echo, error)):
        sums[index] = _CHANGE_KEEP * sums[index] + value + f32(1e-9)
    sums[4] = (sums[0] * sums[0] + sums[1] * sums[1]) / (sums[2] * sums[3] + f32(1e-6))
    return sums[4]


@subroutine
def _constrain(path: Record, fft: Record, part: int) -> None:
    inverse(fft, path.weights[part])
    read_half(fft, np.intp(0), path.taps)
    for ear in range(2):
        for n in range(STEP):
            fft.signals[ear, n], fft.signals[ear, STEP + n] = path.taps[ear, n], 0
    forward(fft, path.weights[part])
    for ear in range(2):
        w = path.weights[part, ear]
        for band in range(_CHANGE_BANDS):
            power, first, stop = np.float32(0), _CHANGE_EDGES[band], _CHANGE_EDGES[band + 1]
            for k in range(first, stop):
                power += w[0, k] * w[0, k] + w[1, k] * w[1, k]
            path.strength[part, ear, band] = power / (stop - first)
