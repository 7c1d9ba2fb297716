"""What happens, in words: who is heard, what a turn settles, and whom the head faces."""

import math
from collections import deque

from binloc_ros.core.angles import wrap
from binloc_ros.core.tracking.talkers import Talker, TrackState

_STILL = math.radians(1.0)
_TURN = math.radians(5.0)
_FACED = math.radians(12.0)
_SETTLE_STATES = 4


def whole_degrees(angle: float) -> int:
    """Radians as degrees from -180 to 180, for people."""
    return round(math.degrees(wrap(angle)))


def faces_speaker(state: TrackState) -> bool:
    """Whether the nose points about at whoever holds the floor."""
    return bool((speaker := state.speaker) and abs(wrap(speaker.azimuth - state.head)) < _FACED)


def particulars(talker: Talker) -> list[str]:
    """What more is known of a talker, or in doubt, than their azimuth."""
    words = [f"or {whole_degrees(talker.mirror)}°?"] if talker.side_open else []
    if talker.voice is not None:
        words.append(f"voice {talker.voice}")
    if talker.position:
        words.append(f"{talker.position.range_m:.1f} m away")
    return words


class Narrator:
    """Compares each state with the one before."""

    def __init__(self) -> None:
        self._open: dict[int, bool] = {}
        self._current: int | None = None
        self._heads: deque[float] = deque(maxlen=_SETTLE_STATES)
        self._rest: float | None = None

    def push(self, state: TrackState) -> list[str]:
        """A sentence for each thing that is new."""
        news = [self._of_talker(talker, state) for talker in state.talkers]
        known, self._open = self._open, {talker.id: talker.side_open for talker in state.talkers}
        news += [f"talker {id} is forgotten" for id in known if id not in self._open]
        if state.current is not None:
            self._current = state.current
        return [sentence for sentence in (*news, self._of_head(state)) if sentence]

    def _of_talker(self, talker: Talker, state: TrackState) -> str:
        where = f"{whole_degrees(talker.azimuth)} degrees"
        if talker.id not in self._open:
            if talker.side_open:
                where = f"{whole_degrees(talker.azimuth)} or {whole_degrees(talker.mirror)} degrees"
                return f"talker {talker.id} is heard at {where}: in front or behind?"
            return f"talker {talker.id} is at {where}"
        if self._open[talker.id] and not talker.side_open:
            return f"talker {talker.id} is at {where}"
        if talker.id == state.current != self._current:
            return f"talker {talker.id} has the floor, at {where}"
        return ""

    def _of_head(self, state: TrackState) -> str:
        self._heads.append(state.head)
        if self._rest is None:
            self._rest = state.head
        is_still = all(abs(wrap(head - state.head)) < _STILL for head in self._heads)
        if not is_still or abs(wrap(state.head - self._rest)) < _TURN:
            return ""
        self._rest = state.head
        if faces_speaker(state):
            return f"the head faces talker {state.current}"
        return f"the head has turned to {whole_degrees(state.head)} degrees"
