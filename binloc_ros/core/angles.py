"""Angles in radians, after REP-103: 0 is ahead and left is positive."""

from typing import TypeVar

import numpy as np

Angle = TypeVar("Angle", float, np.ndarray)

AZIMUTH_COUNT = 72
AZIMUTH_STEP = 2 * np.pi / AZIMUTH_COUNT
AZIMUTHS = np.radians(np.arange(-180.0, 180.0, 360 / AZIMUTH_COUNT))
"""The direction of each column of a posterior: -180, -175, ... 175 degrees."""
AZIMUTHS.flags.writeable = False


def wrap(angle: Angle) -> Angle:
    """The same direction in [-pi, pi)."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


def mirror(azimuth: Angle) -> Angle:
    """The direction that sounds the same from the other side of the ear axis."""
    return wrap(np.pi - azimuth)


def lateral(azimuth: Angle) -> Angle:
    """The angle from the median plane, in [-pi/2, pi/2]: azimuth with front and back folded."""
    return np.arcsin(np.sin(azimuth))
