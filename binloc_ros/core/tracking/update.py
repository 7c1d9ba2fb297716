"""Update: a talker takes in their share of the peaks."""

import math

import numpy as np

from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import subroutine
from binloc_ros.core.tracking.hypotheses import likelier_side, likeliest, normalise, side_weight
from binloc_ros.core.tracking.kalman import correct, gaussian
from binloc_ros.core.tracking.observation import Peak, has_cue, innovate
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.state import (
    CUE_BIAS,
    HYPOTHESES,
    KINDS,
    NEARNESS,
    RAISED,
    SCALE,
    STANDING,
    WALKING,
    View,
)
from binloc_ros.core.tracking.talkers import SIDE_SURE

CUE_SURE = 0.9
"""How front and back sound differs from head to head, so it makes no side likelier than this."""
_BY_CUE_BIAS = (0.0, 0.0, 0.0, 0.0, 0.0, 1.0)
_REFUTED, _NOT_RAISED = 1e-9, 1e-4
_FARTHEST_M, _NEAREST_M = 20.0, 0.25
_LEAST_SCALE = -0.85
_LEAST_SHARE = 1e-3


@subroutine
def update_speaking(
    speaking: float, heard: float, heard_before: float, others: float, dt: float, model: Parameters
) -> float:
    """One step of a hidden Markov model: the probability that a talker speaks.

    `heard` is the mass that they made, and `others` that of everybody else.
    """
    speaks, pauses = min(model.speaks_per_s * dt, 0.5), min(model.pauses_per_s * dt, 0.5)
    prior = speaking * (1 - pauses) + (1 - speaking) * speaks
    news = max(math.sqrt(heard) - model.lingering * math.sqrt(heard_before), 0.0)
    log_odds = model.heard_odds * news - model.unheard_odds + model.masked_odds * min(others, 1.0)
    return prior / (prior + (1 - prior) * math.exp(-log_odds))


@subroutine
def update_place(
    weight: np.ndarray,
    mean: np.ndarray,
    covariance: np.ndarray,
    peak: Peak,
    share: float,
    view: View,
    model: Parameters,
    traits: Traits,
    work: np.ndarray,
) -> None:
    """Take in the sine of a peak, which this talker made with probability `share`."""
    density, error, total = work[0], work[1], 1e-30
    for h in range(HYPOTHESES):
        density[h], error[h] = 0.0, 10.0
        if weight[h] > 0:
            innovation = innovate(mean[h], covariance[h], peak, view, traits)
            density[h], error[h] = gaussian(innovation.sine, innovation.variance), innovation.sine
            # From one view, height cannot be told, and slight differences must not add up as if so.
            level = h - RAISED + STANDING
            if h % KINDS == RAISED and abs(error[h] - error[level]) < math.sqrt(peak.variance) / 2:
                density[h] = density[level]
            total += weight[h] * density[h]
    for h in range(HYPOTHESES):
        made = share * weight[h] * density[h] / total
        weight[h] = made + (1 - share) * weight[h]
        if made > _LEAST_SHARE * weight[h]:
            innovation = innovate(mean[h], covariance[h], peak, view, traits)
            variance = innovation.variance
            if h % KINDS == WALKING:  # On the ear axis, the sine hardly tells whether they go on.
                variance += model.coast * model.coast * math.pow(min(abs(peak.sine), 1.0), 32.0)
            gradient, sine = innovation.gradient, innovation.sine
            correct(mean[h], covariance[h], gradient, sine, variance, made / weight[h], work[1])
            mean[h, SCALE] = max(mean[h, SCALE], _LEAST_SCALE)
            mean[h, NEARNESS] = min(max(mean[h, NEARNESS], 1 / _FARTHEST_M), 1 / _NEAREST_M)
    normalise(weight)
    for h in range(HYPOTHESES):
        side = side_weight(weight, h // KINDS)
        if side < _REFUTED or (h % KINDS == RAISED and weight[h] < _NOT_RAISED * side):
            weight[h] = 0.0


@subroutine
def update_side(
    weight: np.ndarray,
    mean: np.ndarray,
    covariance: np.ndarray,
    peak: Peak,
    share: float,
    view: View,
    model: Parameters,
    traits: Traits,
    work: np.ndarray,
) -> None:
    """Take in the peak's cue. Its bias is learnt, so a cue that only repeats itself is no news."""
    before = side_weight(weight, 0), side_weight(weight, 1)
    if not has_cue(peak):
        # If there was one before, the head has turned out to be one on which it means nothing.
        is_void = mean[likeliest(weight), CUE_BIAS] != 0 and max(before) < SIDE_SURE
        for h in range(HYPOTHESES):
            mean[h, CUE_BIAS] = 0.0
            weight[h] *= 0.5 / before[h // KINDS] if is_void else 1.0
        return
    noise = model.cue_steps * traits.cue_spread * traits.cue_spread / share
    for h in range(HYPOTHESES):
        if weight[h] > 0:
            cue = innovate(mean[h], covariance[h], peak, view, traits).cue
            variance = covariance[h, CUE_BIAS, CUE_BIAS] + noise
            weight[h] *= gaussian(cue, variance) + 1e-12
            correct(mean[h], covariance[h], _BY_CUE_BIAS, cue, variance, 1.0, work[1])
    normalise(weight)
    side = likelier_side(weight)
    chance, rest = side_weight(weight, side), side_weight(weight, 1 - side)
    most = max(before[side], CUE_SURE)
    if before[side] < SIDE_SURE and chance > most:
        for h in range(HYPOTHESES):
            weight[h] *= most / chance if h // KINDS == side else (1 - most) / rest
