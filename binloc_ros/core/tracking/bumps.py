"""The observation: a whole posterior, told as the bumps that it is made of.

Two ears give the angle from the median plane well, and front against back poorly. So the
posterior is folded along the ear axis and cut at its valleys. Each bump keeps its mass, centre,
width and share in front: a faint or smeared one counts for little, but it still counts.
"""

import math

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTH_STEP
from binloc_ros.core.kernels import Record, kernel, subroutine
from binloc_ros.core.tracking.records import LATERALS, MAX_BUMPS

_RIGHT_EAR = LATERALS // 2
"""The posterior's column at -90 degrees."""
_RECENCY = 0.82
"""How much more than the mean the last frame of a step counts, since it has heard the most."""
_CLUTTER = 0.007
_LEAST_MASS = 0.05
_IDLE_COUNT = 0.2
"""Under this count nobody speaks, and the posterior points at whatever else makes a sound."""
_IDLE_RATE = 0.04

# A model with a memory goes on hearing a talker where they were before the head turned. Mass that
# stays in its column through a turn of `_STALE_TURN` is taken for that, and fades with each step.
_STALE_TURN = math.radians(12.0)
_STALE_KEPT = 0.85
_STALE_SHARE = 0.9

# A model that judges each frame alone is restless: most of its mass moves within a step, part of it
# to echoes. Its posteriors are averaged over a few steps, and what stands out is amplified.
_STEADY_MOVES = 0.3
_RESTLESS_MOVES = 0.7
_RESTLESS_MEMORY = 0.73
_RESTLESS_GAIN = 1.0
_RESTLESS_CLUTTER = 0.04
_MOVES_STEPS = 250

# Toward the ear axis ("aside"), bumps grow wide, uneven and inexact, and fall short.
_REACH = 3.5
"""How many columns a bump may stretch to either side of its peak."""
_REACH_ASIDE = 3.5
_RIPPLE_ASIDE = 0.4
_NOISE = math.radians(2.4)
_NOISE_ASIDE = math.radians(5.5)
_SHORTFALL_ASIDE = math.radians(4.0)
_WIDTH_SHARE = 0.8
"""How much of a bump's own variance is doubt about its centre."""


@kernel(fastmath=False)
def find_bumps(rooms: np.ndarray, probability: np.ndarray, count: np.ndarray) -> None:
    """Fill the room's bumps from a step's posteriors, highest first; with none if they are NaN."""
    room = rooms[0]
    room.bump_count, total = 0, 0.0
    for frame in range(len(count)):
        for column in range(AZIMUTH_COUNT):
            total += count[frame] * probability[frame, column]
    if not math.isfinite(total):
        return
    _fold(room, probability, count, _restlessness(room, probability, count))
    while room.bump_count < MAX_BUMPS and _take_highest(room, room.bumps[room.bump_count]):
        room.bump_count += 1


@subroutine
def _restlessness(room: Record, probability: np.ndarray, count: np.ndarray) -> float:
    """From 0 to 1: how much this model's successive frames have disagreed during speech."""
    last, moved = len(count) - 1, 0.0
    for column in range(LATERALS):
        ahead, behind = _RIGHT_EAR + column, _RIGHT_EAR - column
        change = probability[last, ahead] - probability[0, ahead]
        moved += abs(change + probability[last, behind] - probability[0, behind]) / 2
    weight = math.pow(min(count[0], count[last], 1.0), 4.0)
    room.spoken_steps = min(room.spoken_steps + weight, _MOVES_STEPS)
    room.moves += weight * (moved - room.moves) / (room.spoken_steps + 1)
    return min(max((room.moves - _STEADY_MOVES) / (_RESTLESS_MOVES - _STEADY_MOVES), 0.0), 1.0)


@subroutine
def _fold(room: Record, probability: np.ndarray, count: np.ndarray, restless: float) -> None:
    frames, kept = len(count), _RESTLESS_MEMORY * restless
    gain = (1 - kept) * (1 + _RESTLESS_GAIN * restless) / frames
    idling = _IDLE_RATE if 0 < count[0] + count[-1] < _IDLE_COUNT else 0.0
    swept = min(room.turned / _STALE_TURN, 1.0)
    for index in range(LATERALS):
        ahead = behind = 0.0
        latest = probability[-1, _RIGHT_EAR + index] + probability[-1, _RIGHT_EAR - index]
        for frame in range(frames):
            weight = count[frame] * (1 + _RECENCY * (1 - restless) * (2 * frame / (frames - 1) - 1))
            ahead += weight * probability[frame, _RIGHT_EAR + index]
            behind += weight * probability[frame, _RIGHT_EAR - index]
        # On the ear axis, ahead and behind are the same column.
        share = gain / 2 if index == 0 or index == LATERALS - 1 else gain
        column = room.columns[index]
        column.idle += idling * (latest + 1e-12 - column.idle)
        stale = (1 - swept) * _STALE_KEPT * column.stale + swept * column.mass
        column.mass = kept * column.mass + share * (ahead + behind) + 1e-12
        column.front = kept * column.front + share * ahead + 0.5e-12
        column.stale = min(stale + 1e-12, column.mass)
        ignored = _STALE_SHARE * column.stale + _CLUTTER + _RESTLESS_CLUTTER * restless
        column.free = max(column.mass - ignored, 0.0)


@subroutine
def _take_highest(room: Record, bump: Record) -> bool:
    """Make a bump of the highest mass that is still free; false if there is too little."""
    peak = 0
    for index in range(LATERALS):
        if room.columns[index].free > room.columns[peak].free:
            peak = index
    mass = first = second = front = bump.idle = 0.0
    for index in range(_foot(room, peak, -1), _foot(room, peak, 1) + 1):
        column, angle = room.columns[index], index * AZIMUTH_STEP - math.pi / 2
        mass += column.free
        first += column.free * angle
        second += column.free * angle * angle
        front += column.free * column.front / column.mass
        bump.idle += column.idle
        column.free = 0.0
    if mass < _LEAST_MASS:
        return False
    centre = first / mass
    aside = math.pow(abs(math.sin(centre)), 6.0)
    noise = _NOISE + _NOISE_ASIDE * aside
    bump.lateral = centre + math.copysign(_SHORTFALL_ASIDE * aside * aside, centre)
    bump.variance = _WIDTH_SHARE * (second / mass - centre * centre) + noise * noise
    bump.mass, bump.front, bump.unexplained = mass, front / mass, 0.0
    return True


@subroutine
def _foot(room: Record, peak: int, step: int) -> int:
    """The last column on the way down from a peak."""
    aside = 2 * peak / (LATERALS - 1) - 1
    reach = _REACH + _REACH_ASIDE * aside * aside
    ripple = _RIPPLE_ASIDE * aside * aside * room.columns[peak].free
    index = peak
    while abs(index - peak) < reach and 0 <= index + step < LATERALS:
        if room.columns[index + step].free > room.columns[index].free + ripple:
            break
        index += step
    return index
