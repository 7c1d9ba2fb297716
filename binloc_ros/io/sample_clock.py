"""Stamps for audio that has none worth trusting."""

from collections import deque

_WINDOW_NS = 10**9
_DRIFT_NS = 1_000_000
"""More than any crystal falls behind in one window."""
_LOSS_NS = 10_000_000
_LOSS_WINDOWS = 3
_CLOCK_STEP_NS = 250_000_000
_MAX_SLEW = 0.5
"""Stamps that are too late are put right at once, yet never run backwards."""


class SampleClock:
    """Stamps blocks by counting samples, slewed toward the clock that they arrive by.

    A block can arrive late but never early, so only the least delay in each second counts. On a
    busy machine even that is late at times, but only lost samples make it late by a steady amount.
    """

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        """Begin a new count: samples went missing."""
        self._next_ns: int | None = None
        self._owed_ns = 0
        self._window_start_ns: int | None = None
        self._least_delays_ns: deque[int] = deque(maxlen=_LOSS_WINDOWS)

    def stamp(self, arrival_ns: int, duration_ns: int) -> int:
        """The time of the first sample of a block that has just arrived."""
        latest_ns = arrival_ns - duration_ns
        if self._next_ns is None or latest_ns - self._next_ns < -_CLOCK_STEP_NS:
            self.restart()
            self._next_ns = latest_ns
        delay_ns = latest_ns - self._next_ns
        self._observe(arrival_ns, delay_ns)

        lost = self._owed_ns > _LOSS_NS
        step_ns = self._owed_ns if lost else max(self._owed_ns, -int(_MAX_SLEW * duration_ns))
        self._owed_ns -= step_ns
        for index in range(len(self._least_delays_ns)):
            self._least_delays_ns[index] -= step_ns
        stamp_ns = self._next_ns + step_ns
        self._next_ns = stamp_ns + duration_ns
        return stamp_ns

    def _observe(self, arrival_ns: int, delay_ns: int) -> None:
        """Decide by how much the count should move."""
        delays = self._least_delays_ns
        if self._window_start_ns is None:
            self._window_start_ns = arrival_ns
            delays.append(delay_ns)
        delays[-1] = min(delays[-1], delay_ns)
        self._owed_ns = min(self._owed_ns, delay_ns)
        if arrival_ns - self._window_start_ns >= _WINDOW_NS:
            self._window_start_ns = None
            least_ns = min(delays)
            steady = len(delays) == _LOSS_WINDOWS and max(delays) < 1.1 * least_ns
            lost = steady and least_ns > _LOSS_NS
            self._owed_ns = least_ns if lost else min(delays[-1], _DRIFT_NS)
