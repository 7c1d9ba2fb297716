"""A robot speaks and turns its head, in a room with noises and a visitor who comes and goes."""

from typing import NamedTuple

import numpy as np
from scipy import fft, signal

from binloc_ros.core.frames import HOP_S, HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.sim.head_filters import HeadFilters, head_filters
from binloc_ros.sim.render import Renderer
from binloc_ros.sim.room import DIRECTIONS
from binloc_ros.sim.scene import Room
from binloc_ros.sim.sounds import amplitude, loop_at_ears, read_loop
from binloc_ros.training.network import noises
from binloc_ros.training.network.noises import colouring, log_uniform
from binloc_ros.training.network.sounds import Sounds

HOPS = 1600
LENGTH = HOPS * HOP_SAMPLES
_TIME_S = np.arange(HOPS + 1) * HOP_S
_FADE = np.linspace(0, 1, 80, dtype=np.float32)


class EchoScene(NamedTuple):
    """All are float32 at 16 kHz. The ears hear the sum of the last three, which are [n, 2]."""

    reference: np.ndarray
    dry: np.ndarray
    """What the visitor says."""
    echo: np.ndarray
    visitor: np.ndarray
    noise: np.ndarray


def draw(measured: Head, sounds: Sounds, rng: np.random.Generator) -> EchoScene:
    """Real robots differ from the filter's model in many ways, and so do these."""
    head = head_filters(measured)
    room = None
    if rng.random() < 0.93:
        size = rng.uniform(3.5, 9), rng.uniform(3, 7), rng.uniform(2.4, 3.5)
        at = tuple(np.multiply(size, rng.uniform(0.15, 0.85, 3)))
        room = Room(size, log_uniform(rng, 0.2, 0.95), at, softness=rng.uniform(0, 0.4))
    yaw, turns = _turns(rng)
    played = _robot(sounds, rng)
    echo = _echo(_distorted(played, rng), head, room, yaw, turns, rng)
    echo *= amplitude(rng.triangular(-8, 18, 33)) / (echo.std() + 1e-9) * played.std()

    dry = _talk(sounds, rng, (0.25, 5), rng.uniform(1, 5), rng.exponential(3))
    dry *= rng.random() < 0.85
    place = np.full(HOPS + 1, rng.uniform(0.7, 2.2) * np.exp(2j * np.pi * rng.random()))
    visitor = Renderer(head, room, rng).push(dry * np.float32(abs(place[0])), place, 0 * yaw)
    level = np.float32(amplitude(-30))
    parts = (level * part for part in (echo, visitor, _noise(head, sounds, yaw, rng)))
    return EchoScene(_as_told(played, rng) * 2 * level, dry, *parts)


def _talk(
    sounds: Sounds, rng: np.random.Generator, lengths_s: tuple, pause_s: float, start_s: float
) -> np.ndarray:
    """Excerpts at about unit power, with silence between."""
    talk, at = np.zeros(LENGTH, np.float32), round(start_s * SAMPLE_RATE)
    while at < LENGTH:
        said, size = sounds.talk.draw(rng), round(log_uniform(rng, *lengths_s) * SAMPLE_RATE)
        said = said[rng.integers(max(len(said) - size, 0) + 1) :][:size].astype(np.float32)
        if len(said) > len(_FADE):
            said[: len(_FADE)] *= _FADE
            said[-len(_FADE) :] *= _FADE[::-1]
        talk[at : at + len(said)] = said[: LENGTH - at] * amplitude(rng.normal(0, 2))
        at += len(said) + round(rng.exponential(pause_s) * SAMPLE_RATE)
    return talk


def _robot(sounds: Sounds, rng: np.random.Generator) -> np.ndarray:
    played = _talk(sounds, rng, (1, 8), log_uniform(rng, 0.1, 0.8), rng.uniform(0, 0.3))
    if rng.random() < 0.12:  # Music and signals.
        at = rng.integers(LENGTH - noises.LENGTH)
        played[at : at + noises.LENGTH] = sounds.noise(rng)
    if rng.random() < 0.3:  # A synthesiser's pauses are silent.
        power = np.square(played).reshape(HOPS, -1).mean(1)
        is_open = np.repeat(np.convolve(power > 3e-3, np.ones(3), "same") > 0, HOP_SAMPLES)
        played = played * signal.lfilter([0.02], [1, -0.98], is_open).round(4).astype(np.float32)
    return played


