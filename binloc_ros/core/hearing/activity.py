"""Whether anybody speaks, judged by how far the bands rise above their recent floor."""

import numpy as np

from binloc_ros.core.kernels import kernel

_SETTLING_FRAMES = 2
"""Frames at the start of a stream in which the window and the filters are still filling."""
_FLOOR_FRAMES = 75
"""The floor is the minimum of the last one to two such spans, so steady noise is soon ignored."""
_FAST_RATE = 0.6
_SLOW_RATE = 0.15
_MARGIN_DB = 5.0
"""What a band of steady noise commonly rises above its floor."""
_EVEN_ODDS_DB = 1.8
"""The rise past that margin, averaged over the bands, at which speech is as likely as not."""
_LEAST_ENERGY = 1e-24
_FAST, _SLOW, _FLOOR, _EARLIER_FLOOR = range(4)


class ActivityDetector:
    """Compares energies only with each other, so the input level does not matter.

    It tells changing sounds from steady ones. It does not tell speech from a barking dog.
    """

    def __init__(self, bands: int) -> None:
        self._levels = np.zeros((4, bands))
        self._frames = 0

    def push(self, energy: np.ndarray) -> np.ndarray:
        """float32 [frames]: the probability of speech, from band energies [frames, bands]."""
        activity = np.zeros(len(energy), np.float32)
        _detect(energy, self._frames - _SETTLING_FRAMES, self._levels, activity)
        self._frames += len(energy)
        return activity

    def reset(self) -> None:
        """Forget all audio so far."""
        self._frames = 0


@kernel
def _detect(energy: np.ndarray, first_age: int, levels: np.ndarray, activity: np.ndarray) -> None:
    frames, bands = energy.shape
    for frame in range(max(0, -first_age), frames):
        age = first_age + frame
        rise_db = 0.0
        for band in range(bands):
            now = energy[frame, band] + _LEAST_ENERGY
            if age == 0:
                for row in range(4):
                    levels[row, band] = now
            levels[_FAST, band] += _FAST_RATE * (now - levels[_FAST, band])
            slow = levels[_SLOW, band]
            slow += max(_SLOW_RATE, 1 / (age + 1)) * (now - slow)
            levels[_SLOW, band] = slow
            if age % _FLOOR_FRAMES == 0 or age < 3:
                levels[_EARLIER_FLOOR, band] = slow if age < 3 else levels[_FLOOR, band]
                levels[_FLOOR, band] = slow
            levels[_FLOOR, band] = min(levels[_FLOOR, band], slow)
            ratio = levels[_FAST, band] / min(levels[_FLOOR, band], levels[_EARLIER_FLOOR, band])
            if ratio > 10 ** (_MARGIN_DB / 10):
                rise_db += 10 * np.log10(ratio) - _MARGIN_DB
        odds = (rise_db / bands / _EVEN_ODDS_DB) ** 6
        activity[frame] = odds / (1 + odds)
