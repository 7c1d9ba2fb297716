"""Estimate: one talker's hypotheses, summed up as the tracker reports them."""

import math
from typing import NamedTuple

from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import subroutine
from binloc_ros.core.tracking.hypotheses import is_walking, likeliest_on, side_weight
from binloc_ros.core.tracking.kalman import wrapped
from binloc_ros.core.tracking.state import AZIMUTH, KINDS, NEARNESS, Tracks
from binloc_ros.core.tracking.talkers import SIDE_SURE

_CHANGES_SIDE = 0.72
"""The other side is reported once it is this probable, so that an even chance does not flicker."""
_PER_DOUBT, _LEAST_DOUBT = 0.9, 0.04
"""Doubt about the head beyond the second adds the first to a sigma, in radians for each unit."""
_RANGE_SHARE, _RANGE_DOUBT_M = 0.3, 0.9
"""A position is known once its standard deviation is under this share of the range, and this."""


class Estimate(NamedTuple):
    """As in `Talker`, in numbers alone."""

    id: float
    azimuth: float
    sigma: float
    speaking: float
    score: float
    mirror: float
    side_probability: float
    range_m: float
    """0 while it is unknown."""
    range_variance: float
    covariance: float
    """Of the range and the azimuth."""


@subroutine
def estimate(tracks: Tracks, row: int, yaw: float, doubt: float, traits: Traits) -> Estimate:
    weight, side = tracks.weight[row], tracks.side[row]
    if side_weight(weight, 1 - side) > _CHANGES_SIDE:
        tracks.side[row] = side = 1 - side
    azimuth, variance = _moments(tracks, row, side)
    variance += traits.offset * traits.offset + (_PER_DOUBT * max(doubt - _LEAST_DOUBT, 0.0)) ** 2
    chance, mirror = side_weight(weight, side), wrapped(2 * yaw + math.pi - azimuth)
    if chance < 0.999:
        mirror = _moments(tracks, row, 1 - side)[0]

    best = likeliest_on(weight, side)
    covariance = tracks.covariance[row, best]
    range_m = 1 / max(tracks.mean[row, best, NEARNESS], 0.01)
    per_nearness = -range_m * range_m
    range_variance = per_nearness * per_nearness * covariance[NEARNESS, NEARNESS]
    spread_m = math.sqrt(range_variance + range_m * range_m * variance)
    is_known = spread_m < min(_RANGE_SHARE * range_m + 0.1, _RANGE_DOUBT_M)
    return Estimate(
        float(tracks.id[row]),
        azimuth,
        math.sqrt(variance),
        tracks.speaking[row],
        tracks.heard[row],
        mirror,
        min(max(chance, 0.5), 1.0),
        range_m if is_known and chance >= SIDE_SURE and not is_walking(weight) else 0.0,
        range_variance,
        per_nearness * covariance[AZIMUTH, NEARNESS],
    )


@subroutine
def _moments(tracks: Tracks, row: int, side: int) -> tuple[float, float]:
    """The mean and variance of the azimuth on one side."""
    weight, mean, covariance = tracks.weight[row], tracks.mean[row], tracks.covariance[row]
    origin, first, second = mean[likeliest_on(weight, side), AZIMUTH], 0.0, 0.0
    for h in range(KINDS * side, KINDS * side + KINDS):
        share, offset = weight[h] / side_weight(weight, side), wrapped(mean[h, AZIMUTH] - origin)
        first += share * offset
        second += share * (offset * offset + covariance[h, AZIMUTH, AZIMUTH])
    return wrapped(origin + first), max(second - first * first, 0.0)
