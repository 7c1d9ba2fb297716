"""Births: a tentative talker from a peak that nobody made, and an id once they have proved real."""

import math

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import subroutine
from binloc_ros.core.tracking.hypotheses import (
    likelier_side,
    normalise,
    reflect,
)
from binloc_ros.core.tracking.kalman import relax, wrapped
from binloc_ros.core.tracking.observation import Peak
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.predict import (
    NEARNESS_VARIANCE,
    USUAL_NEARNESS,
    raised_odds,
    usual_scale,
)
from binloc_ros.core.tracking.settings import MAX_TALKERS
from binloc_ros.core.tracking.state import (
    AZIMUTH,
    BIAS,
    CUE_BIAS,
    DIMENSIONS,
    FREE,
    HYPOTHESES,
    KINDS,
    NEARNESS,
    NO_SIDE,
    RAISED,
    RATE,
    SCALE,
    STANDING,
    TENTATIVE,
    WALKING,
    Tracks,
    View,
)

_FARTHEST_ASIDE = math.radians(80.0)
"""A talker is born no nearer to the ear axis, so that their two sides are two directions."""


def seat(tracks: Tracks, seats: np.ndarray, traits: Traits) -> None:
    """A talker at each azimuth. The more room a seat has, the further from it they may be."""
    gaps = np.abs(wrap(seats[:, None] - seats)) + np.pi * np.eye(len(seats))
    for row, spread in enumerate(np.minimum(gaps.min(0, initial=np.pi) / 8, np.radians(12.0))):
        _clear(tracks.mean[row, 0], tracks.covariance[row, 0], STANDING, 0.0, traits)
        tracks.id[row], tracks.weight[row, 0], tracks.seat[row] = row, 1.0, (seats[row], spread**2)
        tracks.mean[row, 0, AZIMUTH], tracks.covariance[row, 0, AZIMUTH, AZIMUTH] = tracks.seat[row]


@subroutine
def initiate(
    tracks: Tracks, peak: Peak, view: View, doubt: float, model: Parameters, traits: Traits
) -> None:
    """A tentative talker, at both directions that could have made a peak."""
    row = vacate(tracks)
    tracks.id[row], tracks.proven_side[row] = TENTATIVE, NO_SIDE
    tracks.heard[row] = tracks.speaking[row] = peak.mass
    tracks.evidence_s[row] = tracks.silent_s[row] = tracks.onsets[row] = 0.0

    yaw = view.yaw - traits.lag_s * view.rate
    for h in range(HYPOTHESES):
        mean, covariance, kind = tracks.mean[row, h], tracks.covariance[row, h], h % KINDS
        _clear(mean, covariance, kind, doubt, traits)
        _aim(mean, covariance, peak, model)
        mean[AZIMUTH] = wrapped(mean[AZIMUTH] + yaw)
        covariance[AZIMUTH, AZIMUTH] += view.variance
        covariance[RATE, RATE] = model.pace * model.pace
        if h >= KINDS:
            reflect(mean, covariance, yaw)
        prior = model.born_walking if kind == WALKING else 1 - model.born_walking
        if kind == RAISED:  # Unless the peak is further aside than that would allow.
            prior *= raised_odds(doubt) if abs(peak.sine) < 1.1 + mean[SCALE] else 0.0
        tracks.weight[row, h] = prior
    normalise(tracks.weight[row])


@subroutine
def _aim(mean: np.ndarray, covariance: np.ndarray, peak: Peak, model: Parameters) -> None:
    """Give a new hypothesis the angle from the nose, in front, at which it makes this peak."""
    gain = 1 + mean[SCALE]
    sine, scale, bias = peak.sine / gain, covariance[SCALE, SCALE], covariance[BIAS, BIAS]
    variance = peak.variance + sine * sine * scale + bias
    aside, reach = min(abs(sine), 1.0), model.birth_reach * math.sqrt(variance) / gain
    per_sine = (_asin(aside + reach) - _asin(aside - reach)) / (2 * reach * gain)
    mean[AZIMUTH] = min(max(_asin(sine), -_FARTHEST_ASIDE), _FARTHEST_ASIDE)
    covariance[AZIMUTH, AZIMUTH] = per_sine * per_sine * variance
    covariance[AZIMUTH, SCALE] = covariance[SCALE, AZIMUTH] = -per_sine * sine * scale
    covariance[AZIMUTH, BIAS] = covariance[BIAS, AZIMUTH] = -per_sine * bias


@subroutine
def confirm(tracks: Tracks, row: int, bar: float, duration_s: float, model: Parameters) -> None:
    """A sequential test: the talker gets an id once they have been heard enough above the bar."""
    tracks.evidence_s[row] += (tracks.heard[row] - bar) * duration_s
    if tracks.evidence_s[row] >= model.proof_s:
        name(tracks, row)


@subroutine
def name(tracks: Tracks, row: int) -> None:
    """Ids are never used again."""
    tracks.id[row], tracks.side[row] = tracks.next_id[0], likelier_side(tracks.weight[row])
    tracks.next_id[0] += 1


@subroutine
def vacate(tracks: Tracks) -> int:
    """A free row, or else that of the talker who has been silent longest."""
    longest = 0
    for row in range(MAX_TALKERS):
        if tracks.id[row] == FREE:
            return row
        if tracks.silent_s[row] > tracks.silent_s[longest]:
            longest = row
    return longest


@subroutine
def _clear(
    mean: np.ndarray, covariance: np.ndarray, kind: int, doubt: float, traits: Traits
) -> None:
    """Nothing is known of the range or the errors, and the rest is 0."""
    for i in range(DIMENSIONS):
        relax(mean, covariance, i, 0.0, 0.0, 0.0)
    mean[NEARNESS], covariance[NEARNESS, NEARNESS] = USUAL_NEARNESS, NEARNESS_VARIANCE
    mean[SCALE], covariance[SCALE, SCALE] = usual_scale(kind, doubt, traits)
    covariance[BIAS, BIAS] = traits.bias * traits.bias
    covariance[CUE_BIAS, CUE_BIAS] = traits.cue_bias * traits.cue_bias


@subroutine
def _asin(sine: float) -> float:
    return math.asin(min(max(sine, -1.0), 1.0))
