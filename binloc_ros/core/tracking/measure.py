"""Measure: a step's posteriors, told as the peaks that they are made of.

Two ears give the angle from the median plane well, and front against back poorly. So the
posterior is folded along the ear axis and cut at its valleys.
"""

import math

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTH_STEP
from binloc_ros.core.frames import HOP_S
from binloc_ros.core.hearing.afterimage import afterimage
from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import kernel, subroutine
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.state import LATERALS, MOST_PEAKS, Memory, Peaks

_RIGHT_EAR = LATERALS // 2
"""The posterior's column at -90 degrees."""
_LEAST_MASS = 0.03
_NOBODY = 0.1
"""Under this count, the posterior points at whatever else makes a sound."""
_CLUTTER_RATE = 0.04
_TINY = 1e-12
"""Keeps what decays out of slow denormal numbers."""


@kernel(fastmath=False)
def are_finite(probability: np.ndarray, count: np.ndarray) -> bool:
    """Frames that hold NaN are passed over."""
    finite = True
    for frame in range(len(count)):
        for column in range(AZIMUTH_COUNT):
            finite &= math.isfinite(count[frame] * probability[frame, column])
    return finite


@subroutine
def fold(
    memory: Memory,
    probability: np.ndarray,
    count: np.ndarray,
    turned: float,
    model: Parameters,
    traits: Traits,
) -> None:
    """Average in the frames [frames, 72], over which the head `turned`."""
    kept = math.exp(-HOP_S / traits.averaging_s)
    stale_kept = math.exp(-len(count) * HOP_S / traits.afterimage_s)
    clutter_rate = _CLUTTER_RATE if 0 < count[-1] < _NOBODY else 0.0
    swept = min(turned / model.swept, 1.0)
    for index in range(LATERALS):
        ahead, behind = _RIGHT_EAR + index, _RIGHT_EAR - index
        # On the ear axis, ahead and behind are the same column.
        gain = (1 - kept) * traits.gain * (0.5 if index == 0 or index == LATERALS - 1 else 1.0)
        mass, front = memory.mass[index], memory.front[index]
        stale = afterimage(memory.stale[index], mass, swept, stale_kept)
        for frame in range(len(count)):
            in_front = gain * count[frame] * probability[frame, ahead] + _TINY
            in_back = gain * count[frame] * probability[frame, behind] + _TINY
            mass, front = kept * mass + in_front + in_back, kept * front + in_front
        memory.mass[index], memory.front[index] = mass, front
        memory.stale[index] = min(stale + _TINY, mass)
        memory.free[index] = max(mass - memory.stale[index] - traits.floor, 0.0)
        share = probability[-1, ahead] + probability[-1, behind] + _TINY
        memory.clutter[index] += clutter_rate * (share - memory.clutter[index])


@subroutine
def find_peaks(memory: Memory, peaks: Peaks, model: Parameters, traits: Traits) -> None:
    """Make a peak of the highest mass that is still free, again and again."""
    for row in range(MOST_PEAKS):
        peaks.mass[row] = 0.0
    for row in range(MOST_PEAKS):
        top = 0
        for index in range(LATERALS):
            if memory.free[index] > memory.free[top]:
                top = index
        low, high = _foot(memory.free, top, -1, model), _foot(memory.free, top, 1, model)
        mass = first = second = front = clutter = 0.0
        for index in range(low, high + 1):
            free, angle = memory.free[index], index * AZIMUTH_STEP - math.pi / 2
            mass, first, second = mass + free, first + free * angle, second + free * angle * angle
            front += free * memory.front[index] / memory.mass[index]
            clutter += memory.clutter[index]
        if mass < _LEAST_MASS:
            return
        for index in range(low, high + 1):
            memory.free[index] *= max(1 - model.fullest / mass, 0.0)
        sine, width = math.sin(first / mass), second / mass - first * first / (mass * mass)
        aside = sine * sine * sine * sine
        peaks.mass[row], peaks.clutter[row] = min(mass, 1.0), clutter
        peaks.sine[row] = sine * (1 + traits.shortfall * aside * aside)
        peaks.variance[row] = traits.spread * traits.spread
        peaks.variance[row] += model.width_share * width * (1 - sine * sine + width / 2)
        peaks.cue[row] = 2 * front / mass - 1


@subroutine
def _foot(free: np.ndarray, top: int, step: int, model: Parameters) -> int:
    """The last column on the way down. Toward the ear axis, peaks grow wide and uneven."""
    aside = 2 * top / (LATERALS - 1) - 1
    reach = model.reach * (1 + aside * aside) / AZIMUTH_STEP
    ripple = model.ripple * aside * aside * free[top]
    index = top
    while abs(index - top) < reach and 0 <= index + step < LATERALS:
        if free[index + step] > free[index] + ripple:
            break
        index += step
    return index
