"""From the reference to the sound that left the loudspeaker: its clock and its distortion.

Each is a few numbers that hold for all bins and both ears. They are learnt by regressing the
path's error on how the echo would change with each.
"""

import numpy as np

from binloc_ros.core.echo.path import TINY, slot
from binloc_ros.core.fft import BINS, SIZE, STEP, forward
from binloc_ros.core.kernels import Record, subroutine

REACH = 16
"""Reading between the reference's samples takes this many on either side."""
_PHASES = 256
_OFFSETS = np.arange(1 - REACH, REACH + 1) - np.arange(_PHASES + 1)[:, None] / _PHASES
_SINCS = (np.sinc(_OFFSETS) * np.cos(np.pi / 2 / REACH * _OFFSETS) ** 2).astype(np.float32)
_RUN = 80
"""So many samples are read at one fraction."""
_RADIANS = (np.pi * np.arange(BINS) / BINS).astype(np.float32)

TERMS = 4
"""The sound is a sum of x, x^2, x|x| and x^3, with x as a share of the reference's peak."""
_TERM_PRECISION = np.array([100.0, 20.0, 20.0, 4.0])
_TERM_KEEP = 0.998
_TRUST = np.float32(0.3)
"""Neighbouring bins, and the two ears, do not err independently."""
_MOST_DRIFT = 1e-3
_POSITION_WANDER, _DRIFT_WANDER = 1e-6, 2e-11
"""Variances gained in a step. The drift's is high, since the path hides most of a clock's error."""

