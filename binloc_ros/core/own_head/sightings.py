"""What the lags of onsets say of the head.

No lag is longer than the head allows. A solid head's lags come with a difference in level. And a
source that stands still must keep its azimuth through a turn, which only the right width grants.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from binloc_ros.core.angles import wrap
from binloc_ros.core.own_head.onsets import Onset
from binloc_ros.core.own_head.shapes import ASIDE, Shapes

_KEPT = 16
_SAME_NOSE = math.radians(3.0)
_SAME_LAG_S, _SAME_LAG_SHARE = 15e-6, 0.05
"""Lags are one source's if they differ by less than the sum of these."""
_ENOUGH_ONSETS = 3
_A_STEP, _CREEP, _STANDING_NS = 5.0, 0.7, 4 * 10**9
"""In those terms: a lag that is within a step of the one before, or that creeps away from its own
mean, is a walker's, until it has stayed for so long."""
_LEAST_TURN = math.radians(10.0)
_LAG_SIGMA_S, _LAG_SIGMA_SHARE = 5e-6, 0.025
_ANGLE_SIGMA = math.radians(1.8)
"""For people who sway, and for heads that are not quite of any of the shapes."""
_SAME_TURN_S, _SAME_SEAT_S, _SEATED = 2.0, 60.0, 0.25
"""Whoever was heard just now is probably heard again. Later, so is a share of those who sit."""
_STRANGER = 0.02
"""The likelihood of a source that was not heard before, against 1 for a perfect match."""
_STRAY = 0.1
"""The share of lags that may be anything."""
_LEVEL_SIGMA, _LEVEL_SIGMA_SHARE = 0.1, 0.18
_LEVEL_WORTH = 4.0
"""A head's own quirks last, so any number of levels are worth only this many."""
_FORGETTING = 0.99
_SUREST = 14.0
"""Lags can mislead time after time, so they never count against a head by more than this."""


@dataclass(slots=True, eq=False)
class _Sighting:
    """The onsets that came with one lag while the nose pointed one way."""

    nose: float
    lag_s: float
    level: float
    first_ns: int
    last_ns: int
    has_moved: bool
    onsets: int = 1
    lateral: np.ndarray | None = None
    """[2, heads]: the lateral angle and its variance, as each head would have it."""

    @property
    def walks(self) -> bool:
        return self.has_moved and self.last_ns - self.first_ns < _STANDING_NS

    def is_like(self, lag_s: float, nose: float, slack: float = 1.0) -> bool:
        return _same_lag(self.lag_s, lag_s, slack) and not abs(wrap(nose - self.nose)) > _SAME_NOSE


