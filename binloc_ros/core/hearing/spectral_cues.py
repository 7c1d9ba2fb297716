"""What the network hears: nine cues for each 50 Hz bin of a 20 ms spectrum, and its votes.

Every cue is a ratio, so the level of the input does not matter. The binaural cues are weighted
toward onsets, where the direct sound has not yet been joined by its reflections.
"""

import numpy as np

from binloc_ros.core.frames import FRAME_SAMPLES, HOP_SAMPLES
from binloc_ros.core.hearing.votes import BINS, LANES, LATERAL_COUNT, VOTES, vote
from binloc_ros.core.kernels import kernel

BANDS = 20
BAND_BINS = BINS // BANDS

CUES = ("cos", "sin", "level_difference", "onset", "novelty", "shape", "cos~", "sin~", "level~")
"""Phase and level between the ears; level against the last 30 ms, the last second and the other
bins; then the first three again, smoothed over 60 ms."""
_CUE_COUNT = len(CUES)
_REPEATED = 4
BAND_INPUTS = (_CUE_COUNT + _REPEATED) * BAND_BINS
"""A band's input is its cues, then the first four of the frame before."""

_WINDOW = np.hanning(FRAME_SAMPLES + 1)[:-1]
_RECENT_RATE, _USUAL_RATE, _SMOOTHING_RATE = 0.35, 0.01, 0.16
_DYNAMIC_RANGE = 1e-6
"""Bins this far below the frame's mean power hold leakage, not sound."""
_SILENCE = 1e-20


