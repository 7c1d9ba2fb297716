"""Sounds that are not speech, made from nothing. Each is `LENGTH` samples long."""

import numpy as np
from scipy import fft

from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE

FRAMES = 400
LENGTH = FRAMES * HOP_SAMPLES
BINS = LENGTH // 2 + 1

_TIME = np.arange(LENGTH, dtype=np.float32) / SAMPLE_RATE
_CYCLE = 4096


def synthesise(rng: np.random.Generator) -> np.ndarray:
    """A sound of any of the kinds below."""
    kinds = _hiss, _machine, _impacts, _tones, _siren, _chirps, _chirps, _calls, _calls, _calls
    return kinds[rng.integers(len(kinds))](rng)


def colouring(rng: np.random.Generator, bins: int, spread_db: float, knots: int = 10) -> np.ndarray:
    """Gains [bins] that wander smoothly with frequency, faster at the low end."""
    gains = 10 ** (rng.normal(0, spread_db, knots) / 20)
    return np.interp(np.arange(bins), np.linspace(0, 1, knots) ** 2 * bins, gains).astype("f4")


def envelope(rng: np.random.Generator, knots: int | np.integer, spread_db: float) -> np.ndarray:
    """Gains [LENGTH] that wander with time."""
    return between(10 ** (rng.normal(0, spread_db, knots) / 20))


