"""One stream for a recogniser: the audio of whoever has the floor."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from binloc_ros.core.separation.cells import HOP
from binloc_ros.core.separation.stream import Stream

BACKLOG = 60
"""A new holder's audio begins up to this many blocks back, since the floor passes a word late."""
_FADE_OUT = np.linspace(1, 0, HOP, dtype=np.float32)


class _Spell(NamedTuple):
    talker: int
    start: int
    stop: int
    loses_floor: bool = False


class Speaker:
    """Picks blocks from the talkers' streams. None is given twice, and each cut is faded."""

    def __init__(self) -> None:
        self.holder: int | None = None
        self._spells: list[_Spell] = []
        self._latest: tuple[int, int] | None = None
        """The talker and the block that would carry on with no cut."""

    def follow(self, holder: int | None, now: int, streams: Mapping[int, Stream]) -> None:
        """Take who has the floor from block `now`, once their frames are due."""
        spells, last, self.holder = self._spells, self.holder, holder
        if last is not None and last != holder and last in streams:
            spells.append(_Spell(last, now, min(now + 1, streams[last].blocks), loses_floor=True))
        if holder is not None and holder in streams:
            goes_on = spells and spells[-1].talker == holder and not spells[-1].loses_floor
            start = spells.pop().start if goes_on else now - BACKLOG
            spells.append(_Spell(holder, start, streams[holder].blocks))

    def take(self, streams: Mapping[int, Stream]) -> Iterator[tuple[int, int, np.ndarray]]:
        """The talker, the first block and the rows of each piece, once they are separated."""
        spells, self._spells = self._spells, []
        for talker, start, stop, loses_floor in spells:
            for first, rows in streams[talker].take(start, stop):
                if self._latest != (talker, first):
                    rows[0] *= _FADE_OUT[::-1]
                if loses_floor:
                    rows[-1] *= _FADE_OUT
                self._latest = None if loses_floor else (talker, first + len(rows))
                yield talker, first, rows
