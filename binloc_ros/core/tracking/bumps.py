"""The observation: a whole posterior, told as the bumps that it is made of.

Two ears give the angle from the median plane well, and front against back poorly. So the
posterior is folded along the ear axis and cut at its valleys. Each bump keeps its mass, centre,
width and share in front: a faint or smeared one counts for little, but it still counts.
"""

import math

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTH_STEP
from binloc_ros.core.kernels import kernel

MAX_BUMPS = 5
BUMP = np.dtype([(name, "f8") for name in ("lateral", "variance", "mass", "front")])
"""`mass` is the expected number of talkers in the bump, and `front` the share of it in front."""

_RIGHT_EAR = AZIMUTH_COUNT // 4
_LATERALS = AZIMUTH_COUNT // 2 + 1
_REACH = 4
"""How many columns a bump may stretch to either side of its peak."""
_LEAST_MASS = 0.05
_WIDTH_SHARE = 0.5
"""How much of a bump's own variance is doubt about its centre."""
_NOISE_AHEAD = math.radians(2.0)
_NOISE_ASIDE = math.radians(6.0)


@kernel
def find_bumps(probability: np.ndarray, count: np.ndarray, bumps: np.ndarray) -> int:
    """Fill `bumps` from a few frames' posteriors, highest first, and say how many there are."""
    folded, front = np.zeros(_LATERALS), np.zeros(_LATERALS)
    for frame in range(len(count)):
        # Later frames have heard more.
        weight = count[frame] * 2 * (frame + 1) / (len(count) * (len(count) + 1))
        for column in range(_LATERALS):
            ahead = probability[frame, _RIGHT_EAR + column]
            behind = probability[frame, _RIGHT_EAR - column]
            images = 0.5 if column == 0 or column == _LATERALS - 1 else 1.0
            front[column] += weight * images * ahead
            folded[column] += weight * images * (ahead + behind)

    for found in range(MAX_BUMPS):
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
            return found
        bump, centre = bumps[found], first / mass
        bump.lateral = centre * AZIMUTH_STEP - math.pi / 2
        bump.mass, bump.front = mass, in_front / mass
        bump.variance = (
            _WIDTH_SHARE * (second / mass - centre * centre) * AZIMUTH_STEP**2
            + (_NOISE_AHEAD + _NOISE_ASIDE * math.sin(bump.lateral) ** 6) ** 2
        )
    return MAX_BUMPS


@kernel
def _foot(folded: np.ndarray, peak: int, step: int) -> int:
    """The last column on the way down from a peak."""
    column = peak
    while abs(column - peak) < _REACH and 0 <= column + step < _LATERALS:
        if folded[column + step] > folded[column]:
            break
        column += step
    return column
