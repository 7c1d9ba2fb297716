"""Tables of times and angles, as people, spreadsheets and loggers save them."""

import csv
import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import isfinite, pi
from typing import Generic, TypeVar

import numpy as np

from binloc_ros.core.errors import BinlocError

Columns = TypeVar("Columns")

DEGREE = pi / 180
TIME_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "µs", "μs", "usec", "micros", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nsec", "nanosec", "nanoseconds"), 1e-9),
    **dict.fromkeys(("min", "minutes"), 60.0),
}
ANGLE_UNITS = {
    **dict.fromkeys(("deg", "degs", "degree", "degrees", "°"), DEGREE),
    **dict.fromkeys(("rad", "rads", "radian", "radians"), 1.0),
    "mrad": 1e-3,
}
TIME_WORDS = {"time", "t", "timestamp", "stamp", "elapsed", "seconds", "millis", "micros"}
_MOST_TITLE_LINES = 100
_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "none", "null"}
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Column:
    """One column, as the header describes it."""

    index: int
    name: str
    unit: float | None
    """In seconds or radians; None if the header does not say."""

    def text(self, cells: list[str]) -> str:
        """This column's cell in a row, which may be short."""
        return cells[self.index].strip() if self.index < len(cells) else ""

    def without_unit(self, cell: str) -> str:
        """`12` from `12 deg`, if that is this column's unit."""
        match = re.fullmatch(r"(.*\d)\s*(\D+)", cell)
        if match and self.unit and (TIME_UNITS | ANGLE_UNITS).get(match[2]) == self.unit:
            return match[1]
        return cell


def words_of(name: str) -> set[str]:
    """Those of a column's name, however they are joined."""
    return set(re.findall(r"[^\W\d_]+|°", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()))


def only(columns: list[Column], usual: str) -> Column:
    """The one that is meant: the only one, or the one with the `usual` name."""
    best = [column for column in columns if words_of(column.name) == words_of(usual)] or columns
    if len(best) > 1:
        names = " and ".join(repr(column.name) for column in best)
        raise BinlocError(f"{names} could each be the column {usual}: give only one that name")
    return best[0]


@dataclass(frozen=True)
class Header(Generic[Columns]):
    """The line that names the columns."""

    line: int
    separator: str
    width: int
    columns: Columns


def find_header(
    lines: Iterator[str], find_columns: Callable[[list[str], bool], Columns | None]
) -> Header[Columns] | None:
    """The first line in whose cells `find_columns` finds any. Leaves `lines` just after it.

    Any sentence splits at its spaces, so there it is told that only names with units count.
    """
    for number, line in enumerate(islice(lines, _MOST_TITLE_LINES), 1):
        for separator in "\t;|, ":
            text = line.lstrip("# ").rstrip("\r\n").replace("\0", "?")  # Python 3.10 refuses NUL.
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
            if columns := find_columns(cells, separator == " "):
                return Header(number, separator, len(cells), columns)
    return None


def rows(lines: Iterator[str], header: Header, *keys: Column) -> Iterator[tuple[int, list[str]]]:
    """The line number and the cells of each row that has a digit under any of `keys`."""
    reader = csv.reader(
        (line.strip() for line in lines) if header.separator == " " else lines,
        delimiter=header.separator,
        skipinitialspace=True,
    )
    for cells in reader:
        line = header.line + reader.line_num
        has_digit = any(re.search(r"\d", key.text(cells)) for key in keys)
        if not has_digit or re.match("#(?!N/A)", cells[0]):
            continue  # A blank row, a comment, a footer or the header again.
        if any(cell.strip() for cell in cells[header.width :]):
            raise BinlocError(
                f"line {line} has more cells than the header; if its commas are decimal, "
                "separate the columns with semicolons"
            )
        yield line, cells


class Numbers:
    """One column's values, written with a decimal point or a decimal comma."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.values = array("d")
        self._marks: dict[str, str] = {}  # Each decimal mark seen, and where it first was.
        self._may_be_grouped = True
        self._has_hundreds = False

    def parse(self, cells: list[str], line: int) -> float | None:
        """This column's number in a row, or None where the logger had no reading."""
        text = self.column.text(cells)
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

    def radians(self, usual: str) -> np.ndarray:
        """If no unit is stated: radians stay small, and an encoder's counts pass 360."""
        if not self.column.unit and not 4 * pi < np.nanmax(np.abs(self.values), initial=0) <= 360:
            raise BinlocError(
                f"the unit of {self.column.name!r} is ambiguous: name it {usual}_deg or {usual}_rad"
            )
        return self.checked() * (self.column.unit or DEGREE)