PLAYBACK = np.dtype(
    [
        ("samples", "f4", SIZE),  # The last two steps of the reference, on the ears' clock.
        ("terms", "f4", (2, TERMS // 2, 2, 2, BINS)),  # Their spectra, now and a step ago.
        ("effects", "f4", (TERMS, 2, BINS)),  # Each term's echo in one ear.
        ("weight", "f4", (2, BINS)),
        ("shape", "f8", TERMS),  # Each term's coefficient.
        ("precision", "f8", (TERMS, TERMS)),
        ("system", "f8", (TERMS, TERMS + 1)),
        ("peak", "f8"),
        ("position", "f8"),  # In the reference, of the next step.
        ("drift", "f8"),  # How much faster than the ears' its clock runs.
        ("clock_covariance", "f8", 3),  # Of the position, of both, and of the drift.
    ]
)


@subroutine
def play(playback: Record, path: Record, fft: Record, reference: np.ndarray, first: int) -> float:
    """Give the path the next step of `reference`, whose first sample has the position `first`.

    Returns the step's peak as a share of the highest.
    """
    samples, peak = playback.samples, np.float32(0)
    for n in range(STEP):
        samples[n], samples[STEP + n] = samples[STEP + n], 0
    for start in range(0, STEP, _RUN):
        position = playback.position - first + start + (start + _RUN / 2) * playback.drift
        whole = int(position)
        sinc = _SINCS[int((position - whole) * _PHASES + 0.5)]
        run = samples[STEP + start : STEP + start + _RUN]
        for tap in range(2 * REACH):
            source, weight = reference[whole + 1 - REACH + tap :], sinc[tap]
            for n in range(len(run)):
                run[n] += weight * source[n]
    for n in range(STEP, SIZE):
        peak = max(peak, abs(samples[n]))
    playback.position += STEP * (1 + playback.drift)
    if peak > playback.peak:
        _rescale(playback, 1.25 * peak)

    path.steps += 1
    terms, scale = playback.terms[path.steps % 2], np.float32(1 / playback.peak)
    for pair in range(TERMS // 2):
        for n in range(SIZE):
            share = scale * samples[n]
            odd = samples[n] * abs(share) if pair else samples[n]
            fft.signals[0, n], fft.signals[1, n] = odd, odd * (abs(share) if pair else share)
        forward(fft, terms[pair])
    played = path.played[slot(path, np.intp(0))]
    a, b = np.float32(playback.shape[0]), np.float32(playback.shape[1])
    c, d = np.float32(playback.shape[2]), np.float32(playback.shape[3])
    for row in range(2):
        for k in range(BINS):
            low = a * terms[0, 0, row, k] + b * terms[0, 1, row, k]
            played[row, k] = low + c * terms[1, 0, row, k] + d * terms[1, 1, row, k]
    return peak / playback.peak


@subroutine
def learn(playback: Record, path: Record) -> None:
    """Correct the clock and the distortion by the path's latest error."""
    for ear in range(2):
        e = path.error[ear]
        for k in range(BINS):
            noise = max(path.noise[ear, k], e[0, k] * e[0, k] + e[1, k] * e[1, k])
            playback.weight[ear, k] = _TRUST / (path.residual[ear, k] + noise + TINY)
    _learn_clock(playback, path)
    _learn_shape(playback, path)


@subroutine
def _learn_clock(playback: Record, path: Record) -> None:
    """A Kalman filter over position and drift. Reading too early leaves the echo's derivative."""
    information = slope = np.float32(0)
    for ear in range(2):
        e, y = path.error[ear], path.echo[ear]
        for k in range(BINS):
            weight = playback.weight[ear, k] * _RADIANS[k]
            information += weight * _RADIANS[k] * (y[0, k] * y[0, k] + y[1, k] * y[1, k])
            slope += weight * (e[1, k] * y[0, k] - e[0, k] * y[1, k])
    covariance = playback.clock_covariance
    of_position, of_both, of_drift = covariance[0], covariance[1], covariance[2]
    kept = 1 / (1 + of_position * information / 4)
    playback.position += kept * of_position * slope / 2
    drift = playback.drift + kept * of_both * slope / 2
    playback.drift = min(max(drift, -_MOST_DRIFT), _MOST_DRIFT)
    of_drift -= kept * of_both * of_both * information / 4
    of_position, of_both = kept * of_position, kept * of_both
    covariance[0] = of_position + STEP * (2 * of_both + STEP * of_drift) + _POSITION_WANDER
    covariance[1] = of_both + STEP * of_drift
    covariance[2] = of_drift + _DRIFT_WANDER


@subroutine
def _learn_shape(playback: Record, path: Record) -> None:
    """Recursive least squares. The first two parts of the path stand for all of it."""
    precision, system, effects = playback.precision, playback.system, playback.effects
    for i in range(TERMS):
        system[i, TERMS] = 0
        for j in range(TERMS):
            precision[i, j] *= _TERM_KEEP
    for ear in range(2):
        w, v, weight = path.weights[0, ear], path.weights[1, ear], playback.weight[ear]
        for i in range(TERMS):
            x = playback.terms[path.steps % 2, i // 2, i % 2]
            u, effect = playback.terms[1 - path.steps % 2, i // 2, i % 2], effects[i]
            for k in range(BINS):
                real = w[0, k] * x[0, k] - w[1, k] * x[1, k] + v[0, k] * u[0, k] - v[1, k] * u[1, k]
                imag = w[0, k] * x[1, k] + w[1, k] * x[0, k] + v[0, k] * u[1, k] + v[1, k] * u[0, k]
                effect[0, k], effect[1, k] = real, imag
            system[i, TERMS] += _inner(effect, path.error[ear], weight) / 2
            for j in range(i + 1):
                precision[i, j] += _inner(effect, effects[j], weight) / 4
    for i in range(TERMS):
        for j in range(i + 1):
            system[i, j] = system[j, i] = precision[i, j]
        system[i, i] += _TERM_PRECISION[i]
    for pivot in range(TERMS):
        for i in range(TERMS):
            factor = (i != pivot) * system[i, pivot] / system[pivot, pivot]
            for j in range(TERMS + 1):
                system[i, j] -= factor * system[pivot, j]
    for i in range(TERMS):
        playback.shape[i] += system[i, TERMS] / system[i, i]


@subroutine
def _inner(one: np.ndarray, other: np.ndarray, weight: np.ndarray) -> np.float32:
    total = np.float32(0)
    for k in range(BINS):
        total += weight[k] * (one[0, k] * other[0, k] + one[1, k] * other[1, k])
    return total


@subroutine
def _rescale(playback: Record, peak: float) -> None:
    """The same curve for a higher peak. Far beyond what was heard, it is not to be trusted."""
    ratio = min(peak / playback.peak, 1.5)
    playback.peak = peak
    for i in range(TERMS):
        playback.shape[i] *= ratio ** ((i + 1) // 2)
        for j in range(TERMS):
            playback.precision[i, j] /= 2 * ratio ** ((i + 1) // 2 + (j + 1) // 2)
