"""Audio has bearings only where the head's angle is known."""

import logging
from collections.abc import Iterator

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.io.events import AudioBlock, Event, HeadAngles

_STREAM_NS, _FEWEST = 250_000_000, 10
"""Readings that are sparser or fewer than this are a path's corners, to be joined or held."""
_GAP_NS = 500_000_000
_STILL = np.radians(5)
"""A head that has moved less across a gap stood still in it."""
_EDGE_NS = 10**9
"""Recorders do not start and stop together, so the first and last reading hold for this long."""
_KEPT = 256

_log = logging.getLogger(__name__)


def where_head_is_known(events: Iterator[Event], sample_rate: int, source: str) -> Iterator[Event]:
    """The same events, less the audio for which the readings fail. `source` names the readings."""
    readings, has_heard = _Readings(), False
    lost_from_ns, end_ns = None, 0
    for event in events:
        if isinstance(event, HeadAngles):
            readings.push(event)
        elif isinstance(event, AudioBlock):
            end_ns = event.stamp_ns + len(event.samples) * 10**9 // sample_rate
            if not readings.cover(event.stamp_ns, end_ns):
                lost_from_ns = event.stamp_ns if lost_from_ns is None else lost_from_ns
                continue
            if lost_from_ns is not None:
                _log.warning("%s, which is left out", _lapse(source, lost_from_ns, event.stamp_ns))
            lost_from_ns, has_heard = None, True
        yield event
    if lost_from_ns is not None:
        if not has_heard:
            raise BinlocError(f"{_lapse(source, lost_from_ns, end_ns)}, which is all of the audio")
        _log.warning("%s, which is left out", _lapse(source, lost_from_ns, end_ns))


def are_not_radians(stamp_ns: np.ndarray, angle: np.ndarray) -> bool:
    """Whether readings pass a whole turn, as unwrapped radians may, but faster than any neck."""
    if np.abs(angle).max() <= 2 * np.pi:
        return False
    _, rows = np.unique(stamp_ns // 200_000_000, return_index=True)
    turns = angle[rows] / (2 * np.pi)
    is_beyond = np.maximum(np.abs(turns[1:]), np.abs(turns[:-1])) > 1.05
    return bool((is_beyond & (np.abs(np.diff(turns)) > np.diff(stamp_ns[rows]) / 1e9)).any())


def _lapse(source: str, from_ns: int, to_ns: int) -> str:
    span = f"{from_ns / 1e9:.1f} to {to_ns / 1e9:.1f} s"
    return f"{source} has a gap or unusable readings, so the head's angle is unknown from {span}"


class _Readings:
    """Those from a little before the latest audio on, NaN included."""

    def __init__(self) -> None:
        self._stamp_ns, self._angle = np.empty(0, np.int64), np.empty(0)

    def push(self, readings: HeadAngles) -> None:
        # Those that are stamped later than the new ones are from before time started again.
        keep = np.searchsorted(self._stamp_ns, readings.stamp_ns[0])
        self._stamp_ns = np.concatenate([self._stamp_ns[:keep], readings.stamp_ns])
        self._angle = np.concatenate([self._angle[:keep], readings.angle])

    def cover(self, start_ns: int, end_ns: int) -> bool:
        """Whether the angle is known throughout. Readings from long before it are forgotten."""
        old = max(int(np.searchsorted(self._stamp_ns, start_ns)) - _KEPT, 0)
        self._stamp_ns, self._angle = self._stamp_ns[old:], self._angle[old:]
        usable = np.isfinite(self._angle)
        stamp_ns, angle = self._stamp_ns[usable], self._angle[usable]
        if not len(stamp_ns):
            return False
        if stamp_ns[0] - _EDGE_NS <= start_ns and end_ns <= stamp_ns[-1] + _EDGE_NS:
            during = (stamp_ns[:-1] < end_ns) & (stamp_ns[1:] > start_ns)
            gaps = np.flatnonzero(during & (np.diff(stamp_ns) > _GAP_NS))
            if not len(gaps) or (np.abs(wrap(angle[gaps + 1] - angle[gaps])) < _STILL).all():
                return True
        return len(self._stamp_ns) < _FEWEST or np.median(np.diff(self._stamp_ns)) > _STREAM_NS
