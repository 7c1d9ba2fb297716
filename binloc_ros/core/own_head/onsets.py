"""The lag and the level between the ears at each clear onset, which no table of cues affects."""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.hearing.votes import HERTZ
from binloc_ros.core.own_head.shapes import LAG_BAND, LEVEL_BAND
from binloc_ros.core.own_head.survey import Decays, Sums

_STEP_S = 25e-6
_LAGS_S = _STEP_S * np.arange(-46, 47)
_TURNS = 2 * np.pi * np.outer(HERTZ[LAG_BAND], _LAGS_S)
_COS, _SIN = np.cos(_TURNS).astype(np.float32), np.sin(_TURNS).astype(np.float32)
_EMPHASIS = (HERTZ[LAG_BAND] / (HERTZ[LAG_BAND] + 1000)).astype(np.float32)
"""The bass says little about a lag, and a solid head delays it more."""
_BASS = slice(2, 10)
_FEWEST_BINS = 11.0
_CLEAR = 0.55
"""The correlation of an onset that has one source."""


class Onset(NamedTuple):
    """What one slice held."""

    stamp_ns: int
    """Of its middle."""
    lag_s: float
    """By how long the left ear leads."""
    level: float


def clear_onsets(onsets: Sums, decays: Decays, stamp_ns: np.ndarray) -> list[Onset]:
    """By generalised cross-correlation, of the slices that have these stamps."""
    weight = onsets.weight[:, LAG_BAND]
    emphasis = _EMPHASIS / (weight + 0.5)  # No bin counts for more than one.
    bins = (weight * emphasis).sum(1)
    correlation = (onsets.cos[:, LAG_BAND] * emphasis) @ _COS
    correlation += (onsets.sin[:, LAG_BAND] * emphasis) @ _SIN
    best = correlation[:, 1:-1].argmax(1)
    level = onsets.level[:, LEVEL_BAND].sum(1) / (onsets.weight[:, LEVEL_BAND].sum(1) + 1e-3)
    # No head shadows the bass of a room's reverberation, so a level there is the microphones'.
    level -= decays.level[_BASS].sum() / (decays.weight[_BASS].sum() + 10)
    found = []
    for row in np.flatnonzero(bins > _FEWEST_BINS).tolist():
        before, peak, after = correlation[row, best[row] : best[row] + 3].tolist()
        if peak > max(_CLEAR * bins[row], before, after):
            lag_s = _LAGS_S.item(best[row] + 1)
            lag_s += _STEP_S / 2 * (after - before) / (2 * peak - before - after)
            found.append(Onset(stamp_ns.item(row), lag_s, level.item(row)))
    return found
