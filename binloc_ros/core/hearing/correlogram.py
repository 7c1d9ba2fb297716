"""The observations of Christensen and Barker (sections 3.1 and 3.3), as a model.

Its posterior is their likelihood p(D | D_alpha), normalised over the azimuths. It hears time
differences alone, so front and back are always equally likely.
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from binloc_ros.core.angles import AZIMUTHS, lateral
from binloc_ros.core.frames import FRAME_SAMPLES, HOP_SAMPLES, SAMPLE_RATE, Frames
from binloc_ros.core.head import woodworth_lag_s
from binloc_ros.core.hearing.activity import ActivityDetector
from binloc_ros.core.hearing.gammatone import GammatoneBank, erb_spaced
from binloc_ros.core.hearing.peaks import find_peaks, rotate, vertex

BANDS = 64
CENTRES_HZ = erb_spaced(50.0, 8000.0, BANDS)
PEAKS = 3
SIGMA_D = np.radians(5.0)
"""The spread of the true peak about the talker's direction. The paper gives no value."""
ALL_CLUTTER = 0.3
"""The probability that none of a frame's peaks is the true one. The paper gives no value."""

_LATERALS = np.linspace(-np.pi / 2, np.pi / 2, 181)
_WOODWORTH_LAGS = SAMPLE_RATE * woodworth_lag_s(_LATERALS, width_m=0.175)
_MAX_LAG = round(_WOODWORTH_LAGS[-1]) + 2
"""Enough to see a peak at 90 degrees whole."""
_COLUMN_LATERALS = lateral(AZIMUTHS)
_BELLS = np.exp(-0.5 * ((_LATERALS[:, None] - _COLUMN_LATERALS) / SIGMA_D) ** 2)
_ADMISSIBLE = np.pi * _BELLS.mean(0)
"""1 / c_alpha: the area under the true peak's bell that lies between -90 and 90 degrees."""
_RIVAL = 0.7
"""When the number of talkers is not given, a peak this high against the highest is one."""


class CorrelogramModel:
    """It has nothing to learn: lags become angles as on a sphere the size of a human head."""

    kind: ClassVar[str] = "correlogram"

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "CorrelogramModel":
        """The inverse of `to_arrays`."""
        return cls()

    def to_arrays(self) -> dict[str, np.ndarray]:
        """There are no parameters."""
        return {}

    def listener(self) -> "CorrelogramListener":
        """A new stream, compiled and ready."""
        return CorrelogramListener()

    def directions(self, frames: Frames, head: np.ndarray, talkers: int | None) -> np.ndarray:
        """The highest peaks of the mean likelihood, all taken to be in front."""
        if frames.activity.sum() < 1:
            return np.empty(0)
        mean = rotate(frames.intensity * (np.cos(AZIMUTHS) > -1e-6), head).mean(0)
        return find_peaks(mean, _RIVAL * mean.max() if talkers is None else 0.0)[0][:talkers]

    def is_ambiguous(self, frames: Frames, talkers: int | None) -> bool:
        """Never, since it does not look behind."""
        return False


class CorrelogramListener:
    """One stream of audio through the filterbank and the correlogram."""

    def __init__(self) -> None:
        self._bank = GammatoneBank(CENTRES_HZ)
        self._detector = ActivityDetector(BANDS)
        self._last_hop = np.zeros((2, HOP_SAMPLES, BANDS), np.float32)
        self.push(np.zeros((HOP_SAMPLES, 2), np.float32))
        self.reset()

    def push(self, hops: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Probability, activity and count per hop."""
        probability = np.empty((len(hops) // HOP_SAMPLES, len(AZIMUTHS)), np.float32)
        energy = np.empty((len(probability), BANDS), np.float32)
        for row in range(len(probability)):
            hop = self._bank.push(hops[row * HOP_SAMPLES : (row + 1) * HOP_SAMPLES])
            frame = np.concatenate([self._last_hop, hop.swapaxes(0, 1)], axis=1)
            self._last_hop = frame[:, HOP_SAMPLES:]
            correlogram, energy[row] = summed_correlogram(frame)
            likelihood = true_or_clutter(largest_peaks(correlogram))
            probability[row] = likelihood / likelihood.sum()
        activity = self._detector.push(energy)
        return probability, activity, activity.copy()

    def reset(self) -> None:
        """Forget all audio so far."""
        self._bank.reset()
        self._detector.reset()
        self._last_hop[:] = 0


def summed_correlogram(frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bands' normalised cross-correlations summed [lags], and their energies [bands].

    `frame` is [2 ears, samples, bands]. The right ear trails at the later lags.
    """
    centred = frame - frame.mean(1, keepdims=True)
    energy = np.einsum("etb,etb->eb", centred, centred)
    centred /= np.sqrt(energy + np.float32(1e-30))[:, None]
    size, margin = FRAME_SAMPLES * BANDS, _MAX_LAG * BANDS
    left, right = centred[0].ravel(), np.zeros(size + 2 * margin, np.float32)
    right[margin:-margin] = centred[1].ravel()
    sums = [left @ right[start : start + size] for start in range(0, 2 * margin + 1, BANDS)]
    return np.array(sums, float), energy.sum(0)


def largest_peaks(correlogram: np.ndarray) -> np.ndarray:
    """D: the angles from the median plane of the three largest peaks, or of all if fewer."""
    inner = correlogram[1:-1]
    peaks = 1 + np.flatnonzero((inner > correlogram[:-2]) & (inner >= correlogram[2:]))
    peaks = peaks[np.argsort(-correlogram[peaks])[:PEAKS]]
    lags = [peak - _MAX_LAG + vertex(*correlogram[peak - 1 : peak + 2]) for peak in peaks]
    return np.interp(lags, _WOODWORTH_LAGS, _LATERALS)


def true_or_clutter(peaks: np.ndarray) -> np.ndarray:
    """[72]: equations 5 to 7, over the likelihood that all peaks are clutter.

    At most one peak is the talker's and lies normally about them. The others are uniform.
    """
    true = np.exp(-0.5 * ((peaks[:, None] - _COLUMN_LATERALS) / SIGMA_D) ** 2).sum(0)
    return ALL_CLUTTER + (1 - ALL_CLUTTER) * np.pi * true / (_ADMISSIBLE * max(len(peaks), 1))
