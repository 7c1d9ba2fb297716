"""Turns: each talker's stretches of speech, with the short pauses in them."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from binloc_ros.core.events import Forget
from binloc_ros.core.frames import HOP_NS
from binloc_ros.core.tracking.pending import Pending
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.core.turn_event import TurnEvent

PAUSE_NS = 700_000_000
"""A longer silence ends a turn."""
STATE_NS = 4 * HOP_NS
"""A state tells of this much audio, up to its stamp."""


@dataclass(slots=True)
class _Turn:
    start_ns: int
    end_ns: int
    talker: Talker
    """As they were when they last spoke."""
    voice: int | None
    floor: bool

    def ended(self, now_ns: int) -> TurnEvent:
        event = TurnEvent.of("turn_ended", now_ns, self.talker, self.start_ns, self.floor)
        return event._replace(voice=self.voice, end_ns=self.end_ns)


class Turns:
    """States in, events out. Turns may overlap, and each one that starts also ends."""

    _open: dict[int, _Turn]
    _now_ns: int

    def __init__(self) -> None:
        self.reset()

    def push(self, states: Iterable[TrackState]) -> list[TurnEvent]:
        """The turns that these states end and start."""
        events: list[TurnEvent] = []
        for state in states:
            if self._forgets.take(state.stamp_ns) or state.stamp_ns < self._now_ns:
                events += self.flush()
            self._now_ns = state.stamp_ns
            if self._open:
                self._follow(state, events)
            for talker in state.talkers:
                if talker.speaking and talker.id not in self._open:
                    events.append(self._start(talker, talker.id == state.current))
        return events

    def expect(self, forget: Forget) -> None:
        """End every turn once the states have reached this stamp."""
        self._forgets.push(forget)

    def flush(self) -> list[TurnEvent]:
        """End every turn, since no more audio comes."""
        turns, self._open = self._open, {}
        return [turn.ended(self._now_ns) for turn in turns.values()]

    def reset(self) -> None:
        """Forget the turns that are under way."""
        self._open = {}
        self._forgets: Pending[Forget] = Pending()
        self._now_ns = 0

    def _follow(self, state: TrackState, events: list[TurnEvent]) -> None:
        """A turn ends with a long pause, with its talker, or with another voice in their place."""
        now_ns, earlier, self._open = state.stamp_ns, self._open, {}
        for talker in state.talkers:
            turn = earlier.get(talker.id)
            if turn is None or now_ns - turn.end_ns > PAUSE_NS:
                continue
            if turn.voice is None:
                turn.voice = talker.voice
            elif talker.voice not in (None, turn.voice):
                continue
            if talker.speaking:
                turn.end_ns, turn.talker = now_ns, talker
                turn.floor |= talker.id == state.current
            self._open[talker.id] = earlier.pop(talker.id)
        for turn in earlier.values():
            events.append(turn.ended(now_ns))

    def _start(self, talker: Talker, floor: bool) -> TurnEvent:
        start_ns = self._now_ns - STATE_NS
        self._open[talker.id] = _Turn(start_ns, self._now_ns, talker, talker.voice, floor)
        return TurnEvent.of("turn_started", self._now_ns, talker, start_ns, floor)


def whole_turns(events: Iterable[TurnEvent]) -> Iterator[TurnEvent]:
    """The event that ends each turn, in order of start, once all earlier turns have ended."""
    waiting: OrderedDict[tuple[int, int], TurnEvent] = OrderedDict()
    for event in events:
        if event.kind != "interruption":
            waiting[event.id, event.start_ns] = event
        while waiting and next(iter(waiting.values())).end_ns is not None:
            yield waiting.popitem(last=False)[1]
