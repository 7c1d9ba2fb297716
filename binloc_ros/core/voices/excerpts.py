"""From the separated speech of one turn to the prints of its excerpts."""

import numpy as np

from binloc_ros.core.voices.features import HOP, band_power, describe
from binloc_ros.core.voices.network import CONTEXT, VoiceModel
from binloc_ros.core.voices.prints import Print

FRAMES = 16
"""An excerpt is 320 ms."""
_STEP, _SPAN = FRAMES * HOP, (FRAMES + CONTEXT + 1) * HOP
_PAUSE = 0.06
"""An excerpt with a smaller share of the talker's level holds only echoes and other people."""
_RATE, _DECAY = 0.25, 0.9
_SILENCE = 1e-12


class Excerpts:
    """Cuts by the count of samples, so it does not matter in what pieces they come."""

    def __init__(self, model: VoiceModel) -> None:
        self._model = model
        self._pieces: list[np.ndarray] = []
        self._samples = self._taken = 0
        self._level = 0.0

    def push(self, samples: np.ndarray) -> None:
        """Keep the next piece."""
        self._pieces.append(samples)
        self._samples += len(samples)

    def take(self) -> list[Print]:
        """One for each excerpt that is whole by now, and is no pause."""
        count = (self._samples - _SPAN) // _STEP + 1
        if count < 1:
            return []
        samples = np.concatenate(self._pieces)
        self._pieces, self._samples = [samples[count * _STEP :]], self._samples - count * _STEP
        powers = [band_power(samples[k * _STEP :][:_SPAN]) for k in range(count)]
        levels, prints = [float(power.sum()) / power.size for power in powers], []
        # A turn begins with the quiet before its first word, which only what follows shows up.
        loudest = max(*levels, self._level, _SILENCE)
        for power, level in zip(powers, levels, strict=True):
            if level < _PAUSE * loudest:
                self._level *= _DECAY
                continue
            self._taken += 1
            self._level += max(1 / self._taken, _RATE) * (level - self._level)
            embedding = self._model.embed(describe(power, self._level))
            prints.append(Print(embedding, self._model.cohort @ embedding, 1.0))
        return prints
