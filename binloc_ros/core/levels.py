"""How loud each ear is."""

import numpy as np


def ear_levels_db(samples: np.ndarray) -> tuple[float, float]:
    """The left and the right RMS of float samples [n, 2] without their offset, in dBFS."""
    power = np.nan_to_num(samples.astype(float)).clip(-1e6, 1e6).var(axis=0)
    left, right = (10 * np.log10(power + 1e-20)).tolist()
    return left, right
