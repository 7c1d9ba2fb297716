"""RTTM and Audacity's labels, which tell who spoke when."""

import math
import re
from collections.abc import Iterator

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.labels.labels import LONGEST_S, Labels, Segment

RTTM = re.compile(r"^\s*(SPEAKER|SPKR-INFO)\s.*<NA>", re.MULTILINE)
AUDACITY = re.compile(r"\d+[.,]\d{6}\t\d+[.,]\d{6}(\t|$)")
_OTHER_RECORD = re.compile(r"#.*|;;.*|[A-Z][A-Z_/-]+")


def read_rttm(lines: Iterator[str]) -> dict[str, Labels]:
    """The SPEAKER records of each recording."""
    turns: dict[str, list[Segment]] = {}
    for number, line in enumerate(lines, 1):
        kind, *fields = line.split() or ["#"]
        if kind != "SPEAKER" and _OTHER_RECORD.fullmatch(kind):
            continue
        if kind != "SPEAKER" or not 7 <= len(fields) <= 9:
            raise BinlocError(
                f"line {number} is not SPEAKER FILE 1 START DURATION <NA> <NA> NAME <NA> <NA>, "
                "in which names have no spaces"
            )
        start_s, duration_s = (_seconds(text, number) for text in fields[2:4])
        turns.setdefault(fields[0], []).append(Segment(start_s, start_s + duration_s, fields[6]))
    return {name: Labels(each) for name, each in turns.items()} or {"": Labels([])}


def read_audacity(lines: Iterator[str]) -> dict[str, Labels]:
    """Each label's text is taken for a name."""
    turns = []
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith(("\\", "#")):  # The former gives frequencies.
            start, end, name, *_ = *line.split("\t"), "", ""
            turns.append(Segment(_seconds(start, number), _seconds(end, number), name.strip()))
            if turns[-1].end_s < turns[-1].start_s:
                raise BinlocError(f"line {number} ends before it starts")
    return {"": Labels(turns)}


def _seconds(text: str, line: int) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not 0 <= value < LONGEST_S:
        raise BinlocError(f"line {line}: {text.strip()[:40]!r} is not a time in seconds from 0")
    return value
