"""Whether the two channels are two ears. A dead or a copied one gives a confident wrong bearing."""

import numpy as np

from binloc_ros.core.frames import HOP_S, HOP_SAMPLES
from binloc_ros.core.kernels import kernel, subroutine

_DEAD_RATIO = 10 ** (-32 / 10)
"""No head shadows a syllable by this much."""
_COPY_RESIDUE = 1e-7
"""Microphones, even of a symmetric head, differ by more than this share of their power."""
_KEEP = 1 - HOP_S / 0.12
"""So short a memory finds an ear that dies within a second, and still spans a syllable."""


@subroutine
def is_dead(left: float, right: float) -> bool:
    """Whether either ear is, given their powers."""
    return left < _DEAD_RATIO * right or right < _DEAD_RATIO * left


@subroutine
def is_copy(left: float, right: float, cross: float) -> bool:
    """Whether one ear is a copy of the other, given their powers and their product."""
    return cross * cross > (1 - _COPY_RESIDUE) * left * right


@kernel
def mark_two_ears(
    hops: np.ndarray, sums: np.ndarray, healthy: np.ndarray, power: np.ndarray
) -> None:
    """Set `healthy` to 0 for each hop with a dead or a copied ear, or else to 1.

    `sums` [3] carries each ear's power, and their product, from one call to the next. `power`
    gets the mean square of each hop.
    """
    for hop in range(len(healthy)):
        left, right, cross = _KEEP * sums[0] + 1e-60, _KEEP * sums[1] + 1e-60, _KEEP * sums[2]
        before = left + right
        for n in range(hop * HOP_SAMPLES, (hop + 1) * HOP_SAMPLES):
            left += np.float64(hops[n, 0]) * hops[n, 0]
            right += np.float64(hops[n, 1]) * hops[n, 1]
            cross += np.float64(hops[n, 0]) * hops[n, 1]
        sums[0], sums[1], sums[2] = left, right, cross if abs(cross) > 1e-60 else 0.0
        power[hop] = max(left + right - before, 0.0) / (2 * HOP_SAMPLES)
        healthy[hop] = not (is_dead(left, right) or is_copy(left, right, cross))
