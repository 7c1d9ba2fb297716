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


class BasePose(NamedTuple):
    """The heading of the robot's base, and where it has carried the head, in metres."""

    stamp_ns: int
    yaw: float
    x: float = 0.0
    y: float = 0.0


BaseYaw = BasePose
"""For a base that only turns."""


class RobotSpeaking(NamedTuple):
    """The robot starts speaking, goes on, or stops."""

    stamp_ns: int
    speaking: bool


class RobotAudio(NamedTuple):
    """What the robot plays: samples [n] or [n, channels], and the stamp of the first.

    Feed it before the ears' audio of the same time. Without a stamp, it begins with their next.
    """

    stamp_ns: int | None
    samples: np.ndarray
    sample_rate: int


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


Event = AudioBlock | HeadAngles | BasePose | RobotAudio | RobotSpeaking | Faces | Attend | Forget