def between(values: np.ndarray) -> np.ndarray:
    """[LENGTH]: straight lines through evenly spaced values."""
    ramp = np.linspace(0, 1, -(-LENGTH // len(values)), endpoint=False, dtype=np.float32)
    start = values.astype(np.float32)[:, None]
    return (start + ramp * (np.roll(start, -1) - start)).ravel()[:LENGTH]


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """As likely in one octave as in another."""
    return float(low * (high / low) ** rng.random())


def white(rng: np.random.Generator) -> np.ndarray:
    """At unit power."""
    return (rng.random(LENGTH, np.float32) - np.float32(0.5)) * np.float32(12**0.5)


def _hiss(rng: np.random.Generator) -> np.ndarray:
    """Fans, taps, wind, traffic and rustling."""
    return _shaped(rng, white(rng)) * envelope(rng, rng.integers(2, 45), rng.exponential(3))


def _machine(rng: np.random.Generator) -> np.ndarray:
    """Mains hum, servos, engines and cleaners: a buzz that may rev, stumble, rasp and stop."""
    pitch = log_uniform(rng, 15, 900) * envelope(rng, rng.integers(2, 18), rng.exponential(1.2))
    buzz = _buzz(rng, pitch * envelope(rng, 600, rng.exponential(0.15)))
    rasp = white(rng) * (np.abs(buzz) if rng.random() < 0.5 else 1) * log_uniform(rng, 0.01, 3)
    return _shaped(rng, buzz + rasp) * envelope(rng, rng.integers(2, 30), rng.exponential(3))


def _impacts(rng: np.random.Generator) -> np.ndarray:
    """Claps, knocks and steps when they are few; rain and rattles when they are many."""
    count = int(log_uniform(rng, 2, 3000 if rng.random() < 0.4 else 30))
    hits = np.zeros(LENGTH, np.float32)
    hits[rng.integers(LENGTH, size=count)] = np.exp(rng.normal(0, 0.8, count))
    decay = np.exp(-np.minimum(_TIME[:6000] / log_uniform(rng, 5e-4, 0.1), 30))
    ring = white(rng)[:6000] * decay
    return _shaped(rng, fft.irfft(fft.rfft(hits) * fft.rfft(ring, LENGTH)))


def _tones(rng: np.random.Generator) -> np.ndarray:
    """Beeps, chimes and bells."""
    sound = white(rng) * 1e-3
    count = rng.integers(1, 8)
    ratios = np.arange(1, count + 1) if rng.random() < 0.5 else np.exp(2 * rng.random(count))
    for _ in range(rng.integers(1, 10)):
        time = _TIME[: int(log_uniform(rng, 600, 30000))]
        partials = (log_uniform(rng, 100, 2000) * ratios).astype("f4")
        note = rng.random(count, "f4") @ np.sin(np.outer(partials, 2 * np.pi * time))
        start = rng.integers(LENGTH - len(time))
        sound[start : start + len(time)] += note * np.exp(-time * rng.exponential(4))
    return sound


def _calls(rng: np.random.Generator) -> np.ndarray:
    """Creatures and hinges: one cry, again and again, through resonances that never move."""
    frames, gap = int(log_uniform(rng, 5, 130)), log_uniform(rng, 3, 120)
    contour = np.exp(np.polyval(rng.normal(0, log_uniform(rng, 0.02, 0.3), 3), _across(frames)))
    swell = (1 - _across(frames) ** 2) ** log_uniform(rng, 0.1, 2)
    swell *= np.exp(-rng.exponential(0.8) * _across(frames))
    pitch, level = np.ones(2 * FRAMES), np.zeros(2 * FRAMES)
    start = rng.integers(40)
    while start < FRAMES:
        pitch[start : start + frames] = contour * np.exp(rng.normal(0, 0.05))
        level[start : start + frames] = swell * np.exp(rng.normal(0, 0.3))
        start += frames + int(gap * np.exp(rng.normal(0, 0.3)))
    trill = np.sin(2 * np.pi * log_uniform(rng, 5, 70) * _TIME) * rng.choice([0, rng.random()])
    hertz = log_uniform(rng, 220, 3500) if rng.random() < 0.7 else log_uniform(rng, 25, 220)
    buzz = _buzz(rng, hertz * between(pitch[:FRAMES]) * (1 + rng.exponential(0.03) * trill))
    sound = (buzz + white(rng) * log_uniform(rng, 0.01, 4)) * (1 + trill)
    return _shaped(rng, sound * between(level[:FRAMES]))


def _chirps(rng: np.random.Generator) -> np.ndarray:
    """Birds and squeaks when they are few and high; bubbles and drips when they are many."""
    sound = _hiss(rng)
    sound *= log_uniform(rng, 0.003, 0.5) / sound.std()
    hertz, length = log_uniform(rng, 250, 5000), log_uniform(rng, 150, 3000)
    bend, spread = rng.normal(0, 0.25, 3), log_uniform(rng, 0.05, 0.7)
    for _ in range(int(log_uniform(rng, 0.1, 2) * LENGTH / length)):
        time = _across(int(length * np.exp(rng.normal(0, 0.3)))).astype("f4")
        pitch = hertz * np.exp(np.polyval((bend + rng.normal(0, spread, 3)).astype("f4"), time))
        start = rng.integers(LENGTH - len(time))
        tone = np.sin(np.cumsum(pitch.clip(max=7900) * np.float32(2 * np.pi / SAMPLE_RATE)))
        sound[start : start + len(time)] += tone * (1 - time**2) * np.exp(rng.normal(0, 0.7))
    return sound


def _siren(rng: np.random.Generator) -> np.ndarray:
    """Alarms and whistles, which sweep or alternate."""
    sweep = np.sin(2 * np.pi * (log_uniform(rng, 0.1, 8) * _TIME + rng.random()))
    sweep = np.tanh(log_uniform(rng, 0.5, 20) * sweep) * rng.uniform(0.03, 0.5)
    buzz = _buzz(rng, log_uniform(rng, 350, 2500) * np.exp(sweep))
    return _shaped(rng, buzz + white(rng) * log_uniform(rng, 0.003, 0.5))


def _across(count: int) -> np.ndarray:
    return np.linspace(-1, 1, count)


def _buzz(rng: np.random.Generator, hertz: np.ndarray) -> np.ndarray:
    """Random harmonics of a pitch that may move, at unit power."""
    harmonics = np.arange(1, 512)
    strengths = np.exp(rng.normal(0, rng.uniform(0, 1.2), 511)) * harmonics ** -rng.uniform(0, 1.8)
    strengths = strengths * np.exp(1j * rng.uniform(0, rng.uniform(0, 7), 511))
    audible = harmonics <= max(7500 / hertz.mean(), 1)
    cycle = fft.irfft([0, *(strengths * audible)], _CYCLE).astype("f4")
    phase = (np.cumsum(hertz, dtype=float) * (_CYCLE / SAMPLE_RATE)).astype(int)
    return cycle[phase % _CYCLE] / cycle.std()


def _shaped(rng: np.random.Generator, sound: np.ndarray) -> np.ndarray:
    tilt = (1 + np.arange(BINS, dtype="f4") / 800) ** np.float32(-rng.uniform(-0.2, 1.2))
    resonances = colouring(rng, BINS, rng.uniform(2, 9), int(rng.integers(5, 40)))
    return fft.irfft(fft.rfft(sound.astype("f4")) * tilt * resonances)
