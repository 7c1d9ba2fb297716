"""What the network hears: cues for each 50 Hz bin of the spectra, and their votes for each angle.

Every cue is a ratio, so the level of the input does not matter. The binaural cues are weighted
toward onsets, where the direct sound has not yet been joined by its reflections.
"""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.hearing import votes as voting
from binloc_ros.core.hearing.votes import BINS, LANES, VOTE_BANDS, VOTES
from binloc_ros.core.kernels import Record, aligned_zeros, kernel, subroutine
from binloc_ros.core.own_head import survey as surveying

STRIDE = 2
"""Frames in one step of the network."""
BANDS = 20
BAND_BINS = BINS // BANDS

# Each bin's cues, in the order in which a band holds them.
_PHASE_AND_LEVEL = 0  # Between the ears: the phase's cosine and sine, and the level.
_ONSET, _NOVELTY, _SHAPE = 3, 4, 5  # Level against the last 30 ms, the last second and other bins.
_SMOOTHED = 6  # The first three again, over 60 ms.
_EARLIER = 9  # The first four, of the frame before.
_STEADY, _GLIDE = 13, 14  # Whether a tone keeps its frequency, and how it moves, over 60 ms.
_CUE_COUNT = 15
BAND_INPUTS = _CUE_COUNT * BAND_BINS

_RECENT_RATE, _USUAL_RATE, _SMOOTHING_RATE = 0.35, 0.01, 0.16
_DYNAMIC_RANGE = 1e-6
"""Bins this far below the frame's mean power hold leakage, not sound."""
_SILENCE = 1e-20
_NO_TALLY = np.zeros((0, 0, BINS), np.float32)

_SPECTRUM = np.dtype(
    [  # A row of bins for each thing that is known of the latest frame.
        ("ears", "f4", (2, 4, BINS)),  # Real and imaginary parts at each ear; then those before.
        ("left", "f4", BINS),  # Each ear's power.
        ("right", "f4", BINS),
        ("level", "f4", BINS),  # The fourth root of their sum: nearly a logarithm, and far cheaper.
        ("earlier_level", "f4", BINS),
        ("recent", "f4", BINS),  # Its running means.
        ("usual", "f4", BINS),
        ("weight", "f4", BINS),  # From 0 to 2, by how much of an onset it is.
        ("advance", "f4", (2, BINS)),  # How far the phase moved from the frame before.
        ("cues", "f4", (_CUE_COUNT, BINS)),
        ("ballot", voting.BALLOT),
        ("running", surveying.RUNNING),
    ]
)


class Cues(NamedTuple):
    """The network's input for some steps, in float32."""

    bands: np.ndarray
    """[steps * BANDS * BAND_INPUTS]"""
    votes: np.ndarray
    """[steps, VOTES + VOTE_BANDS, LANES]; see `votes.count`."""


class SpectralCues:
    """Turns `Spectra` into the network's input.

    `expected` is the head's table of `votes.expected_cues`. The bands' binaural cues mean something
    only on the kind of head that the network learnt; unless it is `familiar`, they are zero.
    """

    def __init__(self, expected: np.ndarray, *, familiar: bool) -> None:
        self.survey: surveying.Survey | None = None
        """If there is one, each frame is added to it."""
        self._expected = expected
        self._binaural = float(familiar)
        self.reset()

    def expect(self, expected: np.ndarray, *, familiar: bool) -> None:
        """Go on with another head."""
        self._latest["ballot"]["expected"] = self._expected = expected
        self._binaural = float(familiar)

    def reset(self) -> None:
        """Forget all frames so far."""
        self._latest = aligned_zeros(1, _SPECTRUM)
        self._latest["ballot"]["expected"] = self._expected
        self.frames = 0
        """How many have been heard."""

    def push(self, spectra: np.ndarray) -> Cues:
        """The steps that these frames complete."""
        steps = (self.frames % STRIDE + len(spectra)) // STRIDE
        cues = Cues(
            np.empty(steps * BANDS * BAND_INPUTS, np.float32),
            np.empty((steps, VOTES + VOTE_BANDS, LANES), np.float32),
        )
        tally, surveyed = _NO_TALLY, 0
        if survey := self.survey:
            tally, surveyed = survey.tally, survey.frames
            survey.frames += len(spectra)
        _describe(spectra, self._binaural, self.frames, self._latest, *cues, tally, surveyed)
        self.frames += len(spectra)
        return cues


