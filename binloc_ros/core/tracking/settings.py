"""What a user may tell the tracker."""

from dataclasses import dataclass

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.settings import Settings, setting

MAX_TALKERS = 16
"""How many talkers, speaking or silent, are remembered at once."""


@dataclass(frozen=True)
class TrackerSettings(Settings):
    """The tracker's prior knowledge, its patience, and who may have the floor."""

    seats_deg: tuple[float, ...] = setting(
        (),
        "Where the talkers sit, in the fixed frame, if that is known. Nobody else is tracked",
        unit="degrees",
        limits=(-360, 360),
    )
    head_sigma_deg: float = setting(
        0.0,
        "Standard deviation of the noise on each head-angle reading. At 0 they count as exact, "
        "unless they jitter by degrees",
        unit="degrees",
        limits=(0, 180),
    )
    filter: str = setting(
        "room",
        "room tracks any number of talkers; paper is Christensen and Barker's filter",
        choices=("room", "paper"),
    )
    timeout_s: float = setting(
        30.0,
        "A talker who is silent for this long is forgotten",
        unit="s",
        limits=(1, 3600),
        live=True,
    )
    pause_s: float = setting(
        1.5,
        "The current talker keeps the floor through a pause this long",
        unit="s",
        limits=(0, 60),
        live=True,
    )
    max_wait_s: float = setting(
        0.3, "How long audio waits for late head angles or odometry", unit="s", limits=(0, 5)
    )
    seed: int = setting(0, "Seed of the particle filter", limits=(0, 2**31 - 1))
    min_hold_s: float = setting(
        0.3,
        "A new speaker keeps the floor at least this long, unless the one they interrupted goes on",
        unit="s",
        limits=(0, 60),
        live=True,
    )
    ignore_deg: tuple[float, ...] = setting(
        (),
        "Sectors of the fixed frame that never get the floor: from one angle leftward to the next",
        unit="degrees",
        limits=(-360, 360),
        live=True,
        ranges=True,
    )
    robot_speaking_tail_s: float = setting(
        0.5,
        "How long nobody is heard after robot_speaking ends, unless the robot's voice is cancelled",
        unit="s",
        limits=(0, 10),
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "seats_deg", tuple(map(float, self.seats_deg)))
        object.__setattr__(self, "ignore_deg", tuple(map(float, self.ignore_deg)))
        super().__post_init__()
        if len(self.seats_deg) > MAX_TALKERS:
            raise BinlocError(
                f"at most {MAX_TALKERS} seats can be given, not {len(self.seats_deg)}"
            )
        if len({seat % 360 for seat in self.seats_deg}) < len(self.seats_deg):
            raise BinlocError("two of the seats are in the same direction")
