"""What a recording holds, whether it is a sound file with a log or a bag."""

from collections.abc import Iterator
from dataclasses import dataclass

from binloc_ros.core.events import (
    AudioBlock,
    BasePose,
    Event,
    HeadAngles,
    RobotAudio,
    RobotSpeaking,
)

__all__ = [
    "AudioBlock",
    "BasePose",
    "Event",
    "HeadAngles",
    "Recording",
    "RobotAudio",
    "RobotSpeaking",
]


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
