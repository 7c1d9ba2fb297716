"""Which of the reference's samples the ears hear now, and whether they hear it at all."""

import math

import numpy as np

from binloc_ros.core.echo import delay
from binloc_ros.core.echo.echo_filter import EchoFilter
from binloc_ros.core.echo.playback import REACH
from binloc_ros.core.echo.reference import Reference
from binloc_ros.core.echo.tape import Tape
from binloc_ros.core.frames import SAMPLE_RATE

LOOK = SAMPLE_RATE // 10
"""The least time from one search to the next."""
_LONGEST_REST = 25 * LOOK
_LEAD = 96
"""The filter begins so many samples before the direct sound, which a turn may bring forward."""
_USUAL_DELAY = SAMPLE_RATE // 10
"""A first search reaches half a second to either side of this."""
_SAME_PLACE = 32
"""A direct sound that is within so many samples of where it was has not moved."""


class Alignment:
    """Searches the `reference` for what the `ears` heard, and moves the filter there."""

    def __init__(self, reference: Reference, echo_filter: EchoFilter) -> None:
        self._reference, self._filter = reference, echo_filter
        self.is_found = False
        self.offset = self._slip = 0.0
        """Add this to the number of an ear's sample, for the filter's position in the reference."""
        self.trust(0)

    def restart(self) -> None:
        """The reference has begun again, with no slip."""
        self.offset, self._slip = self.offset - self._slip, 0.0
        self.trust(0)

    @property
    def delay_s(self) -> float:
        """From the reference's stamps to its sound."""
        return (self._slip + _LEAD - self.offset) / SAMPLE_RATE

    @property
    def slack(self) -> float:
        """How much sooner than the last one an utterance may come, and still be noticed in time."""
        return min(max(self._slip - self.offset - REACH - 1, 0), LOOK)

    def follow_filter(self, offset: float) -> None:
        """While the robot plays, the filter follows the reference's clock."""
        self.offset, self._slip = offset, self._reference.slip

    def follow_stamps(self) -> None:
        """While it is silent, or not found, there are only the stamps to go by."""
        slip = self._reference.slip
        self.follow_filter(self.offset + slip - self._slip if self.is_found else slip)

    def trust(self, now: int) -> None:
        """There is no cause to search."""
        self._doubted_from, self._next_search = now, now + LOOK

    def is_due(self, now: int) -> bool:
        """Whether to search again. The longer that a doubt lasts, the more seldom."""
        if now < self._next_search:
            return False
        self._next_search = now + min(max((now - self._doubted_from) // 2, LOOK), _LONGEST_REST)
        return True

    def search(self, ears: Tape, end: int, least_shift: float) -> bool:
        """Whether the ears' audio before `end` is in the reference. If so, `offset` says where."""
        middle = round(self.offset) - (0 if self.is_found else _USUAL_DELAY)
        first = end - delay.HEARD + middle - delay.LAGS // 2
        heard = ears.read(end - delay.HEARD, end)
        played = self._reference.tape.read(first, first + delay.HEARD + delay.LAGS).copy()
        played[self.reach(end) - first :] = 0  # Whether more has come depends on the blocks' size.
        direct, known = delay.match(
            heard, played, self._filter.response() if self.is_found else None
        )
        if known is not None:
            offset = middle - delay.LAGS // 2 + known
            self.offset = offset if abs(offset - self.offset) > least_shift else self.offset
        elif direct is not None:
            offset = middle - delay.LAGS // 2 + direct + _LEAD
            if not self.is_found or abs(offset - self.offset) > _SAME_PLACE:
                source = played[direct : direct + delay.HEARD]
                self._filter.start(float(np.var(heard) / (np.var(source) + 1e-12)))
                self.offset, self.is_found = offset, True
        return known is not None or direct is not None

    def reach(self, end: int) -> int:
        """How much of the reference belongs with the ears' audio up to `end`."""
        return end + math.floor(max(self.offset, self._slip))