@kernel
def _describe(
    spectra: np.ndarray, binaural: float, heard: int, latest: np.ndarray, bands: np.ndarray,
    votes: np.ndarray, tally: np.ndarray, surveyed: int,
) -> None:  # fmt: skip
    """The frames that follow `heard` others, the last of which is `latest`."""
    now, step = latest[0], 0
    for frame in range(len(spectra)):
        for cue in range(4):
            for k in range(BINS):
                now.cues[_EARLIER + cue, k] = now.cues[cue, k]
        floor = _measure(spectra[frame], now)
        _compare_levels(now, floor, heard + frame)
        _compare_ears(now, floor, np.float32(binaural))
        _follow_tones(now)
        voting.cast(now.ballot)
        if len(tally):
            surveying.add(now.running, now.level, now.ballot.between, heard + frame)
            slices, rest = divmod(surveyed + frame + 1, surveying.SLICE_FRAMES)
            if not rest:
                surveying.end_slice(now.running, tally[slices - 1])
        if (heard + frame + 1) % STRIDE == 0:
            voting.count(now.ballot, votes[step])
            for band in range(BANDS):
                out = bands[(step * BANDS + band) * BAND_INPUTS :]
                for cue in range(_CUE_COUNT):
                    for k in range(BAND_BINS):
                        out[cue * BAND_BINS + k] = now.cues[cue, band * BAND_BINS + k]
            step += 1


@subroutine
def _measure(spectrum: np.ndarray, now: Record) -> np.float32:
    """Keep the bins, and each ear's power. Returns the power that counts as nothing."""
    ears, total = now.ears, np.float32(0)
    for ear in range(2):
        for k in range(BINS):
            ears[ear, 2, k], ears[ear, 3, k] = ears[ear, 0, k], ears[ear, 1, k]
            ears[ear, 0, k], ears[ear, 1, k] = spectrum[ear, k + 1].real, spectrum[ear, k + 1].imag
        # A Hann window leaks a DC offset into the first bin and no other.
        ears[ear, 0, 0] = spectrum[ear, 1].real + 0.5 * spectrum[ear, 0].real
    for k in range(BINS):
        now.left[k] = ears[0, 0, k] * ears[0, 0, k] + ears[0, 1, k] * ears[0, 1, k]
        now.right[k] = ears[1, 0, k] * ears[1, 0, k] + ears[1, 1, k] * ears[1, 1, k]
        total += now.left[k] + now.right[k]
    return np.float32(total * _DYNAMIC_RANGE / BINS + _SILENCE)


