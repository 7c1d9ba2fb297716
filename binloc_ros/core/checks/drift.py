"""Two clocks: a lag between the ears that grows with time, and that no movement explains."""

from collections.abc import Iterator, Sequence

import numpy as np

from binloc_ros.core.checks.ears import ONE_CLOCK
from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.checks.lag_curve import DECISIVE, LagCurve, robust_fit
from binloc_ros.core.checks.onsets import FREQUENCIES, Onsets

_LEAST_DRIFT_S = 80e-6
"""Over the whole take."""
_SHADOWED = (FREQUENCIES >= 1500) & (FREQUENCIES <= 3750)
_SHADOW_DB_PER_S = 0.4 / 100e-6
"""A talker who walks changes the level between the ears by at least this, per second of lag."""


def drift_fault(curves: Sequence[LagCurve], onsets: Onsets) -> Iterator[Finding]:
    """`curves` are the same onsets at different latencies, any of which may be the true one."""
    fits = [robust_fit(_basis(curve, curve.time_s), curve.lag_s) for curve in curves]
    best = int(np.argmin([cost for _, cost in fits]))
    curve, rate, cost = curves[best], fits[best][0][0], fits[best][1]
    without_drift = min(other.cost for other in curves)
    if abs(rate) * np.ptp(curve.time_s) < _LEAST_DRIFT_S or cost > 0.8 * without_drift - DECISIVE:
        return

    # At onsets, where the room has not yet blurred the levels.
    weight = onsets.weight[:, _SHADOWED]
    trust = np.sqrt(weight.sum(1)) + 1e-9
    levels = (weight * onsets.level_db[:, _SHADOWED]).sum(1) / trust
    basis = _basis(curve, onsets.time_s) * trust[:, None]
    if np.linalg.lstsq(basis, levels, rcond=None)[0][0] / rate < _SHADOW_DB_PER_S:
        yield Finding(
            "clocks",
            f"The delay between the ears drifts by {abs(rate) * 1e6:.0f} microseconds a second, "
            f"so a still talker seems to walk. {ONE_CLOCK}",
            fatal=True,
        )


def _basis(curve: LagCurve, time_s: np.ndarray) -> np.ndarray:
    """Time, then the powers of the head's angle."""
    head = np.interp(time_s, curve.time_s, curve.head) - curve.head.mean()
    return np.column_stack([time_s, np.vander(head, len(curve.at.coef))])
