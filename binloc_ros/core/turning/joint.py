"""Where a joint is, on its own scale, and whether its readings can be believed."""

import math

from binloc_ros.core.tracking.head_history import RESTART_NS

_JUMP = math.radians(10.0)
_FASTEST_PER_NS = math.radians(720.0) / 1e9
"""Readings that differ by `_JUMP` more than this speed explains are not of one joint."""
_ZIGZAG_NS = 250_000_000
"""Nor are readings that go `_JUMP` there and back again in this time."""
_DOUBT_NS = 2 * 10**9
_LONGEST_INTERVAL_NS = 100_000_000
"""A gap in the readings, or a leap of their clock, ends no more of the doubt than this."""


class Joint:
    """The latest reading that can be believed, in radians, never wrapped.

    Readings jump when two robots share a joint's name, or when an encoder wraps or is zeroed.
    `angle` and `stamp_ns` then stay as they were, until the readings have been steady for a while.
    """

    def __init__(self) -> None:
        self.angle = self.latest = math.nan
        """`latest` is whatever came last, believed or not."""
        self.stamp_ns: int | None = None
        self._latest_ns = self._previous_ns = self._doubt_ns = 0
        self._change = 0.0

    @property
    def jumping(self) -> bool:
        """Whether the readings have jumped of late."""
        return self._doubt_ns > 0

    def push(self, stamp_ns: int, angle: float) -> None:
        """Add a reading. An angle that is not finite is no reading."""
        if not math.isfinite(angle):
            return
        change, interval_ns = angle - self.latest, max(stamp_ns - self._latest_ns, 0)
        if abs(change) > _JUMP and self._is_jump(change, interval_ns, stamp_ns):
            self._doubt_ns = _DOUBT_NS
        elif self._doubt_ns > 0:
            self._doubt_ns -= min(interval_ns, _LONGEST_INTERVAL_NS)
        self._previous_ns, self._latest_ns = self._latest_ns, stamp_ns
        self.latest, self._change = angle, change
        overtaken = self.stamp_ns is not None and 0 < self.stamp_ns - stamp_ns <= RESTART_NS
        if self._doubt_ns <= 0 and not overtaken:
            self.angle, self.stamp_ns = angle, stamp_ns

    def _is_jump(self, change: float, interval_ns: int, stamp_ns: int) -> bool:
        reverses = abs(self._change) > _JUMP and change * self._change < 0
        zigzag = reverses and stamp_ns - self._previous_ns < _ZIGZAG_NS
        return zigzag or abs(change) > _JUMP + _FASTEST_PER_NS * interval_ns
