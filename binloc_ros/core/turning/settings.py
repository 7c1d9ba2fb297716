"""What the neck may do, and why it should."""

import math
from dataclasses import dataclass

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.settings import Settings, setting

NO_JOINT = "none"
"""The joint to name when the head does not turn."""


@dataclass(frozen=True)
class TurnSettings(Settings):
    """The head controller's policy and the neck's limits."""

    policy: str = setting(
        "resolve",
        "resolve makes the smallest turn that tells front from back; face also looks at the "
        "speaker; random turns by up to 30 degrees, as in the paper; off never turns",
        choices=("resolve", "face", "random", "off"),
        live=True,
    )
    min_angle_deg: float = setting(
        -80.0, "The neck's limit to the right", unit="degrees", limits=(-180, 180), live=True
    )
    max_angle_deg: float = setting(
        80.0, "The neck's limit to the left", unit="degrees", limits=(-180, 180), live=True
    )
    max_speed_deg: float = setting(
        120.0, "The fastest turn to ask for", unit="degrees/s", limits=(5, 500), live=True
    )
    settle_s: float = setting(
        0.5, "How long to listen after a turn before the next", unit="s", limits=(0, 10), live=True
    )
    deadband_deg: float = setting(
        10.0,
        "A speaker this near to the nose counts as faced",
        unit="degrees",
        limits=(2, 90),
        live=True,
    )
    stale_s: float = setting(
        0.5, "The neck is held once its angle is this old", unit="s", limits=(0.05, 10), live=True
    )
    retry_s: float = setting(
        60.0,
        "No commands for this long after one that the neck did not follow",
        unit="s",
        limits=(1, 86400),
        live=True,
    )
    seed: int = setting(0, "Seed of the random policy", limits=(0, 2**31 - 1))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_angle_deg >= self.max_angle_deg:
            raise BinlocError("min_angle_deg must be less than max_angle_deg")

    @property
    def max_speed(self) -> float:
        """In radians a second."""
        return math.radians(self.max_speed_deg)

    def limit(self, angle: float) -> float:
        """The nearest angle within the limits, in radians."""
        return min(max(angle, math.radians(self.min_angle_deg)), math.radians(self.max_angle_deg))
