"""The observation model: the peak that a hypothesis expects, seen from a view of the head."""

import math
from typing import NamedTuple

import numpy as np

from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import subroutine
from binloc_ros.core.tracking.kalman import gaussian
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.state import (
    AZIMUTH,
    BIAS,
    CUE_BIAS,
    HYPOTHESES,
    RATE,
    SCALE,
    Peaks,
    View,
)

_NEGLIGIBLE = 1e-5


class Peak(NamedTuple):
    """One row of `Peaks`."""

    mass: float
    sine: float
    variance: float
    cue: float


class Innovation(NamedTuple):
    """A peak against one hypothesis."""

    sine: float
    variance: float
    gradient: tuple[float, ...]
    """Of the expected sine, by each of the hypothesis's variables."""
    slope: float
    """Of the sine by the azimuth, on the way from the expected peak to this one."""
    cue: float


@subroutine
def peak_at(peaks: Peaks, row: int) -> Peak:
    return Peak(peaks.mass[row], peaks.sine[row], peaks.variance[row], peaks.cue[row])


@subroutine
def has_cue(peak: Peak) -> bool:
    """A posterior that is the same in front as behind says nothing of the side."""
    return abs(peak.cue) > 1e-4


@subroutine
def innovate(
    mean: np.ndarray, covariance: np.ndarray, peak: Peak, view: View, traits: Traits
) -> Innovation:
    """The expected sine is (1 + scale) sin(angle) + bias, for the angle as it was `lag_s` ago."""
    angle = mean[AZIMUTH] - view.yaw - traits.lag_s * (mean[RATE] - view.rate)
    sin, cos, gain = math.sin(angle), math.cos(angle), 1 + mean[SCALE]
    gradient = (gain * cos, -traits.lag_s * gain * cos, 0.0, sin, 1.0, 0.0)
    variance = peak.variance
    for i in (AZIMUTH, RATE, SCALE, BIAS):
        for k in (AZIMUTH, RATE, SCALE, BIAS):
            variance += gradient[i] * covariance[i, k] * gradient[k]
    heard = min(max((peak.sine - mean[BIAS]) / gain, -1.0), 1.0)
    between = (1 + abs(cos) * math.sqrt(1 - heard * heard) - sin * heard) / 2
    slope = math.copysign(gain * math.sqrt(max(between, 0.0)), cos)
    return Innovation(
        peak.sine - gain * sin - mean[BIAS],
        variance + slope * slope * view.variance,
        gradient,
        slope,
        peak.cue - traits.cue * min(max(traits.cue_slope * cos, -1.0), 1.0) - mean[CUE_BIAS],
    )


@subroutine
def likelihood(
    weight: np.ndarray,
    mean: np.ndarray,
    covariance: np.ndarray,
    peak: Peak,
    view: View,
    model: Parameters,
    traits: Traits,
) -> float:
    """The density of a peak if one talker made it, against a cue that is uniform from -1 to 1."""
    total = 0.0
    for h in range(HYPOTHESES):
        if weight[h] > _NEGLIGIBLE:
            innovation = innovate(mean[h], covariance[h], peak, view, traits)
            # The sine is curved, which counts for a vague azimuth near the ear axis.
            bend = innovation.gradient[SCALE] * covariance[h, AZIMUTH, AZIMUTH]
            density = weight[h] * gaussian(innovation.sine, innovation.variance + bend * bend / 2)
            if density > 0 and has_cue(peak):
                variance = covariance[h, CUE_BIAS, CUE_BIAS] + traits.cue_spread * traits.cue_spread
                density *= 1 + model.cue_weight * (2 * gaussian(innovation.cue, variance) - 1)
            total += density
    return total
