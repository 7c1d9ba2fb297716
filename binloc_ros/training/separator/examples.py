"""Mixtures with one talker to be drawn out, and directions as rough as a tracker's."""

from collections import deque
from typing import NamedTuple

import numpy as np
from scipy import signal

from binloc_ros.core.angles import lateral
from binloc_ros.core.frames import HOP_SAMPLES
from binloc_ros.core.kernels import aligned_zeros, kernel
from binloc_ros.core.separation import cues
from binloc_ros.core.separation.cells import BANDS, BINS, HOP
from binloc_ros.core.separation.steering import APART, NO_RIVAL, steering_table
from binloc_ros.core.separation.stft import spectra_of
from binloc_ros.training.network.population import Population
from binloc_ros.training.network.rooms import NOISES, TALKERS, Stems, render_stems
from binloc_ros.training.network.sounds import Sounds

SCENES, FRAMES = 10, 150
_STOCK, _SCENES_PER_ROOM = 160, 90
_TALKER_SHARES = 0.24, 0.56, 0.2
_NOISE_CHANCES = 0.72, 0.1, 0.05
"""Of scenes with one, two and three talkers; and of a noise from one direction in each."""


class Batch(NamedTuple):
    """Some scenes. All begin with the axes [scenes, frames]."""

    cues: np.ndarray
    """[BANDS * BAND_CUES]"""
    signals: np.ndarray
    """[SIGNALS, 2, BINS], without the beams."""
    target: np.ndarray
    """The lateral angle that the separator is told."""
    near: np.ndarray
    clean: np.ndarray
    """[2, BINS]: the talker at the near ear, with the first 50 ms of the room."""


