"""Batches of cues and the answers to them, mixed afresh from a changing stock of rooms."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from binloc_ros.core.angles import AZIMUTH_STEP, lateral
from binloc_ros.core.frames import HOP_SAMPLES
from binloc_ros.core.hearing.spectra import Spectra
from binloc_ros.core.hearing.spectral_cues import BAND_INPUTS, BANDS, STRIDE, Cues, SpectralCues
from binloc_ros.core.hearing.votes import LATERAL_COUNT, LATERALS, VOTES
from binloc_ros.training.network.noises import FRAMES, LENGTH
from binloc_ros.training.network.population import Population
from binloc_ros.training.network.rooms import NOISES, TALKERS, Stems, band_power, render_stems
from binloc_ros.training.network.sounds import Sounds

_HOLD_FRAMES = 7
"""A talker counts as heard for this long from each sound."""
_NEAR = np.radians(11.0)
_STOCK = 192
_EASIEST = 0.12
"""A noise that never fools the network is still mixed in this often, against one that does."""
_SECONDS_PER_ROOM = 64
"""So much is mixed before another room is rendered."""


class Mix(NamedTuple):
    """What a batch holds."""

    scenes: int
    frames: int
    talker_shares: tuple[float, ...]
    """Of scenes with no talker, with one, and so on."""
    noise_chances: tuple[float, ...]
    """Of a noise from one direction, in each of those."""


SHORT = Mix(26, 60, (0.14, 0.24, 0.24, 0.34, 0.04), (0.85, 0.75, 0.25, 0.06, 0.06))
"""For telling talkers apart from a cold start."""
LONG = Mix(6, 280, (0.18, 0.4, 0.23, 0.16, 0.03), (0.95, 0.85, 0.4, 0.15, 0.1))
"""For telling talkers from other sounds, which takes longer."""


class Batch(NamedTuple):
    """Some scenes. All but `familiar` begin with the axes [steps, scenes]."""

    bands: Any
    votes: Any
    voters: Any
    talkers: Any
    """[2, LATERAL_COUNT]: those who can be heard, by lateral angle, in front and behind."""
    clear: Any
    """[LATERAL_COUNT]: 1 at the angles that are near no talker, heard or not."""
    noisy: Any
    """[LATERAL_COUNT]: 1 at those of them that are near a noise."""
    speech: Any
    """[VOTE_BANDS]: the talkers' share of each band's power."""
    familiar: Any
    """[scenes]"""


class Examples:
    """An endless, seeded source of batches. It begins with a stock of so many `rooms`."""

    def __init__(
        self, heads: Population, sounds: Sounds, rng: np.random.Generator, rooms: int = 8
    ) -> None:
        self._heads, self._sounds, self._rng = heads, sounds, rng
        self._stock: deque[Stems] = deque(maxlen=_STOCK)
        self._rooms_due = float(rooms)
        self._hiss = rng.standard_normal((2 * LENGTH, 2), np.float32)
        self._hiss_power = band_power(self._hiss).mean(0)
        self._noises: list[tuple[Stems, int] | None] = []

    def batch(self, mix: Mix) -> Batch:
        """New mixtures, each heard from a fresh start."""
        self._rooms_due += mix.scenes * mix.frames / 100 / _SECONDS_PER_ROOM
        while self._rooms_due >= 1:
            self._stock.append(render_stems(self._heads.draw(self._rng), self._sounds, self._rng))
            self._rooms_due -= 1
        hardness = _EASIEST + np.concatenate([stems.hardness for stems in self._stock])
        self._noises = []
        *by_step, familiar = zip(
            *(self._scene(hardness / hardness.sum(), mix) for _ in range(mix.scenes)), strict=True
        )
        stacked = (np.ascontiguousarray(np.stack(part, 1), np.float32) for part in by_step)
        return Batch(*stacked, np.array(familiar, np.float32))  # type: ignore[call-arg]

    def fooled(self, false_talkers: np.ndarray) -> None:
        """Take how much each scene of the last batch had a talker where its noise was."""
        for noise, false in zip(self._noises, false_talkers, strict=True):
            if noise:
                stems, index = noise
                stems.hardness[index] += 0.35 * (min(false, 1) - stems.hardness[index])

    def _scene(self, noise_shares: np.ndarray, mix: Mix) -> Batch:
        """A talker is heard while they speak and are the loudest thing in some band.

        Asking for more would teach the network to guess from memory, and memory misleads once the
        head has turned.
        """
        rng, frames = self._rng, mix.frames
        stems, sources, gains, count = self._cast(noise_shares, mix)
        starts = rng.integers(FRAMES - frames + 1, size=1 if stems.turning else 8)
        starts = np.resize(starts, len(sources))
        hiss = _gain(-rng.uniform(25, 70) if rng.random() < 0.7 else -120)
        samples = self._hiss[rng.integers(LENGTH) :][: frames * HOP_SAMPLES] * hiss
        for source, start, gain in zip(sources, starts, gains, strict=True):
            samples += stems.sounds[source, start * HOP_SAMPLES :][: len(samples)] * gain
        if rng.random() < 0.02:
            ceiling = np.abs(samples).max() * rng.uniform(0.2, 0.8)
            samples.clip(-ceiling, ceiling, out=samples)
        cues = SpectralCues(stems.expected, familiar=stems.familiar).push(Spectra().push(samples))

        times, kept = starts[:, None] + np.arange(frames), slice(STRIDE - 1, None, STRIDE)
        power = stems.power[sources[:, None], times] * gains[:, None, None] ** 2
        total = power.sum(0) + self._hiss_power * hiss**2
        heard = stems.speaking[sources[:count, None], times[:count]]
        heard &= (power[:count] > 0.7 * total).any(-1)
        held = ndimage.maximum_filter1d(
            heard, _HOLD_FRAMES, mode="constant", origin=_HOLD_FRAMES // 2
        )
        placed = sources < TALKERS + NOISES
        azimuth = stems.azimuth[sources[placed, None], times[placed, kept]]
        near = np.abs(np.sin(azimuth)[..., None] - np.sin(LATERALS)) < _NEAR * np.cos(
            LATERALS
        ).clip(0.5)
        clear = ~near[:count].any(0)
        return Batch(
            *as_tensors(cues),
            _answer(azimuth[:count], held[:, kept]),
            clear,
            clear & near[count:].any(0),
            (power[:count].sum(0) / total).reshape(-1, STRIDE, total.shape[1]).mean(1),
            stems.familiar,
        )

    def _cast(
        self, noise_shares: np.ndarray, mix: Mix
    ) -> tuple[Stems, np.ndarray, np.ndarray, int]:
        """A room; the stems to mix, talkers first, and their gains; and how many are talkers."""
        rng = self._rng
        count = int(rng.choice(len(mix.talker_shares), p=mix.talker_shares))
        sources, levels_db = list(rng.permutation(TALKERS)[:count]), list(rng.normal(0, 2.5, count))
        if count > 1 and rng.random() < 0.25:  # A quiet talker is still a talker.
            levels_db[-1] -= rng.uniform(4, 15)
        if rng.random() < mix.noise_chances[count]:
            room, noise = divmod(int(rng.choice(len(noise_shares), p=noise_shares)), NOISES)
            self._noises.append((self._stock[room], noise))
            for other in range(1 + (rng.random() < 0.12)):
                sources.append(TALKERS + (noise + other) % NOISES)
                levels_db.append(rng.uniform(-15, 4))
        else:
            room = int(rng.integers(len(self._stock)))
            self._noises.append(None)
        if rng.random() < 0.35 or not sources:
            sources.append(TALKERS + NOISES)
            levels_db.append(rng.uniform(-28, 5))
        return self._stock[room], np.array(sources), _gain(np.array(levels_db)), count


def as_tensors(cues: Cues) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One scene's `bands`, `votes` and `voters`, each with the steps first and the inputs last."""
    by_angle = cues.votes[..., :LATERAL_COUNT].swapaxes(1, 2)
    return cues.bands.reshape(-1, BANDS, BAND_INPUTS), by_angle[..., :VOTES], by_angle[..., VOTES:]


def _answer(azimuth: np.ndarray, speaking: np.ndarray) -> np.ndarray:
    """Each talker [talkers, steps] shared between the two lateral angles on either side."""
    position = (lateral(azimuth) + np.pi / 2) / AZIMUTH_STEP
    share = np.maximum(0, 1 - np.abs(position[..., None] - np.arange(LATERAL_COUNT)))
    in_front = (1 + np.sign(np.cos(azimuth).round(6))) / 2
    sides = np.stack([in_front, 1 - in_front], -1) * speaking[..., None]
    return sides.transpose(1, 2, 0) @ share.swapaxes(0, 1)


def _gain(level_db: Any) -> Any:
    return np.float32(10 ** (level_db / 20))
