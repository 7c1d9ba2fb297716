"""Finds and opens label files, and tells their formats apart by what they hold."""

import csv
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.files import existing_file
from binloc_ros.io.inputs import names_of, one_word
from binloc_ros.io.labels.json_lines import read_json_lines
from binloc_ros.io.labels.labels import Labels
from binloc_ros.io.labels.segments import AUDACITY, RTTM, read_audacity, read_rttm
from binloc_ros.io.labels.table import read_table

MAX_BYTES = 1_000_000_000
_SUFFIXES = {".rttm", ".jsonl", ".json", ".csv", ".tsv", ".txt"}
_OPENING = 20_000

Reader = Callable[[Iterator[str]], dict[str, Labels]]
"""Gives the labels by the file or the name that they are for, or by "" if they do not say."""


def read_labels(path: str | Path, kind: str = "labels") -> dict[str, Labels]:
    """Each recording's labels by its name, from a file or a folder with a file for each.

    `kind` names them in messages.
    """
    path = Path(path)
    if not path.is_dir():
        return _read(path, kind)
    recordings: dict[str, Labels] = {}
    for file in sorted(path.iterdir()):
        if file.suffix.lower() in _SUFFIXES and not file.name.startswith("."):
            found = _read(file, kind)
            if len(found) == 1:
                found = {one_word(file.stem): found.popitem()[1]}
            if twice := found.keys() & recordings.keys():
                raise BinlocError(f"{path} has the {kind} of {min(twice)} twice: keep one format")
            recordings |= found
    if not recordings:
        raise BinlocError(f"the folder {path} has no RTTM, JSON Lines, CSV or Audacity files")
    return recordings


def _read(path: Path, kind: str) -> dict[str, Labels]:
    if not path.is_file() or path.stat().st_size:  # An empty one says that nobody spoke.
        existing_file(path, kind, MAX_BYTES)
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            reader = _reader_for(file.read(_OPENING))
            file.seek(0)
            found = reader(file)
    except (BinlocError, csv.Error, OSError) as error:
        raise BinlocError(f"cannot read the {kind} in {path}: {error}") from error
    files = [Path(file.replace("\\", "/") or path.stem) for file in found]
    return dict(zip(map(one_word, names_of(files)), found.values(), strict=True))


def _reader_for(opening: str) -> Reader:
    if "\0" in opening:
        raise BinlocError(
            "it is not UTF-8 text. Give a result of `binloc track`, or save labels as UTF-8 CSV"
        )
    lines = (line for line in opening.splitlines() if not re.match(r"\s*($|#|;;)", line))
    first = next(lines, "").lstrip()
    if re.search(r'^[\s[]*\{\s*"', opening, re.MULTILINE):
        return read_json_lines
    if not first or RTTM.search(opening):
        return read_rttm
    return read_audacity if AUDACITY.match(first) else read_table
