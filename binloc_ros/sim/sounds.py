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
        self._measured: dict[tuple[int, int], tuple[float, np.ndarray]] = {}

    def read(self, hop: int, out: np.ndarray, speaking: np.ndarray, audible: np.ndarray) -> None:
        """Add the samples from this hop on to `out` [hops, 160], and mark the flags [hops]."""
        first, stop = hop * HOP_SAMPLES, (hop + len(out)) * HOP_SAMPLES
        samples = np.zeros(out.size)
        for index in range(bisect_right(self._ends, first), bisect_left(self._starts, stop)):
            sound, start = self._sounds[index], self._starts[index]
            gain, is_audible = self._measure(sound, start % HOP_SAMPLES)
            ours, theirs = _overlap(start - first, len(sound), len(samples))
            samples[ours] += gain * sound[theirs].astype(float)
            ours, theirs = _overlap(start // HOP_SAMPLES - hop, len(is_audible), len(out))
            speaking[ours] = True
            audible[ours] |= is_audible[theirs]
        out += samples.reshape(out.shape)

    def _measure(self, sound: np.ndarray, lead: int) -> tuple[float, np.ndarray]:
        """The gain of a sound that starts `lead` samples into a hop, and its audible hops."""
        key = id(sound), lead  # Many utterances may share one sound, which is never copied.
        if key not in self._measured:
            padding = lead, -(lead + len(sound)) % HOP_SAMPLES
            power = np.square(np.pad(sound.astype(float), padding)).reshape(-1, HOP_SAMPLES).mean(1)
            audible = power > _AUDIBLE * power.max()
            self._measured[key] = self._level / np.sqrt(power[audible].mean()), audible
        return self._measured[key]


def _overlap(offset: int, length: int, size: int) -> tuple[slice, slice]:
    """Where a run that starts at `offset` meets a window: as slices of the window and the run."""
    start = max(offset, 0)
    stop = max(min(offset + length, size), start)
    return slice(start, stop), slice(start - offset, stop - offset)


def noise_loop(noise: Noise, random: np.random.Generator) -> np.ndarray:
    """float32 [n]: one period of a noise, at its level."""
    sound = _synthesise(noise.sound, random) if isinstance(noise.sound, str) else noise.sound
    rms = np.sqrt(np.mean(np.square(sound, dtype=float)))
    return (sound.astype(float) * amplitude(noise.level_db) / rms).astype(np.float32)


def loop_at_ears(loop: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """float32 [n, 2]: a loop heard through `responses` [directions, 2, taps], all at once.

    Each direction plays the loop from another point, so that many of them make a diffuse field.
    """
    starts = (np.arange(len(responses)) * (np.sqrt(5) - 1) / 2 * len(loop)).astype(int)
    taps = ((starts[:, None] + np.arange(responses.shape[-1])) % len(loop)).ravel()
    combined = [np.bincount(taps, responses[:, ear].ravel(), len(loop)) for ear in range(2)]
    spectra = fft.rfft(np.array([loop, *combined], np.float32))
    ears = fft.irfft(spectra[0] * spectra[1:], len(loop)) / len(responses) ** 0.5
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
