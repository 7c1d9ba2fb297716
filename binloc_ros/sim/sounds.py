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
        self._measured: dict[int, tuple[float, float]] = {}

    def read(self, first: int, out: np.ndarray, speaking: np.ndarray, audible: np.ndarray) -> None:
        """Add the samples from number `first` on to `out` [n], and mark the flags [hops]."""
        stop = first + len(out)
        for index in range(bisect_right(self._ends, first), bisect_left(self._starts, stop)):
            sound, offset = self._sounds[index], self._starts[index] - first
            part = sound[max(-offset, 0) : len(out) - offset]
            if len(part):
                rms, loudest = self._measure(index)
                gain, begin = self._level / rms, max(offset, 0)
                out[begin : begin + len(part)] += gain * part
                hops = slice(begin // HOP_SAMPLES, -(-(begin + len(part)) // HOP_SAMPLES))
                speaking[hops] = True
                audible[hops] |= _hop_power(out)[hops] > _AUDIBLE * loudest * gain**2

    def _measure(self, index: int) -> tuple[float, float]:
        """An utterance's RMS without its pauses, and the power of its loudest hop."""
        if index not in self._measured:
            sound = self._sounds[index].astype(float)
            power = _hop_power(np.pad(sound, (0, -len(sound) % HOP_SAMPLES)))
            self._measured[index] = power[power > _AUDIBLE * power.max()].mean() ** 0.5, power.max()
        return self._measured[index]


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
    return loop.take(np.arange(first, first + count), axis=0, mode="wrap")


def _hop_power(samples: np.ndarray) -> np.ndarray:
    hops = samples.reshape(-1, HOP_SAMPLES)
    return np.einsum("ij,ij->i", hops, hops) / HOP_SAMPLES


def _synthesise(kind: str, random: np.random.Generator) -> np.ndarray:
    hertz = fft.rfftfreq(_LOOP_SAMPLES, 1 / SAMPLE_RATE)
    shape = np.ones_like(hertz) if kind == "white" else np.maximum(hertz, 50) ** -0.5
    if kind == "hum":
        harmonic = np.abs((hertz + 50) % 100 - 50) < 0.05
        shape *= np.where(harmonic & (hertz > 0), 100 / (1 + hertz / 1000), 1)
    return fft.irfft(shape * fft.rfft(random.standard_normal(_LOOP_SAMPLES)))
