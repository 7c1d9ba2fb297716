"""What can be asked of one talker's six hypotheses, and done to them."""

import math

import numpy as np

from binloc_ros.core.kernels import subroutine
from binloc_ros.core.tracking.kalman import merge, transform, wrapped
from binloc_ros.core.tracking.state import (
    AZIMUTH,
    HYPOTHESES,
    KINDS,
    RAISED,
    RATE,
    STANDING,
    WALKING,
)


@subroutine
def side_weight(weight: np.ndarray, side: int) -> float:
    first = KINDS * side
    return weight[first + STANDING] + weight[first + WALKING] + weight[first + RAISED]


@subroutine
def is_walking(weight: np.ndarray) -> bool:
    return weight[WALKING] + weight[KINDS + WALKING] > 0.5


@subroutine
def likeliest_on(weight: np.ndarray, side: int) -> int:
    best = KINDS * side
    for h in range(KINDS * side, KINDS * side + KINDS):
        if weight[h] > weight[best]:
            best = h
    return best


@subroutine
def likelier_side(weight: np.ndarray) -> int:
    return 0 if side_weight(weight, 0) >= side_weight(weight, 1) else 1


@subroutine
def likeliest(weight: np.ndarray) -> int:
    """The likeliest kind on the likelier side."""
    return likeliest_on(weight, likelier_side(weight))


@subroutine
def normalise(weight: np.ndarray) -> None:
    total = side_weight(weight, 0) + side_weight(weight, 1)
    for h in range(HYPOTHESES):
        weight[h] /= total


@subroutine
def transfer(
    weight: np.ndarray, mean: np.ndarray, covariance: np.ndarray, source: int, to: int, share: float
) -> None:
    """Move a share of one hypothesis into another."""
    moved = share * weight[source]
    if moved > 0:
        weight[source] -= moved
        weight[to] += moved
        merge(mean[to], covariance[to], mean[source], covariance[source], moved / weight[to])


@subroutine
def reflect(mean: np.ndarray, covariance: np.ndarray, yaw: float) -> None:
    """Turn one hypothesis into its mirror image in the ear axis of a head at `yaw`."""
    mean[AZIMUTH], mean[RATE] = wrapped(2 * yaw + math.pi - mean[AZIMUTH]), -mean[RATE]
    transform(covariance, AZIMUTH, RATE, -1.0, 0.0, 0.0, -1.0)
