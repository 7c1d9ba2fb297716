"""One random head in one random room, and every source in it rendered on its own."""

from copy import deepcopy
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import fft

from binloc_ros.core.frames import HOP_S, HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.hearing.votes import BAND_EDGES
from binloc_ros.sim.head_filters import HeadFilters
from binloc_ros.sim.render import Renderer
from binloc_ros.sim.scene import Room
from binloc_ros.sim.sounds import loop_at_ears
from binloc_ros.training.network.noises import BINS, FRAMES, LENGTH, colouring, log_uniform
from binloc_ros.training.network.population import RING, DrawnHead
from binloc_ros.training.network.sounds import Sounds

TALKERS, NOISES = 5, 4
_RESPONSE_HOPS = 70
_STEP = RING[1] - RING[0]
_HERTZ = fft.rfftfreq(LENGTH, 1 / SAMPLE_RATE).astype(np.float32)
_EDGES = np.arange(FRAMES + 1)
_WINDOW = np.hanning(HOP_SAMPLES).astype(np.float32)


@dataclass(frozen=True)
class Stems:
    """What one head heard of each source in one room, to be mixed in many ways."""

    expected: np.ndarray
    familiar: bool
    sounds: np.ndarray
    """[sources, LENGTH, 2]: `TALKERS` talkers, `NOISES` noises, and then a diffuse noise."""
    power: np.ndarray
    """[sources, FRAMES, VOTE_BANDS], at the two ears together."""
    azimuth: np.ndarray
    """[TALKERS + NOISES, FRAMES], from the nose."""
    speaking: np.ndarray
    """[TALKERS, FRAMES]"""
    turning: bool
    """Whether the head moves, which ties the sources to one clock."""
    early: np.ndarray
    """[TALKERS, LENGTH, 2], if asked for: each talker with only the first 50 ms of the room."""
    hardness: np.ndarray = field(default_factory=lambda: np.full(NOISES, 0.7))
    """From 0 to 1: how much each noise has lately been taken for a talker."""


def render_stems(
    head: DrawnHead, sounds: Sounds, rng: np.random.Generator, *, to_separate: bool = False
) -> Stems:
    """Put a head from a `Population` in a new room. Fewer turn if it is `to_separate` them."""
    filters, room, channel = HeadFilters(head.head, len(RING)), _room(rng), _channel(rng)
    turning = rng.random() < (0.2 if to_separate else 0.5)
    yaw = rng.uniform(-np.pi, np.pi) + _in_steps(_neck(rng) if turning else 0.0 * _EDGES)

    def coloured(sound: np.ndarray) -> np.ndarray:
        return fft.irfft(fft.rfft(sound) * channel * colouring(rng, BINS, rng.uniform(0, 3)))

    talk = [sounds.speech(rng) for _ in range(TALKERS)]
    heard: list[np.ndarray] = []
    azimuths, early = [], []
    for sound in [*(sound for sound, _ in talk), *(sounds.noise(rng) for _ in range(NOISES))]:
        position, height_m = _place(room, rng)
        if len(heard) == TALKERS and turning:  # A servo.
            position = position * np.exp(1j * (yaw - yaw[0]))
        aimed = room and replace(room, directivity=room.directivity * log_uniform(rng, 1, 2))
        same_tail = deepcopy(rng)
        renderer, played = Renderer(filters, aimed, rng, height_m), coloured(sound)
        ears = renderer.push(played, position, yaw)
        gain = sound.std() / (ears.std() + 1e-9)
        if to_separate and len(heard) < TALKERS:
            renderer = Renderer(filters, aimed, same_tail, height_m, early_only=True)
            early.append(gain * renderer.push(played, position, yaw))
        heard.append(gain * ears)
        azimuths.append(_apparent(position * np.exp(-1j * yaw), height_m)[:-1])
    ears = loop_at_ears(coloured(sounds.noise(rng)), filters.ring(int(rng.integers(8, 25))))
    heard.append(ears / (ears.std() + 1e-9))

    stems, speaking = np.array(heard, np.float32), np.array([active for _, active in talk])
    power = np.array([band_power(ears) for ears in stems])
    places, clean = np.array(azimuths), np.array(early, np.float32)
    return Stems(head.expected, head.familiar, stems, power, places, speaking, turning, clean)


def responses(head: DrawnHead, rng: np.random.Generator, places: int) -> np.ndarray:
    """[places, 2, samples]: to the near ear in a new room, with its first 50 ms and with all."""
    filters, room, found = HeadFilters(head.head, len(RING)), _room(rng), []
    click, yaw = np.zeros(_RESPONSE_HOPS * HOP_SAMPLES, np.float32), np.zeros(_RESPONSE_HOPS + 1)
    click[HOP_SAMPLES] = 1
    for _ in range(places):
        position, height_m = _place(room, rng)
        renderers = (
            Renderer(filters, room, deepcopy(rng), height_m, early_only=True),
            Renderer(filters, room, rng, height_m),
        )
        ears = np.array([each.push(click, position[0] + yaw, yaw) for each in renderers])
        found.append(ears[..., int(position[0].imag < 0)])
    return np.array(found, np.float32)


