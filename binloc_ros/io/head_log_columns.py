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
_OTHER_WORDS = {
    *("pitch", "tilt", "roll", "base", "source", "talker", "vel", "velocity", "speed", "rate"),
    *("effort", "cmd", "command", "target", "goal", "setpoint", "error"),
}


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
    times, angles = [], []
    for index, cell in enumerate(cells):
        words = _words(cell)
        if words & _OTHER_WORDS or len(words) > 4:
            continue
        if words & _TIME_WORDS:
            times.append(Column(index, cell.strip(), _unit(words, _TIME_UNITS)))
        elif words & _ANGLE_WORDS and not words & _TIME_UNITS.keys():
            angles.append(Column(index, cell.strip(), _unit(words, _ANGLE_UNITS)))
    if need_units:
        times, angles = ([column for column in found if column.unit] for found in (times, angles))
    if not times or not angles:
        return None
    return _choose(times, "time_s"), _choose(angles, "head_deg")


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|°", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()))


def _unit(words: set[str], units: dict[str, float]) -> float | None:
    return next((scale for word, scale in units.items() if word in words), None)


def _choose(columns: list[Column], usual: str) -> Column:
    exact = [column for column in columns if _words(column.name) == _words(usual)]
    best = exact or [column for column in columns if column.unit] or columns
    if len(best) > 1:
        names = " and ".join(repr(column.name) for column in best)
        raise BinlocError(f"{names} could each be the column {usual}: give only one that name")
    return best[0]
