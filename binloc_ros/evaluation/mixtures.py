"""The virtual listener of May, Ma and Brown (section 3): talkers mixed, and cut into chunks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from binloc_ros.core.angles import AZIMUTHS, wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.sim.render import spatialise

CHUNK_SAMPLES = SAMPLE_RATE // 2
HALF_SAMPLES = CHUNK_SAMPLES // 2
FRONTAL = np.radians(np.arange(-60.0, 61.0, 5.0))
"""Where the paper's talkers stand."""
TURNS = np.radians([angle for angle in range(-30, 31, 5) if angle])
"""The random turns. They land on measured directions, as blending would thin a room's echoes."""
_SEPARATION = np.radians(10.0 - 1e-3)
_WIDEST_GAP = np.radians(30.0 + 1e-3)
_HISS = 1e-3
_NOISE_SOURCES = 12


@dataclass(frozen=True, eq=False)
class Condition:
    """One cell of a table."""

    head: Head
    talkers: int
    azimuths: np.ndarray
    """Where they may stand."""
    snr_db: float | None = None
    """Of all the talkers together against diffuse noise, at the ears; None for no noise."""


@dataclass(frozen=True, eq=False)
class Trial:
    """One 500 ms chunk, which starts with the head at 0."""

    mixture: int
    """The same for chunks of the same sentences and places."""
    azimuth: np.ndarray
    """[talkers]: the truth."""
    still: np.ndarray
    """float32 [8000, 2]: what the ears hear if the head stays."""
    random_turn: float
    """The turn to make half-way through, if the listener asks for one."""
    _head: Head
    _speech: np.ndarray
    """[talkers, n]: up to the chunk's end, from as far back as still echoes."""
    _background: np.ndarray
    _turned: dict[float, np.ndarray] = field(default_factory=dict)

    def turned(self, angle: float) -> np.ndarray:
        """`still`, with its second half computed again for the head at `angle`."""
        if angle not in self._turned:
            after = _at_ears(self._head, self._speech, self.azimuth - angle)[-HALF_SAMPLES:]
            self._turned[angle] = np.vstack([self.still[:HALF_SAMPLES], after + self._background])
        return self._turned[angle]


def covers(head: Head, azimuths: np.ndarray = AZIMUTHS) -> bool:
    """Whether each direction is measured, or lies between measurements up to 30 degrees apart."""
    ahead = (head.azimuth - azimuths[:, None] + 1e-3) % (2 * np.pi)
    behind = (azimuths[:, None] - head.azimuth + 1e-3) % (2 * np.pi)
    return bool((ahead.min(1) + behind.min(1) <= _WIDEST_GAP + 2e-3).all())


def trials(
    condition: Condition,
    mixtures: int,
    sentences: Sequence[np.ndarray],
    noises: Sequence[np.ndarray],
    rng: np.random.Generator,
) -> Iterator[Trial]:
    """Every whole chunk of `mixtures` random mixtures.

    Each talker has another sentence, repeated to the length of the longest. With no talkers, a
    mixture is as long as one sentence and holds the background alone.
    """
    head, talkers = condition.head, condition.talkers
    if len(sentences) < talkers:
        raise BinlocError(f"{talkers} talkers need {talkers} speech files, not {len(sentences)}")
    for _ in range(mixtures):
        mixture = int(rng.integers(2**62))
        azimuth = _places(condition.azimuths, talkers, rng)
        said = [sentences[i] for i in rng.choice(len(sentences), max(talkers, 1), replace=False)]
        length = max(1, max(map(len, said)) // CHUNK_SAMPLES) * CHUNK_SAMPLES
        speech = np.array([np.resize(sentence, length) for sentence in said])[:talkers]
        ears = _at_ears(head, speech, azimuth)

        level = ears.std() if talkers else np.float32(1)
        background = _HISS * level * rng.standard_normal(ears.shape, np.float32)
        if condition.snr_db is not None:
            noise = _diffuse(head, noises[rng.choice(len(noises))], length, rng)
            background += level * 10 ** (-condition.snr_db / 20) * noise
        ears += background

        for end in range(CHUNK_SAMPLES, length + 1, CHUNK_SAMPLES):
            echoing = max(0, end - HALF_SAMPLES - head.responses.shape[-1])
            yield Trial(
                mixture,
                azimuth,
                ears[end - CHUNK_SAMPLES : end],
                float(rng.choice(TURNS)),
                head,
                speech[:, echoing:end],
                background[end - HALF_SAMPLES : end],
            )


def _places(azimuths: np.ndarray, talkers: int, rng: np.random.Generator) -> np.ndarray:
    places = np.empty(talkers)
    for talker in range(talkers):
        places[talker] = rng.choice(azimuths)
        azimuths = azimuths[np.abs(wrap(azimuths - places[talker])) >= _SEPARATION]
    return places


def _at_ears(head: Head, signals: np.ndarray, azimuth: np.ndarray) -> np.ndarray:
    ears = np.zeros((signals.shape[1], 2), np.float32)
    for signal, direction in zip(signals, azimuth, strict=True):
        ears += spatialise(head, signal, direction, hiss=0)
    return ears


def _diffuse(head: Head, noise: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """[length, 2] at unit RMS: other stretches of one noise from all round. No turn changes it."""
    lead = head.responses.shape[-1]
    middles = rng.choice(np.flatnonzero(noise), (_NOISE_SOURCES, 1))
    stretches = noise.take(middles + np.arange(-lead - length // 2, length // 2), mode="wrap")
    azimuth = rng.choice(AZIMUTHS) + np.arange(_NOISE_SOURCES) * 2 * np.pi / _NOISE_SOURCES
    ears = _at_ears(head, stretches, azimuth)[lead:]
    return ears / ears.std()