def band_power(ears: np.ndarray) -> np.ndarray:
    """[hops, VOTE_BANDS], roughly, from [160 * hops, 2]."""
    spectra = fft.rfft(ears.T.reshape(2, -1, HOP_SAMPLES) * _WINDOW)
    return np.add.reduceat((spectra.real**2 + spectra.imag**2).sum(0), BAND_EDGES[:-1] // 2 + 1, -1)


def _room(rng: np.random.Generator) -> Room | None:
    """From a cupboard to a hall, or none. The head may be near a hard wall, or over a table."""
    if rng.random() < 0.14:
        return None
    scale = log_uniform(rng, 3.2, 7) if rng.random() < 0.7 else rng.uniform(7, 14)
    size = np.array([*scale * rng.uniform(0.75, 1.3, 2), rng.uniform(2.3, max(3, 0.5 * scale))])
    at = np.array([*size[:2] * rng.uniform(0.2, 0.8, 2), rng.uniform(0.5, 1.7)])
    near_wall = None
    if rng.random() < 0.3:
        at[0], near_wall = rng.uniform(0.2, 0.9), rng.uniform(0.6, 0.97)
    return Room(
        size_m=tuple(size),
        t60_s=log_uniform(rng, 0.15, 0.75) * (scale / 4.5) ** 0.7,
        head_position_m=tuple(at),
        near_wall=near_wall,
        table_m=rng.uniform(0.15, 0.5) * (rng.random() < 0.2),
        directivity=log_uniform(rng, 1.3, 10),
        softness=rng.uniform(0, 0.5) * (rng.random() < 0.6),
    )


def _place(room: Room | None, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """A source's x + iy at the edges of the hops, and its height above the ears. Some walk."""
    while True:
        is_near = rng.random() < 0.06
        distance = rng.uniform(0.25, 0.6) if is_near else log_uniform(rng, 0.8, 4)
        walk = (
            _in_steps(_to_and_fro(rng, rng.uniform(10, 70))) if rng.random() < 0.1 else 0 * _EDGES
        )
        position = distance * np.exp(1j * (rng.uniform(-np.pi, np.pi) + walk))
        height_m = distance * np.tan(rng.uniform(-0.35, 0.7)) * (rng.random() < 0.15)
        if room is None:
            return position, height_m
        at = room.head + np.column_stack([position.real, position.imag, height_m + 0 * walk])
        if ((at > 0.1) & (at < np.subtract(room.size_m, 0.1))).all():
            return position, height_m


def _apparent(seen: np.ndarray, height_m: float) -> np.ndarray:
    """The azimuth on the horizon that lies on the same cone of confusion."""
    return np.arctan2(seen.imag, np.copysign(np.hypot(seen.real, height_m), seen.real))


def _channel(rng: np.random.Generator) -> np.ndarray:
    """Gains [BINS]: the microphones, and whatever cut the band on the way to us."""
    cutoff = rng.uniform(3400, 7000) if rng.random() < 0.1 else rng.uniform(7200, 9000)
    gains = colouring(rng, BINS, rng.uniform(0.5, 4)) * np.clip((cutoff - _HERTZ) / 300, 0, 1)
    gains *= _HERTZ**2 / (_HERTZ**2 + np.float32(rng.uniform(20, 150) ** 2))
    if rng.random() < 0.25:  # Bass is the easiest sign of speech, and some ears have none.
        corner = np.float32(log_uniform(rng, 200, 800))
        gains *= (_HERTZ / np.hypot(_HERTZ, corner)) ** np.float32(rng.uniform(1, 4))
    return gains


def _neck(rng: np.random.Generator) -> np.ndarray:
    """Head angles at the edges of the hops: a scan, or turns from leisurely to instant."""
    if rng.random() < 0.15:
        return _to_and_fro(rng, rng.uniform(15, 100))
    angle, start = np.zeros(FRAMES + 1), rng.integers(10, 70)
    while start < FRAMES:
        turn = np.radians(rng.uniform(-1, 1) * rng.choice([30, 30, 30, 60, 120]))
        step = np.radians(rng.choice([60, 120, 250, 500, 9000, 9000, 9000])) * HOP_S
        angle += np.sign(turn) * np.clip((_EDGES - start) * step, 0, abs(turn))
        start += int(abs(turn) / step) + rng.integers(40, 110)
    return angle


def _to_and_fro(rng: np.random.Generator, speed_deg_s: float) -> np.ndarray:
    """Angles at the edges of the hops that go out and back at a steady speed."""
    return np.radians(speed_deg_s) * HOP_S * np.abs(_EDGES - rng.integers(FRAMES))


def _in_steps(angle: np.ndarray) -> np.ndarray:
    """Each new angle costs a response, so none is finer than the head's own."""
    return np.rint(angle / _STEP) * _STEP
