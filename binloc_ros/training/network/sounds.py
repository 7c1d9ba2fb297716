"""Dry sounds for training: speech with its labels, and many things that are not speech."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from binloc_ros.core.frames import HOP_SAMPLES
from binloc_ros.training.network import noises
from binloc_ros.training.network.corpus import Corpus
from binloc_ros.training.network.noises import BINS, FRAMES, LENGTH, between, envelope, log_uniform

_SPEAKING_RANGE = 10 ** (-32 / 10)
_RECORDED_SHARE, _WARPED_SHARE = 0.6, 0.12
_INHUMAN_SPEEDS = (0.22, 0.45), (2.2, 5.0)
"""Speech played so is a growl or a twitter. It shows that not every lively voice is a person."""
_FADE = np.linspace(0, 1, HOP_SAMPLES, dtype=np.float32)


@dataclass(frozen=True)
class Sounds:
    """Draws `LENGTH` samples at a time from recordings, played at any speed, and from scratch."""

    talk: Corpus
    other: Corpus

    def speech(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A talker at about unit power, and whether they speak in each frame."""
        sound = _excerpt(self.talk.draw(rng), log_uniform(rng, 0.85, 1.18), rng)
        sound *= envelope(rng, 8, 2.0)
        if rng.random() < 0.4:
            silent = np.arange(FRAMES) < rng.integers(20, 300)
            sound *= between(1.0 - np.roll(silent, rng.integers(FRAMES)))
        power = (sound.reshape(FRAMES, -1) ** 2).mean(1)
        if rng.random() < 0.4:  # Breath, which fills the holes that a codec leaves in the spectrum.
            sound += noises.white(rng) * between(np.sqrt(power)) * log_uniform(rng, 0.003, 0.05)
        return sound, power > max(power.max(), 4.0) * _SPEAKING_RANGE

    def noise(self, rng: np.random.Generator) -> np.ndarray:
        """Something that is not a talker, at unit power."""
        kind = rng.random()
        if kind < _WARPED_SHARE:
            speed = log_uniform(rng, *_INHUMAN_SPEEDS[rng.integers(2)])
            sound = _excerpt(self.talk.draw(rng), speed, rng)
        elif self.other and kind < _WARPED_SHARE + _RECORDED_SHARE:
            speed = 2 ** np.clip(rng.normal(0, 0.5), -1.3, 1.2)
            sound = _excerpt(self.other.draw(rng), speed, rng)[:: 1 if rng.random() < 0.85 else -1]
        else:
            sound = noises.synthesise(rng)
        if rng.random() < 0.2:  # It comes and goes.
            sound = sound * between(np.repeat(rng.random(rng.integers(3, 12)) < 0.5, 12) + 1e-3)
        return (sound / (sound.std() + 1e-12)).astype(np.float32)


def _excerpt(recording: np.ndarray, speed: float, rng: np.random.Generator) -> np.ndarray:
    """A short recording comes again after a pause."""
    size = fft.next_fast_len(round(LENGTH * speed), real=True)
    if len(recording) < size:
        pause = int(rng.integers(LENGTH // 5))
        recording = np.tile(np.pad(recording, (0, pause)), size // (len(recording) + pause) + 2)
    start = rng.integers(len(recording) - size + 1)
    sound = recording[start : start + size].astype(np.float32)
    sound[:HOP_SAMPLES] *= _FADE
    sound[-HOP_SAMPLES:] *= _FADE[::-1]
    return fft.irfft(fft.rfft(sound)[:BINS], LENGTH) * np.float32(LENGTH / size)
