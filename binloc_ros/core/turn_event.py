"""What a dialogue manager is told."""

import math
from typing import Literal, NamedTuple

from binloc_ros.core.tracking.talkers import Talker

Kind = Literal["turn_started", "turn_ended", "interruption"]


class TurnEvent(NamedTuple):
    """A talker begins a turn, ends one, or speaks while the robot does."""

    kind: Kind
    stamp_ns: int
    """When it became known."""
    id: int
    voice: int | None
    """Often still None when a turn starts, and known by its end."""
    azimuth: float
    """In radians, in the fixed frame, when the talker last spoke."""
    start_ns: int
    end_ns: int | None = None
    sigma: float = math.nan
    mirror: float | None = None
    """Where the talker might as well be, if their side is open."""
    floor: bool = False
    """Whether they have held the floor in this turn, as a television or an aside does not."""

    @classmethod
    def of(
        cls, kind: Kind, stamp_ns: int, talker: Talker, start_ns: int, floor: bool
    ) -> "TurnEvent":
        """An event with no end, from where this talker is."""
        mirror = talker.mirror if talker.side_open else None
        who = talker.id, talker.voice, talker.azimuth
        return cls(kind, stamp_ns, *who, start_ns, None, talker.sigma, mirror, floor)

    @property
    def label(self) -> str:
        """The person, if their voice is known, and otherwise their place."""
        return f"talker_{self.id}" if self.voice is None else f"voice_{self.voice}"
