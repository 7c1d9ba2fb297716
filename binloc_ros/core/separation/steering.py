"""What a head does to sound from each lateral angle, seen from the ear that is nearer to it."""

import numpy as np

from binloc_ros.core.angles import AZIMUTH_STEP
from binloc_ros.core.hearing import votes
from binloc_ros.core.hearing.votes import LATERAL_COUNT
from binloc_ros.core.kernels import subroutine
from binloc_ros.core.separation.cells import BINS, CELL_OF_BIN, CELLS

APART = float(np.radians(12.0))
"""Talkers whose lateral angles are closer than this sound as one."""
NO_RIVAL = 4.0
"""In place of a rival's lateral angle."""


def steering_table(expected: np.ndarray) -> np.ndarray:
    """float32 [2 near ears, LATERAL_COUNT + 1, 3, BINS], from a localiser's `expected` cues.

    The rows are the cosine and sine of the phase by which the near ear leads in each bin, and the
    contrast of the ears' levels in each cell. The last angle, all zeros, stands for nobody.
    """
    known = np.concatenate([np.zeros_like(expected[:1]), expected])[..., :LATERAL_COUNT]
    known[0, 0] = 1  # No phase at 0 Hz.
    at = np.arange(BINS) * votes.BINS / BINS
    cos, sin, level = (known[np.floor(at).astype(int)] + known[np.ceil(at).astype(int)]).T.swapaxes(
        0, 1
    ) / 2
    phase = np.arctan2(sin, cos)
    table = np.zeros((2, LATERAL_COUNT + 1, 3, BINS), np.float32)
    for ear, sign in enumerate((1, -1)):
        table[ear, :-1, 0], table[ear, :-1, 1] = np.cos(phase), sign * np.sin(phase)
        table[ear, :-1, 2, :CELLS] = sign * level[:, np.searchsorted(CELL_OF_BIN, range(CELLS))]
    return table


@subroutine
def row_of(lateral: float) -> int:
    """Where the table has this angle."""
    return min(int((lateral + np.pi / 2) / AZIMUTH_STEP + 0.5), LATERAL_COUNT)
