"""Which columns of a head-angle log are the time and the angle, and in what units."""

import re
from dataclasses import dataclass
from math import pi

from binloc_ros.core.errors import BinlocError

DEGREE = pi / 180
_TIME_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "µs", "μs", "usec", "micros", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nsec", "nanosec", "nanoseconds"), 1e-9),
    **dict.fromkeys(("min", "minutes"), 60.0),
}
_ANGLE_UNITS = {
    **dict.fromkeys(("deg", "degs", "degree", "degrees", "°"), DEGREE),
    **dict.fromkeys(("rad", "rads", "radian", "radians"), 1.0),
    "mrad": 1e-3,
}
_TIME_WORDS = {"time", "t", "timestamp", "stamp", "elapsed", "seconds", "millis", "micros"}
_ANGLE_WORDS = {"head", "neck", "yaw", "pan", "angle", "azimuth", "heading", "position", "pos"}
_PLAIN_WORDS = {"joint", "servo", "encoder", "measured", "actual", "in", "of", "since", "start"}
"""These say nothing new. With any other word, a column may be something else, and is not taken."""
_OTHER_WORDS = {
    *("pitch", "tilt", "elevation", "roll", "base", "source", "talker", "vel", "velocity", "speed"),
    *("rate", "effort", "cmd", "command", "target", "goal", "setpoint", "error"),
}
"""With one of these, a column is surely something else."""


@dataclass(frozen=True)
class Column:
    """One column, as the header describes it."""

    index: int
    name: str
    unit: float | None
    """In seconds or radians; None if the header does not say."""

    def without_unit(self, cell: str) -> str:
        """`12` from `12 deg`, if that is this column's unit."""
        match = re.fullmatch(r"(.*\d)\s*(\D+)", cell)
        if match and self.unit and (_TIME_UNITS | _ANGLE_UNITS).get(match[2]) == self.unit:
            return match[1]
        return cell


def find_columns(cells: list[str], need_units: bool) -> tuple[Column, Column] | None:
    """The time and the angle, if these cells are a header."""
    time = _candidates(cells, _TIME_WORDS, _TIME_UNITS, need_units)
    angle = _candidates(cells, _ANGLE_WORDS, _ANGLE_UNITS, need_units)
    return (_only(time, "time_s"), _only(angle, "head_deg")) if time and angle else None


def _candidates(
    cells: list[str], names: set[str], units: dict[str, float], need_units: bool
) -> list[Column]:
    """Every column that may be the one, or none unless some column is clearly named."""
    columns, is_named = [], False
    for index, cell in enumerate(cells):
        words = _words(cell)
        unit = next((units[word] for word in units if word in words), None)
        if words & names and not words & _OTHER_WORDS and (unit or not need_units):
            columns.append(Column(index, cell.strip(), unit))
            is_named |= words <= names | units.keys() | _PLAIN_WORDS
    return columns if is_named else []


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|°", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()))


def _only(columns: list[Column], usual: str) -> Column:
    best = [column for column in columns if _words(column.name) == _words(usual)] or columns
    if len(best) > 1:
        names = " and ".join(repr(column.name) for column in best)
        raise BinlocError(f"{names} could each be the column {usual}: give only one that name")
    return best[0]
