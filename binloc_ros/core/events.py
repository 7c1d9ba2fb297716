"""What a robot senses. Stamps are nanoseconds on any one clock, and angles are in radians."""

from typing import NamedTuple

import numpy as np


class AudioBlock(NamedTuple):
    """Samples [n, 2], float or integer, left ear first, and the stamp of the first."""

    stamp_ns: int
    samples: np.ndarray


class HeadAngles(NamedTuple):
    """Readings of the neck: int64 stamps [n] and radians [n]."""

    stamp_ns: np.ndarray
    angle: np.ndarray


class BaseYaw(NamedTuple):
    """The heading of the robot's base."""

    stamp_ns: int
    yaw: float


class RobotSpeaking(NamedTuple):
    """The robot starts speaking, goes on, or stops."""

    stamp_ns: int
    speaking: bool


Event = AudioBlock | HeadAngles | BaseYaw | RobotSpeaking
