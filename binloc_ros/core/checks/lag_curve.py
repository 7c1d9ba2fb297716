"""How the lag between the ears follows the head's angle, while one source stands still."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial

from binloc_ros.core.checks.take import Take
from binloc_ros.core.hearing.settings import EarSettings

FEWEST_ONSETS = 15
DECISIVE = 10.0
"""A fall in cost that chance does not give."""

_SMALLEST_TURN = np.radians(15)
_TERM_SPAN = np.radians(30)
"""The curve has one more term for each stretch of this width, up to the fifth power."""
_SCATTER_S = 30e-6
"""Of the lags at good onsets. Those much further from the curve are reflections."""
_LATENCIES_S = np.arange(-100, 101) / 100


@dataclass(frozen=True)
class LagCurve:
    """Onsets, and a robust polynomial through them."""

    time_s: np.ndarray
    head: np.ndarray
    lag_s: np.ndarray
    """By how long the left ear leads."""
    at: Polynomial
    """The lag at a head angle."""
    cost: float

    @staticmethod
    def fit(time_s: np.ndarray, head: np.ndarray, lag_s: np.ndarray) -> "LagCurve":
        """From each onset's time, head angle and lag."""
        middle, half = (head.max() + head.min()) / 2, max(np.ptp(head) / 2, 1e-3)
        terms = 1 + min(5, round(np.ptp(head) / _TERM_SPAN))
        weights, cost = robust_fit(np.vander((head - middle) / half, terms, True), lag_s)
        at = Polynomial(weights, domain=(middle - half, middle + half))
        return LagCurve(time_s, head, lag_s, at, cost)

    @property
    def reach(self) -> tuple[float, float]:
        """The lowest and highest head angle with onsets to speak for it."""
        low, high = np.quantile(self.head, [0.02, 0.98])
        return float(low), float(high)

    @property
    def has_turned(self) -> bool:
        return bool(np.ptp(self.reach) > _SMALLEST_TURN)

    @property
    def is_followed(self) -> bool:
        """Whether the lags change with the head's angle, and with little else."""
        change = np.ptp(self.at(np.linspace(*self.reach)))
        near = np.abs(self.lag_s - self.at(self.head)) < change / 6
        return bool(change > 2 * _SCATTER_S and near.mean() > 0.75)


def robust_fit(basis: np.ndarray, lag_s: np.ndarray) -> tuple[np.ndarray, float]:
    """The weights of the columns of `basis` that best give `lag_s`, and their Cauchy cost."""
    trust = np.ones(len(lag_s))
    for _ in range(8):
        weights = np.linalg.lstsq(basis * trust[:, None], lag_s * trust, rcond=None)[0]
        misfit = 1 + ((lag_s - basis @ weights) / _SCATTER_S) ** 2
        trust = misfit**-0.5
    return weights, float(np.log(misfit).sum())


def curve_of(take: Take, ears: EarSettings, time_s: np.ndarray, lag_s: np.ndarray) -> LagCurve:
    """The curve through the onsets that have a neck reading; flat, if too few have."""
    head = take.head_at(time_s, ears)
    covered = np.isfinite(head)
    if covered.sum() < FEWEST_ONSETS:
        return LagCurve.fit(time_s, np.full(len(time_s), ears.head_angle(0.0)), lag_s)
    return LagCurve.fit(time_s[covered], head[covered], lag_s[covered])


def aligned(curve: LagCurve, take: Take, ears: EarSettings) -> tuple[LagCurve, float]:
    """The curve at the latency that fits best: that of `ears`, unless another is clearly better."""
    if not curve.has_turned:
        return curve, ears.latency_s
    head = ears.head_angle(take.neck)
    curves = [
        LagCurve.fit(curve.time_s, np.interp(when, take.neck_time_s, head), curve.lag_s)
        for when in curve.time_s - _LATENCIES_S[:, None]
    ]
    best = int(np.argmin([other.cost for other in curves]))
    if curves[best].cost < curve.cost - DECISIVE and curves[best].is_followed:
        return curves[best], float(_LATENCIES_S[best])
    return curve, ears.latency_s
