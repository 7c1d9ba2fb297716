"""The voices that are known. Their prints are personal data, and never leave this memory."""

import math
from collections.abc import Mapping

import numpy as np

from binloc_ros.core.voices.prints import Print

MOST_VOICES = 32
"""One more takes the place of whoever was heard longest ago."""
KEPT_NS = 3600 * 1_000_000_000
"""A voice is forgotten once it has not been heard for so long."""
_SURE_AT_FIRST, _SURE_AT_LAST = 3.0, 0.3
"""The log odds that an answer needs against all others. They fall as waiting brings less."""
_TO_KNOW, _TO_ENROL = (0, 7), (6, 10)
"""Over these counts of excerpts. A new voice can wait, since a needless one splits a person."""
_FEWEST_TO_KNOW, _FEWEST_TO_ENROL = 2, 6
_MOST_EXCERPTS = 60.0
"""A print weighs no more, so that it follows a voice that tires, or a change of room."""
_ONE_PERSON = 5.0


class Gallery:
    """Numbers voices from 0, and gives no number twice."""

    def __init__(self) -> None:
        self._prints: dict[int, tuple[Print, int]] = {}
        """Each with its stamp, from the oldest to the newest."""
        self.numbers = 0
        """How many have been given."""

    def __contains__(self, voice: int | None) -> bool:
        return voice in self._prints

    def __len__(self) -> int:
        return len(self._prints)

    def name(self, heard: Print, prior: Mapping[int | None, float], now_ns: int) -> int | None:
        """The known voice that this is, a new one if it is none of them, or None while in doubt.

        `prior` holds log odds for some voices, and under None for a new one.
        """
        if heard.excerpts < _FEWEST_TO_KNOW:
            return None
        odds: dict[int | None, float] = {None: prior.get(None, 0.0)}
        for voice, (known, _) in self._prints.items():
            odds[voice] = heard.odds(known) + prior.get(voice, 0.0)
        best = max(odds, key=odds.__getitem__)
        span = _TO_ENROL if best is None else _TO_KNOW
        bar = np.interp(heard.excerpts, span, (_SURE_AT_FIRST, _SURE_AT_LAST))
        if sum(math.exp(each - odds[best]) for each in odds.values()) > 1 + math.exp(-bar):
            return None
        if best is None and heard.excerpts >= _FEWEST_TO_ENROL:
            best, self.numbers = self.numbers, self.numbers + 1
            self._prints[best] = heard, now_ns
            if len(self._prints) > MOST_VOICES:
                del self._prints[next(iter(self._prints))]
        return best

    def learn(self, voice: int, heard: Print, now_ns: int) -> None:
        """Add to a print. Two that turn out to be one person's go on under the earlier number."""
        if voice not in self._prints:
            return
        learnt = self._prints.pop(voice)[0] + heard
        for other, (known, _) in self._prints.items():
            if learnt.odds(known) > _ONE_PERSON:
                voice, learnt = min(voice, other), learnt + self._prints.pop(other)[0]
                break
        self._prints[voice] = learnt.at_most(_MOST_EXCERPTS), now_ns

    def forget(self, before_ns: float = math.inf) -> None:
        """Drop the voices that were last heard before then."""
        self._prints = {voice: kept for voice, kept in self._prints.items() if kept[1] >= before_ns}
