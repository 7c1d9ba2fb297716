"""One particle's neck: a Kalman filter over its angle and speed, given how it moves."""

import math
from typing import NamedTuple

import numpy as np

from binloc_ros.core.kernels import subroutine
from binloc_ros.core.tracking.kalman import gaussian, wrapped
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.state import JUMPING, TURNING, Input

_CREEP = math.radians(1.0)
_JUMP = math.radians(40.0)
_UNREAD_TURNS = 0.1
"""With no readings to check them against, turns are believed this much less readily."""


class Neck(NamedTuple):
    """A Gaussian over an angle and its rate of change."""

    angle: float
    rate: float
    variance: float
    covariance: float
    rate_variance: float


@subroutine
def load(row: np.ndarray) -> Neck:
    return Neck(row[0], row[1], row[2], row[3], row[4])


@subroutine
def store(row: np.ndarray, values: tuple[float, ...]) -> None:
    for index in range(len(values)):
        row[index] = values[index]


@subroutine
def move_neck(
    neck: Neck, before: int, motion: int, given: Input, model: Parameters
) -> tuple[Neck, float]:
    """The neck after a step of this `motion` and after the reading, and the probability of both."""
    dt = given.dt
    if before == TURNING:
        turning, noise = math.exp(-model.rests_per_s * dt), model.turn_change**2 * dt
    else:
        turning, noise = 1 - math.exp(-model.turns_per_s * dt), model.turn_speed**2
        turning *= 1.0 if given.precision > 0 else _UNREAD_TURNS
    if motion == TURNING:
        neck, chance = _advance(neck, dt, noise), turning
    else:  # It stops half way through the step.
        neck = _advance(neck, dt / 2, 0.0)
        noise = _JUMP * _JUMP if motion == JUMPING else _CREEP * _CREEP * dt
        neck = Neck(neck.angle, 0.0, neck.variance + noise, 0.0, 0.0)
        chance = model.jumps_per_s * dt if motion == JUMPING else 1 - turning
    if given.precision == 0:
        return neck, chance
    # The reading is a mean over the step, and so belongs to its middle.
    innovation = wrapped(given.neck - neck.angle + neck.rate * dt / 2)
    variance = neck.variance + 1 / given.precision
    chance *= gaussian(innovation, variance) + 1e-9
    return correct_neck(neck, 1.0, innovation, variance), chance


@subroutine
def correct_neck(neck: Neck, slope: float, innovation: float, variance: float) -> Neck:
    """Take in a measurement of `slope` times the angle, whose innovation has this `variance`."""
    gain, rate_gain = slope * neck.variance / variance, slope * neck.covariance / variance
    return Neck(
        wrapped(neck.angle + gain * innovation),
        neck.rate + rate_gain * innovation,
        neck.variance - variance * gain * gain,
        neck.covariance - variance * gain * rate_gain,
        neck.rate_variance - variance * rate_gain * rate_gain,
    )


@subroutine
def _advance(neck: Neck, dt: float, noise: float) -> Neck:
    rate_variance = neck.rate_variance + noise
    return Neck(
        wrapped(neck.angle + dt * neck.rate),
        neck.rate,
        neck.variance + dt * (2 * neck.covariance + dt * rate_variance),
        neck.covariance + dt * rate_variance,
        rate_variance,
    )
