"""Whether anybody speaks, judged by how far the bands rise above their recent floor."""

import numpy as np

from binloc_ros.core.kernels import kernel, subroutine

_SETTLING_FRAMES = 2
"""Frames at the start of a stream in which the window and the filters are still filling."""
_AVERAGING_FRAMES = 3
"""The frames after those, until the slow level is steady enough to be a floor."""
_FLOOR_FRAMES = 75
"""The floor is the minimum of the last one to two such spans, so steady noise is soon ignored."""
_FAST_RATE = 0.6
_SLOW_RATE = 0.15
_MARGIN_DB = 5.0
"""What a band of steady noise commonly rises above its floor."""
_EVEN_ODDS_DB = 1.8
"""The rise past that margin, averaged over the bands, at which speech is as likely as not."""
_FALL_WEIGHT = 0.25
"""A stream that starts in mid-word has no floor to rise from: there, a fall is a weaker sign."""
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
        rise_db = fall_db = 0.0
        for band in range(bands):
            now = energy[frame, band] + _LEAST_ENERGY
            fast, slow = levels[_FAST, band], levels[_SLOW, band]
            fast = fast + _FAST_RATE * (now - fast) if age else now
            slow = slow + max(_SLOW_RATE, 1 / (age + 1)) * (now - slow) if age else now
            floor, earlier_floor = min(levels[_FLOOR, band], slow), levels[_EARLIER_FLOOR, band]
            if age < _AVERAGING_FRAMES:
                floor = earlier_floor = slow
            elif age % _FLOOR_FRAMES == 0:
                floor, earlier_floor = slow, floor
            levels[_FAST, band], levels[_SLOW, band] = fast, slow
            levels[_FLOOR, band], levels[_EARLIER_FLOOR, band] = floor, earlier_floor
            rise_db += _past_margin_db(fast / min(floor, earlier_floor)) / bands
            fall_db += _past_margin_db(slow / fast) / bands
        activity[frame] = _probability(rise_db)
        if age < _FLOOR_FRAMES:
            activity[frame] = max(activity[frame], _FALL_WEIGHT * _probability(fall_db))


@subroutine
def _past_margin_db(ratio: float) -> float:
    return 10 * np.log10(ratio) - _MARGIN_DB if ratio > 10 ** (_MARGIN_DB / 10) else 0.0


@subroutine
def _probability(change_db: float) -> float:
    odds = (change_db / _EVEN_ODDS_DB) ** 6
    return odds / (1 + odds) if odds > 1e-6 else 0.0
