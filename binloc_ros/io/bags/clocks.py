"""One time line for a bag's topics, which may have been stamped on several hosts."""

from collections import defaultdict, deque
from math import inf

from binloc_ros.core.errors import BinlocError

_SAME_CLOCK_NS = 2 * 10**9
_PARTED_NS = 250_000_000
_WINDOW_NS = 500_000_000
_WINDOWS = 3


class Clocks:
    """Puts every stamp on the audio's clock, counted from its first sample at `start_ns`.

    A lag is how far the recorder's clock is ahead of a message's stamp.
    """

    def __init__(self, audio_name: str, start_ns: int, first_lag_ns: int) -> None:
        self._audio_name, self._start_ns, self._lag_ns = audio_name, start_ns, first_lag_ns
        self._heard_ns: int | None = None
        self._skews: dict[str, _Skew] = defaultdict(_Skew)

    def audio(self, recorded_ns: int, stamp_ns: int, lag_ns: int) -> int:
        self._heard_ns, self._lag_ns = recorded_ns, lag_ns
        for topic, skew in self._skews.items():
            if parted_ns := skew.push_audio(recorded_ns, lag_ns):
                when = f"by {(stamp_ns - self._start_ns) / 1e9:.0f} s their clocks have parted by"
                raise self._error(topic, f"{when} {parted_ns / 1e9:+.1f} s")
        return stamp_ns - self._start_ns

    def reading(self, topic: str, recorded_ns: int, stamp_ns: int) -> int:
        """A reading with no stamp belongs with the audio that was recorded at the same time."""
        expected_ns = recorded_ns - self._lag_ns
        if stamp_ns and self._heard_ns is not None:
            apart_ns, is_first = stamp_ns - expected_ns, topic not in self._skews
            if is_first and abs(apart_ns) > _SAME_CLOCK_NS + recorded_ns - self._heard_ns:
                cause = f"they were stamped by different clocks, {apart_ns / 1e9:+.1f} s apart"
                raise self._error(topic, cause)
            self._skews[topic].push_reading(recorded_ns - stamp_ns)
        return (stamp_ns or expected_ns) - self._start_ns

    def _error(self, topic: str, cause: str) -> BinlocError:
        return BinlocError(
            f"{topic} cannot be aligned with {self._audio_name}: {cause}. "
            "Record them with the same use_sim_time, on synchronised hosts"
        )


class _Skew:
    """How far one topic's clock is ahead of the audio's.

    A message can be late but never early, so only the least lags in each window count. On a busy
    network even those are late at times, but only a clock is off by a steady amount.
    """

    def __init__(self) -> None:
        self._audio_ns = self._reading_ns = inf
        self._window_end_ns = 0
        self._first_ns: float | None = None
        self._recent_ns: deque[float] = deque(maxlen=_WINDOWS)

    def push_reading(self, lag_ns: int) -> None:
        if lag_ns < self._reading_ns:
            self._reading_ns = lag_ns

    def push_audio(self, recorded_ns: int, lag_ns: int) -> float:
        """By how much the skew has changed since the start, if surely and much. Or else 0."""
        self._audio_ns = min(self._audio_ns, lag_ns)
        if recorded_ns < self._window_end_ns or self._reading_ns == inf:
            return 0
        recent = self._recent_ns
        recent.append(self._audio_ns - self._reading_ns)
        self._audio_ns = self._reading_ns = inf
        self._window_end_ns = recorded_ns + _WINDOW_NS
        if len(recent) < _WINDOWS:
            return 0
        if self._first_ns is None:
            self._first_ns = min(recent, key=abs)
        change_ns = recent[-1] - self._first_ns
        is_steady = max(recent) - min(recent) < abs(change_ns) / 4
        return change_ns if is_steady and abs(change_ns) > _PARTED_NS else 0
