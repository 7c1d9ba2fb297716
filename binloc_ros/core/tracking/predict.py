"""Predict: let one step pass for a talker, before anything of it is heard."""

import cmath
import math

import numpy as np

from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import subroutine
from binloc_ros.core.tracking.hypotheses import transfer
from binloc_ros.core.tracking.kalman import relax, transform, wrapped
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.state import (
    AZIMUTH,
    BIAS,
    CUE_BIAS,
    HYPOTHESES,
    KINDS,
    NEARNESS,
    RAISED,
    RATE,
    SCALE,
    STANDING,
    WALKING,
    Input,
    Tracks,
)

USUAL_NEARNESS, NEARNESS_VARIANCE = 0.55, 0.35**2
"""Until driving tells more, a talker is about 1.8 m away, and may well be at 1 m or at 5."""
_WALKER_MEMORY_S = 2.0
"""Of their range."""
_SEAT_MEMORY_S = 40.0
_LOST = math.radians(25.0)
"""A walker whose azimuth is this uncertain is taken to have stopped."""
_UNREAD_STARTS_PER_S = 1.0
"""With no readings, every turn of the head sounds like a walk."""
_SILENT_SWAY = 0.25
_RAISED_SCALE, _RAISED_SPREAD = -0.2, 0.1
"""For elevations of about 25 to 50 degrees."""
_RAISED_ODDS = 0.05
_ADULT_DOUBT = 0.1
"""So much doubt is left by any person's head."""
_RAISED_PER_DOUBT, _SMALLEST_SCALE, _WIDEST_SCALE = 0.6, -0.7, 0.25
_SHIFT_PER_DOUBT = 0.6
"""How far an azimuth may move, in radians, for each unit by which that doubt changes."""


@subroutine
def predict(
    tracks: Tracks, row: int, given: Input, turned: float, model: Parameters, traits: Traits
) -> None:
    """The talker may move, the base may drive, and the localiser's errors may change."""
    weight, mean, covariance = tracks.weight[row], tracks.mean[row], tracks.covariance[row]
    speaking, dt = tracks.speaking[row], given.dt
    if given.is_seated:
        seat, variance = tracks.seat[row, 0], tracks.seat[row, 1]
        mean[0, AZIMUTH] = seat + wrapped(mean[0, AZIMUTH] - seat)
        relax(mean[0], covariance[0], AZIMUTH, math.exp(-dt / _SEAT_MEMORY_S), seat, variance)
        renew_errors(mean[0], covariance[0], STANDING, turned, speaking, given, model, traits)
        return
    if given.doubt < given.last_doubt:  # What passed for height was the size of the head.
        share = 1 - raised_odds(given.doubt) / raised_odds(given.last_doubt)
        for first in range(0, HYPOTHESES, KINDS):
            transfer(weight, mean, covariance, first + RAISED, first + STANDING, share)
    change_gaits(weight, mean, covariance, speaking, given, model)
    for h in range(HYPOTHESES):
        if weight[h] > 0:
            before = mean[h, AZIMUTH]
            if h % KINDS == WALKING:
                walk(mean[h], covariance[h], dt, model)
            else:
                relax(mean[h], covariance[h], RATE, 0.0, 0.0, 0.0)
                sway = (_SILENT_SWAY + speaking) * model.sway * model.sway
                covariance[h, AZIMUTH, AZIMUTH] += sway * dt
            if given.driven != 0:
                drive(mean[h], covariance[h], given.driven)
            moved = turned + abs(wrapped(mean[h, AZIMUTH] - before))
            renew_errors(mean[h], covariance[h], h % KINDS, moved, speaking, given, model, traits)


@subroutine
def change_gaits(
    weight: np.ndarray,
    mean: np.ndarray,
    covariance: np.ndarray,
    speaking: float,
    given: Input,
    model: Parameters,
) -> None:
    """Only one who speaks sets off: after a silence, speech from elsewhere is somebody else's."""
    starts_per_s = model.starts_per_s if given.is_read else _UNREAD_STARTS_PER_S
    starts = min(starts_per_s * given.dt * speaking, 0.5)
    for first in range(0, HYPOTHESES, KINDS):
        standing, walking = first + STANDING, first + WALKING
        is_lost = covariance[walking, AZIMUTH, AZIMUTH] > _LOST * _LOST and speaking < 0.5
        stops = 1.0 if is_lost else min(model.stops_per_s * given.dt, 0.5)
        transfer(weight, mean, covariance, walking, standing, stops)
        for h in standing, first + RAISED:
            if weight[h] > 0:
                relax(mean[h], covariance[h], RATE, 0.0, 0.0, model.pace * model.pace)
                transfer(weight, mean, covariance, h, walking, starts)


