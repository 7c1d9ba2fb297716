"""Faults that show when the head turns, or when it is known where the talker stands."""

from collections.abc import Iterator

import numpy as np

from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.checks.lag_curve import LagCurve
from binloc_ros.core.hearing.settings import EarSettings

_LATENCY_TOLERANCE_S = 0.045
_CLEARLY_ASIDE = np.sin(np.radians(25))
_CLEAR_LAG_S = 60e-6
_CLEAR_TREND = 0.85


def moves_backwards(curve: LagCurve, source: float) -> bool | None:
    """Whether the sound goes round the head the wrong way, for a source at this azimuth.

    None where the turn cannot tell, as when it takes the source past an ear.
    """
    if not curve.is_followed:
        return None
    head = np.linspace(*curve.reach)
    trend = np.corrcoef(curve.at(head), np.sin(source - head))[0, 1]
    return bool(trend < 0) if abs(trend) > _CLEAR_TREND else None


def is_on_wrong_side(curve: LagCurve, source: float, ears: EarSettings) -> bool | None:
    """Whether the far ear leads when the neck reads zero, where its sign cannot matter."""
    head, (low, high) = ears.head_angle(0.0), curve.reach
    leftward = np.sin(source - head)
    if abs(leftward) < _CLEARLY_ASIDE or not low - 0.1 < head < high + 0.1:
        return None
    lag_s = curve.at(np.clip(head, low, high))
    return bool(lag_s * leftward < 0) if abs(lag_s) > _CLEAR_LAG_S else None


def swap_fault(ears: EarSettings) -> Finding:
    """For a talker who is heard on the wrong side."""
    fix = {name: new for name, new, _ in ears.swapped().described() if new != getattr(ears, name)}
    return Finding.cured_by("swapped", "The ears are swapped: the far one hears first.", **fix)


def reversal_fault(ears: EarSettings, *, are_ears_right: bool) -> Finding:
    """For a sound that moves backwards, as it does with swapped ears or a reversed encoder."""
    if are_ears_right:
        fault = "The neck's encoder is reversed: its angle grows to the right."
        return Finding.cured_by("reversed", fault, reverse_neck=not ears.reverse_neck)
    return Finding(
        "reversed",
        "The sound moves against the neck. If the talker was in front, either the ears are "
        "swapped (change swap) or the neck's angle grows to the right (change reverse_neck). "
        "To learn which, speak from 45 degrees to the robot's left and give --source-azimuth 45.",
    )


def latency_fault(latency_s: float, ears: EarSettings) -> Iterator[Finding]:
    """A latency, other than the one that is set, that smears directions during a turn."""
    if abs(latency_s - ears.latency_s) > _LATENCY_TOLERANCE_S:
        yield Finding.cured_by(
            "latency",
            f"Audio is stamped {abs(latency_s) * 1e3:.0f} ms "
            f"{'later' if latency_s > 0 else 'earlier'} than the neck's angle.",
            latency_s=latency_s,
        )
