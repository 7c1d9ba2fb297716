"""The recent readings of one angle or coordinate, to be looked up by time."""

import math

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.kernels import kernel, subroutine
from binloc_ros.core.tracking.kalman import wrapped

RESTART_NS = 10**9
"""A reading that is this much older than the newest means that time has started again."""
_KEEP_NS = 10 * 10**9
_MAX_READINGS = 2**20


class History:
    """Readings of one quantity, in bounded memory.

    They may come early, or a little out of order. Those from more than ten seconds before the
    latest look-up are forgotten, and so are the oldest of over a million. A reading stands for
    the value `zero + sign * reading`.
    """

    _wraps = False

    def __init__(self, sign: float = 1.0, zero: float = 0.0) -> None:
        self._sign, self._zero = sign, zero
        self._stamps = np.empty(1024, np.int64)
        self._values = np.empty(1024)
        self.reset()

    def reset(self) -> None:
        """Forget every reading."""
        self._count = 0
        self._needed_ns: int | None = None
        self.newest_ns: int | None = None

    def __len__(self) -> int:
        return self._count

    def push(self, stamp_ns: int | np.ndarray, value: float | np.ndarray) -> None:
        """Add one reading, or arrays of them. Values that are not finite are no readings."""
        if isinstance(stamp_ns, int) and isinstance(value, float):
            self._add(stamp_ns, self._zero + self._sign * value)
            return
        stamps = np.ascontiguousarray(stamp_ns, np.int64)
        values = np.ascontiguousarray(value, float)
        if self._zero or self._sign != 1:
            values = self._zero + self._sign * values
        if stamps.shape != values.shape or stamps.ndim != 1:
            raise BinlocError(f"got stamps of shape {stamps.shape} for readings of {values.shape}")
        if _append(self._stamps, self._values, self._count, stamps, values):
            self._count += len(stamps)
            self.newest_ns = self._stamps.item(self._count - 1)
            return
        for stamp, each in sorted(zip(stamps.tolist(), values.tolist(), strict=True)):
            self._add(stamp, each)

    def at(self, stamp_ns: np.ndarray) -> np.ndarray:
        """The value at each stamp: interpolated, held beyond the ends, and 0 with no readings."""
        stamps = np.asarray(stamp_ns, np.int64).ravel()
        values = np.empty(len(stamps))
        if len(stamps):
            self._needed_ns = int(stamps[0])
            _interpolate_all(self._stamps, self._values, self._count, self._wraps, stamps, values)
        return values.reshape(np.shape(stamp_ns))

    def value_at(self, stamp_ns: int) -> float:
        """`at` for one stamp."""
        self._needed_ns = stamp_ns
        if self.newest_ns is not None and stamp_ns >= self.newest_ns:
            return self._values.item(self._count - 1)
        return _interpolate(self._stamps, self._values, self._count, self._wraps, stamp_ns)

    def _add(self, stamp_ns: int, value: float) -> None:
        if not math.isfinite(value):
            return
        if self.newest_ns is not None and stamp_ns < self.newest_ns - RESTART_NS:
            self.reset()
        if self._count == len(self._stamps):
            self._make_room()
        row = end = self._count
        if self.newest_ns is None or stamp_ns >= self.newest_ns:
            self.newest_ns = stamp_ns
        else:
            row = int(np.searchsorted(self._stamps[:end], stamp_ns, "right"))
            self._stamps[row + 1 : end + 1] = self._stamps[row:end]
            self._values[row + 1 : end + 1] = self._values[row:end]
        self._stamps[row], self._values[row] = stamp_ns, value
        self._count += 1

    def _make_room(self) -> None:
        first = self._count // 2 if self._count >= _MAX_READINGS else 0
        if self._needed_ns is not None:
            first = max(first, int(np.searchsorted(self._stamps, self._needed_ns - _KEEP_NS)) - 1)
        self._count -= first
        size = min(max(2 * self._count, 1024), _MAX_READINGS)
        self._stamps = np.resize(self._stamps[first:], size)
        self._values = np.resize(self._values[first:], size)


class AngleHistory(History):
    """Readings of a neck's angle or a base's yaw, in radians, which may wrap."""

    _wraps = True
    angle_at = History.value_at

    def mean(self, after_ns: int, until_ns: int) -> tuple[float, float]:
        """The circular mean of the readings in an interval, and how many readings it is worth."""
        self._needed_ns = after_ns
        return _resultant(self._stamps, self._values, self._count, after_ns, until_ns)


@kernel(fastmath=False)
def _append(
    stamps: np.ndarray, values: np.ndarray, count: int, later: np.ndarray, added: np.ndarray
) -> bool:
    """Copy readings in after the first `count`; false unless they fit, are finite and in order."""
    if not 0 < len(later) <= len(stamps) - count:
        return False
    for row in range(count, count + len(later)):
        stamps[row], values[row] = later[row - count], added[row - count]
        if not math.isfinite(values[row]) or (row > 0 and stamps[row] < stamps[row - 1]):
            return False
    return True


@subroutine
def _count_until(stamps: np.ndarray, count: int, stamp: int) -> int:
    low, high = 0, count
    while low < high:
        middle = (low + high) // 2
        if stamps[middle] <= stamp:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _interpolate(
    stamps: np.ndarray, values: np.ndarray, count: int, wraps: bool, stamp: int
) -> float:
    if count == 0:
        return 0.0
    after = _count_until(stamps, count, stamp)
    if after == 0 or after == count:
        return values[max(after - 1, 0)]
    change = values[after] - values[after - 1]
    share = (stamp - stamps[after - 1]) / (stamps[after] - stamps[after - 1])
    return values[after - 1] + share * (wrapped(change) if wraps else change)


@kernel
def _interpolate_all(
    stamps: np.ndarray,
    values: np.ndarray,
    count: int,
    wraps: bool,
    wanted: np.ndarray,
    result: np.ndarray,
) -> None:
    for row in range(len(wanted)):
        result[row] = _interpolate(stamps, values, count, wraps, wanted[row])


@kernel
def _resultant(
    stamps: np.ndarray, angles: np.ndarray, count: int, after: int, until: int
) -> tuple[float, float]:
    x = y = 0.0
    for row in range(_count_until(stamps, count, after), _count_until(stamps, count, until)):
        x += math.cos(angles[row])
        y += math.sin(angles[row])
    return math.atan2(y, x), math.hypot(x, y)
