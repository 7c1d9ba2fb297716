"""What the particles sample: how the neck moved, and whom the head heard.

A neck rests, turns, or is suddenly somewhere else. Given that, and given which talker made the
highest bump, its angle and speed are Gaussian. Every particle's every continuation is weighed
before any is drawn, so a few dozen particles are enough. With exact readings, one is.
"""

import math

import numpy as np

from binloc_ros.core.kernels import Record, assign, kernel, subroutine
from binloc_ros.core.tracking.kalman import correct, gaussian, place_at, predict, wrapped
from binloc_ros.core.tracking.places import fit, likeliest, likelihood
from binloc_ros.core.tracking.records import (
    BELIEF,
    JUMPING,
    MAX_TALKERS,
    MOTIONS,
    PARTICLE,
    PARTICLES,
    RESTING,
    TURNING,
)
from binloc_ros.core.tracking.resampling import systematic
from binloc_ros.core.tracking.sharing import hearing_yaw

SCRATCH = np.dtype(
    [
        ("parents", PARTICLE, PARTICLES),
        ("necks", BELIEF, PARTICLES * MOTIONS),  # Each parent's, after each kind of motion.
        ("weights", "f8", PARTICLES * MOTIONS * (MAX_TALKERS + 1)),  # And each talker, or none.
        ("drawn", "i8", PARTICLES),
    ]
)

_VAGUE = math.radians(25.0)
"""A step's readings that are this uncertain need all the particles. Better ones need fewer."""
_FEWEST_DRAWS = 10

_TURNS_PER_S = 2.0
_RESTS_PER_S = 5.0
_JUMPS_PER_S = 0.01
_UNREAD_TURNS = 0.1
"""With no readings to check them against, turns are believed this much less readily."""
_CREEP = math.radians(1.0)
_SPEED = math.radians(300.0)
"""The spread of speeds in the first step of a turn, per second."""
_SPEED_CHANGE = math.radians(350.0)
_JUMP = math.radians(40.0)
_UNREAD_START = math.radians(5.0)
"""With no reading to go by, the neck is taken to start within about this of zero."""

# Who makes the highest bump, against the one who made the last: a silent talker, one who is heard
# as well, and somebody new.
_SWITCH = 0.006
_OVERLAP = 0.1
_NEWCOMER = 0.1
_TRUST = 0.8
"""The most that one bump is believed, since successive ones repeat each other's errors."""


@subroutine
def know_neck(room: Record, angle: float, dt: float) -> None:
    """With an exact reading all particles would be alike, so only the best is kept."""
    best = 0
    for index in range(room.particle_count):
        if room.particles[index].neck.weight > room.particles[best].neck.weight:
            best = index
    if best:
        assign(room.particles[0], room.particles[best])
    neck = room.particles[0].neck
    rate = wrapped(angle - neck.angle) / dt if room.particle_count == 1 else 0.0
    place_at(neck, 1.0, angle, 0.0)
    neck.rate, room.particle_count = rate, 1


