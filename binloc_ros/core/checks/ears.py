"""The checks that need only audio, and are cheap enough to run all the time."""

from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.checks.segment import FREQUENCIES, WIDEST_ITD_S, Segment, band, delay_factor
from binloc_ros.core.checks.two_ears import is_copy, is_dead
from binloc_ros.core.hearing.settings import EarSettings

ONE_CLOCK = (
    "Two USB microphones each have their own clock, and no setting can hold them together: "
    "connect both ears to one stereo device."
)

_SIDES = ("left", "right")
_FEWEST_CLEAR = 4
_CLIPPED_SHARE = 2e-4
_LOWEST_CEILING = 0.005
"""Below this, 16-bit rounding flattens peaks too."""
_COPY_BAND = band(500, 3750)
_COPY_PHASE = np.radians(0.6)
"""Of 65 measured heads that face a source with no room, the most symmetric has 1.6 degrees."""
_COPY_LAG_S = 100e-6
_COPY_SKEW_S = 0.6e-6
"""With no room, microphones 4 cm apart have this lag for a source 0.3 degrees off the nose."""
_SURELY_INVERTED, _MAYBE_INVERTED = 1.6, 0.6
"""Evidence above the bass. Sound ears whose bass is out of phase reach 1.5 in a poor room."""
_FAINTEST = 0.05
"""A smaller correlation is chance."""
_OVER_AN_ECHO = 3.0
"""Beside a hard wall, the echo matches up to 2.6 times as well as the direct sound."""
_ADULT_ITD_S = 0.0007
_SAME_LAG_S = 100e-6
_GAIN_TOLERANCE_DB = 3.7
_NEAR_TALKER_DB = 10.5
"""What a talker 25 cm away at the side adds to the near ear's bass, with a fifth to spare."""
_SIDE_LEVEL_DB = 1.5
"""How much louder the near ear is in the bass, for a distant talker at the side."""
_SHADOWS_DB = ((band(350, 1400), 6.0), (band(1400, 3750), 12.0))
"""The same in the higher bands, on a solid head."""
_DUPLICATED = Finding(
    "duplicated",
    "Both channels are copies of one mono signal, so there can be no bearing. "
    "Record in stereo, or set channels to two separate microphones.",
    fatal=True,
)


def ear_faults(
    segments: Sequence[Segment], clear: Sequence[Segment], ears: EarSettings
) -> list[Finding]:
    """What is wrong with these `segments`, and with the latest of all those that were `clear`.

    A fatal finding makes a robot deaf, so it needs evidence that sound ears do not give.
    """
    findings = list(_damage(segments))
    if missing := list(_missing_ear(segments)):
        return missing + findings
    if _is_one_microphone(clear, ears):
        return [_DUPLICATED, *findings]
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
    left, right, cross = map(sum, zip(*(segment.powers for segment in segments), strict=True))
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
        yield _DUPLICATED


def _is_one_microphone(clear: Sequence[Segment], ears: EarSettings) -> bool:
    """Gain, noise and denoising change a copy's level, but leave it in phase at every frequency."""
    lags_s = (abs(each.low.lag_s - ears.right_delay_s) for each in clear)
    if len(clear) < 2 or sum(lag_s > _COPY_LAG_S for lag_s in lags_s) > len(clear) / 4:
        return False
    left, right, cross = np.sum([(each.left, each.right, each.cross) for each in clear], 0)
    coherent = (np.abs(cross) ** 2 > 0.8 * (left * right).real)[_COPY_BAND]
    phase = np.angle(cross / delay_factor(ears.right_delay_s))[_COPY_BAND][coherent]
    if coherent.mean() <= 0.25 or np.median(np.abs(np.sin(phase))) >= _COPY_PHASE:
        return False
    skew_s = np.median(np.tan(phase) / (2 * np.pi * FREQUENCIES[_COPY_BAND][coherent]))
    return bool(abs(skew_s) < _COPY_SKEW_S)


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
    """A wall's echo can be the best match too, but it leaves a fair one at the true lag."""
    apart = [
        each
        for each in clear
        if abs(each.low.lag_s) > WIDEST_ITD_S and abs(each.high.lag_s) > WIDEST_ITD_S
    ]
    if len(apart) < max(_FEWEST_CLEAR, 0.75 * len(clear)):
        return
    if sum(each.low.peak for each in apart) > _OVER_AN_ECHO * sum(x.low.upright for x in apart):
        lag_s = np.median([abs(each.low.lag_s) for each in apart])
        yield Finding(
            "clocks",
            f"The ears are {lag_s * 1e3:.1f} ms apart, more than any head explains, so bearings "
            f"are wrong. {ONE_CLOCK}",
            fatal=True,
        )


def _inversion(clear: Sequence[Segment], ears: EarSettings) -> Iterator[Finding]:
    """The bass raises the suspicion. Only the rest of the spectrum can confirm it."""
    if sum(each.low.inverted - each.low.upright for each in clear) < 0.1 * len(clear):
        return
    peaks = np.maximum([(each.high.inverted, each.high.upright) for each in clear], _FAINTEST)
    evidence = np.log(peaks[:, 0] / peaks[:, 1]).sum() / len(clear) ** 0.5
    if evidence > _SURELY_INVERTED:
        yield Finding.cured_by(
            "inverted",
            "One ear's polarity is inverted, so bearings are wrong.",
            fatal=True,
            invert_right=not ears.invert_right,
        )
    elif evidence > _MAYBE_INVERTED:
        yield Finding(
            "polarity",
            "The ears are out of phase in the bass, so one may be wired backwards. "
            "To settle it, run binloc check and speak from 1 m straight ahead.",
        )


def _gain(clear: Sequence[Segment], ears: EarSettings) -> Iterator[Finding]:
    """A head casts little shadow in the bass, so a difference there is the microphones'.

    Or else the talker is near one ear, so those segments count that are most nearly ahead.
    """
    ahead = sorted(clear, key=lambda each: abs(each.low.lag_s))[: max(len(clear) // 3, 3)]
    side = [min(max(each.low.lag_s / _ADULT_ITD_S, -1), 1) for each in ahead]
    excess = median(x.bass_level_db - _SIDE_LEVEL_DB * y for x, y in zip(ahead, side, strict=True))
    toward_louder = median(side) * np.sign(excess)
    # Room modes favour either ear by up to a decibel more for a talker at the side.
    least_db = max(_GAIN_TOLERANCE_DB + toward_louder**2, _NEAR_TALKER_DB * toward_louder)
    if abs(excess) > least_db and _is_in_every_band(ahead, np.sign(excess)):
        yield Finding.cured_by(
            "gain",
            f"The {_SIDES[excess > 0]} ear is about {abs(excess):.0f} dB quieter than the other.",
            right_gain_db=float(np.clip(round(ears.right_gain_db + excess), -30, 30)),
        )


def _is_in_every_band(segments: Sequence[Segment], louder: float) -> bool:
    """A gain is. What a wall's standing wave or a hollow shell does to the bass is not."""
    # A head delays the bass the most, so a longer lag above it is an echo's, and casts no shadow.
    lags_s = (x.high.lag_s * (abs(x.high.lag_s) < abs(x.low.lag_s) + _SAME_LAG_S) for x in segments)
    toward = louder * median(lags_s) / _ADULT_ITD_S
    return all(
        louder * median(each.level_db(bins) for each in segments)
        > _GAIN_TOLERANCE_DB + shadow_db * min(max(toward, -1), 0)
        for bins, shadow_db in _SHADOWS_DB
    )
