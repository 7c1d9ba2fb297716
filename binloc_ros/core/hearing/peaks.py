"""Peaks and rotations of distributions over the 72 azimuths."""

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTH_STEP, AZIMUTHS, wrap
from binloc_ros.core.kernels import subroutine

_COLUMNS = np.arange(AZIMUTH_COUNT)


@subroutine
def vertex(before: float, at: float, after: float) -> float:
    """Where the parabola through three equally spaced values peaks, in steps from the middle."""
    curvature = before - 2 * at + after
    return 0.5 * (before - after) / curvature if curvature < 0 else 0.0


def find_peaks(distribution: np.ndarray, threshold: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Azimuths and heights of the local maxima of [72] above `threshold`, strongest first.

    Each azimuth is refined by a parabola through the peak and its neighbours.
    """
    at = np.asarray(distribution, float)
    before, after = at[_COLUMNS - 1], at[_COLUMNS + 1 - AZIMUTH_COUNT]
    columns = np.flatnonzero((at > before) & (at >= after) & (at > threshold))
    columns = columns[np.argsort(-at[columns], kind="stable")]
    offsets = np.array([vertex(before[column], at[column], after[column]) for column in columns])
    return wrap(AZIMUTHS[columns] + offsets * AZIMUTH_STEP), at[columns]


def rotate(distribution: np.ndarray, angle: float | np.ndarray) -> np.ndarray:
    """[..., 72] with its mass moved left by `angle`: one angle, or one for each row.

    Rotating a posterior by the head angle takes it to the fixed frame. Between the 5-degree steps,
    mass is shared so that its mean direction moves by exactly `angle`.
    """
    steps = np.broadcast_to(angle, distribution.shape[:-1])[..., None] / AZIMUTH_STEP
    whole = np.floor(steps)
    moved = np.take_along_axis(distribution, (_COLUMNS - whole.astype(int)) % AZIMUTH_COUNT, -1)
    return moved + (steps - whole) * (moved[..., _COLUMNS - 1] - moved)