class _Room(NamedTuple):
    """`Stems` in the separator's frames."""

    table: np.ndarray
    sounds: np.ndarray
    early: np.ndarray
    lateral: np.ndarray
    power: np.ndarray
    """[sources, frames], over the last half second."""
    turning: bool

    @staticmethod
    def of(stems: Stems) -> "_Room":
        sounds, early = (np.array([*map(spectra_of, each)]) for each in (stems.sounds, stems.early))
        frames = slice(HOP // HOP_SAMPLES, None, HOP // HOP_SAMPLES)
        power = signal.lfilter([0.02], [1, -0.98], stems.power.sum(-1))[:, frames]
        angles = lateral(stems.azimuth[:, frames])
        return _Room(steering_table(stems.expected), sounds, early, angles, power, stems.turning)


class Examples:
    """An endless, seeded source of batches. It begins with a stock of so many `rooms`."""

    def __init__(
        self, heads: Population, sounds: Sounds, rng: np.random.Generator, rooms: int = 24
    ) -> None:
        self._heads, self._sounds, self._rng = heads, sounds, rng
        self._stock: deque[_Room] = deque(maxlen=_STOCK)
        self._rooms_due = float(rooms)
        self._hiss = spectra_of(rng.standard_normal((3 * FRAMES * HOP, 2), np.float32))

    def batch(self) -> Batch:
        """New mixtures, each heard from a fresh start."""
        self._rooms_due += SCENES / _SCENES_PER_ROOM
        while self._rooms_due >= 1:
            head = self._heads.draw(self._rng)
            stems = render_stems(head, self._sounds, self._rng, to_separate=True)
            self._stock.append(_Room.of(stems))
            self._rooms_due -= 1
        batch = Batch(
            np.empty((SCENES, FRAMES, BANDS * cues.BAND_CUES), np.float32),
            np.empty((SCENES, FRAMES, cues.SIGNALS, 2, BINS), np.float32),
            np.empty((SCENES, FRAMES)),
            np.empty((SCENES, FRAMES), np.int64),
            np.empty((SCENES, FRAMES, 2, BINS), np.float32),
        )
        for scene in zip(*batch, strict=True):
            self._fill(Batch(*scene))
        return batch

    def _fill(self, scene: Batch) -> None:
        rng = self._rng
        room = self._stock[rng.integers(len(self._stock))]
        sources, gains, tracked = self._cast(room)
        starts = rng.integers(room.power.shape[1] - FRAMES + 1, size=1 if room.turning else 8)
        starts = np.resize(starts, len(sources))
        hiss = 10 ** (-rng.uniform(30, 80) / 20)
        ears = self._hiss[rng.integers(FRAMES) :][:FRAMES] * np.float32(hiss)
        for source, start, gain in zip(sources, starts, gains, strict=True):
            _add(room.sounds[source, start : start + FRAMES].reshape(-1), gain, ears.reshape(-1))

        times = starts[:tracked, None] + np.arange(FRAMES)
        late = np.maximum(times - rng.integers(4), 0)
        told = self._roughly(room.lateral[sources[:tracked, None], late])
        rival = np.full(FRAMES, NO_RIVAL)
        if tracked > 1:
            power = room.power[sources[1:tracked, None], times[1:]] * gains[1:tracked, None] ** 2
            found = rng.integers(50) * (rng.random() < 0.3)
            rival[found:] = np.choose(power.argmax(0), told[1:])[found:]
        scene.target[:] = told[0]
        describe(ears, room.table, told[0], rival, scene.signals, scene.cues, scene.near)
        np.multiply(room.early[sources[0], times[0], scene.near], gains[0], out=scene.clean)

    def _cast(self, room: _Room) -> tuple[np.ndarray, np.ndarray, int]:
        """The stems to mix, the target first; their gains; and how many the tracker has found."""
        rng, wanted = self._rng, 1 + self._rng.choice(3, p=_TALKER_SHARES)
        target, *others = rng.permutation(TALKERS)
        apart = np.abs(room.lateral[others] - room.lateral[target]).mean(1) > APART
        sources = [target, *np.compress(apart, others)[: wanted - 1]]
        levels_db, tracked = [0, *rng.normal(0, 4, len(sources) - 1)], len(sources)
        if tracked > 1 and rng.random() < 0.1:  # One of them is silent for now.
            levels_db[rng.integers(2)] = -200
        if rng.random() < _NOISE_CHANCES[wanted - 1]:
            sources.append(TALKERS + rng.integers(NOISES))
            levels_db.append(rng.uniform(-10, 4))
        if rng.random() < 0.25:
            sources.append(TALKERS + NOISES)
            levels_db.append(rng.uniform(-30, -3))
        if tracked > 1 and rng.random() < 0.08:
            tracked -= 1
        return np.array(sources), (10 ** (np.array(levels_db) / 20)).astype(np.float32), tracked

    def _roughly(self, angles: np.ndarray) -> np.ndarray:
        """With a bias and a slow wander, which both grow toward the sides."""
        rng = self._rng
        wander = signal.lfilter([0.005], [1, -0.97], rng.standard_normal(angles.shape))
        error = rng.uniform(0.3, 1.5) * (rng.normal(0, 0.035, (len(angles), 1)) + wander)
        return np.arcsin(np.clip(np.sin(angles) + error, -1, 1))


def describe(ears: np.ndarray, table: np.ndarray, *by_frame: np.ndarray) -> None:
    """`cues.describe` from a fresh start. It reads the first two of `by_frame`, and fills three."""
    _describe(aligned_zeros(1, cues.MEMORY), ears, table, *by_frame)


@kernel
def _describe(
    memory: np.ndarray, ears: np.ndarray, table: np.ndarray, target: np.ndarray, rival: np.ndarray,
    signals: np.ndarray, out: np.ndarray, near: np.ndarray,
) -> None:  # fmt: skip
    for i in range(len(ears)):
        cues.describe(memory[0], ears[i], table, target[i], rival[i], signals[i], out[i])
        near[i] = memory[0].near


@kernel
def _add(source: np.ndarray, gain: np.float32, total: np.ndarray) -> None:
    for i in range(len(total)):
        total[i] += gain * source[i]
