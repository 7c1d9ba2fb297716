"""Labels in a table: a row for each stretch of speech, or for each talker at each moment."""

import re
from collections.abc import Iterator
from unicodedata import normalize

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.labels.columns import LabelColumns, find_columns
from binloc_ros.io.labels.labels import LONGEST_S, Labels, from_instants, from_spans
from binloc_ros.io.tables import Column, Numbers, find_header, rows

_SIDE_OPEN = re.compile(r" +or \S+: side open$")
_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "": False}
_FEWEST_MS = 100


def read_table(lines: Iterator[str]) -> dict[str, Labels]:
    """The rows of each recording that a `file` column names."""
    lines = _without_remarks(lines)
    header = find_header(lines, find_columns)
    if header is None:
        raise BinlocError(
            "it is not RTTM, JSON Lines or Audacity's labels, and no line names its columns. "
            "Save it as CSV with the header start_s,end_s,talker,azimuth_deg"
        )
    table = _Table(header.columns)
    for line, cells in rows(lines, header, *(each.column for each in table.numbers)):
        table.add(line, cells)
    return table.labels()


def _without_remarks(lines: Iterator[str]) -> Iterator[str]:
    """The table of `binloc track` is read too, if it is of one recording."""
    headings = 0
    for line in lines:
        headings += line.startswith("  start_s ")
        if headings > 1:
            raise BinlocError("it holds several tables: track with --format csv, or with --out")
        yield _SIDE_OPEN.sub("", line)


class _Table:
    def __init__(self, columns: LabelColumns) -> None:
        self._columns, until = columns, columns.end or columns.duration
        self._start, self._until = Numbers(columns.start), Numbers(until) if until else None
        self._azimuth = Numbers(columns.azimuth) if columns.azimuth else None
        self.numbers = [*filter(None, (self._start, self._until, self._azimuth))]
        self._lines: list[int] = []
        self._names: list[str] = []
        self._flags: list[bool] = []
        self._files: dict[str, list[int]] = {}

    def add(self, line: int, cells: list[str]) -> None:
        def text(column: Column | None) -> str:
            return column.text(cells).removeprefix("'") if column else ""

        for numbers in self.numbers:
            value = numbers.parse(cells, line)
            numbers.values.append(np.nan if value is None else value)
        columns = self._columns
        flag = text(columns.speaking).lower().removesuffix(".0") if columns.speaking else "1"
        if flag not in _FLAGS:
            raise BinlocError(f"line {line}: write whether they speak as 1 or 0, not {flag[:40]!r}")
        voice = text(columns.voice).strip("-")
        self._files.setdefault(text(columns.file), []).append(len(self._lines))
        name = f"voice {voice}" if voice else text(columns.name)
        self._names.append(normalize("NFKC", name).casefold())
        self._flags.append(_FLAGS[flag])
        self._lines.append(line)

    def labels(self) -> dict[str, Labels]:
        if len(self._files) > 1 and "" in self._files:
            raise BinlocError(f"line {self._lines[self._files[''][0]]} does not say which file")
        times, azimuth = self._times_s(), self._azimuths()
        is_named = np.array([bool(name) for name in self._names], bool)
        has_names = bool(self._columns.name) and (is_named.any() or not self._lines)
        is_placed = is_named if azimuth is None else ~np.isnan(azimuth)
        flags = np.array(self._flags, bool)
        speaking = flags & is_placed
        if has_names:
            self._refuse(speaking & ~is_named, "has no name: give each row one, or none")
        if self._until or self._columns.speaking:
            self._refuse(
                flags & is_named & ~is_placed, "has no azimuth: give each row one, or none"
            )
        found = {}
        for file, numbers in (self._files or {"": []}).items():
            own = np.array(numbers, int)
            own = own[speaking[own]] if self._until else own
            bearings = None if azimuth is None else azimuth[own]
            names = [self._names[row] for row in own] if has_names else None
            if self._until:
                found[file] = from_spans(times[own], bearings, names)
            else:
                found[file] = from_instants(times[own, 0], speaking[own], bearings, names)
        return found

    def _times_s(self) -> np.ndarray:
        """[rows, 2]: each one's start and end. Those of a moment are the same."""
        start, until = self._start, self._until or self._start
        unit = start.column.unit or until.column.unit
        start_s, end_s = (x.checked() * (x.column.unit or unit or 1) for x in (start, until))
        end_s += start_s if self._until and not self._columns.end else 0
        self._refuse(np.isnan(start_s), f"has no {start.column.name}")
        self._refuse(np.isnan(end_s), f"has no {until.column.name}")
        self._refuse(end_s < start_s, "ends before it starts")
        self._refuse((start_s < 0) | (end_s > LONGEST_S), "is not timed from the first sample")
        steps = end_s - start_s if self._until else np.diff(np.unique(start_s))
        least = _FEWEST_MS if self._until else _FEWEST_MS / 10
        if not unit and len(steps) and np.median(steps) >= least and not (end_s % 1).any():
            raise BinlocError(
                f"the unit of {start.column.name!r} is ambiguous: end its name in _s or _ms"
            )
        return np.column_stack([start_s, end_s])

    def _azimuths(self) -> np.ndarray | None:
        if self._azimuth is None or (self._lines and np.isnan(self._azimuth.values).all()):
            return None
        azimuth = self._azimuth.radians("azimuth")
        self._refuse(np.abs(azimuth) > 2.01 * np.pi, "has an azimuth of more than a full turn")
        return azimuth

    def _refuse(self, is_bad: np.ndarray, cause: str) -> None:
        if is_bad.any():
            raise BinlocError(f"line {self._lines[is_bad.argmax()]} {cause}")
