"""Stamps for audio that has none worth trusting."""

_WINDOW_NS = 10**9
_LOSS_NS = 15_000_000
_CLOCK_STEP_NS = 250_000_000
_MAX_SLEW = 0.02


class SampleClock:
    """Stamps blocks by counting samples, slewed toward the clock that they arrive by.

    A block can arrive late but never early, so the least delay in each second is the truth.
    """

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        """Begin a new count: samples went missing."""
        self._next_ns: int | None = None
        self._owed_ns = 0
        self._window_start_ns: int | None = None
        self._least_delay_ns = 0

    def stamp(self, arrival_ns: int, duration_ns: int) -> int:
        """The time of the first sample of a block that has just arrived."""
        latest_ns = arrival_ns - duration_ns
        if self._next_ns is None or latest_ns - self._next_ns < -_CLOCK_STEP_NS:
            self.restart()
            self._next_ns = latest_ns
        delay_ns = latest_ns - self._next_ns
        if self._window_start_ns is None:
            self._window_start_ns, self._least_delay_ns = arrival_ns, delay_ns
        self._least_delay_ns = min(self._least_delay_ns, delay_ns)
        self._owed_ns = min(self._owed_ns, delay_ns)
        if arrival_ns - self._window_start_ns >= _WINDOW_NS:
            self._owed_ns, self._window_start_ns = self._least_delay_ns, None

        limit_ns = int(_MAX_SLEW * duration_ns)
        lost = self._owed_ns > _LOSS_NS
        step_ns = self._owed_ns if lost else max(-limit_ns, min(self._owed_ns, limit_ns))
        self._owed_ns -= step_ns
        self._least_delay_ns -= step_ns
        stamp_ns = self._next_ns + step_ns
        self._next_ns = stamp_ns + duration_ns
        return stamp_ns