class Sightings:
    """The evidence of the onsets so far."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._rows = np.arange(len(shapes))
        self._kept: deque[_Sighting] = deque(maxlen=_KEPT)  # The last heard comes first.
        self._of_lags, self._of_levels = np.zeros((2, len(shapes)))
        self._levels = 0.0
        self.turns = 0
        """How many sources have been compared across a turn."""

    @property
    def log_likelihood(self) -> np.ndarray:
        """[heads]"""
        of_lags = np.maximum(self._of_lags - self._of_lags.max(), -_SUREST)
        return of_lags + self._of_levels * _LEVEL_WORTH / (self._levels + _LEVEL_WORTH - 1)

    def push(self, onset: Onset, nose: float) -> None:
        """`nose` is its azimuth in the fixed frame, or NaN if that is not known."""
        kept, (stamp_ns, lag_s, level) = self._kept, onset
        if kept and stamp_ns < kept[0].last_ns:
            kept.clear()
        seen = next((each for each in kept if each.is_like(lag_s, nose)), None)
        if seen is None:
            has_moved = bool(kept) and kept[0].onsets > 1 and kept[0].is_like(lag_s, nose, _A_STEP)
            kept.appendleft(_Sighting(nose, lag_s, level, stamp_ns, stamp_ns, has_moved))
            return
        kept.remove(seen)
        kept.appendleft(seen)
        seen.has_moved |= not seen.is_like(lag_s, nose, _CREEP)
        seen.onsets, seen.last_ns, seen.lateral = seen.onsets + 1, stamp_ns, None
        seen.lag_s += (lag_s - seen.lag_s) / seen.onsets
        seen.level += (level - seen.level) / seen.onsets
        if seen.onsets == _ENOUGH_ONSETS:  # More of the same would be no news.
            self._weigh(seen)

    def _weigh(self, seen: _Sighting) -> None:
        shapes = self._shapes
        possible = ndtr(2 + (shapes.lag_s[:, -1] - abs(seen.lag_s)) / _sigma_s(seen))
        self._of_lags *= _FORGETTING
        self._of_lags += np.log((_STRAY + possible) * self._seen_before(seen))

        column = np.rint(np.abs(self._lateral(seen)[0]) / ASIDE[1]).astype(int)
        expected = math.copysign(1, seen.lag_s) * shapes.level[self._rows, column]
        sigma = _LEVEL_SIGMA + _LEVEL_SIGMA_SHARE * np.maximum(np.abs(expected), abs(seen.level))
        # A source straight ahead has the same level on any head, and must not dilute the others.
        self._levels = _FORGETTING * self._levels + min(abs(seen.lag_s) / 100e-6, 1)
        self._of_levels *= _FORGETTING
        self._of_levels -= 0.5 * ((seen.level - expected) / sigma) ** 2

    def _seen_before(self, seen: _Sighting) -> np.ndarray | float:
        """[heads]: the likelihood that its source is one that was heard before a turn.

        A lag that no turn changes is from the robot itself, or from a base that turned back.
        """
        earlier = [
            other
            for other in self._kept
            if abs(wrap(other.nose - seen.nose)) > _LEAST_TURN
            and not (other.walks or _same_lag(other.lag_s, seen.lag_s))
        ]
        if seen.walks or not earlier:
            return _STRANGER
        self.turns += 1
        weights, turns = np.array([(_chance(x, seen), seen.nose - x.nose) for x in earlier]).T
        before, after = np.array([self._lateral(other) for other in earlier]), self._lateral(seen)
        variance = before[:, 1] + after[1] + _ANGLE_SIGMA**2
        # Each of the two may be in front or behind.
        same, other = before[:, 0] - after[0], before[:, 0] + after[0] - np.pi
        miss = wrap(np.array([same, -same, other, -other]) - turns[:, None])
        match = np.exp(-0.5 * np.minimum(miss**2 / variance, 50)).max(0)
        return _STRANGER + weights @ (match * (_ANGLE_SIGMA**2 / variance) ** 0.25)

    def _lateral(self, seen: _Sighting) -> np.ndarray:
        if seen.lateral is None:
            curves, rows, lag_s = self._shapes.lag_s, self._rows, abs(seen.lag_s)
            below = (curves[:, 1:-1] < lag_s).sum(1)
            rise = curves[rows, below + 1] - curves[rows, below] + 1e-9
            angle = ASIDE[1] * (below + np.minimum((lag_s - curves[rows, below]) / rise, 1))
            sigma = np.minimum(ASIDE[1] * _sigma_s(seen) / rise, 0.2)
            seen.lateral = np.array([math.copysign(1, seen.lag_s) * angle, sigma**2])
        return seen.lateral


def _same_lag(one: float, other: float, slack: float = 1.0) -> bool:
    return abs(one - other) < slack * (_SAME_LAG_S + _SAME_LAG_SHARE * abs(one))


def _sigma_s(seen: _Sighting) -> float:
    return _LAG_SIGMA_S + _LAG_SIGMA_SHARE * abs(seen.lag_s) * (0.5 + 0.5 / seen.onsets)


def _chance(before: _Sighting, after: _Sighting) -> float:
    """That the two are of one source."""
    gap_s = max(after.first_ns - before.last_ns, 0) / 1e9
    chance = math.exp(-gap_s / _SAME_TURN_S) + _SEATED * math.exp(-gap_s / _SAME_SEAT_S)
    return chance * min(before.onsets / _ENOUGH_ONSETS, 1)
