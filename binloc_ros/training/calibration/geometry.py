"""Where the nose is in a sweep, and from that the ears' delay and gain and the size of the head.

A head is its own mirror image, so about the nose the level between the ears is an odd function of
angle in every band, plus whatever the microphones add. The lag cannot show this: it is so nearly
a straight line that a delay looks just like a turn.
"""

from dataclasses import dataclass

import numpy as np

from binloc_ros.core.checks.onsets import FREQUENCIES
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.head import woodworth_lag_s
from binloc_ros.training.calibration.sweep import NARROWEST, Sweep

_STEP = np.radians(0.5)
_BLUR = np.radians(4)
_BAND_EDGES_HZ = np.arange(500, 5001, 250)
"""Above these the pinnae, which no two ears share, matter more than the head."""
_FURTHEST = np.radians(66)
_NEAREST = 0.35 * NARROWEST
"""The nose is at least this far from both ends of the sweep."""
_SAME_NOSE = np.radians(5)
"""About twice the error of the nose that levels give."""
_LEAST_SHADOW_DB = 1.0


@dataclass(frozen=True)
class Geometry:
    """A head, as one sweep shows it."""

    facing: float
    """The head angle at which the nose points at the talker."""
    right_delay_s: float
    right_gain_db: float
    """These two are corrections."""
    width_m: float
    """Of the sphere with the same lags."""
    shadow_db: float
    """How much the level between the ears changes from one end of the sweep to the other."""

    @property
    def is_human(self) -> bool:
        """Whether it has the size and the solidity of a person's head."""
        return 0.145 < self.width_m < 0.225 and self.shadow_db > 6


def by_angle(sweep: Sweep, cue: np.ndarray, head: np.ndarray) -> np.ndarray:
    """[head angles, FREQUENCIES]: the weighted sum of a cue over the onsets near each angle."""
    frame_head = sweep.take.head_at(sweep.onsets.time_s, sweep.ears)
    nearness = np.nan_to_num(np.exp(-0.5 * ((head[:, None] - frame_head) / _BLUR) ** 2))
    return nearness.astype(np.float32) @ (sweep.onsets.weight * cue)


def fit_geometry(sweep: Sweep) -> Geometry:
    """From the part of the sweep that is not held back."""
    head = np.arange(*sweep.curve.reach, _STEP)
    lag_s = sweep.curve.at(head)
    bands = np.digitize(FREQUENCIES, _BAND_EDGES_HZ)[:, None] == np.arange(1, len(_BAND_EDGES_HZ))
    weight = by_angle(sweep, np.ones(1, np.float32), head) @ bands
    level_db = by_angle(sweep, sweep.onsets.level_db, head) @ bands / (weight + 1e-9)

    margin = round(_NEAREST / _STEP)
    middles = np.arange(margin, len(head) - margin)
    undelayed = int(np.abs(lag_s).argmin())
    shadow_db = float(abs((level_db[0] - level_db[-1]).mean()))
    if not len(middles):
        raise BinlocError("there is clear speech in too little of the sweep. Speak throughout")
    # Microphones in the open cast no shadow, but their lag is a sine, which has a middle.
    cue = level_db if shadow_db > _LEAST_SHADOW_DB else lag_s
    nose = middles[np.argmin([_asymmetry(cue, middle) for middle in middles])]
    # Most robots have one converter for both ears, and so no delay. Keep that if it will do.
    is_delayed = abs(undelayed - nose) * _STEP > _SAME_NOSE
    nose = nose if is_delayed else undelayed
    if not middles[0] < nose < middles[-1]:
        raise BinlocError(
            "the head never turned well past the talker on both sides. "
            "Stand near the middle of the sweep"
        )

    delay_s = float(lag_s[nose]) if is_delayed else 0.0
    lateral = np.clip(head[nose] - head, -np.pi / 2, np.pi / 2)
    woodworth = woodworth_lag_s(lateral, width_m=1.0)
    return Geometry(
        facing=float(head[nose]),
        right_delay_s=0.0 - delay_s,
        right_gain_db=float(np.median(_parts(level_db, nose)[0].mean(0))),
        width_m=float(woodworth @ (lag_s - delay_s) / (woodworth @ woodworth)),
        shadow_db=shadow_db,
    )


def _parts(values: np.ndarray, middle: int) -> tuple[np.ndarray, np.ndarray]:
    """The even and the odd part of the rows about `middle`."""
    steps = np.arange(1 + min(middle, len(values) - 1 - middle, round(_FURTHEST / _STEP)))
    after, before = values[middle + steps], values[middle - steps]
    return (after + before) / 2, (after - before) / 2


def _asymmetry(values: np.ndarray, middle: int) -> float:
    even, odd = _parts(values, middle)
    return even.var(0).sum() / odd.var(0).sum()
