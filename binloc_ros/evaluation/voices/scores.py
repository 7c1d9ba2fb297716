"""The voices that a run gave, against who really spoke."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.core.turns import Turns
from binloc_ros.evaluation.diarisation import DiarisationError, diarisation_error
from binloc_ros.evaluation.voices.scenes import SEATS, Said, Script
from binloc_ros.io.labels.labels import Segment, segments_of

COLLAR_S = 0.5
"""NIST's quarter of a second on either side."""


class Naming(NamedTuple):
    """How a turn of somebody who has spoken before was named."""

    is_right: bool
    """At its end."""
    was_wrong: bool
    """At any time, with another person's voice."""
    after_s: float
    """Until the right voice was first given; infinite if it never was."""


@dataclass(frozen=True)
class Hearing:
    """A script, and the states that came of it."""

    script: Script
    states: Sequence[TrackState]

    def right_turns(self) -> list[bool]:
        """For each turn of the four, whether it ends with the voice that is theirs alone."""
        return [
            self._owners.get(named[-1][1]) == turn.person
            for turn, named in self._named
            if turn.person < SEATS
        ]

    def namings(self) -> list[Naming]:
        """Of each turn after a change of seats."""
        found = []
        for turn, named in self._named[SEATS:]:
            if turn.person < SEATS:
                given = [(time_s, self._owners.get(voice)) for time_s, voice in named]
                first_s = min((t for t, who in given if who == turn.person), default=np.inf)
                was_wrong = any(who not in (None, turn.person) for _, who in given)
                found.append(Naming(given[-1][1] == turn.person, was_wrong, first_s - turn.start_s))
        return found

    def strangers(self) -> list[tuple[bool, bool]]:
        """For each, whether they were ever given the voice of the seat's owner, and anybody's."""
        seated, found = {}, []
        for turn, named in self._named:
            if turn.person < SEATS:
                seated[turn.seat] = turn.person
            else:
                taken_for = {self._owners.get(voice) for _, voice in named} - {None}
                found.append((seated[turn.seat] in taken_for, bool(taken_for)))
        return found

    def turns(self, *, by_voice: bool) -> list[Segment]:
        """As RTTM would list them, with voices or without."""
        states, turns = self.states, Turns()
        if not by_voice:
            states = [
                state._replace(talkers=tuple(each._replace(voice=None) for each in state.talkers))
                for state in states
            ]
        return list(segments_of(turns.push(states) + turns.flush()))

    def error(self, turns: Iterable[Segment]) -> DiarisationError:
        """Of these turns, with overlapping speech scored too."""
        true = (Segment(*turn[:2], str(turn.person)) for turn in self.script.turns)
        return diarisation_error(true, turns, COLLAR_S)

    @cached_property
    def _owners(self) -> dict[int | None, int]:
        """A person's voice is the first that a turn of theirs ends with, and is nobody else's."""
        owners: dict[int | None, int] = {}
        for turn, named in self._named:
            voice = named[-1][1]
            if voice is not None and turn.person < SEATS and turn.person not in owners.values():
                owners.setdefault(voice, turn.person)
        return owners

    @cached_property
    def _named(self) -> list[tuple[Said, list[tuple[float, int | None]]]]:
        """Each turn, with the time and the voice of each state in which its talker speaks."""
        return [(turn, self._voices_in(turn)) for turn in self.script.turns]

    def _voices_in(self, turn: Said) -> list[tuple[float, int | None]]:
        heard = [
            (state.stamp_ns / 1e9, talker)
            for state in self.states
            if turn.start_s < state.stamp_ns / 1e9 <= turn.end_s
            for talker in state.talkers
            if talker.speaking
        ]
        ids = Counter(talker.id for _, talker in heard).most_common(1)
        return [(t, talker.voice) for t, talker in heard if talker.id == ids[0][0]] or [(0, None)]
