"""A sweep that is fit to calibrate from, split into a part to learn from and a part to test on."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from binloc_ros.core.checks.examination import examine
from binloc_ros.core.checks.finding import corrected
from binloc_ros.core.checks.lag_curve import LagCurve, aligned, curve_of
from binloc_ros.core.checks.onsets import Onsets
from binloc_ros.core.checks.take import Take
from binloc_ros.core.checks.turn import moves_backwards
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.hearing.settings import EarSettings

SHORTEST_S = 20.0
NARROWEST = np.radians(80)
"""From one end of the sweep to the other."""
_FEWEST_ONSETS = 75
_WIDEST_SILENCE = np.radians(25)

_log = logging.getLogger(__name__)


def is_held_back(time_s: np.ndarray) -> np.ndarray:
    """A quarter of every three seconds, so that both parts cover the whole sweep."""
    return time_s % 3 >= 2.25


@dataclass(frozen=True)
class Sweep:
    """A take and what has been measured in it."""

    take: Take
    """With its readings moved onto the audio's clock."""
    ears: EarSettings
    """The wiring, put right, but with no gain, delay or latency."""
    onsets: Onsets
    """With no weight in the held-back part."""
    curve: LagCurve
    """From the part to learn from."""
    test_time_s: np.ndarray
    """When there is clear speech in the held-back part."""


def prepare(take: Take, model: TrainedModel, ears: EarSettings, source: float | None) -> Sweep:
    """Raises `BinlocError` for a sweep that would give a wrong model."""
    _check_extent(take)
    findings = examine(take, model, ears, source).findings
    for finding in findings:
        if finding.is_hopeless or finding.code in ("silent", "clipping"):
            raise BinlocError(finding.message)
        if finding.code == "latency":
            # It may belong to this recording alone, so the model does not keep it.
            _log.warning("%s", finding.message)
    ears = replace(corrected(ears, findings), right_gain_db=0.0, right_delay_s=0.0)

    onsets = Onsets.of(take.heard(ears))
    time_s, lag_s = onsets.lags()
    covered = np.isfinite(take.head_at(time_s, ears))
    if covered.sum() < _FEWEST_ONSETS:
        raise BinlocError(
            f"the sweep is too noisy or too quiet: it has {covered.sum()} clear onsets of speech "
            f"and needs {_FEWEST_ONSETS}. Speak throughout, nearer or louder, in a quieter room"
        )
    whole, latency_s = aligned(curve_of(take, ears, time_s, lag_s), take, ears)
    _check_curve(whole, source)

    held = is_held_back(whole.time_s)
    return Sweep(
        replace(take, neck_time_s=take.neck_time_s + latency_s),
        replace(ears, latency_s=0.0),
        replace(onsets, weight=onsets.weight * ~is_held_back(onsets.time_s)[:, None]),
        LagCurve.fit(whole.time_s[~held], whole.head[~held], whole.lag_s[~held]),
        whole.time_s[held],
    )


def _check_extent(take: Take) -> None:
    if not len(take.neck):
        raise BinlocError("a sweep needs head angles: give --head-angles, or a bag with the joint")
    if take.duration_s < SHORTEST_S:
        raise BinlocError(
            f"the sweep is too short: {take.duration_s:.0f} s. "
            f"It needs {SHORTEST_S:.0f} s at least, and 60 s is best"
        )
    if np.ptp(take.neck) < NARROWEST:
        raise BinlocError(
            f"the sweep is too narrow: {np.degrees(np.ptp(take.neck)):.0f} degrees from end to "
            f"end. It needs {np.degrees(NARROWEST):.0f} at least, and 160 is best"
        )


def _check_curve(curve: LagCurve, source: float | None) -> None:
    if not curve.is_followed:
        raise BinlocError(
            "the sound does not follow the neck: the sweep is too noisy, the talker moved or was "
            "not alone, or these head angles do not belong to this audio"
        )
    if np.diff(np.sort(curve.head)).max() > _WIDEST_SILENCE:
        raise BinlocError("part of the sweep has no clear speech. Speak throughout")
    backwards = moves_backwards(curve, source or 0.0)
    if backwards is None:
        raise BinlocError("the talker must stand in front, near the middle of the sweep")
    if backwards:
        raise BinlocError(
            "the sound moves against the neck: the ears are swapped (give --swap), the encoder is "
            "reversed (give --reverse-neck), or the talker was behind. `binloc check "
            "--source-azimuth 45` tells which, with the talker 45 degrees to the robot's left"
        )
