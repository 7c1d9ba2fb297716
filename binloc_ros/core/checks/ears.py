"""The checks that need only audio, and are cheap enough to run all the time."""

from collections.abc import Iterator, Sequence

import numpy as np

from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.checks.segment import SPEECH_BAND, Segment, band
from binloc_ros.core.checks.two_ears import is_copy, is_dead
from binloc_ros.core.hearing.settings import EarSettings

ONE_CLOCK = (
    "Two USB microphones each have their own clock, and no setting can hold them together: "
    "connect both ears to one stereo device."
)

_WIDEST_ITD_S = 0.0013
"""Ears 25 cm apart stay under this."""
_SIDES = ("left", "right")
_FEWEST_CLEAR = 3
_CLIPPED_SHARE = 2e-4
_LOWEST_CEILING = 0.005
"""Below this, 16-bit rounding flattens peaks too."""
_UNSHADOWED = band(100, 350)
_ADULT_ITD_S = 0.0007
_GAIN_TOLERANCE_DB = 3.7
_NEAR_EAR_DOUBT_DB, _FAR_EAR_DOUBT_DB = 3.0, 1.0
"""More tolerance for a talker at the side, who may be near enough to favour one ear."""
_SIDE_LEVEL_DB = 1.5
"""How much louder the near ear is in `_UNSHADOWED`, for a talker at the side."""


def ear_faults(
    segments: Sequence[Segment], clear: Sequence[Segment], ears: EarSettings
) -> list[Finding]:
    """What is wrong with these `segments`, and with the latest of all those that were `clear`."""
    findings = list(_damage(segments))
    if missing := list(_missing_ear(segments)):
        return missing + findings
    findings += _clipping(segments)
    if len(clear) >= _FEWEST_CLEAR:
        findings += list(_apart(clear)) or [*_inversion(clear, ears), *_gain(clear, ears)]
    return findings


def _damage(segments: Sequence[Segment]) -> Iterator[Finding]:
    if any(segment.is_damaged for segment in segments):
        yield Finding(
            "damaged",
            "Some samples are NaN or absurdly large, and count as silence. "
            "Check the sample format and the driver.",
        )


def _missing_ear(segments: Sequence[Segment]) -> Iterator[Finding]:
    left = sum(segment.left[SPEECH_BAND].sum() for segment in segments)
    right = sum(segment.right[SPEECH_BAND].sum() for segment in segments)
    cross = sum(segment.cross[SPEECH_BAND].real.sum() for segment in segments)
    if not left + right:
        yield Finding("silent", "Both channels are silent. Unmute them, or choose another device.")
    elif is_dead(left, right):
        yield Finding(
            "dead",
            f"The {_SIDES[int(right < left)]} ear is dead, so there can be no bearing. "
            "Check its cable, power and mixer level, or set channels to the two that hear.",
            fatal=True,
        )
    elif is_copy(left, right, cross):
        yield Finding(
            "duplicated",
            "Both channels are copies of one mono signal, so there can be no bearing. "
            "Record in stereo, or set channels to two separate microphones.",
            fatal=True,
        )


def _clipping(segments: Sequence[Segment]) -> Iterator[Finding]:
    peaks = np.array([segment.peak for segment in segments])
    flat = np.array([segment.flat for segment in segments])
    share = (flat * (peaks > np.maximum(0.99 * peaks.max(0), _LOWEST_CEILING))).mean(0)
    if sides := [side for side, part in zip(_SIDES, share, strict=True) if part > _CLIPPED_SHARE]:
        yield Finding(
            "clipping",
            f"Clipping flattens {share.max():.2%} of samples in the {' and the '.join(sides)} ear. "
            "Lower the capture gain of both ears in the mixer.",
        )


def _apart(clear: Sequence[Segment]) -> Iterator[Finding]:
    if np.mean([segment.is_apart(_WIDEST_ITD_S) for segment in clear]) > 0.5:
        lag_s = np.median([abs(segment.match[0]) for segment in clear])
        yield Finding(
            "clocks",
            f"The ears are {lag_s * 1e3:.1f} ms apart, more than any head explains, so bearings "
            f"are wrong. {ONE_CLOCK}",
            fatal=True,
        )


def _inversion(clear: Sequence[Segment], ears: EarSettings) -> Iterator[Finding]:
    if np.mean([segment.is_inverted for segment in clear]) > 0.7:
        yield Finding.cured_by(
            "inverted",
            "One ear's polarity is inverted, so bearings are wrong.",
            fatal=True,
            invert_right=not ears.invert_right,
        )


def _gain(clear: Sequence[Segment], ears: EarSettings) -> Iterator[Finding]:
    """A head casts little shadow at low frequencies, so a difference there is the microphones'."""
    side = np.clip([segment.match[0] / _ADULT_ITD_S for segment in clear], -1, 1)
    levels = [segment.level_db(_UNSHADOWED) for segment in clear]
    excess = float(np.median(levels - _SIDE_LEVEL_DB * side))
    toward_louder = np.median(side) * np.sign(excess)
    doubt_db = _NEAR_EAR_DOUBT_DB if toward_louder > 0 else _FAR_EAR_DOUBT_DB
    if abs(excess) > _GAIN_TOLERANCE_DB + doubt_db * toward_louder**2:
        yield Finding.cured_by(
            "gain",
            f"The {_SIDES[excess > 0]} ear is about {abs(excess):.0f} dB quieter than the other.",
            right_gain_db=float(np.clip(round(ears.right_gain_db + excess), -30, 30)),
        )
