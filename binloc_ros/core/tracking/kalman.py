"""Gaussians, changed in place: each is a `mean` [n] and a `covariance` [n, n].

The first variable is an angle.
"""

import math

import numpy as np

from binloc_ros.core.kernels import subroutine


@subroutine
def wrapped(angle: float) -> float:
    """The same direction in [-pi, pi), for kernels."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@subroutine
def gaussian(error: float, variance: float) -> float:
    """The normal density."""
    exponent = 0.5 * error * error / variance
    return math.exp(-exponent) / math.sqrt(math.tau * variance) if exponent < 30 else 0.0


@subroutine
def relax(
    mean: np.ndarray, covariance: np.ndarray, i: int, kept: float, level: float, variance: float
) -> None:
    """A Gauss-Markov step of variable `i`, which in the end has this `level` and `variance`."""
    mean[i] = level + kept * (mean[i] - level)
    for k in range(len(mean)):
        covariance[i, k] *= kept
        covariance[k, i] *= kept
    covariance[i, i] += (1 - kept * kept) * variance


@subroutine
def transform(
    covariance: np.ndarray, i: int, j: int, a: float, b: float, c: float, d: float
) -> None:
    """The covariance once variables `i` and `j` have been multiplied by [[a, b], [c, d]]."""
    for k in range(len(covariance)):
        first, second = covariance[i, k], covariance[j, k]
        covariance[i, k], covariance[j, k] = a * first + b * second, c * first + d * second
    for k in range(len(covariance)):
        first, second = covariance[k, i], covariance[k, j]
        covariance[k, i], covariance[k, j] = a * first + b * second, c * first + d * second


@subroutine
def correct(
    mean: np.ndarray,
    covariance: np.ndarray,
    gradient: tuple[float, ...],
    innovation: float,
    variance: float,
    share: float,
    gain: np.ndarray,
) -> None:
    """The update of the probabilistic data association filter, using `gain` as room to work in.

    The measurement is of this Gaussian with probability `share`. Its innovation has `variance`.
    """
    for i in range(len(gradient)):
        gain[i] = 0.0
        for k in range(len(gradient)):
            gain[i] += covariance[i, k] * gradient[k] / variance
    shrink = share * (variance - (1 - share) * innovation * innovation)
    for i in range(len(gradient)):
        mean[i] += share * gain[i] * innovation
        for k in range(len(gradient)):
            covariance[i, k] -= shrink * gain[i] * gain[k]


@subroutine
def merge(
    mean: np.ndarray,
    covariance: np.ndarray,
    other_mean: np.ndarray,
    other_covariance: np.ndarray,
    share: float,
) -> None:
    """Match the moments of a mixture in which the other Gaussian has this `share`."""
    mean[0] = other_mean[0] + wrapped(mean[0] - other_mean[0])
    for i in range(len(mean)):
        apart = (1 - share) * (other_mean[i] - mean[i])
        for k in range(len(mean)):
            spread = apart * (other_mean[k] - mean[k])
            covariance[i, k] += share * (other_covariance[i, k] + spread - covariance[i, k])
    for i in range(len(mean)):
        mean[i] += share * (other_mean[i] - mean[i])
