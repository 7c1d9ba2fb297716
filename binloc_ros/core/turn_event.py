"""What a dialogue manager is told."""

from typing import Literal, NamedTuple


class TurnEvent(NamedTuple):
    """A talker begins a turn, ends one, or speaks while the robot does."""

    kind: Literal["turn_started", "turn_ended", "interruption"]
    stamp_ns: int
    """When it became known."""
    id: int
    voice: int | None
    azimuth: float
    """In radians, in the fixed frame."""
    start_ns: int
    end_ns: int | None = None