@subroutine
def _compare_levels(now: Record, floor: float, heard: int) -> None:
    """Onset, novelty, shape and peakiness, and the weights that follow from them."""
    f32 = np.float32
    level, recent, usual, cues = now.level, now.recent, now.usual, now.cues
    weights = now.ballot.weights
    recent_rate = f32(max(_RECENT_RATE, 1 / (heard + 1)))
    usual_rate = f32(max(_USUAL_RATE, 1 / (heard + 1)))
    trust = f32(heard > 0)  # The first frame has nothing to compare with but itself.
    overall = f32(0)
    for k in range(BINS):
        now.earlier_level[k] = level[k]
        level[k] = np.sqrt(np.sqrt(now.left[k] + now.right[k] + floor))
        usual[k] += usual_rate * (level[k] - usual[k])
        overall += usual[k] * f32(1 / BINS)
    for k in range(BINS):
        onset = trust * f32(3) * (level[k] - recent[k]) / (level[k] + recent[k])
        novelty = f32(3) * (level[k] - usual[k]) / (level[k] + usual[k])
        shape = f32(2) * (level[k] - overall) / (level[k] + overall)
        recent[k] += recent_rate * (level[k] - recent[k])
        now.weight[k] = weight = f32(1) + onset / np.sqrt(f32(0.25) + onset * onset)
        cues[_ONSET, k], cues[_NOVELTY, k], cues[_SHAPE, k] = onset, novelty, shape
        weights[voting.ONSETS, k] = at_onset = f32(0.25) * weight * weight * weight * weight
        weights[voting.SALIENT, k] = salience = weight * max(f32(0), novelty + f32(0.5))
        weights[voting.ONSET_LEVEL, k], weights[voting.LEVEL, k] = (
            at_onset * shape,
            salience * shape,
        )
    for k in range(BINS - 4):  # The harmonics of a high pitch stand above the bins beside them.
        middle, beside = level[k + 2], f32(0.5) * (level[k] + level[k + 4])
        peak = f32(4) * (middle - beside) / (middle + beside)
        weights[voting.PEAK, k + 2] = weights[voting.SALIENT, k + 2] * peak


@subroutine
def _compare_ears(now: Record, floor: float, binaural: float) -> None:
    """The phase and the level between the ears, as they are and smoothed."""
    f32, cues, ears, between = np.float32, now.cues, now.ears, now.ballot.between
    for k in range(BINS):
        left, right = np.sqrt(now.left[k] + floor), np.sqrt(now.right[k] + floor)
        scale = f32(1) / (left * right)
        between[0, k] = (ears[0, 0, k] * ears[1, 0, k] + ears[0, 1, k] * ears[1, 1, k]) * scale
        between[1, k] = (ears[0, 1, k] * ears[1, 0, k] - ears[0, 0, k] * ears[1, 1, k]) * scale
        left, right = np.sqrt(left), np.sqrt(right)
        between[2, k] = f32(3) * (left - right) / (left + right)
    for cue in range(3):
        for k in range(BINS):
            cues[_PHASE_AND_LEVEL + cue, k] = value = binaural * now.weight[k] * between[cue, k]
            cues[_SMOOTHED + cue, k] = _smoothed(cues[_SMOOTHED + cue, k], value)


@subroutine
def _follow_tones(now: Record) -> None:
    """A note's phase advances alike from frame to frame. A voice's glides, and noise's jumps."""
    f32, cues, ears, advance = np.float32, now.cues, now.ears, now.advance
    weights = now.ballot.weights
    for k in range(BINS):
        real = imag = f32(0)
        for ear in range(2):
            real += ears[ear, 0, k] * ears[ear, 2, k] + ears[ear, 1, k] * ears[ear, 3, k]
            imag += ears[ear, 1, k] * ears[ear, 2, k] - ears[ear, 0, k] * ears[ear, 3, k]
        both = now.level[k] * now.earlier_level[k]
        scale = f32(1) / (both * both + f32(_SILENCE))
        real, imag = real * scale, imag * scale
        same = max(real * advance[0, k] + imag * advance[1, k], f32(1e-4))  # No denormals.
        steady = f32(2) * (same * same) * (same * same) - f32(0.5)
        glide = f32(3) * same * (imag * advance[0, k] - real * advance[1, k])
        advance[0, k], advance[1, k] = real, imag
        weights[voting.STEADY, k] = weights[voting.SALIENT, k] * steady
        weights[voting.GLIDE, k] = weights[voting.SALIENT, k] * glide
        cues[_STEADY, k] = _smoothed(cues[_STEADY, k], steady)
        cues[_GLIDE, k] = _smoothed(cues[_GLIDE, k], glide)


@subroutine
def _smoothed(mean: np.float32, value: np.float32) -> np.float32:
    """The tiny constant keeps digital silence from decaying into slow denormals."""
    f32 = np.float32
    return mean + f32(_SMOOTHING_RATE) * (f32(1.5) * value + f32(1e-9) - mean)
