"""What each source emits, before it reaches the head."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

import numpy as np
from scipy import fft

from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.sim.scene import Noise, Talker

_AUDIBLE = 1e-3
"""A hop counts as audible within 30 dB of its utterance's loudest."""
_LOOP_SAMPLES = 10 * SAMPLE_RATE


def amplitude(level_db: float) -> float:
    """Decibels as a factor."""
    return 10 ** (level_db / 20)


class Voice:
    """A talker's utterances along a time line, each at the talker's level."""

    def __init__(self, talker: Talker) -> None:
        speech = sorted(talker.speech, key=lambda utterance: utterance.start_s)
        self._level = amplitude(talker.level_db)
        self._sounds = [utterance.sound for utterance in speech]
        self._starts = [round(utterance.start_s * SAMPLE_RATE) for utterance in speech]
        ends = (start + len(sound) for start, sound in zip(self._starts, self._sounds, strict=True))
        self._ends = list(accumulate(ends, max))
        self._playing: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def read(self, hop: int, out: np.ndarray, speaking: np.ndarray, audible: np.ndarray) -> None:
        """Add the samples from this hop on to `out` [hops, 160], and mark the flags [hops]."""
        first, stop = hop * HOP_SAMPLES, (hop + len(out)) * HOP_SAMPLES
        due = range(bisect_right(self._ends, first), bisect_left(self._starts, stop))
        self._playing = {index: self._playing.get(index) or self._place(index) for index in due}
        for index, (samples, is_audible) in self._playing.items():
            offset = self._starts[index] // HOP_SAMPLES - hop
            theirs = slice(max(-offset, 0), len(out) - offset)
            ours = slice(max(offset, 0), max(offset + len(samples), 0))
            out[ours] += samples[theirs]
            speaking[ours] = True
            audible[ours] |= is_audible[theirs]

    def _place(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """An utterance as whole hops [hops, 160], and which of them are audible."""
        sound, lead = self._sounds[index], self._starts[index] % HOP_SAMPLES
        padding = lead, -(lead + len(sound)) % HOP_SAMPLES
        hops = np.pad(sound.astype(float), padding).reshape(-1, HOP_SAMPLES)
        power = np.square(hops).mean(1)
        audible = power > _AUDIBLE * power.max()
        return (hops * self._level / np.sqrt(power[audible].mean())).astype(np.float32), audible


def noise_loop(noise: Noise, random: np.random.Generator) -> np.ndarray:
    """float32 [n]: one period of a noise, at its level."""
    sound = _synthesise(noise.sound, random) if isinstance(noise.sound, str) else noise.sound
    return (sound * amplitude(noise.level_db) / np.sqrt(np.mean(sound**2.0))).astype(np.float32)


def loop_at_ears(loop: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """float32 [n, 2]: a loop heard through `responses` [directions, 2, taps], all at once.

    Each direction plays the loop from another point, so that many of them make a diffuse field.
    """
    combined = np.zeros((2, len(loop)))
    for index, response in enumerate(responses):
        start = int(index * (np.sqrt(5) - 1) / 2 * len(loop))
        np.add.at(combined.T, (start + np.arange(response.shape[-1])) % len(loop), response.T)
    ears = fft.irfft(fft.rfft(loop) * fft.rfft(combined), len(loop)) / np.sqrt(len(responses))
    return np.ascontiguousarray(ears.T, np.float32)


def read_loop(loop: np.ndarray, first: int, count: int) -> np.ndarray:
    """`count` samples of an endless repetition of `loop`, from number `first` on."""
    first %= len(loop)
    if first + count <= len(loop):
        return loop[first : first + count]
    return loop.take(np.arange(first, first + count), axis=0, mode="wrap")


def _synthesise(kind: str, random: np.random.Generator) -> np.ndarray:
    hertz = fft.rfftfreq(_LOOP_SAMPLES, 1 / SAMPLE_RATE)
    shape = np.ones_like(hertz) if kind == "white" else np.maximum(hertz, 50) ** -0.5
    if kind == "hum":
        harmonic = np.abs((hertz + 50) % 100 - 50) < 0.05
        shape *= np.where(harmonic & (hertz > 0), 100 / (1 + hertz / 1000), 1)
    return fft.irfft(shape * fft.rfft(random.standard_normal(_LOOP_SAMPLES)))
