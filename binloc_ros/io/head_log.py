"""Head-angle logs: `time_s,head_deg`, or the same as a spreadsheet or a logger saves it."""

import csv
import logging
import re
from array import array
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import TextIO

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.io.atomic import atomic_path
from binloc_ros.io.files import existing_file
from binloc_ros.io.head_coverage import are_not_radians
from binloc_ros.io.head_log_columns import DEGREE, Column, find_columns

MAX_BYTES = 200_000_000
_MOST_TITLE_LINES = 100
_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null"}
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_CLASH = 10 * DEGREE
_SLACK_S = 1.0

_log = logging.getLogger(__name__)


def read_head_log(
    path: str | Path, duration_s: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Increasing int64 stamps, in ns from the first audio sample, and unwrapped radians.

    Given the `duration_s` of the audio, a log that cannot belong to it is refused.
    """
    path = existing_file(path, "head-angle log", MAX_BYTES)
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            time, angle = _table(file)
        times, angles = _in_order(time.checked(), angle.checked() * _angle_unit(angle))
        stamp_ns = _stamps(time.column, times, duration_s)
        if angle.column.unit == 1 and (abs(angles[0]) > 7 or are_not_radians(stamp_ns, angles)):
            raise BinlocError(f"{angle.column.name} is too large for radians: name it head_deg")
    except (BinlocError, csv.Error, OSError) as error:
        raise BinlocError(f"cannot read the head angles in {path}: {error}") from error
    largest, travel = np.degrees([np.abs(angles).max(), np.ptp(angles)])
    if angle.column.unit == DEGREE and largest < 3.5 and travel > 0.3:
        _log.warning("the head in %s barely moves; if these are radians, name it head_rad", path)
    return stamp_ns, np.unwrap(angles) + (wrap(angles[0]) - angles[0])


def write_head_log(path: str | Path, stamp_ns: np.ndarray, angle: np.ndarray) -> None:
    """Write stamps, counted from the first audio sample, and radians as `time_s,head_deg`."""
    rows = np.column_stack([np.asarray(stamp_ns) / 1e9, np.degrees(angle)])
    with atomic_path(path) as draft:
        np.savetxt(draft, rows, ["%.6f", "%.4f"], ",", header="time_s,head_deg", comments="")


class _Numbers:
    """One column's values, written with a decimal point or a decimal comma."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.values = array("d")
        self._marks: dict[str, str] = {}  # Each decimal mark seen, and where it first was.
        self._may_be_grouped = True
        self._has_hundreds = False

    def parse(self, cells: list[str], line: int) -> float | None:
        """This column's number in a row, or None where the logger had no reading."""
        text = cells[self.column.index].strip() if self.column.index < len(cells) else ""
        if text.lower() in _MISSING:
            return None
        number = text.replace("\N{MINUS SIGN}", "-").lstrip("'")
        if not number[-1:].isdigit():
            number = self.column.without_unit(number)
        try:
            value = float(number.replace(",", "."))
        except ValueError:
            value = np.nan
        if not isfinite(value):
            clock = "; give seconds from the first audio sample" if ":" in text else ""
            raise BinlocError(
                f"line {line}: {self.column.name} is {text[:40]!r}, not a plain number{clock}"
            )
        mark = "." if "." in number else "," if "," in number else ""
        if not mark:
            self._has_hundreds |= abs(value) >= 100
        elif self._may_be_grouped or mark not in self._marks:
            self._marks.setdefault(mark, f"{text!r} on line {line}")
            self._may_be_grouped &= bool(_GROUPED.fullmatch(number))
        return value

    def checked(self) -> np.ndarray:
        """All the values, unless 1,234 might mean either of two numbers."""
        if len(self._marks) > 1 or (self._marks and self._may_be_grouped and self._has_hundreds):
            raise BinlocError(
                f"{self.column.name} is ambiguous at {' and '.join(self._marks.values())}: "
                "use one decimal mark and no thousands separator"
            )
        return np.asarray(self.values)


def _table(file: TextIO) -> tuple[_Numbers, _Numbers]:
    header_line, separator, width, columns = _header(file)
    times, angles = map(_Numbers, columns)
    rows = csv.reader(
        (line.strip() for line in file) if separator == " " else file,
        delimiter=separator,
        skipinitialspace=True,
    )
    for cells in rows:
        line = header_line + rows.line_num
        time_cell = "".join(cells[times.column.index : times.column.index + 1])
        if not re.search(r"\d", time_cell) or cells[0].startswith("#"):
            continue  # A blank row, a comment, a footer or the header again.
        if any(cell.strip() for cell in cells[width:]):
            raise BinlocError(
                f"line {line} has more cells than the header; if its commas are decimal, "
                "separate the columns with semicolons"
            )
        time, angle = times.parse(cells, line), angles.parse(cells, line)
        if time is not None and angle is not None:
            times.values.append(time)
            angles.values.append(angle)
    if not times.values:
        raise BinlocError(f"there are no readings below the header on line {header_line}")
    return times, angles


def _header(file: TextIO) -> tuple[int, str, int, tuple[Column, Column]]:
    """Its line number, separator, number of cells and columns. Leaves `file` just after it."""
    for number, line in enumerate(islice(file, _MOST_TITLE_LINES), 1):
        for separator in "\t;|, ":
            text = line.lstrip("# ").rstrip("\r\n").replace("\0", "?")  # Python 3.10 refuses NUL.
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            # Any sentence splits at its spaces, so there only names with units make a header.
            if columns := find_columns(cells, need_units=separator == " "):
                return number, separator, len(cells), columns
    raise BinlocError(
        "no line names a time and an angle column, so their order and units are unknown. "
        "Save it as UTF-8 CSV with the header time_s,head_deg (or time_ms, or head_rad)"
    )


def _in_order(times: np.ndarray, angles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One reading for each time."""
    unique, first, which = np.unique(times, return_index=True, return_inverse=True)
    clashes = np.abs(wrap(angles - angles[first][which])) > _CLASH
    if clashes.any():
        raise BinlocError(
            f"it has two different angles at {times[clashes.argmax()]:g}: "
            "keep one run and one joint in a log, and give its times more digits"
        )
    return unique, angles[first]


def _angle_unit(angle: _Numbers) -> float:
    """If none is stated: a neck's radians stay small, and an encoder's counts pass 360."""
    if not angle.column.unit and not 4 * np.pi < np.abs(angle.values).max() <= 360:
        name = angle.column.name
        raise BinlocError(f"the unit of {name!r} is ambiguous: name it head_deg or head_rad")
    return angle.column.unit or DEGREE


def _stamps(column: Column, times: np.ndarray, duration_s: float | None) -> np.ndarray:
    """int64 ns, if the unit is clear and the times can be those of the audio."""
    times = times * (column.unit or 1)
    is_too_long = duration_s and len(times) > 10 and times[-1] > 100 * duration_s
    if (is_too_long or not column.unit) and len(times) > 1 and np.median(np.diff(times)) >= 1:
        raise BinlocError(
            f"the unit of {column.name!r} is ambiguous: name it time_s, or time_ms for milliseconds"
        )
    span = f"run from {times[0]:.2f} to {times[-1]:.2f} s"
    if times[0] > (duration_s or 1e6) or times[-1] < 0 or np.abs(times).max() > 1e9:
        raise BinlocError(
            f"its times {span}, so their origin is unknown. Count them from the first audio sample"
        )
    if duration_s and (times[0] > _SLACK_S or times[-1] < duration_s - _SLACK_S):
        _log.warning("the head angles %s, and the audio from 0 to %.2f s", span, duration_s)
    return np.round(times * 1e9).astype(np.int64)