@kernel
def sample_necks(
    rooms: np.ndarray,
    scratches: np.ndarray,
    dt: float,
    reading: float,
    precision: float,
    draw: float,
) -> None:
    """Draw the next generation of particles. A `precision` of 0 means that there is no reading."""
    room, scratch = rooms[0], scratches[0]
    if room.particle_count == 0:
        _begin(room, reading, 1.0 if precision > 0 else _UNREAD_START)
    choices = room.talker_count + 1
    for index in range(room.particle_count):
        parent = scratch.parents[index]
        _copy(room, room.particles[index], parent)
        for motion in range(MOTIONS):
            option = index * MOTIONS + motion
            assign(scratch.necks[option], parent.neck)
            _continue(scratch.necks[option], parent.motion, motion, dt, reading, precision)
            _weigh(room, parent, scratch.necks[option], scratch.weights, option * choices)

    draws = max(int(PARTICLES / max(_VAGUE * math.sqrt(precision), 1.0)), _FEWEST_DRAWS)
    options = scratch.weights[: room.particle_count * MOTIONS * choices]
    systematic(options, draw, scratch.drawn[:draws])
    room.particle_count, total = 0, 0.0
    for index in range(draws):
        total += scratch.weights[scratch.drawn[index]]
    for index in range(draws):
        drawn = scratch.drawn[index]
        weight = scratch.weights[drawn] / total
        if index and drawn == scratch.drawn[index - 1]:  # Twins would be alike, so one does.
            room.particles[room.particle_count - 1].neck.weight += weight
            continue
        child = room.particles[room.particle_count]
        room.particle_count += 1
        option, row = drawn // choices, drawn % choices
        _copy(room, scratch.parents[option // MOTIONS], child)
        assign(child.neck, scratch.necks[option])
        child.motion, child.neck.weight = option % MOTIONS, weight
        if row < room.talker_count:
            _anchor(room, child, row)


@subroutine
def _begin(room: Record, angle: float, spread: float) -> None:
    room.particle_count = 1
    place_at(room.particles[0].neck, 1.0, angle, spread * spread)


@subroutine
def _anchor(room: Record, particle: Record, row: int) -> None:
    """The talker in this row made the highest bump, which tells where the head points."""
    particle.anchor, track, bump = row, particle.tracks[row], room.bumps[0]
    place = track.places[likeliest(track)]
    error = fit(place, bump, hearing_yaw(room, particle.neck), 0.0)[1]
    correct(particle.neck, -error, place.variance + bump.variance, 1.0)


@subroutine
def _continue(
    neck: Record, before: int, motion: int, dt: float, reading: float, precision: float
) -> None:
    """Move a neck on in one manner, and weigh it by that manner's prior and by the reading."""
    if before == TURNING:
        turning, rate_noise = math.exp(-_RESTS_PER_S * dt), _SPEED_CHANGE * _SPEED_CHANGE * dt
    else:
        turning, rate_noise = 1 - math.exp(-_TURNS_PER_S * dt), _SPEED * _SPEED
    if precision == 0 and before != TURNING:
        turning *= _UNREAD_TURNS
    if motion == TURNING:
        neck.weight *= turning
        predict(neck, dt, 1.0, rate_noise)
    else:
        neck.weight *= 1 - turning if motion == RESTING else _JUMPS_PER_S * dt
        predict(neck, dt / 2, 1.0, 0.0)
        predict(neck, dt / 2, 0.0, 0.0)
        neck.variance += _JUMP * _JUMP if motion == JUMPING else _CREEP * _CREEP * dt
    if precision > 0:
        # The reading is a mean over the step, and so belongs to its middle.
        error = wrapped(reading - neck.angle + neck.rate * dt / 2)
        neck.weight *= gaussian(error, neck.variance + 1 / precision) + 1e-9
        correct(neck, error, 1 / precision, 1.0)


@subroutine
def _weigh(room: Record, parent: Record, neck: Record, weights: np.ndarray, first: int) -> None:
    """From `first` on: the weight of each talker's having made the highest bump, then nobody's.

    They are square roots. Drawing by those keeps long shots alive, such as the start of a turn,
    and the same root is then what the child must carry.
    """
    bump, yaw = room.bumps[0], hearing_yaw(room, neck)
    believed = _TRUST * min(bump.mass, 1.0) if room.bump_count else 0.0
    for row in range(room.talker_count):
        track = parent.tracks[row]
        prior = believed * (1.0 if row == parent.anchor else _SWITCH + _OVERLAP * track.presence)
        density = likelihood(track, bump, yaw, neck.variance) if prior > 0 else 0.0
        weights[first + row] = math.sqrt(neck.weight * prior * density)
    unexplained = (1 - believed + (0.0 if room.seated else _NEWCOMER)) / math.pi
    weights[first + room.talker_count] = math.sqrt(neck.weight * unexplained)


@subroutine
def _copy(room: Record, particle: Record, copy: Record) -> None:
    assign(copy.neck, particle.neck)
    copy.motion, copy.anchor = particle.motion, particle.anchor
    for row in range(room.talker_count):
        assign(copy.tracks[row], particle.tracks[row])
