"""Which device to listen to, and which of its channels are the ears."""

from dataclasses import dataclass

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.settings import Settings, setting


def check_ears(name: str, channels: tuple[int, ...]) -> None:
    """Refuse a setting that does not name one channel for each ear."""
    if len(channels) != 2 or channels[0] == channels[1]:
        raise BinlocError(f"{name} must be two different numbers, not {list(channels)}")


@dataclass(frozen=True)
class MicrophoneSettings(Settings):
    """A capture device."""

    channels: tuple[int, ...] = setting(
        (0, 1), "Channels of the left and the right ear, counting from 0", limits=(0, 63)
    )
    device: str = setting("", "The input device's name, or part of it. Empty: the default input")
    channel_count: int = setting(
        0, "How many channels to open. 0: as few as include both ears", limits=(0, 64)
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

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ears("channels", self.channels)
        if 0 < self.channel_count <= max(self.channels):
            raise BinlocError(
                f"channel_count {self.channel_count} leaves out channel {max(self.channels)}"
            )
        if 0 < self.sample_rate < 8000:
            raise BinlocError(f"sample_rate must be at least 8000 Hz, not {self.sample_rate}")
