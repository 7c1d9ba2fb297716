"""Dry sounds for training: speech with its labels, and many things that are not speech.

Every sound is a loop of `LOOP` samples, so that it may be cut anywhere and convolved circularly.
"""

from collections.abc import Sequence

import numpy as np
from scipy import fft, signal

from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE

LOOP_FRAMES = 256
LOOP = LOOP_FRAMES * HOP_SAMPLES
LOOP_BINS = LOOP // 2 + 1

_TIME = np.arange(LOOP, dtype=np.float32) / SAMPLE_RATE
_SPEECH_SPEEDS = ((20, 17), (25, 23), (1, 1), (23, 25), (17, 20))
_NOISE_SPEEDS = ((2, 1), (3, 2), (6, 5), (1, 1), (4, 5), (2, 3))
_SPEAKING_RANGE = 10 ** (-32 / 10)


class Sounds:
    """Draws loops from recordings at 16 kHz, played at several speeds, and from scratch."""

    def __init__(self, speech: Sequence[np.ndarray], noise: Sequence[np.ndarray] = ()) -> None:
        self._speech = _at_speeds(speech, _SPEECH_SPEEDS)
        self._noise = _at_speeds(noise, _NOISE_SPEEDS)

    def speech(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A talker at about unit power, and whether they speak in each frame."""
        loop = _excerpt(self._speech, rng) * _envelope(rng, 6, 2.0)
        if rng.random() < 0.3:
            silent = np.arange(LOOP_FRAMES) < rng.integers(20, 230)
            loop *= _between(1.0 - np.roll(silent, rng.integers(LOOP_FRAMES)))
        power = (loop.reshape(LOOP_FRAMES, -1) ** 2).mean(1)
        return loop, power > max(power.max(), 4.0) * _SPEAKING_RANGE

    def noise(self, rng: np.random.Generator) -> np.ndarray:
        """Something that is not a talker, at unit power."""
        if self._noise and rng.random() < 0.33:
            loop = _excerpt(self._noise, rng)
        else:
            loop = (_hiss, _machine, _machine, _impacts, _tones)[rng.integers(5)](rng)
        if rng.random() < 0.25:  # It comes and goes.
            loop = loop * _between(np.repeat(rng.random(rng.integers(3, 12)) < 0.5, 12) + 1e-3)
        return _unit(loop)


def colouring(rng: np.random.Generator, bins: int, spread_db: float, knots: int = 10) -> np.ndarray:
    """Gains [bins] that wander smoothly with frequency, faster at the low end."""
    gains = 10 ** (rng.normal(0, spread_db, knots) / 20)
    return np.interp(np.arange(bins), np.linspace(0, 1, knots) ** 2 * bins, gains).astype("f4")


def _hiss(rng: np.random.Generator) -> np.ndarray:
    """Fans, wind, traffic and rustling."""
    return _shaped(rng, _white(rng)) * _envelope(rng, rng.integers(2, 30), rng.exponential(4))


def _machine(rng: np.random.Generator) -> np.ndarray:
    """Mains hum, servos and engines: a buzz that may rev, stumble, rasp and stop."""
    pitch = _log_uniform(rng, 15, 900) * _envelope(rng, rng.integers(2, 12), rng.exponential(1.2))
    pitch *= _envelope(rng, 400, rng.exponential(0.15))
    harmonics = np.arange(1, 512)
    strengths = np.exp(rng.normal(0, rng.uniform(0, 1.2), 511)) * harmonics ** -rng.uniform(0, 1.2)
    strengths = strengths * np.exp(1j * rng.uniform(0, rng.uniform(0, 7), 511))
    cycle = fft.irfft([0, *(strengths * (harmonics * pitch.mean() < 7500))], 8192).astype("f4")
    buzz = _unit(cycle[(np.cumsum(pitch, dtype=float) * 8192 / SAMPLE_RATE).astype(int) % 8192])
    rasp = _white(rng) * (np.abs(buzz) if rng.random() < 0.5 else 1) * _log_uniform(rng, 0.01, 1.5)
    return _shaped(rng, buzz + rasp) * _envelope(rng, rng.integers(2, 20), rng.exponential(3))


def _impacts(rng: np.random.Generator) -> np.ndarray:
    """Claps, knocks and steps when they are few; rain and rattles when they are many."""
    count = int(_log_uniform(rng, 1, 2000 if rng.random() < 0.5 else 20))
    hits = np.zeros(LOOP, np.float32)
    hits[rng.integers(LOOP, size=count)] = np.exp(rng.normal(0, 1, count))
    ring = _white(rng)[:4000] * np.exp(
        -np.minimum(_TIME[:4000] / _log_uniform(rng, 5e-4, 0.06), 30)
    )
    return _shaped(rng, fft.irfft(fft.rfft(hits) * fft.rfft(ring, LOOP)))


def _tones(rng: np.random.Generator) -> np.ndarray:
    """Beeps, chimes and tunes."""
    loop = _white(rng) * 1e-3
    for _ in range(rng.integers(1, 10)):
        time = _TIME[: int(_log_uniform(rng, 600, 16000))]
        partials = _log_uniform(rng, 100, 3000) * np.arange(1, rng.integers(2, 8))
        note = rng.random(len(partials)) @ np.sin(np.outer(partials, 2 * np.pi * time).astype("f4"))
        start = rng.integers(LOOP - len(time))
        loop[start : start + len(time)] += note * np.exp(-time * rng.exponential(5))
    return loop


def _shaped(rng: np.random.Generator, loop: np.ndarray) -> np.ndarray:
    tilt = (1 + np.arange(LOOP_BINS, dtype="f4") / 500) ** np.float32(-rng.uniform(-0.2, 1.2))
    resonances = colouring(rng, LOOP_BINS, rng.uniform(2, 9), int(rng.integers(5, 40)))
    return fft.irfft(fft.rfft(loop) * tilt * resonances)


def _white(rng: np.random.Generator) -> np.ndarray:
    return rng.standard_normal(LOOP, np.float32)


def _envelope(rng: np.random.Generator, knots: int | np.integer, spread_db: float) -> np.ndarray:
    return _between(10 ** (rng.normal(0, spread_db, knots) / 20))


def _between(values: np.ndarray) -> np.ndarray:
    """A loop that moves in straight lines through evenly spaced values."""
    ramp = np.linspace(0, 1, -(-LOOP // len(values)), endpoint=False, dtype=np.float32)
    start = values.astype(np.float32)[:, None]
    return (start + ramp * (np.roll(start, -1) - start)).ravel()[:LOOP]


def _excerpt(recordings: Sequence[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    recording = recordings[int(rng.integers(len(recordings)))]
    start = rng.integers(max(1, len(recording) - LOOP))
    loop = np.resize(recording[start : start + LOOP], LOOP)
    fade = np.linspace(0, 1, HOP_SAMPLES, dtype=np.float32)
    loop[:HOP_SAMPLES] *= fade
    loop[-HOP_SAMPLES:] *= fade[::-1]
    return loop


def _at_speeds(
    recordings: Sequence[np.ndarray], speeds: Sequence[tuple[int, int]]
) -> list[np.ndarray]:
    return [_unit(signal.resample_poly(x - x.mean(), *by)) for x in recordings for by in speeds]


def _unit(loop: np.ndarray) -> np.ndarray:
    return (loop / (loop.std() + 1e-12)).astype(np.float32)


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())
