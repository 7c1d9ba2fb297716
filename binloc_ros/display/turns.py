"""Turns as lines of text, for people, dialogue managers and other tools."""

import json
import math
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import NamedTuple, get_args

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.turn_event import Kind, TurnEvent
from binloc_ros.core.turns import whole_turns
from binloc_ros.display.lines import degrees, seconds, span
from binloc_ros.io.inputs import one_word


class Turn(NamedTuple):
    """A turn in a recording, in a table's units."""

    start_s: float
    end_s: float
    talker: int
    voice: int | None
    azimuth_deg: float
    sigma_deg: float
    mirror_deg: float | None
    """None unless the side is open."""

    @classmethod
    def of(cls, ended: TurnEvent) -> "Turn":
        """A correction for latency can put the first stamps before 0, which readers refuse."""
        start_s, end_s = seconds(max(ended.start_ns, 0)), seconds(max(ended.end_ns or 0, 0))
        place = degrees(ended.azimuth), round(math.degrees(ended.sigma), 1)
        mirror = None if ended.mirror is None else degrees(ended.mirror)
        return cls(start_s, end_s, ended.id, ended.voice, *place, mirror)


def event_json(event: TurnEvent) -> str:
    """One message on `events`. It has no spaces, since `ros2 topic echo` shows 128 characters."""
    fields: dict[str, object] = {
        "event": event.kind,
        "id": event.id,
        "voice": event.voice,
        "azimuth_deg": degrees(event.azimuth),
        "start_s": seconds(event.start_ns),
    }
    if event.end_ns is not None:
        fields["end_s"] = seconds(event.end_ns)
    fields["floor"] = event.floor
    if event.mirror is not None:
        fields["mirror_deg"] = degrees(event.mirror)
    return json.dumps(fields, separators=(",", ":"))


def event_from_json(text: str) -> TurnEvent:
    """The inverse of `event_json`. The event's stamp is the last time that it names."""
    try:
        fields = json.loads(text)
        start_ns, last_ns = (
            round(fields.get(key, fields["start_s"]) * 1e9) for key in ("start_s", "end_s")
        )
        who = int(fields["id"]), None if fields["voice"] is None else int(fields["voice"])
        return TurnEvent(
            {kind: kind for kind in get_args(Kind)}[fields["event"]],
            last_ns,
            *who,
            azimuth=math.radians(fields["azimuth_deg"]),
            start_ns=start_ns,
            end_ns=last_ns if "end_s" in fields else None,
            mirror=math.radians(fields["mirror_deg"]) if "mirror_deg" in fields else None,
            floor=bool(fields["floor"]),
        )
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise BinlocError("this event is not from the tracker") from error


def table_heading(voices: bool = False) -> str:
    """Over `table_row`s."""
    return f"  start_s     end_s  talker{'  voice' * voices}  azimuth_deg  sigma_deg"


def table_row(ended: TurnEvent, voices: bool = False) -> str:
    """A turn, for a person to read."""
    turn = Turn.of(ended)
    who = f"{turn.talker:8}" + f"{'-' if turn.voice is None else turn.voice:>7}" * voices
    place = f"{turn.azimuth_deg:13.1f}{turn.sigma_deg:11.1f}"
    doubt = "" if turn.mirror_deg is None else f"  or {turn.mirror_deg:.1f}: side open"
    return span(turn.start_s, turn.end_s) + who + place + doubt


def csv_heading(voices: bool = False) -> str:
    """Over `csv_row`s."""
    return ",".join(["file", *_columns(voices)])


def csv_row(ended: TurnEvent, file: str, voices: bool = False) -> str:
    """A turn. What is not known is left empty."""
    turn = Turn.of(ended)
    cells = _text_cell(file), *(getattr(turn, name) for name in _columns(voices))
    return ",".join("" if cell is None else str(cell) for cell in cells)


def rttm_row(ended: TurnEvent, name: str) -> str:
    """A turn in the recording called `name`, as diarisation tools read it."""
    start_s, end_s, *_ = Turn.of(ended)
    times = f"{start_s:.3f} {end_s - start_s:.3f}"
    return f"SPEAKER {one_word(name)} 1 {times} <NA> <NA> {ended.label} <NA> <NA>"


def write_rttm(path: Path, events: Iterable[TurnEvent], name: str) -> None:
    """Write all the turns among a run's events."""
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(f"{rttm_row(turn, name)}\n" for turn in whole_turns(events))


def audacity_row(ended: TurnEvent) -> str:
    """A turn as a label, for Audacity's File > Import > Labels."""
    start_s, end_s, *_ = Turn.of(ended)
    return f"{start_s:.6f}\t{end_s:.6f}\t{ended.label}"


def _columns(voices: bool) -> list[str]:
    return [name for name in Turn._fields if voices or name != "voice"]


def _text_cell(file: str) -> str:
    """The same path, spelt so that a spreadsheet takes it for no formula, number or date."""
    is_plain = file[:1].isalnum() and PurePath(file).suffix[1:2].isalpha()
    text = file if is_plain or file.startswith(("/", "./", "../")) else f"./{file}"
    return '"' + text.replace('"', '""') + '"'
