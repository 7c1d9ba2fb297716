"""Turns as lines of text, for people, dialogue managers and other tools."""

import json
import math
import re
from collections.abc import Iterable
from pathlib import Path, PurePath

from binloc_ros.core.turn_event import TurnEvent
from binloc_ros.core.turns import whole_turns
from binloc_ros.display.lines import degrees, seconds, span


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


def table_heading(voices: bool = False) -> str:
    """Over `table_row`s."""
    return f"  start_s     end_s  talker{'  voice' * voices}  azimuth_deg  sigma_deg"


def table_row(turn: TurnEvent, voices: bool = False) -> str:
    """A turn that has ended, for a person to read."""
    who = f"{turn.id:8}" + f"{'-' if turn.voice is None else turn.voice:>7}" * voices
    place = f"{degrees(turn.azimuth):13.1f}{math.degrees(turn.sigma):11.1f}"
    doubt = "" if turn.mirror is None else f"  or {degrees(turn.mirror):.1f}: side open"
    return span(*_times_s(turn)) + who + place + doubt


def csv_heading(voices: bool = False) -> str:
    """Over `csv_row`s."""
    return f"file,start_s,end_s,talker{',voice' * voices},azimuth_deg,sigma_deg,mirror_deg"


def csv_row(turn: TurnEvent, file: str, voices: bool = False) -> str:
    """A turn that has ended. What is not known is left empty."""
    who = [turn.id, turn.voice] if voices else [turn.id]
    mirror = None if turn.mirror is None else degrees(turn.mirror)
    place = degrees(turn.azimuth), round(math.degrees(turn.sigma), 1), mirror
    cells = _text_cell(file), *_times_s(turn), *who, *place
    return ",".join("" if cell is None else str(cell) for cell in cells)


def rttm_row(turn: TurnEvent, name: str) -> str:
    """A turn that has ended, in the recording called `name`, as NIST's evaluations define it."""
    start_s, end_s = _times_s(turn)
    times = f"{start_s:.3f} {end_s - start_s:.3f}"
    return f"SPEAKER {rttm_name(name)} 1 {times} <NA> <NA> {turn.label} <NA> <NA>"


def rttm_name(name: str) -> str:
    """A recording's name as one word, which readers of RTTM neither split nor unquote."""
    return re.sub(r'[\s"]', "_", name)


def write_rttm(path: Path, events: Iterable[TurnEvent], name: str) -> None:
    """Write all the turns among a run's events."""
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.writelines(f"{rttm_row(turn, name)}\n" for turn in whole_turns(events))


def audacity_row(turn: TurnEvent) -> str:
    """A turn that has ended, as a label for Audacity's File > Import > Labels."""
    start_s, end_s = _times_s(turn)
    return f"{start_s:.6f}\t{end_s:.6f}\t{turn.label}"


def _times_s(turn: TurnEvent) -> tuple[float, float]:
    """A correction for latency can put the first stamps before the first sample."""
    return seconds(max(turn.start_ns, 0)), seconds(max(turn.end_ns or 0, 0))


def _text_cell(file: str) -> str:
    """The same path, spelt so that a spreadsheet takes it for no formula, number or date."""
    is_plain = file[:1].isalnum() and PurePath(file).suffix[1:2].isalpha()
    text = file if is_plain or file.startswith(("/", "./", "../")) else f"./{file}"
    return '"' + text.replace('"', '""') + '"'
