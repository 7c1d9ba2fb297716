"""Births from a mirror image, which no peak gives away until the head turns."""

import math

from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import subroutine
from binloc_ros.core.tracking.births import name, vacate
from binloc_ros.core.tracking.hypotheses import (
    is_walking,
    likelier_side,
    likeliest,
    likeliest_on,
    normalise,
    reflect,
    side_weight,
    transfer,
)
from binloc_ros.core.tracking.kalman import merge, relax, wrapped
from binloc_ros.core.tracking.state import AZIMUTH, CUE_BIAS, HYPOTHESES, KINDS, RATE, Tracks, View
from binloc_ros.core.tracking.talkers import SIDE_SURE

_TWIN, _UNHEARD_TWIN = 0.035, 0.08
"""The probability that a settled talker who is first heard again is really their mirror image. With
no cue that could give one away, it is enough to ask for a turn."""
OTHER_VOICE = 0.4
"""The same probability, once they are heard to speak with another voice."""
_HALVING_ONSETS = 2.0
_TURNS_BACK = 0.3
"""The probability that a walker who reaches the ear axis does not cross it."""
_NEAR_AXIS = math.radians(18.0)
_TWO_PLACES = math.radians(30.0)


@subroutine
def reopen(
    tracks: Tracks, row: int, is_onset: bool, is_cued: bool, dt: float, view: View, traits: Traits
) -> None:
    """Move some weight to the talker's mirror image, since what is heard may have passed there.

    Somebody else may stand there when speech begins again, which grows less likely each time. And
    a walker may turn back at the ear axis.
    """
    weight, mean = tracks.weight[row], tracks.mean[row]
    best = likeliest(weight)
    chance = side_weight(weight, best // KINDS)
    if is_walking(weight):
        is_at_axis = abs(math.cos(mean[best, AZIMUTH] - view.yaw)) < _NEAR_AXIS
        is_due = is_at_axis and chance > 1 - _TURNS_BACK
        share = _TURNS_BACK * min(abs(mean[best, RATE]) * dt / (2 * _NEAR_AXIS), 1.0)
    else:
        is_due = is_onset and chance >= SIDE_SURE
        share = (_TWIN if is_cued else _UNHEARD_TWIN) / (1 + tracks.onsets[row] / _HALVING_ONSETS)
        tracks.onsets[row] += 1.0 if is_due else 0.0
    if is_due:
        to_mirror(tracks, row, share, view.yaw, traits)


@subroutine
def to_mirror(tracks: Tracks, row: int, share: float, yaw: float, traits: Traits) -> None:
    """Move this share of a talker's likeliest hypothesis to its mirror image."""
    weight, mean, covariance = tracks.weight[row], tracks.mean[row], tracks.covariance[row]
    best = likeliest(weight)
    other = (best + KINDS) % HYPOTHESES
    reflect(mean[best], covariance[best], yaw)  # There and back again.
    transfer(weight, mean, covariance, best, other, share)
    reflect(mean[best], covariance[best], yaw)
    relax(mean[other], covariance[other], CUE_BIAS, 0.0, 0.0, traits.cue_bias * traits.cue_bias)


@subroutine
def split(tracks: Tracks, row: int) -> None:
    """If a turn finds a settled talker at their mirror image, that is somebody else."""
    weight, mean, covariance = tracks.weight[row], tracks.mean[row], tracks.covariance[row]
    side, proven = likelier_side(weight), tracks.proven_side[row]
    if side_weight(weight, side) < SIDE_SURE:
        return
    tracks.proven_side[row] = side
    if proven != 1 - side or is_walking(weight):
        return
    elder = likeliest_on(weight, proven)
    apart = abs(wrapped(mean[likeliest(weight), AZIMUTH] - mean[elder, AZIMUTH]))
    if apart < _TWO_PLACES or weight[elder] == 0:
        return
    tracks.silent_s[row] = -1.0  # So that this is not the row which is vacated.
    twin = vacate(tracks)
    for h in range(HYPOTHESES):
        merge(tracks.mean[twin, h], tracks.covariance[twin, h], mean[h], covariance[h], 1.0)
        tracks.weight[twin, h] = weight[h] if h // KINDS == side else 0.0
        weight[h] = 1.0 if h == elder else 0.0
    normalise(tracks.weight[twin])
    name(tracks, twin)
    tracks.proven_side[twin], tracks.proven_side[row], tracks.side[row] = side, proven, proven
    tracks.heard[twin], tracks.speaking[twin] = tracks.heard[row], tracks.speaking[row]
    tracks.heard[row] = tracks.speaking[row] = tracks.silent_s[row] = 0.0
    tracks.silent_s[twin] = tracks.onsets[twin] = 0.0
