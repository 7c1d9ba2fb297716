"""The observation: a whole posterior, told as the bumps that it is made of.

Two ears give the angle from the median plane well, and front against back poorly. So the
posterior is folded along the ear axis and cut at its valleys. Each bump keeps its mass, centre,
width and share in front: a faint or smeared one counts for little, but it still counts.
"""

import math

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTH_STEP
from binloc_ros.core.kernels import kernel
from binloc_ros.core.tracking.records import MAX_BUMPS, subroutine

_RIGHT_EAR = AZIMUTH_COUNT // 4
_LATERALS = AZIMUTH_COUNT // 2 + 1
_REACH = 4
"""How many columns a bump may stretch to either side of its peak."""
_LEAST_MASS = 0.05
_WIDTH_SHARE = 0.5
"""How much of a bump's own variance is doubt about its centre."""
_NOISE_AHEAD = math.radians(2.0)
_NOISE_ASIDE = math.radians(6.0)
"""How much more a bump's centre scatters on the ear axis than straight ahead."""


@kernel
def find_bumps(rooms: np.ndarray, probability: np.ndarray, count: np.ndarray) -> None:
    """Fill the room's bumps from a few frames' posteriors, highest first."""
    room, frames = rooms[0], len(count)
    folded, front = np.empty(_LATERALS), np.empty(_LATERALS)
    for column in range(_LATERALS):
        ahead = behind = 0.0
        for frame in range(frames):
            # Later frames have heard more.
            weight = count[frame] * 2 * (frame + 1) / (frames * (frames + 1))
            ahead += weight * probability[frame, _RIGHT_EAR + column]
            behind += weight * probability[frame, _RIGHT_EAR - column]
        share = 0.5 if column == 0 or column == _LATERALS - 1 else 1.0
        folded[column], front[column] = share * (ahead + behind), share * ahead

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
            + (_NOISE_AHEAD + _NOISE_ASIDE * math.sin(bump.lateral) ** 6) ** 2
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
