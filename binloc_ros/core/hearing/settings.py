"""Corrections for how one robot's ears and neck are wired."""

from dataclasses import dataclass, fields, replace
from math import radians
from typing import Any

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.settings import Settings, setting

LOWEST_RATE = 8_000
HIGHEST_RATE = 192_000


def checked_rate(sample_rate: float) -> int:
    """A sample rate that the localiser can take, in whole hertz."""
    if not LOWEST_RATE <= sample_rate <= HIGHEST_RATE:
        raise BinlocError(
            f"the sample rate must be from {LOWEST_RATE} to {HIGHEST_RATE} Hz, not {sample_rate:g}"
        )
    return round(sample_rate)


@dataclass(frozen=True)
class EarSettings(Settings):
    """`binloc check` says which to set; `binloc calibrate` stores them in its model."""

    swap: bool = setting(False, "Exchange the two ears, before any other correction")
    invert_right: bool = setting(False, "Invert the polarity of the right ear")
    right_gain_db: float = setting(
        0.0, "Gain added to the right ear", unit="dB", limits=(-30.0, 30.0)
    )
    right_delay_s: float = setting(
        0.0, "Delay added to the right ear", unit="s", limits=(-0.002, 0.002)
    )
    mount_deg: float = setting(
        0.0, "Where the nose points when the neck reads zero", unit="deg", limits=(-180.0, 180.0)
    )
    reverse_neck: bool = setting(False, "The neck's angle grows to the right, not to the left")
    latency_s: float = setting(
        0.0, "How much later audio is stamped than neck angles", unit="s", limits=(-2.0, 2.0)
    )

    def __new__(cls, *values: Any, **named: Any) -> "EarSettings":
        """Note which fields are given, since a given False or 0 also overrides a model's."""
        self = super().__new__(cls)
        vars(self)["_given"] = (*(item.name for item in fields(cls)[: len(values)]), *named)
        return self

    @property
    def given(self) -> dict[str, Any]:
        """The fields that were passed to the constructor."""
        return {name: getattr(self, name) for name in vars(self)["_given"]}

    @property
    def right_gain(self) -> float:
        """The factor for the right ear's samples."""
        return 10 ** (self.right_gain_db / 20) * (-1 if self.invert_right else 1)

    def overridden_by(self, other: "EarSettings | None") -> "EarSettings":
        """These settings, but for those that `other` was given."""
        return self if other is None else replace(self, **other.given)

    def swapped(self) -> "EarSettings":
        """With the ears exchanged, and each microphone keeping its own correction."""
        gain, delay = 0.0 - self.right_gain_db, 0.0 - self.right_delay_s
        return replace(self, swap=not self.swap, right_gain_db=gain, right_delay_s=delay)

    @property
    def neck_sign(self) -> float:
        """1 if the neck's angle grows to the left, or else -1."""
        return -1.0 if self.reverse_neck else 1.0

    def head_angle(self, neck: Any) -> Any:
        """Where the nose points, in radians, for one neck reading or an array of them."""
        return radians(self.mount_deg) + self.neck_sign * neck
