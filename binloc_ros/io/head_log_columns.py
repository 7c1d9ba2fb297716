"""Which columns of a head-angle log are the time and the angle, and in what units."""

from binloc_ros.io.tables import ANGLE_UNITS, TIME_UNITS, TIME_WORDS, Column, only, words_of

_ANGLE_WORDS = {"head", "neck", "yaw", "pan", "angle", "azimuth", "heading", "position", "pos"}
_PLAIN_WORDS = {"joint", "servo", "encoder", "measured", "actual", "in", "of", "since", "start"}
"""These say nothing new. With any other word, a column may be something else, and is not taken."""
_OTHER_WORDS = {
    *("pitch", "tilt", "elevation", "roll", "base", "source", "talker", "vel", "velocity", "speed"),
    *("rate", "effort", "cmd", "command", "target", "goal", "setpoint", "error"),
}
"""With one of these, a column is surely something else."""


def find_columns(cells: list[str], need_units: bool) -> tuple[Column, Column] | None:
    """The time and the angle, if these cells are a header."""
    time = _candidates(cells, TIME_WORDS, TIME_UNITS, need_units)
    angle = _candidates(cells, _ANGLE_WORDS, ANGLE_UNITS, need_units)
    return (only(time, "time_s"), only(angle, "head_deg")) if time and angle else None


def _candidates(
    cells: list[str], names: set[str], units: dict[str, float], need_units: bool
) -> list[Column]:
    """Every column that may be the one, or none unless some column is clearly named."""
    columns, is_named = [], False
    for index, cell in enumerate(cells):
        words = words_of(cell)
        unit = next((units[word] for word in units if word in words), None)
        if words & names and not words & _OTHER_WORDS and (unit or not need_units):
            columns.append(Column(index, cell.strip(), unit))
            is_named |= words <= names | units.keys() | _PLAIN_WORDS
    return columns if is_named else []
