"""Voices as a separator leaves them: through some head and room, with traces of other sounds.

Most speakers were recorded once, so their microphone would give them away. Hence every example has
another colour, band and floor of noise. And a speaker who is played faster or slower counts as
another person, who shares that microphone.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np
from scipy import fft

from binloc_ros.core.voices.features import BANDS, HOP, band_power, describe
from binloc_ros.training.network.noises import log_uniform
from binloc_ros.training.network.population import Population
from binloc_ros.training.network.rooms import responses
from binloc_ros.training.network.sounds import Sounds

SPEEDS = 1.0, 0.9, 1.1, 0.81, 1.21
EXAMPLES = 192
_FRAMES, _SHORTEST = 127, 46
_LENGTH = (_FRAMES + 1) * HOP
_NEW_TAKES, _TAKES, _ROOMS, _NOISES = 48, 8192, 1500, 600
"""Rendering costs more than learning, so each take serves a few times, in other company."""
_COLOUR_DB = 3.5


class Examples:
    """An endless, seeded source of batches. Voice `k` is speaker `k // len(speeds)`."""

    def __init__(
        self,
        speakers: Sequence[np.ndarray],
        heads: Population,
        sounds: Sounds,
        rng: np.random.Generator,
        speeds: Sequence[float] = SPEEDS,
    ) -> None:
        self._speakers, self._speeds = speakers, speeds
        self._heads, self._sounds, self._rng = heads, sounds, rng
        shares = np.repeat([len(speech) ** 0.5 for speech in speakers], len(speeds))
        self._shares, self.voices = shares / shares.sum(), len(shares)
        self._rooms: deque[np.ndarray] = deque(maxlen=_ROOMS)
        self._noises: deque[np.ndarray] = deque(maxlen=_NOISES)
        self._takes: deque[tuple[int, np.ndarray]] = deque(maxlen=_TAKES)
        self._batches = 0

    def batch(self, frames: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Features [EXAMPLES, frames, BANDS] of one to two seconds, and whose voice each is."""
        rng = self._rng
        self._restock()
        frames = frames or _SHORTEST + 2 * int(rng.integers(_SHORTEST // 2))
        voices, takes = zip(*self._some(self._takes), strict=True)
        own, noise = self._cut(takes, frames), self._cut(self._some(self._noises), frames)
        other = np.roll(own, 1, 0) * self._levels(0.35, -14, 2)
        other += noise * (self._levels(0.3, -20, 0) + self._levels(0.7, -40, -20))
        power = self._separated(own, other)
        power *= self._colours() * self._wandering(frames, 4, 2.0)[..., None]
        level = power.mean((1, 2), keepdims=True) * self._levels(1.0, -3, 5)
        return describe(power, level + np.float32(1e-9)), np.array(voices)

    def _restock(self) -> None:
        rng = self._rng
        if self._batches % 8 == 0 or self._batches < _ROOMS // 12:
            for early, whole in responses(self._heads.draw(rng), rng, 4):
                left = np.float32(min(log_uniform(rng, 0.1, 1.5), 1))
                self._rooms.append(fft.rfft(early + left * (whole - early), _LENGTH))
            self._noises.append(_at_unit_level(self._sounds.noise(rng)[:_LENGTH]))
        self._batches += 1
        for voice in rng.choice(self.voices, _NEW_TAKES, p=self._shares):
            self._takes.append((voice, self._take(voice)))

    def _take(self, voice: int) -> np.ndarray:
        """The band power of a stretch of this voice, in one of the rooms."""
        rng, (speaker, speed) = self._rng, divmod(voice, len(self._speeds))
        speech = self._speakers[speaker]
        size = fft.next_fast_len(round(_LENGTH * self._speeds[speed]), real=True)
        start = rng.integers(max(len(speech) - size, 0) + 1)
        spectrum = fft.rfft(np.resize(speech[start : start + size].astype(np.float32), size))
        room = self._rooms[rng.integers(len(self._rooms))]
        # A slow voice has nothing at the top, which must not give its speed away.
        spectrum = np.pad(spectrum, (0, max(len(room) - len(spectrum), 0)), "reflect")
        return _at_unit_level(fft.irfft(spectrum[: len(room)] * room))

    def _separated(self, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        """A rough mask takes out much of the `other` sound, and some of the talker with it."""
        rng, mixture = self._rng, own + other
        doubt = np.exp(1.5 * rng.standard_normal((EXAMPLES, own.shape[1] // 2, 16), np.float32))
        doubt = doubt.repeat(BANDS // 16, 2).repeat(2, 1) * self._levels(1.0, -12, 0)
        mask = own / (own + other * doubt + np.float32(1e-9))
        return mixture * mask * mask

    def _colours(self) -> np.ndarray:
        """Gains [EXAMPLES, 1, BANDS]: other microphones, some of which lack bass or treble."""
        rng, bands = self._rng, np.arange(BANDS, dtype=np.float32)
        low = rng.uniform(-10, 16, (EXAMPLES, 1)) * (rng.random((EXAMPLES, 1)) < 0.3)
        high = BANDS - rng.uniform(0, 28, (EXAMPLES, 1)) * (rng.random((EXAMPLES, 1)) < 0.2)
        outside = np.maximum(low - bands, 0) + np.maximum(bands - high, 0)
        gains = self._wandering(BANDS, 7, _COLOUR_DB) * np.exp(-0.4 * outside)
        return gains.astype(np.float32)[:, None]

    def _wandering(self, size: int, knots: int, spread_db: float) -> np.ndarray:
        """Smooth gains in power [EXAMPLES, size]."""
        places = np.linspace(0, knots - 1, size)
        between = np.maximum(1 - np.abs(places - np.arange(knots)[:, None]), 0)
        gains_db = self._rng.normal(0, spread_db, (EXAMPLES, knots)) @ between
        return (10 ** (gains_db / 10)).astype(np.float32)

    def _levels(self, share: float, lowest_db: float, highest_db: float) -> np.ndarray:
        """Gains in power [EXAMPLES, 1, 1], which are zero for all but this `share`."""
        gains = 10 ** (self._rng.uniform(lowest_db, highest_db, (EXAMPLES, 1, 1)) / 10)
        return (gains * (self._rng.random(gains.shape) < share)).astype(np.float32)

    def _some(self, stock: deque) -> list:
        return [stock[k] for k in self._rng.integers(len(stock), size=EXAMPLES)]

    def _cut(self, takes: Sequence[np.ndarray], frames: int) -> np.ndarray:
        starts = self._rng.integers(_FRAMES - frames + 1, size=EXAMPLES)
        return np.array([take[k : k + frames] for take, k in zip(takes, starts, strict=True)])


def _at_unit_level(sound: np.ndarray) -> np.ndarray:
    power = band_power(sound)
    return power / (power.mean() + np.float32(1e-12))
