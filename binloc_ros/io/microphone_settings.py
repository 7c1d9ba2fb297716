"""Which device to listen to, and which of its channels are the ears."""

from dataclasses import dataclass
from typing import Any

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.settings import Settings, setting

NO_CHANNEL = -1


def reference_setting() -> Any:
    """The declaration of `reference_channel`."""
    text = "The channel that carries what the robot plays, so that it is cancelled. -1: none"
    return setting(NO_CHANNEL, text, limits=(NO_CHANNEL, 63))


def check_ears(name: str, channels: tuple[int, ...], reference: int) -> None:
    """Refuse a setting that does not name one channel for each ear, apart from the reference."""
    if len(channels) != 2 or channels[0] == channels[1]:
        raise BinlocError(f"{name} must be two different numbers, not {list(channels)}")
    if reference in channels:
        raise BinlocError(f"reference_channel {reference} is one of the ears: set {name} too")


@dataclass(frozen=True)
class MicrophoneSettings(Settings):
    """A capture device."""

    channels: tuple[int, ...] = setting(
        (0, 1), "Channels of the left and the right ear, counting from 0", limits=(0, 63)
    )
    device: str = setting("", "The input device's name, or part of it. Empty: the default input")
    channel_count: int = setting(
        0, "How many channels to open. 0: as few as include those in use", limits=(0, 64)
    )
    sample_rate: int = setting(
        0,
        "Rate to open the device at. 0: 16000 if it can, or else its own",
        unit="Hz",
        limits=(0, 192_000),
    )
    block_s: float = setting(
        0.04, "Length of a block. One is longer if more has come", unit="s", limits=(0.005, 0.5)
    )
    queue_s: float = setting(
        1.0, "How much audio may wait before the oldest is dropped", unit="s", limits=(0.1, 10.0)
    )
    reference_channel: int = reference_setting()

    @property
    def last_channel(self) -> int:
        """The highest that is in use."""
        return max(*self.channels, self.reference_channel)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ears("channels", self.channels, self.reference_channel)
        if 0 < self.channel_count <= self.last_channel:
            raise BinlocError(
                f"channel_count {self.channel_count} leaves out channel {self.last_channel}"
            )
        if 0 < self.sample_rate < 8000:
            raise BinlocError(f"sample_rate must be at least 8000 Hz, not {self.sample_rate}")
