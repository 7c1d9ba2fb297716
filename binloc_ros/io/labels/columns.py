"""Which columns of a table of labels tell when, where and who."""

from typing import NamedTuple

from binloc_ros.io.tables import ANGLE_UNITS, TIME_UNITS, TIME_WORDS, Column, only, words_of

_START = {"start", "begin", "onset", "from", "tmin", "starttime"}
_END = {"end", "stop", "offset", "to", "tmax", "endtime"}
_DURATION = {"duration", "dur", "length"}
_AZIMUTH = {"azimuth", "azi", "az", "bearing", "direction", "doa", "angle"}
_NOT_AZIMUTH = {"head", "neck", "base", "elevation", "sigma", "mirror", "error"}
_NAMES = ("talker", "speaker", "who", "person", "name", "label", "source", "id")
"""The first of these that a table has is taken."""
_FILE = {"file", "filename", "recording", "uri"}
_PLAIN = {"id", "name", "in", "of", "is", "true"}
"""These say nothing new. With any other word, a column may be something else, and is not taken."""


class LabelColumns(NamedTuple):
    """`start` is the time of a moment, unless there is an `end` or a `duration`."""

    start: Column
    end: Column | None
    duration: Column | None
    azimuth: Column | None
    name: Column | None
    voice: Column | None
    speaking: Column | None
    file: Column | None


def find_columns(cells: list[str], need_units: bool) -> LabelColumns | None:
    """What these cells name, if they are a header."""
    words = [words_of(cell) for cell in cells]

    def column(names: set[str], usual: str, units: dict[str, float]) -> Column | None:
        plain = _PLAIN | units.keys() | (TIME_WORDS if units is TIME_UNITS else set())
        found = []
        for index, each in enumerate(words):
            is_it = not each & _NOT_AZIMUTH if units is ANGLE_UNITS else each <= names | plain
            unit = next((units[word] for word in units if word in each), None)
            if each & names and is_it and (unit or not (units and need_units)):
                found.append(Column(index, cells[index].strip(), unit))
        return only(found, usual) if found else None

    start = column(_START, "start_s", TIME_UNITS) or column(TIME_WORDS, "time_s", TIME_UNITS)
    if start is None:
        return None
    file, voice = column(_FILE, "file", {}), column({"voice"}, "voice", {})
    words = [set() if each & _FILE else each for each in words]
    columns = LabelColumns(
        start,
        column(_END, "end_s", TIME_UNITS),
        column(_DURATION, "duration_s", TIME_UNITS),
        column(_AZIMUTH, "azimuth_deg", ANGLE_UNITS),
        next(filter(None, (column({word}, word, {}) for word in _NAMES)), voice),
        voice,
        column({"speaking", "active"}, "speaking", {}),
        file,
    )
    return columns if columns.azimuth or columns.name else None