def _distorted(played: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """An amplifier that saturates or clips, perhaps after a tone control, and a small cone."""
    kind, sound = rng.random(), played
    if rng.random() < 0.25:
        sound = _coloured(sound, 3, rng)
    limit = np.float32(amplitude(rng.uniform(9, 24)))
    if kind < 0.45:
        bias = np.float32(rng.normal(0, 0.15))
        sound = limit * (np.tanh(sound / limit + bias) - np.tanh(bias))
    elif kind < 0.6:
        sound = sound.clip(-limit, limit)
    elif kind < 0.8:
        share = sound / (np.abs(sound).max() + 1e-9)
        sound = sound * (1 + share * (rng.normal(0, 0.15) + share * rng.normal(-0.1, 0.15)))
    if rng.random() < 0.15:  # Somebody turns the volume up, down or off.
        change = amplitude(rng.normal(0, 6)) * (rng.random() < 0.8)
        sound = sound * np.where(np.arange(LENGTH) > rng.integers(LENGTH), change, 1)
    return _coloured(sound, 4, rng) if rng.random() < 0.6 else sound.astype(np.float32)


def _coloured(sound: np.ndarray, spread_db: float, rng: np.random.Generator) -> np.ndarray:
    gains = colouring(rng, 33, spread_db)
    sound = np.convolve(sound, np.roll(fft.irfft(gains), 32))[:LENGTH]
    cut = signal.butter(2, log_uniform(rng, 40, 400), "high", fs=SAMPLE_RATE)
    return signal.lfilter(*cut, sound + 1e-9).astype(np.float32)


def _turns(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The head's yaw at the edges of the hops, and how many turns it has made by then."""
    times, angles = [0.0], [0.0]
    while rng.random() < 0.62:
        start_s, angle = times[-1] + rng.uniform(0.5, 6), angles[-1] + rng.normal(0, 0.7)
        times += [start_s, start_s + 0.1 + abs(angle - angles[-1]) / log_uniform(rng, 0.6, 3)]
        angles += [angles[-1], angle]
    return np.interp(_TIME_S, times, angles), np.interp(_TIME_S, times, np.arange(len(times)) // 2)


def _echo(
    sound: np.ndarray, head: HeadFilters, room: Room | None, yaw: np.ndarray, turns: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:  # fmt: skip
    azimuth = rng.normal(0, 0.2) if rng.random() < 0.6 else rng.uniform(-np.pi, np.pi)
    place = np.full(HOPS + 1, log_uniform(rng, 0.2, 1.5) * np.exp(1j * azimuth))
    place *= np.exp(1j * yaw * (rng.random() < 0.25))  # On the head.
    height_m = -rng.uniform(0, 0.4)
    echo = Renderer(head, room, rng, height_m).push(sound, place, yaw)
    if turns.any() and rng.random() < 0.6:  # In a real room a turn changes the reverberation too.
        share = np.repeat(np.sin(np.pi / 2 * turns[:-1]) ** 2, HOP_SAMPLES).astype(np.float32)
        echo += share[:, None] * (
            Renderer(head, room, rng, height_m).push(sound, place, yaw) - echo
        )
    return echo


def _noise(
    head: HeadFilters, sounds: Sounds, yaw: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Steady noise from all round; perhaps a sound from one side; perhaps a servo."""
    slope = np.maximum(np.arange(noises.BINS, dtype=np.float32), 200) ** -rng.uniform(0.1, 1)
    steady = fft.irfft(fft.rfft(noises.white(rng)) * slope * colouring(rng, noises.BINS, 3))
    loop = loop_at_ears(steady / steady.std(), head.ring(DIRECTIONS))
    noise = read_loop(loop * np.float32(amplitude(rng.triangular(-55, -22, -5))), 0, LENGTH)
    for when in np.ones(HOPS, bool), np.diff(yaw) != 0:
        if rng.random() < 0.2:
            loop = loop_at_ears(sounds.noise(rng), head.responses(rng.uniform(-3, 3, 1)))
            gain = np.repeat(when * amplitude(rng.uniform(-25, -3)), HOP_SAMPLES).astype(np.float32)
            noise = noise + gain[:, None] * read_loop(loop, 0, LENGTH)
    return noise + np.float32(amplitude(-52)) * rng.standard_normal(noise.shape, np.float32)


def _as_told(played: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The reference: ahead of the sound, perhaps on a clock of its own, perhaps with a skip."""
    told = np.pad(played[rng.integers(60, 200) :], (0, 200))[:LENGTH]
    if rng.random() < 0.3:
        told = signal.resample(told, LENGTH + rng.choice([-64, -48, -32, -16, 16, 32, 48, 64]))
    if rng.random() < 0.1:
        at = rng.integers(LENGTH)
        told = np.concatenate([told[:at], told[at + round(log_uniform(rng, 2, 2000)) :]])
    return told.astype(np.float32)
