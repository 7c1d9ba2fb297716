"""An endless supply of heads, varied from a few measured or modelled ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from binloc_ros.core.angles import mirror
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.head import Head, lag
from binloc_ros.core.hearing.votes import LATERALS, expected_cues
from binloc_ros.training.heads import sphere_head, stretch
from binloc_ros.training.network.noises import colouring

RING = np.radians(np.arange(-180.0, 180.0, 2.5))
"""The directions from which every training head hears."""
TAPS = 128
_LEAD_TAPS = 28
_FREQUENCY = fft.rfftfreq(2 * TAPS)
_MIRRORED = -np.arange(len(RING)) % len(RING)
_BOTH_SIDES = np.abs(np.array([LATERALS, mirror(LATERALS)])[..., None] - RING).argmin(-1)
_ODD_SIZES = 0.25, 1.45
_BARE_SHARE = 0.25
"""Of the unfamiliar heads, those that are two microphones in free air."""
_ELEVATIONS = np.radians([0, -30, 30])
ADULT_EAR_SPACING = 0.175


@dataclass(frozen=True)
class Variation:
    """How far drawn heads stray from their originals: standard deviations, and three shares."""

    size: float
    pinna_size: float
    ripple_db: float
    delay_s: float
    gain_db: float
    mirrored: float
    blended: float
    unfamiliar: float


STRANGERS = Variation(
    size=0.035,
    pinna_size=0.035,
    ripple_db=1.3,
    delay_s=12e-6,
    gain_db=1.3,
    mirrored=0.5,
    blended=0.45,
    unfamiliar=0.13,
)
ONE_HEAD = Variation(
    size=0.012,
    pinna_size=0.0,
    ripple_db=0.0,
    delay_s=6e-6,
    gain_db=0.8,
    mirrored=0.0,
    blended=0.0,
    unfamiliar=0.0,
)


@dataclass(frozen=True)
class DrawnHead:
    """A head, and what the network is told about it; see `SpectralCues`."""

    head: Head
    expected: np.ndarray
    familiar: bool

    @staticmethod
    def of(responses: np.ndarray, expected: np.ndarray, *, familiar: bool) -> "DrawnHead":
        """From float32 [rings, len(RING), 2, TAPS]: the horizon, and perhaps below and above."""
        elevation, azimuth = np.meshgrid(_ELEVATIONS[: len(responses)], RING, indexing="ij")
        head = Head(responses.reshape(-1, 2, TAPS), azimuth.ravel(), elevation.ravel())
        return DrawnHead(head, expected, familiar)


class Population:
    """Heads to draw from. The network is told to expect their average cues, or `expected`."""

    def __init__(
        self,
        heads: Sequence[Head],
        variation: Variation,
        weights: Sequence[float] | None = None,
        expected: np.ndarray | None = None,
    ) -> None:
        self._spectra = [_on_rings(head) for head in heads]
        if variation.mirrored:  # A mirror image would turn a head's own offset into spread.
            self._spectra = [_centred(spectra) for spectra in self._spectra]
        self._variation = variation
        self._bare = fft.irfft(_on_rings(sphere_head(ADULT_EAR_SPACING, shadow=0)))[..., :TAPS]
        self._shares = None if weights is None else np.divide(weights, np.sum(weights))
        rings = fft.irfft([spectra[0] for spectra in self._spectra])
        if variation.mirrored:
            rings = np.concatenate([rings, rings[:, _MIRRORED, ::-1]])
        average = expected_cues(np.concatenate(rings[:, _BOTH_SIDES]))
        self.expected = average if expected is None else expected

    def strangers(self, heads: Sequence[Head]) -> "Population":
        """Other heads, much as they are, of which the network is told no more than of these."""
        return Population(heads, replace(ONE_HEAD, mirrored=0.5), expected=self.expected)

    def draw(self, rng: np.random.Generator) -> DrawnHead:
        """Mostly a head like the average; else one of any size, with a rough table of its cues."""
        responses = self._varied(rng)
        if rng.random() >= self._variation.unfamiliar:
            return DrawnHead.of(responses, self.expected, familiar=True)
        size = np.exp(rng.uniform(*np.log(_ODD_SIZES)))
        known = (responses if rng.random() < 0.5 else self._varied(rng))[0]
        if rng.random() < _BARE_SHARE:
            responses, known = self._bare, self._bare[0]
        elif rng.random() < 0.5:
            responses = _less_solid(responses, rng.uniform(0, 1))
        expected = expected_cues(stretch(known[_BOTH_SIDES], size))
        return DrawnHead.of(stretch(responses, size), expected, familiar=False)

    def _varied(self, rng: np.random.Generator) -> np.ndarray:
        vary = self._variation
        first, second = rng.choice(len(self._spectra), 2, p=self._shares)
        spectra = self._spectra[first]
        if rng.random() < vary.blended:  # Lean toward, or away from, another head's pinnae.
            ratio = (np.abs(self._spectra[second][0]) + 0.03) / (np.abs(spectra[0]) + 0.03)
            spectra = spectra * ratio ** np.float32(rng.uniform(-0.25, 0.6))
        if vary.pinna_size:  # Ears grow apart from heads: move their peaks and notches.
            bins = np.arange(len(_FREQUENCY))
            moved = np.rint(bins * np.exp(rng.normal(0, vary.pinna_size))).clip(0, bins[-1])
            level = np.abs(spectra) + 0.03
            spectra = spectra * (level[..., moved.astype(int)] / level)
        if vary.ripple_db:
            spectra = spectra * _ripple(rng, rng.uniform(0, 1.6) * vary.ripple_db)
        if rng.random() < vary.mirrored:
            spectra = spectra[:, _MIRRORED, ::-1]
        right = colouring(rng, len(_FREQUENCY), rng.uniform(0, 1.5) * vary.gain_db)
        right = right * 10 ** (rng.normal(0, vary.gain_db) / 20)
        right = right * np.exp(2j * np.pi * _FREQUENCY * SAMPLE_RATE * rng.normal(0, vary.delay_s))
        ears = np.stack([right**-0.5, right**0.5]).astype(np.complex64)
        responses = fft.irfft(spectra * ears)[..., :TAPS]
        return stretch(responses, np.exp(rng.normal(0, vary.size)))


def like(heads: Sequence[Head], rng: np.random.Generator) -> Population:
    """All heads that are more or less like these, and a few plain spheres."""
    # Heads measured in one laboratory share its quirks, so a large set counts for less per head.
    sets = [head.name.partition("_")[0] for head in heads]
    shares = [Counter(sets)[name] ** -0.6 for name in sets]
    plain = spheres(ADULT_EAR_SPACING, 8, rng)
    shares += [0.05 * sum(shares) / len(plain)] * len(plain)
    return Population([*heads, *plain], STRANGERS, shares)


def spheres(ear_spacing: float, count: int, rng: np.random.Generator) -> list[Head]:
    """What an unmeasured head of this width may be like: more or less solid, ears fore or aft."""
    return [
        sphere_head(
            ear_spacing,
            ear_azimuth=np.radians(90 + side * rng.uniform(0, 20)),
            shadow=min(1.0, rng.uniform(0.2, 1.6)),
        )
        for side in np.resize([1, -1], count)
    ]


def _ripple(rng: np.random.Generator, spread_db: float) -> np.ndarray:
    """Complex gains [len(RING), 2, bins] that wander with direction and, above the bass, frequency.

    Without them the network learns each training head's quirks as signs of front and back.
    """
    orders, knots = np.arange(1, 4)[:, None], np.linspace(0, 1, 14) ** 1.5
    around = np.concatenate([np.cos(orders * RING), np.sin(orders * RING)]) / len(orders) ** 0.5
    between = np.array([np.interp(2 * _FREQUENCY, knots, row) for row in np.eye(len(knots))])
    between *= np.minimum(_FREQUENCY * SAMPLE_RATE / 2500, 1)
    level, phase = (
        around.T @ rng.normal(0, spread_db / 8.69, (2, 2, len(around), len(knots))) @ between
    )
    return np.exp((level + 0.6j * phase).astype(np.complex64)).swapaxes(0, 1)


def _less_solid(responses: np.ndarray, shadow: float) -> np.ndarray:
    """The same delays with a share of the level differences, as on a frame or a thin shell."""
    spectra = fft.rfft(responses, 2 * TAPS)
    return fft.irfft(spectra * (np.abs(spectra) + 0.01) ** np.float32(shadow - 1))[..., :TAPS]


def _on_rings(head: Head) -> np.ndarray:
    """Spectra [elevations, len(RING), 2, bins] at unit power, with the sound's travel cut off."""
    elevations = _ELEVATIONS if np.ptp(head.elevation) > np.radians(20) else [0.0]
    responses = np.stack([head.at(RING, elevation) for elevation in elevations])
    arrival = int(np.median(np.abs(responses[0]).argmax(-1)))
    responses = np.pad(responses, [(0, 0)] * 3 + [(_LEAD_TAPS, TAPS)])[..., arrival:][..., :TAPS]
    responses = responses / np.sqrt((responses[0] ** 2).sum(-1).mean())
    return fft.rfft(responses.astype(np.float32), 2 * TAPS)


def _centred(spectra: np.ndarray) -> np.ndarray:
    """Without the delay and gain by which the measurement favoured one ear."""
    low = fft.irfft(spectra[0] * (_FREQUENCY * SAMPLE_RATE < 1500))
    near_median_plane = np.abs(np.sin(RING)) < 0.5
    delay = lag(low[near_median_plane, 0], low[near_median_plane, 1]).mean()
    level = np.sqrt((np.abs(spectra[0]) ** 2).mean((0, 2)))[:, None]
    shift = np.exp(2j * np.pi * _FREQUENCY * delay * np.array([[-0.5], [0.5]]))
    return (spectra * shift / level).astype(np.complex64)
