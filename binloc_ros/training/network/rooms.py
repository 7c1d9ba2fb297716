"""One random head in one random room, and every source in it rendered on its own.

The room is statistical, not geometric: what must be learnt is the spread of all rooms, and this
way a new one costs a few milliseconds.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from binloc_ros.core.frames import FRAME_SAMPLES, HOP_S, HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.training.network.population import RING, TAPS, DrawnHead
from binloc_ros.training.network.sounds import LOOP, LOOP_BINS, LOOP_FRAMES, Sounds, colouring

TALKERS = 7
_NOISES = 2
_TAIL = 10240
_EARLY = 1024
_BAND_STARTS = [1, 3, 5, 7, 9, 11, 13, 16, 19, 22, 25, 28, 32, 36, 40, 45, 50, 56, 62, 70]
_STEP = RING[1] - RING[0]
_HERTZ = fft.rfftfreq(LOOP, 1 / SAMPLE_RATE).astype(np.float32)


@dataclass(frozen=True)
class Stems:
    """Loops that were heard by one head in one room, to be mixed in many ways."""

    head: DrawnHead
    sounds: np.ndarray
    """[sources, LOOP, 2]: `TALKERS` talkers, a diffuse noise, then noises from one direction."""
    power: np.ndarray
    """[sources, LOOP_FRAMES, bands], at the two ears together."""
    azimuth: np.ndarray
    """[TALKERS, LOOP_FRAMES], from the nose."""
    speaking: np.ndarray
    """[TALKERS, LOOP_FRAMES]"""
    turning: bool
    """Whether the head moves, which ties the loops to one clock."""


def render_stems(head: DrawnHead, sounds: Sounds, rng: np.random.Generator, *, thin: bool) -> Stems:
    """Put a head from a `Population` in a new room. `thin` microphones have little bass."""
    room = _Room(head.responses, rng, thin)
    turning = rng.random() < 0.45
    neck = _neck(rng) if turning else np.zeros(LOOP_FRAMES)
    heard, azimuths, speaking = [], [], []
    for _ in range(TALKERS):
        loop, active = sounds.speech(rng)
        walk = _to_and_fro(rng, rng.uniform(10, 60)) if rng.random() < 0.14 else 0
        place = _nearest(rng.uniform(-np.pi, np.pi) - neck + walk)
        heard.append(room.hear(loop, place))
        azimuths.append(RING[place])
        speaking.append(active)
    heard.append(room.surround(sounds.noise(rng), sounds.noise(rng)))
    for _ in range(_NOISES):
        heard.append(room.hear(sounds.noise(rng), np.full(LOOP_FRAMES, rng.integers(len(RING)))))
    power = np.array([_band_power(ears) for ears in heard])
    return Stems(head, np.array(heard), power, np.array(azimuths), np.array(speaking), turning)


class _Room:
    def __init__(self, head: np.ndarray, rng: np.random.Generator, thin: bool) -> None:
        self._head, self._rng = head, rng
        self._anechoic = rng.random() < 0.15
        self._t60_s = rng.uniform(0.15, 1.1)
        self._direct_db = rng.uniform(-3, 14)
        # The microphones, and whatever cut the band on the way to us.
        cutoff = rng.uniform(3400, 7000) if rng.random() < 0.12 else rng.uniform(7200, 9000)
        self._channel = colouring(rng, LOOP_BINS, rng.uniform(0.5, 4))
        self._channel *= np.clip((cutoff - _HERTZ) / 300, 0, 1)
        self._channel *= _HERTZ**2 / (_HERTZ**2 + np.float32(rng.uniform(20, 150) ** 2))
        if thin:
            corner = np.float32(200 * 4 ** rng.random())
            self._channel *= (_HERTZ / np.hypot(_HERTZ, corner)) ** np.float32(rng.uniform(1, 4))
        # What the ears make of sound from all round, above and below.
        field = fft.rfft(head[0, _nearest(_anywhere(rng, 96))], 2 * TAPS)
        covariance = np.einsum("dak,dbk->kab", field, field.conj()) / len(field)
        self._diffuse = np.linalg.cholesky(covariance + 1e-5 * np.eye(2)).astype(np.complex64)

    def hear(self, loop: np.ndarray, place: np.ndarray) -> np.ndarray:
        """[LOOP, 2] at about the loop's own level; `place` indexes `RING` in each frame."""
        rng = self._rng
        dry = fft.rfft(loop)
        spectrum = dry * self._channel * colouring(rng, LOOP_BINS, rng.uniform(0, 3))
        ring = self._head[-1 if rng.random() < 0.3 else 0]
        response = np.zeros((2, _TAIL), np.float32) if self._anechoic else self._echoes(place[0])
        moving = np.ptp(place) > 0
        if not moving:
            response[:, :TAPS] += ring[place[0]]
        heard = fft.irfft(spectrum * fft.rfft(response, LOOP))
        if moving:
            heard += _along(fft.irfft(spectrum), ring, place)
        return (heard * (loop.std() / (heard.std() + 1e-9))).T

    def surround(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """[LOOP, 2]: a diffuse field made of one or two sounds."""
        second = second if self._rng.random() < 0.3 else np.roll(first, LOOP // 3)
        heard = self._scatter(np.stack([first, second]), self._channel)
        return (heard / (heard.std() + 1e-9)).T

    def _echoes(self, place: int) -> np.ndarray:
        """[2, _TAIL]: distinct early reflections, then a diffuse tail."""
        rng = self._rng
        time = np.arange(_TAIL, dtype=np.float32) / SAMPLE_RATE
        decay = (
            np.exp(-6.9 * time / self._t60_s) * np.minimum(time / rng.uniform(0.005, 0.04), 1) ** 2
        )
        damping = colouring(rng, _TAIL // 2 + 1, 2) * np.linspace(
            1, rng.uniform(0.25, 1), _TAIL // 2 + 1
        )
        tail = self._scatter(rng.standard_normal((2, _TAIL), np.float32) * decay, damping)

        count = rng.integers(3, 14)
        azimuth = _anywhere(rng, count)
        # Floor and ceiling echo from the talker's own side, nearer the median plane.
        azimuth[:2] = _flattened(RING[place], rng.uniform(0.4, 1.2, 2))
        delay_s = rng.uniform(0.0015, 0.012 + 0.035 * self._t60_s, count)
        early = np.zeros((2, _EARLY), np.float32)
        for index, delay in zip(_nearest(azimuth), delay_s, strict=True):
            start = int(delay * SAMPLE_RATE)
            gain = np.exp(rng.normal(0, 0.5)) / (0.006 + delay)
            early[:, start : start + TAPS] += gain * self._head[0, index]
        early = fft.irfft(fft.rfft(early) * colouring(rng, _EARLY // 2 + 1, 3))

        energy = 2 * 10 ** (-(self._direct_db + rng.normal(0, 1.5)) / 10)
        early_energy = min(energy * rng.uniform(0.15, 0.75), 2.5)
        tail *= np.sqrt((energy - early_energy) / (tail**2).sum())
        tail[:, :_EARLY] += early * np.sqrt(early_energy / (early**2).sum())
        return tail

    def _scatter(self, independent: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """Two independent signals, made as coherent as a diffuse field is at these ears."""
        spectra = fft.rfft(independent) * gains.astype(np.float32)
        mixing = self._diffuse[np.linspace(0.5, TAPS + 0.5, len(gains)).astype(int)].T
        return fft.irfft(mixing[0] * spectra[0] + mixing[1] * spectra[1])


def _band_power(ears: np.ndarray) -> np.ndarray:
    """[LOOP_FRAMES, 20], roughly, from [LOOP, 2]."""
    hops = ears.T.reshape(2, LOOP_FRAMES, HOP_SAMPLES) * np.hanning(HOP_SAMPLES).astype("f4")
    power = (np.abs(fft.rfft(hops)) ** 2).sum(0)
    return np.add.reduceat(power, _BAND_STARTS, -1)


def _along(loop: np.ndarray, ring: np.ndarray, place: np.ndarray) -> np.ndarray:
    """[2, LOOP]: the direct sound of a moving source, cross-faded from frame to frame."""
    hops = loop.reshape(LOOP_FRAMES, HOP_SAMPLES)
    frames = np.hstack([np.roll(hops, 1, 0), hops]) * np.hanning(FRAME_SAMPLES + 1)[:-1].astype(
        "f4"
    )
    size = 3 * HOP_SAMPLES
    used, which = np.unique(place, return_inverse=True)
    heard = fft.irfft(fft.rfft(frames, size)[:, None] * fft.rfft(ring[used], size)[which])
    thirds = heard.reshape(LOOP_FRAMES, 2, 3, HOP_SAMPLES)
    summed = sum(np.roll(thirds[:, :, third], third - 1, 0) for third in range(3))
    return np.swapaxes(summed, 0, 1).reshape(2, LOOP)


def _neck(rng: np.random.Generator) -> np.ndarray:
    """Head angles [LOOP_FRAMES]: a scan, or turns from leisurely to instant."""
    if rng.random() < 0.25:
        return _to_and_fro(rng, rng.uniform(15, 150))
    angle = np.zeros(LOOP_FRAMES)
    for half in np.split(angle, 2):
        turn = np.radians(rng.uniform(-1, 1) * rng.choice([30, 30, 60, 150]))
        step = np.radians(rng.choice([60, 120, 250, 500, 9000, 9000])) * HOP_S
        frame = np.arange(len(half))
        out, back = frame - rng.integers(0, 40), rng.integers(75, len(half)) - frame
        half[:] = np.sign(turn) * np.clip(np.minimum(out, back) * step, 0, abs(turn))
    return angle


def _to_and_fro(rng: np.random.Generator, speed_deg_s: float) -> np.ndarray:
    """Angles [LOOP_FRAMES] that go out and back at a steady speed."""
    frame = np.roll(np.arange(LOOP_FRAMES), rng.integers(LOOP_FRAMES))
    return np.radians(speed_deg_s) * HOP_S * np.abs(frame - LOOP_FRAMES / 2)


def _anywhere(rng: np.random.Generator, count: int | np.integer) -> np.ndarray:
    """Azimuths that sound like directions drawn from a sphere, with its poles thinned."""
    return _flattened(rng.uniform(-np.pi, np.pi, count), rng.normal(0, 0.55, count))


def _flattened(azimuth: np.ndarray, elevation: np.ndarray) -> np.ndarray:
    """The azimuth on the horizon that lies on the same cone of confusion."""
    sideways = np.sin(azimuth) * np.cos(elevation)
    return np.arctan2(sideways, np.copysign(np.sqrt(1 - sideways**2), np.cos(azimuth)))


def _nearest(azimuth: np.ndarray) -> np.ndarray:
    return np.rint((azimuth - RING[0]) / _STEP).astype(int) % len(RING)
