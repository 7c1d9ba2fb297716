"""The observation: a whole posterior, told as the bumps that it is made of.

Two ears give the angle from the median plane well, and front against back poorly. So the
posterior is folded along the ear axis and cut at its valleys. Each bump keeps its mass, centre,
width and share in front: a faint or smeared one counts for little, but it still counts.
"""

import math

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTH_STEP
from binloc_ros.core.kernels import kernel
from binloc_ros.core.tracking.records import MAX_BUMPS, Record, subroutine

_RIGHT_EAR = AZIMUTH_COUNT // 4
_LATERALS = AZIMUTH_COUNT // 2 + 1
_REACH = 4
"""How many columns a bump may stretch to either side of its peak."""
_RECENCY = 0.6
_LEAST_MASS = 0.05
_WIDTH_SHARE = 0.5
"""How much of a bump's own variance is doubt about its centre."""
_NOISE_AHEAD = math.radians(2.0)
_NOISE_ASIDE = math.radians(6.0)
"""How much more a bump's centre scatters on the ear axis than straight ahead."""


_STEADY = 0.2
_RESTLESS = 0.5
"""The share of a posterior's mass that moves within a step, in a model with a memory of its own
and in one that judges each frame alone."""
_RESTLESS_MEMORY = 0.6
_RESTLESS_GAIN = 1.0
_RESTLESS_CLUTTER = 0.04
_RESTLESS_NOISE = math.radians(0.5)


@kernel
def find_bumps(rooms: np.ndarray, probability: np.ndarray, count: np.ndarray) -> None:
    """Fill the room's bumps from a few frames' posteriors, highest first."""
    room, frames = rooms[0], len(count)
    folded, front = room.folded[0], room.folded[1]
    restless = _restlessness(room, probability, count)
    kept = _RESTLESS_MEMORY * restless
    for column in range(_LATERALS):
        ahead = behind = 0.0
        for frame in range(frames):
            # Later frames have heard more.
            weight = count[frame] * (1 + _RECENCY * (1 - restless) * (2 * frame / (frames - 1) - 1))
            ahead += weight * probability[frame, _RIGHT_EAR + column]
            behind += weight * probability[frame, _RIGHT_EAR - column]
        share = 0.5 if column == 0 or column == _LATERALS - 1 else 1.0
        share *= (1 - kept) * (1 + _RESTLESS_GAIN * restless) / frames
        room.memory[0, column] = kept * room.memory[0, column] + share * (ahead + behind)
        room.memory[1, column] = kept * room.memory[1, column] + share * ahead
        folded[column] = max(room.memory[0, column] - _RESTLESS_CLUTTER * restless, 0.0)
        front[column] = folded[column] * room.memory[1, column] / (room.memory[0, column] + 1e-20)

    room.bump_count = 0
    for _ in range(MAX_BUMPS):
        peak = 0
        for column in range(_LATERALS):
            if folded[column] > folded[peak]:
                peak = column
        mass = first = second = in_front = 0.0
        for column in range(_foot(folded, peak, -1), _foot(folded, peak, 1) + 1):
            mass += folded[column]
            first += folded[column] * column
            second += folded[column] * column * column
            in_front += front[column]
            folded[column] = front[column] = 0.0
        if mass < _LEAST_MASS:
            return
        bump, centre = room.bumps[room.bump_count], first / mass
        room.bump_count += 1
        bump.lateral = centre * AZIMUTH_STEP - math.pi / 2
        bump.mass, bump.front, bump.unexplained = mass, in_front / mass, 0.0
        bump.variance = (
            _WIDTH_SHARE * (second / mass - centre * centre) * AZIMUTH_STEP**2
            + (
                _NOISE_AHEAD
                + _RESTLESS_NOISE * restless
                + _NOISE_ASIDE * math.sin(bump.lateral) ** 6
            )
            ** 2
        )


@subroutine
def _foot(folded: np.ndarray, peak: int, step: int) -> int:
    """The last column on the way down from a peak."""
    column = peak
    while abs(column - peak) < _REACH and 0 <= column + step < _LATERALS:
        if folded[column + step] > folded[column]:
            break
        column += step
    return column


@subroutine
def _restlessness(room: Record, probability: np.ndarray, count: np.ndarray) -> float:
    """From 0 to 1: how much this model's successive frames disagree while somebody speaks."""
    last, moved = len(count) - 1, 0.0
    for column in range(_LATERALS):
        ahead, behind = _RIGHT_EAR + column, _RIGHT_EAR - column
        change = probability[last, ahead] - probability[0, ahead]
        moved += abs(change + probability[last, behind] - probability[0, behind]) / 2
    weight = min(count[0], count[last], 1.0) ** 4
    room.spoken_steps = min(room.spoken_steps + weight, 250.0)
    room.moved += weight * (moved - room.moved) / (room.spoken_steps + 1)
    return min(max((room.moved - _STEADY) / (_RESTLESS - _STEADY), 0.0), 1.0)
