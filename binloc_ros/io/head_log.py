"""Head-angle logs: `time_s,head_deg`, or the same as a spreadsheet or a logger saves it."""

import csv
import logging
from pathlib import Path
from typing import TextIO

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.io.atomic import atomic_path
from binloc_ros.io.files import existing_file
from binloc_ros.io.head_coverage import are_not_radians
from binloc_ros.io.head_log_columns import find_columns
from binloc_ros.io.tables import DEGREE, Column, Numbers, find_header, rows

MAX_BYTES = 200_000_000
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
        times, angles = _in_order(time.checked(), angle.radians("head"))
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
    table = np.column_stack([np.asarray(stamp_ns) / 1e9, np.degrees(angle)])
    with atomic_path(path) as draft:
        np.savetxt(draft, table, ["%.6f", "%.4f"], ",", header="time_s,head_deg", comments="")


def _table(file: TextIO) -> tuple[Numbers, Numbers]:
    header = find_header(file, find_columns)
    if header is None:
        raise BinlocError(
            "no line names a time and an angle column, so their order and units are unknown. "
            "Save it as UTF-8 CSV with the header time_s,head_deg (or time_ms, or head_rad)"
        )
    times, angles = map(Numbers, header.columns)
    for line, cells in rows(file, header, times.column):
        time, angle = times.parse(cells, line), angles.parse(cells, line)
        if time is not None and angle is not None:
            times.values.append(time)
            angles.values.append(angle)
    if not times.values:
        raise BinlocError(f"there are no readings below the header on line {header.line}")
    return times, angles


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
