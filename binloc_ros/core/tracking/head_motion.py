"""What the particles sample: how the head moved, and whom it heard.

A head rests, turns, or is suddenly somewhere else. Given that, and given which talker made the
highest bump, its angle and speed are Gaussian. Every particle's every continuation is weighed
before any is drawn, so a few dozen particles are enough. With exact readings, one is.
"""

import math

import numpy as np

from binloc_ros.core.kernels import kernel
from binloc_ros.core.tracking.kalman import BELIEF, Record, correct, gaussian, predict, wrapped
from binloc_ros.core.tracking.places import fit, likelihood, likeliest
from binloc_ros.core.tracking.resampling import systematic

PARTICLES = 32
HEAD = np.dtype([*BELIEF, ("motion", "i8")])
"""The neck's angle, under one particle."""
_RESTING, _TURNING, _JUMPING, _MOTIONS = range(4)

LAG_S = 0.03
"""How long before a step's stamp the head was where its bumps were heard from."""
ONSET = 0.1
"""How likely a silent talker is to be heard in the next step, against one who is speaking."""
STRANGER = 0.03 / math.pi
"""On the same scale, the density of bumps that no known talker made."""

_TURNS_PER_S = 0.5
_RESTS_PER_S = 2.5
_JUMPS_PER_S = 0.01
_CREEP = math.radians(1.0)
_SPEED = math.radians(80.0)
"""The spread of speeds in the first step of a turn, per second."""
_SPEED_CHANGE = math.radians(200.0)
_JUMP = math.radians(40.0)
_TRUST = 0.8
"""The most that one bump is believed; successive ones repeat each other's errors."""


@kernel
def continue_head(head: Record, motion: int, dt: float, reading: float, precision: float) -> None:
    """Move a head on in one manner and weigh it by a `reading` of the neck, if there is one."""
    was_turning = head.motion == _TURNING
    turning = math.exp(-_RESTS_PER_S * dt) if was_turning else 1 - math.exp(-_TURNS_PER_S * dt)
    head.motion = motion
    if motion == _TURNING:
        head.weight *= turning
        predict(head, dt, 1.0, _SPEED_CHANGE**2 * dt if was_turning else _SPEED**2)
    else:
        head.weight *= 1 - turning if motion == _RESTING else _JUMPS_PER_S * dt
        predict(head, dt / 2, 1.0, 0.0)
        predict(head, dt / 2, 0.0, 0.0)
        head.variance += _CREEP**2 * dt if motion == _RESTING else _JUMP**2
    head.variance = min(head.variance, math.pi**2)
    if precision > 0:
        # The reading is a mean over the step, and so belongs to its middle.
        error = wrapped(reading - head.angle + head.rate * dt / 2)
        head.weight *= gaussian(error, head.variance + 1 / precision) + 1e-4
        correct(head, error, 1 / precision, 1.0)


@kernel
def sample_heads(
    heads: np.ndarray,
    places: np.ndarray,
    voices: np.ndarray,
    bump: Record,
    base: float,
    dt: float,
    reading: float,
    precision: float,
    draw: float,
    parents: np.ndarray,
) -> None:
    """Replace `heads` by their continuations, and say in `parents` where each one came from.

    `places` is [particles, talkers, 2, 2] and `voices` [particles, talkers].
    """
    talkers = places.shape[1]
    options = np.empty(PARTICLES * _MOTIONS, HEAD)
    weights = np.empty(len(options) * (talkers + 1))
    believed = _TRUST * min(bump.mass, 1.0)
    for option in range(len(options)):
        particle = option // _MOTIONS
        options[option] = heads[particle]
        head = options[option]
        continue_head(head, option % _MOTIONS, dt, reading, precision)
        yaw = base + head.angle - LAG_S * head.rate
        eagerness = STRANGER * math.pi
        for talker in range(talkers):
            eagerness += ONSET + voices[particle, talker].presence
        first = option * (talkers + 1)
        for talker in range(talkers):
            prior = believed * (ONSET + voices[particle, talker].presence) / eagerness
            density = likelihood(places[particle, talker], bump, yaw, head.variance)
            weights[first + talker] = head.weight * prior * density
        unexplained = (1 - believed) / math.pi + believed * STRANGER / eagerness
        weights[first + talkers] = head.weight * unexplained

    # Drawing by the square root of the weights keeps long shots alive, such as a turn's start.
    for index in range(len(weights)):
        weights[index] = math.sqrt(weights[index])
    systematic(weights, draw, parents)
    total = 0.0
    for child in range(PARTICLES):
        total += weights[parents[child]]
    for child in range(PARTICLES):
        option, talker = parents[child] // (talkers + 1), parents[child] % (talkers + 1)
        heads[child] = options[option]
        head = heads[child]
        head.weight = weights[parents[child]] / total
        parents[child] = option // _MOTIONS
        if talker < talkers:
            place = likeliest(places[parents[child], talker])
            error = fit(place, bump, base + head.angle - LAG_S * head.rate, 0.0)[1]
            correct(head, -error, place.variance + bump.variance, 1.0)
