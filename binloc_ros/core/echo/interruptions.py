"""Somebody takes the floor while the robot speaks."""

from collections import deque
from collections.abc import Sequence

from binloc_ros.core.echo.playing import Playing
from binloc_ros.core.frames import Frames
from binloc_ros.core.tracking.talkers import AUDIBLE, TrackState
from binloc_ros.core.turn_event import TurnEvent
from binloc_ros.core.turns import PAUSE_NS, STATE_NS

_YIELDING_NS = 600_000_000
"""Someone who was speaking when the robot began has so long to finish."""


class Interruptions:
    """Tells of each turn at most once in each of the robot's own turns.

    Those who cannot have the floor, such as a television in an ignored sector, do not interrupt.
    """

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget all turns."""
        self._playing = Playing()
        self._began_ns = self._played_ns = 0
        self._starts_ns: dict[int, int] = {}
        self._told: set[tuple[int, int]] = set()

    def hear(self, frames: Frames) -> None:
        """Note in which frames the robot plays."""
        self._playing.push(frames)

    def push(self, states: Sequence[TrackState], turns: Sequence[TurnEvent]) -> list[TurnEvent]:
        """The events of `turns`, which are those of these states, and the interruptions."""
        events, waiting = [], deque(turns)
        for state in states:
            while waiting and waiting[0].stamp_ns <= state.stamp_ns:
                events.append(self._note(waiting.popleft()))
            played_ns = self._playing.last_ns(state.stamp_ns)
            if played_ns is not None and state.stamp_ns - played_ns < STATE_NS:
                events += self._judge(state)
        return [*events, *map(self._note, waiting)]

    def _note(self, turn: TurnEvent) -> TurnEvent:
        if turn.kind == "turn_started":
            self._starts_ns[turn.id] = turn.start_ns
        else:
            self._starts_ns.pop(turn.id, None)
            self._told.discard((turn.id, turn.start_ns))
        return turn

    def _judge(self, state: TrackState) -> list[TurnEvent]:
        now_ns, speaker = state.stamp_ns, state.speaker
        if not self._played_ns or abs(now_ns - self._played_ns) > PAUSE_NS:
            self._began_ns = now_ns
            self._told.clear()
        self._played_ns = now_ns
        if speaker is None or speaker.score <= AUDIBLE or speaker.id not in self._starts_ns:
            return []
        turn = speaker.id, self._starts_ns[speaker.id]
        if turn in self._told or turn[1] < self._began_ns > now_ns - _YIELDING_NS:
            return []
        self._told.add(turn)
        return [TurnEvent.of("interruption", now_ns, speaker, turn[1], floor=True)]