@subroutine
def walk(mean: np.ndarray, covariance: np.ndarray, dt: float, model: Parameters) -> None:
    """At a nearly constant angular speed."""
    covariance[RATE, RATE] += model.pace_change * model.pace_change * dt
    mean[AZIMUTH] = wrapped(mean[AZIMUTH] + dt * mean[RATE])
    transform(covariance, AZIMUTH, RATE, 1.0, dt, 0.0, 1.0)
    kept = math.exp(-dt / _WALKER_MEMORY_S)
    relax(mean, covariance, NEARNESS, kept, USUAL_NEARNESS, NEARNESS_VARIANCE)


@subroutine
def drive(mean: np.ndarray, covariance: np.ndarray, driven: complex) -> None:
    """The talker stays where they are, so their azimuth changes by more the nearer they are."""
    nearness, step = mean[NEARNESS], driven * cmath.exp(-1j * mean[AZIMUTH])
    seen = 1 - nearness * step  # From the new place, in units of the old range.
    size = max(abs(seen), 0.1)
    mean[AZIMUTH] = wrapped(mean[AZIMUTH] + math.atan2(seen.imag, seen.real))
    mean[NEARNESS] /= size
    along, across = seen.real / (size * size), step.imag / (size * size)
    by_azimuth = nearness * nearness * across / size
    transform(covariance, AZIMUTH, NEARNESS, along, -across, by_azimuth, along / size)


@subroutine
def raised_odds(doubt: float) -> float:
    """That a talker is well above or below the ears, or sounds so because the head is small."""
    return _RAISED_ODDS + 3 * max(doubt - _ADULT_DOUBT, 0.0) ** 2


@subroutine
def usual_scale(kind: int, doubt: float, traits: Traits) -> tuple[float, float]:
    """The mean and variance of the scale error.

    An elevation shrinks all sines by its cosine, and so does a small head. One Gaussian cannot
    span a great doubt, so the two kinds share it. A still head cannot tell scale from azimuth, and
    an estimate of both wanders, so the doubt that any person's head has is left to the sigma.
    """
    doubt = max(doubt - _ADULT_DOUBT, 0.0)
    if kind == RAISED:
        level = max(_RAISED_SCALE - _RAISED_PER_DOUBT * doubt, _SMALLEST_SCALE)
        return level, _RAISED_SPREAD**2 + min(doubt, _RAISED_SPREAD) ** 2
    return 0.0, traits.scale * traits.scale + min(doubt, _WIDEST_SCALE) ** 2


@subroutine
def renew_errors(
    mean: np.ndarray,
    covariance: np.ndarray,
    kind: int,
    moved: float,
    speaking: float,
    given: Input,
    model: Parameters,
    traits: Traits,
) -> None:
    """Listening does not average them away. A new view, or news of the head, redraws them."""
    kept = math.exp(-moved / model.new_view)
    relax(mean, covariance, BIAS, kept, 0.0, traits.bias * traits.bias)
    relax(mean, covariance, CUE_BIAS, kept, 0.0, traits.cue_bias * traits.cue_bias)
    kept = 1 / (1 + speaking * given.dt / model.cue_memory_s)  # It also wanders as they speak.
    relax(mean, covariance, CUE_BIAS, kept, mean[CUE_BIAS], traits.cue_bias * traits.cue_bias)
    if given.doubt != given.last_doubt:
        level, variance = usual_scale(kind, given.doubt, traits)
        less, more = min(given.doubt, given.last_doubt), max(given.doubt, given.last_doubt)
        kept = (less * less + _ADULT_DOUBT**2) / (more * more + _ADULT_DOUBT**2)
        relax(mean, covariance, SCALE, kept, level, variance)
        shift = _SHIFT_PER_DOUBT * (given.doubt - given.last_doubt)
        covariance[AZIMUTH, AZIMUTH] += shift * shift
