"""What a recording holds, whether it is a sound file with a log or a bag."""

from collections.abc import Iterator
from dataclasses import dataclass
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
    """The heading of the robot's base, in radians."""

    stamp_ns: int
    yaw: float


class RobotSpeaking(NamedTuple):
    """The robot starts or stops speaking."""

    stamp_ns: int
    speaking: bool


Event = AudioBlock | HeadAngles | BaseYaw | RobotSpeaking


@dataclass(frozen=True)
class Recording:
    """One pass over a recording, read as it is consumed."""

    sample_rate: int
    events: Iterator[Event]
    """In about the order of their stamps; readings come before the audio that they cover."""
    duration_s: float | None = None
    """For progress bars, where it is known."""
    start_ns: int = 0
    """The stamp of the first sample, which is 0 in files and bags."""

    def __iter__(self) -> Iterator[Event]:
        return self.events
