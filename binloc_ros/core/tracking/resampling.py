"""Systematic resampling, for both particle filters."""

import numpy as np

from binloc_ros.core.kernels import kernel


@kernel
def systematic(weights: np.ndarray, draw: float, parents: np.ndarray) -> None:
    """Fill `parents` with indices in proportion to `weights`, from one uniform `draw` in [0, 1)."""
    total = 0.0
    for weight in weights:
        total += weight
    index, reached = 0, weights[0]
    for child in range(len(parents)):
        wanted = total * (1 - 1e-9) * (child + draw) / len(parents)
        while reached <= wanted and index < len(weights) - 1:
            index += 1
            reached += weights[index]
        parents[child] = index
