"""What a head turn tells about front and back (May, Ma and Brown, section 2.4).

A talker keeps its place in the fixed frame when the head turns. Its phantom, the mirror image in
the ear axis, moves by twice the turn.
"""

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTH_STEP, AZIMUTHS, mirror, wrap
from binloc_ros.core.hearing.peaks import find_peaks, rotate

SUPPORT = 0.02
"""A peak with less than this at its place in the other half is not confirmed by it."""
MIRROR_TOLERANCE = np.radians(5.0)
_SMALLEST_TURN = np.radians(2.5)
_FEWEST_FRAMES = 8


def average_across_turn(probability: np.ndarray, head: np.ndarray) -> np.ndarray:
    """[72]: the fixed-frame mean of posteriors [frames, 72] heard at head angles [frames].

    With a still head this is equation 4. Otherwise the frames on either side of the middle of the
    turn make the two halves, and each loses its phantoms first. Every frame is aligned by its own
    head angle, so the motor may take any time.
    """
    head = np.unwrap(head)
    aligned = rotate(probability, head)
    beyond = head > (head.min() + head.max()) / 2
    if np.ptp(head) < _SMALLEST_TURN or min(beyond.sum(), (~beyond).sum()) < _FEWEST_FRAMES:
        return aligned.mean(0)
    one, other = aligned[beyond].mean(0), aligned[~beyond].mean(0)
    cleaned = [
        remove_phantoms(one, head[beyond], other),
        remove_phantoms(other, head[~beyond], one),
    ]
    return np.average(cleaned, 0, weights=[beyond.sum(), (~beyond).sum()])


def remove_phantoms(half: np.ndarray, head: np.ndarray, other_half: np.ndarray) -> np.ndarray:
    """`half`, heard at the angles `head`, without the mirrored peaks that `other_half` lacks.

    Both are [72] in the fixed frame. Where neither of two mirrored peaks is confirmed, the talker
    was silent in the other half, and both stay.
    """
    azimuth, _ = find_peaks(half, SUPPORT)
    confirmed = np.interp(azimuth, AZIMUTHS, other_half, period=2 * np.pi) >= SUPPORT
    noses = np.unique(head.round(2))[:, None]
    image = (noses + mirror(azimuth[confirmed] - noses)).ravel()
    mirrored = (np.abs(wrap(azimuth[:, None] - image)) <= MIRROR_TOLERANCE).any(1)
    cleaned = half.copy()
    for phantom in azimuth[mirrored & ~confirmed]:
        cleaned[_hill(half, round((phantom - AZIMUTHS[0]) / AZIMUTH_STEP))] = 0
    return cleaned


def _hill(distribution: np.ndarray, peak: int) -> list[int]:
    """The columns of a peak and its slopes, which would otherwise be left as peaks themselves."""
    columns = [peak % AZIMUTH_COUNT]
    for step in (-1, 1):
        column = columns[0]
        while distribution[(column + step) % AZIMUTH_COUNT] < distribution[column]:
            column = (column + step) % AZIMUTH_COUNT
            columns.append(column)
    return columns
