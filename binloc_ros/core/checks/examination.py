"""Every check, in an order that lets each correct for what the earlier ones found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.checks import turn
from binloc_ros.core.checks.bearing import bearing_fault
from binloc_ros.core.checks.drift import drift_fault
from binloc_ros.core.checks.ears import ONE_CLOCK, ear_faults
from binloc_ros.core.checks.finding import Finding, corrected
from binloc_ros.core.checks.lag_curve import FEWEST_ONSETS, LagCurve, aligned, curve_of
from binloc_ros.core.checks.onsets import Onsets
from binloc_ros.core.checks.segment import Segment
from binloc_ros.core.checks.take import Take
from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing.localiser import Localiser, TrainedModel
from binloc_ros.core.hearing.settings import EarSettings

_FULL_SCALE = 0.999
_LEAST_SHARE_IN_FRONT = 0.4


@dataclass
class Examination:
    """What is wrong, and what this recording could not show."""

    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)


def examine(
    take: Take, model: TrainedModel, ears: EarSettings, source: float | None = None
) -> Examination:
    """Check a take, corrected by `ears`. `source` is the talker's fixed-frame azimuth, if known."""
    result, is_swapped = _examine(take, model, ears, source)
    if is_swapped:  # The other findings must name the ears as they will be once that is put right.
        result, _ = _examine(take, model, ears.swapped(), source)
        result.findings.insert(0, turn.swap_fault(ears))
    return result


def _examine(
    take: Take, model: TrainedModel, ears: EarSettings, source: float | None
) -> tuple[Examination, bool]:
    segments = take.segments(ears)
    result = Examination(ear_faults(segments, [each for each in segments if each.is_clear], ears))
    if any(item.is_hopeless or item.code == "silent" for item in result.findings):
        return result, False
    ears = corrected(ears, result.findings)
    is_full_scale = _FULL_SCALE <= max(segment.peak.max() for segment in segments) <= 1
    if is_full_scale and all(item.code != "clipping" for item in result.findings):
        result.unchecked.append(
            "for clipping: peaks reach full scale but are not flat, as after resampling or "
            "normalising. If this is raw audio, lower the capture gain"
        )

    onsets = Onsets.of(take.heard(ears))
    time_s, lag_s = onsets.lags()
    if len(time_s) < FEWEST_ONSETS:
        result.findings += _unrelated(onsets, segments)
        result.unchecked.append("clocks and directions: there is too little clear speech")
        return result, False

    as_set = curve_of(take, ears, time_s, lag_s)
    curve, latency_s = aligned(as_set, take, ears)
    if drift := list(drift_fault([as_set, curve], onsets)):
        result.findings += drift
        return result, False
    result.findings += turn.latency_fault(latency_s, ears)

    wrong_side = None if source is None else turn.is_on_wrong_side(curve, source, ears)
    backwards = turn.moves_backwards(curve, source or 0.0)
    if backwards and source is None and not _may_be_in_front(take, model, ears, curve):
        backwards = None
    if backwards:
        result.findings.append(turn.reversal_fault(ears, are_ears_right=wrong_side is not None))
    elif backwards is None:
        result.unchecked += _unjudged(curve, wrong_side)
    if source is not None and not (wrong_side or backwards):
        frames = _frames(take, model, ears)
        head = np.interp(frames.stamp_ns / 1e9, curve.time_s, curve.head)
        result.findings += bearing_fault(frames, source - head)
    return result, bool(wrong_side)


def _frames(take: Take, model: TrainedModel, ears: EarSettings) -> Frames:
    """Stamped on the audio's own clock."""
    hearing = replace(model, ears=replace(ears, latency_s=0.0))
    return Localiser(hearing, take.sample_rate, learn=False).push(take.samples)


def _unjudged(curve: LagCurve, wrong_side: bool | None) -> Iterator[str]:
    if curve.has_turned:
        yield "the neck's sign: the sound is not that of one still talker in front"
    else:
        yield "the neck's sign and latency: they need head angles with a turn"
    if wrong_side is None:
        yield "for swapped ears: speak from 45 degrees to the left and give --source-azimuth 45"


def _unrelated(onsets: Onsets, segments: Sequence[Segment]) -> Iterator[Finding]:
    """Sounds begin, yet the two channels never agree."""
    has_sounds = (onsets.weight.sum(1) > 5).sum() > 2 * FEWEST_ONSETS
    if has_sounds and not any(segment.is_clear for segment in segments):
        yield Finding(
            "unrelated",
            "The two channels do not hear the same sound. One may be a dead ear that only hisses "
            f"(check channels and the cable), or they may come from two devices. {ONE_CLOCK}",
            fatal=True,
        )


def _may_be_in_front(take: Take, model: TrainedModel, ears: EarSettings, curve: LagCurve) -> bool:
    """In a turn, swapped ears move just like a talker behind. Only pinnae tell the two apart."""
    lags = curve.at(np.linspace(*curve.reach))
    if np.abs(lags).min() > np.ptp(lags):
        return False
    heard = _frames(take, model, ears).intensity.sum(0)
    front = heard[np.cos(AZIMUTHS) > 0.3].sum()
    return bool(front >= _LEAST_SHARE_IN_FRONT * heard[np.abs(np.cos(AZIMUTHS)) > 0.3].sum())