class SpectralCues:
    """Turns whole hops of 16 kHz audio into the network's input.

    `expected` is the head's table of `votes.expected_cues`. The bands' binaural cues mean something
    only on the kind of head that the network learnt; unless it is `familiar`, they are zero.
    """

    def __init__(self, expected: np.ndarray, *, familiar: bool) -> None:
        self._expected = expected
        self._binaural = np.float32(familiar)
        self.reset()

    def reset(self) -> None:
        """Forget all audio so far."""
        self._last_hop = np.zeros((HOP_SAMPLES, 2), np.float32)
        self._cues = np.zeros((_CUE_COUNT + _REPEATED, BINS), np.float32)
        self._levels = np.zeros((2, BINS), np.float32)
        self._votes = np.zeros((VOTES, LANES), np.float32)
        self._heard = 0

    def push(self, hops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Bands [hops, BANDS, BAND_INPUTS] and votes [hops, LATERAL_COUNT, VOTES], in float32."""
        count = len(hops) // HOP_SAMPLES
        windowed = np.empty((count, 2, FRAME_SAMPLES))
        _window(hops, self._last_hop, _WINDOW, windowed)
        bands = np.empty((count, BANDS, BAND_INPUTS), np.float32)
        votes = np.empty((count, LATERAL_COUNT, VOTES), np.float32)
        memory = self._heard, self._levels, self._cues, self._votes
        _describe(np.fft.rfft(windowed), self._expected, self._binaural, *memory, bands, votes)
        self._heard += count
        return bands, votes


@kernel
def _window(hops: np.ndarray, last: np.ndarray, window: np.ndarray, out: np.ndarray) -> None:
    for frame in range(len(out)):
        for ear in range(2):
            for i in range(HOP_SAMPLES):
                sample = hops[frame * HOP_SAMPLES + i, ear]
                out[frame, ear, i] = last[i, ear] * window[i]
                out[frame, ear, HOP_SAMPLES + i] = sample * window[HOP_SAMPLES + i]
                last[i, ear] = sample


@kernel
def _describe(
    spectra: np.ndarray,
    expected: np.ndarray,
    binaural: float,
    heard: int,
    levels: np.ndarray,
    cues: np.ndarray,
    last_votes: np.ndarray,
    bands: np.ndarray,
    votes: np.ndarray,
) -> None:
    f32 = np.float32
    ears = np.empty((4, BINS), f32)  # left power, right power, and the cross-spectrum
    ballots = np.empty((6, BINS), f32)
    for frame in range(len(spectra)):
        for k in range(BINS):
            left, right = spectra[frame, 0, k + 1], spectra[frame, 1, k + 1]
            if k == 0:  # A Hann window leaks a DC offset into this bin and no other.
                left += 0.5 * spectra[frame, 0, 0]
                right += 0.5 * spectra[frame, 1, 0]
            cross = left * right.conjugate()
            ears[0, k] = left.real**2 + left.imag**2
            ears[1, k] = right.real**2 + right.imag**2
            ears[2, k], ears[3, k] = cross.real, cross.imag
        _update(ears, binaural, heard + frame, levels, cues, ballots)
        vote(ballots, expected, last_votes, votes[frame])
        for band in range(BANDS):
            for cue in range(_CUE_COUNT + _REPEATED):
                for k in range(BAND_BINS):
                    bands[frame, band, cue * BAND_BINS + k] = cues[cue, band * BAND_BINS + k]


@kernel
def _update(
    ears: np.ndarray,
    binaural: float,
    heard: int,
    levels: np.ndarray,
    cues: np.ndarray,
    ballots: np.ndarray,
) -> None:
    """One frame. Levels are fourth roots of power: nearly a logarithm, and far cheaper."""
    f32 = np.float32
    total = f32(0)
    for k in range(BINS):
        total += ears[0, k] + ears[1, k]
    floor = f32(total * _DYNAMIC_RANGE / BINS + _SILENCE)
    recent, usual = levels[0], levels[1]
    recent_rate = f32(max(_RECENT_RATE, 1 / (heard + 1)))
    usual_rate = f32(max(_USUAL_RATE, 1 / (heard + 1)))
    trust = f32(heard > 0)  # The first frame has nothing to compare with but itself.

    level, weight = np.empty(BINS, f32), np.empty(BINS, f32)
    overall = f32(0)
    for k in range(BINS):
        level[k] = np.sqrt(np.sqrt(ears[0, k] + ears[1, k] + floor))
        usual[k] += usual_rate * (level[k] - usual[k])
        overall += usual[k] * f32(1 / BINS)
    for cue in range(_REPEATED):
        for k in range(BINS):
            cues[_CUE_COUNT + cue, k] = cues[cue, k]
    for k in range(BINS):
        cues[3, k] = trust * f32(3) * (level[k] - recent[k]) / (level[k] + recent[k])
        recent[k] += recent_rate * (level[k] - recent[k])
    for k in range(BINS):
        cues[4, k] = f32(3) * (level[k] - usual[k]) / (level[k] + usual[k])
        cues[5, k] = f32(2) * (level[k] - overall) / (level[k] + overall)
    for k in range(BINS):
        left, right = np.sqrt(ears[0, k] + floor), np.sqrt(ears[1, k] + floor)
        ballots[0, k], ballots[1, k] = ears[2, k] / (left * right), ears[3, k] / (left * right)
        left, right = np.sqrt(left), np.sqrt(right)
        ballots[2, k] = f32(3) * (left - right) / (left + right)
        rise = cues[3, k] * f32(2)
        weight[k] = f32(1) + rise / np.sqrt(f32(1) + rise * rise)
        ballots[3, k] = f32(0.25) * weight[k] ** 4
        ballots[4, k] = weight[k] * max(f32(0), cues[4, k] + f32(0.5))
        ballots[5, k] = cues[5, k]
    for cue in range(3):
        for k in range(BINS):
            cues[cue, k] = binaural * weight[k] * ballots[cue, k]
            # The tiny constant keeps digital silence from decaying into slow denormals.
            change = f32(1.5) * cues[cue, k] + f32(1e-9) - cues[6 + cue, k]
            cues[6 + cue, k] += f32(_SMOOTHING_RATE) * change
