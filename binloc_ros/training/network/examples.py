"""Batches of cues and the answers to them, mixed afresh from a changing stock of rooms."""

from collections import deque
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from scipy import ndimage

from binloc_ros.core.angles import AZIMUTH_STEP, lateral
from binloc_ros.core.frames import HOP_SAMPLES
from binloc_ros.core.hearing.network_layers import STRIDE
from binloc_ros.core.hearing.spectral_cues import BAND_INPUTS, BANDS, SpectralCues
from binloc_ros.core.hearing.votes import LATERAL_COUNT, VOTES
from binloc_ros.training.network.population import Population
from binloc_ros.training.network.rooms import TALKERS, Stems, render_stems
from binloc_ros.training.network.sounds import LOOP, LOOP_FRAMES, Sounds

_TALKER_COUNT_SHARES = (0.16, 0.2, 0.27, 0.31, 0.06)
_NOISE_CHANCES = (0.3, 0.14, 0.1)
_HOLD_FRAMES = 7
"""A talker counts as heard for this long from each sound."""
_STOCK = 96


@dataclass(frozen=True)
class Batch:
    """Every `STRIDE`th frame of some scenes."""

    bands: np.ndarray
    """[BANDS, steps, scenes, BAND_INPUTS]"""
    votes: np.ndarray
    """[steps, scenes, LATERAL_COUNT, VOTES]"""
    familiar: np.ndarray
    """[scenes]"""
    talkers: np.ndarray
    """[steps, scenes, 2, LATERAL_COUNT]: speaking talkers by lateral angle, in front and behind."""


class Examples:
    """An endless, seeded source of batches. One room in `thin_every` is heard without bass."""

    def __init__(
        self, heads: Population, sounds: Sounds, rng: np.random.Generator, thin_every: int = 0
    ) -> None:
        self._heads, self._sounds, self._rng = heads, sounds, rng
        self._thin = cycle([turn == 1 for turn in range(thin_every)] or [False])
        self._stock: deque[Stems] = deque(maxlen=_STOCK)
        self._microphone_noise = rng.standard_normal((4 * LOOP, 2), np.float32)
        for _ in range(_STOCK // 4):
            self._restock()

    def batch(self, scenes: int, frames: int) -> Batch:
        """`scenes` new mixtures of `frames` frames each, heard from a fresh start."""
        self._restock()
        steps = frames // STRIDE
        batch = Batch(
            np.empty((BANDS, steps, scenes, BAND_INPUTS), np.float32),
            np.empty((steps, scenes, LATERAL_COUNT, VOTES), np.float32),
            np.empty(scenes, np.float32),
            np.empty((steps, scenes, 2, LATERAL_COUNT), np.float32),
        )
        for scene in range(scenes):
            stems = self._stock[self._rng.integers(len(self._stock))]
            samples, azimuth, speaking = self._mix(stems, frames)
            head = stems.head
            bands, votes = SpectralCues(head.expected, familiar=head.familiar).push(samples)
            kept = slice(self._rng.integers(STRIDE), None, STRIDE)
            batch.bands[:, :, scene] = bands[kept].swapaxes(0, 1)
            batch.votes[:, scene] = votes[kept]
            batch.familiar[scene] = head.familiar
            batch.talkers[:, scene] = _answer(azimuth[:, kept], speaking[:, kept])
        return batch

    def _mix(self, stems: Stems, frames: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Samples [160 * frames, 2]; each talker's azimuth, and whether they can be heard.

        A talker is heard while they speak and are the loudest thing in some band. Asking for more
        would teach the network to guess from memory, and memory misleads once the head has turned.
        """
        rng = self._rng
        count = rng.choice(len(_TALKER_COUNT_SHARES), p=_TALKER_COUNT_SHARES)
        noises = np.flatnonzero(
            rng.random(len(_NOISE_CHANCES)) < (_NOISE_CHANCES if count else 0.5)
        )
        sources = np.concatenate([rng.permutation(TALKERS)[:count], TALKERS + noises])
        levels_db = np.concatenate([rng.normal(0, 3, count), rng.uniform(-25, 4, len(noises))])
        starts = np.resize(rng.integers(LOOP_FRAMES, size=1 if stems.turning else 8), len(sources))

        start = rng.integers(3 * LOOP)
        hiss_db = -rng.uniform(25, 70) if rng.random() < 0.6 else -120
        samples = self._microphone_noise[start : start + frames * HOP_SAMPLES] * _gain(hiss_db)
        for source, start, level_db in zip(sources, starts, levels_db, strict=True):
            _add(samples, stems.sounds[source], start, level_db)
        if rng.random() < 0.02:
            ceiling = np.abs(samples).max() * rng.uniform(0.2, 0.8)
            samples.clip(-ceiling, ceiling, out=samples)

        times = (starts[:, None] + np.arange(frames)) % LOOP_FRAMES
        power = stems.power[sources[:, None], times] * 10 ** (levels_db[:, None, None] / 10)
        talkers = sources[:count, None], times[:count]
        heard = stems.speaking[talkers] & (power[:count] > 0.7 * power.sum(0)).any(-1)
        held = ndimage.maximum_filter1d(
            heard, _HOLD_FRAMES, mode="constant", origin=_HOLD_FRAMES // 2
        )
        return samples, stems.azimuth[talkers], held

    def _restock(self) -> None:
        head = self._heads.draw(self._rng)
        self._stock.append(render_stems(head, self._sounds, self._rng, thin=next(self._thin)))


def _answer(azimuth: np.ndarray, speaking: np.ndarray) -> np.ndarray:
    """Each talker [talkers, frames] shared between the two lateral angles on either side."""
    position = (lateral(azimuth) + np.pi / 2) / AZIMUTH_STEP
    share = np.maximum(0, 1 - np.abs(position[..., None] - np.arange(LATERAL_COUNT)))
    in_front = (1 + np.sign(np.cos(azimuth).round(6))) / 2
    sides = np.stack([in_front, 1 - in_front], -1) * speaking[..., None]
    return sides.transpose(1, 2, 0) @ share.swapaxes(0, 1)


def _add(samples: np.ndarray, loop: np.ndarray, frame: int | np.integer, level_db: float) -> None:
    head = loop[frame * HOP_SAMPLES :][: len(samples)]
    samples[: len(head)] += head * _gain(level_db)
    samples[len(head) :] += loop[: len(samples) - len(head)] * _gain(level_db)


def _gain(level_db: float) -> np.float32:
    return np.float32(10 ** (level_db / 20))
