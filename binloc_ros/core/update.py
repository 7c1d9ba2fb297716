"""What the pipeline makes of one event."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.frames import NO_FRAMES, Frames
from binloc_ros.core.hearing.chunks import Chunk
from binloc_ros.core.hearing.front_end import Hops
from binloc_ros.core.speech import Speech
from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.turn_event import TurnEvent
from binloc_ros.core.turning.controller import HeadCommand


@dataclass(slots=True)
class Update:
    """Whatever fields it has, it unpacks as `frames, states, command`."""

    frames: Frames = NO_FRAMES
    states: list[TrackState] = field(default_factory=list)
    command: HeadCommand | None = None
    findings: tuple[Finding, ...] = ()
    """What was wrong with the inputs during this audio. Nobody is heard while one is fatal."""
    chunks: list[Chunk] = field(default_factory=list)
    speech: list[Speech] = field(default_factory=list)
    """The newest audio of each talker who speaks, if they are separated."""
    speaker: list[Speech] = field(default_factory=list)
    """The part of it that is from the holder of the floor. A new holder's goes back a little."""
    hops: Hops | None = None
    """The audio behind `frames`, for a separator in another pipeline."""
    events: list[TurnEvent] = field(default_factory=list)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.frames, self.states, self.command))
