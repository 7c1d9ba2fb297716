"""The formats that `binloc track` writes. Each gives its lines as the recording is heard."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from binloc_ros.core.turn_event import TurnEvent
from binloc_ros.core.turns import whole_turns
from binloc_ros.core.update import Update
from binloc_ros.display import turns
from binloc_ros.display.lines import state_json


class Source(NamedTuple):
    """The recording that lines are about, and the stream that they go to."""

    file: str
    name: str
    voices: bool = False
    shared: bool = False
    """Whether the stream holds other recordings too."""
    first: bool = True
    """Whether nothing has been written to it yet."""


class Format(NamedTuple):
    """How a result is written, and how the name of its file ends."""

    suffix: str
    lines: Callable[[Iterable[Update], Source], Iterator[str]]


def _table(updates: Iterable[Update], source: Source) -> Iterator[str]:
    if source.shared:
        yield source.file if source.first else f"\n{source.file}"
    yield turns.table_heading(source.voices)
    turn = None
    for turn in _turns(updates):
        yield turns.table_row(turn, source.voices)
    if turn is None:
        yield "nobody spoke"


def _json(updates: Iterable[Update], source: Source) -> Iterator[str]:
    file = source.file if source.shared else None
    return (state_json(state, source.voices, file) for x in updates for state in x.states)


def _csv(updates: Iterable[Update], source: Source) -> Iterator[str]:
    if source.first:
        yield turns.csv_heading(source.voices)
    yield from (turns.csv_row(turn, source.file, source.voices) for turn in _turns(updates))


def _rttm(updates: Iterable[Update], source: Source) -> Iterator[str]:
    return (turns.rttm_row(turn, source.name) for turn in _turns(updates))


def _audacity(updates: Iterable[Update], _: Source) -> Iterator[str]:
    return map(turns.audacity_row, _turns(updates))


def _turns(updates: Iterable[Update]) -> Iterator[TurnEvent]:
    return whole_turns(event for update in updates for event in update.events)


FORMATS = {
    "table": Format(".txt", _table),
    "json": Format(".jsonl", _json),
    "csv": Format(".csv", _csv),
    "rttm": Format(".rttm", _rttm),
    "audacity": Format(".txt", _audacity),
}
