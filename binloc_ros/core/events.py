"""What a robot senses or asks. Stamps are nanoseconds on any one clock; angles are in radians."""

from collections.abc import Sequence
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


class Faces(NamedTuple):
    """The azimuths of all the people whom a camera sees, in the fixed frame or from the nose."""

    stamp_ns: int
    azimuth: Sequence[float] | np.ndarray
    from_nose: bool = False


class Attend(NamedTuple):
    """Stay with this talker, whoever speaks. None lets go."""

    stamp_ns: int
    talker: int | None


class Forget(NamedTuple):
    """Forget all talkers. The neck's readings are kept, and ids are not used again."""

    stamp_ns: int


Event = AudioBlock | HeadAngles | BaseYaw | RobotSpeaking | Faces | Attend | Forget
