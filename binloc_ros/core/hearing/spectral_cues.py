"""What the network hears: nine cues for each 50 Hz bin of a 20 ms spectrum, and its votes.

Every cue is a ratio, so the level of the input does not matter. The binaural cues are weighted
toward onsets, where the direct sound has not yet been joined by its reflections.
"""

import numpy as np

from binloc_ros.core.frames import FRAME_SAMPLES, HOP_SAMPLES
from binloc_ros.core.hearing.votes import BINS, COUNT, LATERAL_COUNT, VOTES, vote
from binloc_ros.core.kernels import Record, aligned_zeros, kernel, subroutine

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

_SPECTRUM = np.dtype(
    [  # A row of bins for each thing that is known of the latest frame.
        ("left", "f4", BINS),  # Each ear's power.
        ("right", "f4", BINS),
        ("level", "f4", BINS),  # The fourth root of their sum: nearly a logarithm, and far cheaper.
        ("recent", "f4", BINS),  # Its running means.
        ("usual", "f4", BINS),
        ("weight", "f4", BINS),  # From 0 to 2, by how much of an onset it is.
        ("ballot", "f4", (6, BINS)),
        ("cues", "f4", (_CUE_COUNT + _REPEATED, BINS)),
    ]
)


class SpectralCues:
    """Turns whole hops of 16 kHz audio into the network's input.

    `expected` is the head's table of `votes.expected_cues`. The bands' binaural cues mean something
    only on the kind of head that the network learnt; unless it is `familiar`, they are zero.
    """

    def __init__(self, expected: np.ndarray, *, familiar: bool) -> None:
        self._expected = expected
        self._binaural = float(familiar)
        self._room = _room(0)
        self.reset()

    def reset(self) -> None:
        """Forget all audio so far."""
        self._last_hop = np.zeros((HOP_SAMPLES, 2), np.float32)
        self._latest, self._count = aligned_zeros(1, _SPECTRUM), aligned_zeros(1, COUNT)
        self._heard = 0

    def push(self, hops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Bands [hops, BANDS, BAND_INPUTS] and votes [hops, LATERAL_COUNT, VOTES], in float32.

        The next push may overwrite them.
        """
        frames = len(hops) // HOP_SAMPLES
        if frames != len(self._room[0]):
            self._room = _room(frames)
        windowed, ballots, bands, votes = self._room
        _window(hops, self._last_hop, windowed)
        _describe(np.fft.rfft(windowed), self._binaural, self._heard, self._latest, bands, ballots)
        vote(ballots, self._expected, self._count, votes)
        self._heard += frames
        return bands, votes


def _room(frames: int) -> tuple[np.ndarray, ...]:
    shapes = (6, BINS), (BANDS, BAND_INPUTS), (LATERAL_COUNT, VOTES)
    cues = (np.empty((frames, *shape), np.float32) for shape in shapes)
    return np.empty((frames, 2, FRAME_SAMPLES)), *cues


@kernel
def _window(hops: np.ndarray, last: np.ndarray, out: np.ndarray) -> None:
    for frame in range(len(out)):
        for ear in range(2):
            for i in range(HOP_SAMPLES):
                sample = hops[frame * HOP_SAMPLES + i, ear]
                out[frame, ear, i] = last[i, ear] * _WINDOW[i]
                out[frame, ear, HOP_SAMPLES + i] = sample * _WINDOW[HOP_SAMPLES + i]
                last[i, ear] = sample


@kernel
def _describe(
    spectra: np.ndarray,
    binaural: float,
    heard: int,
    latest: np.ndarray,
    bands: np.ndarray,
    ballots: np.ndarray,
) -> None:
    """The frames that follow `heard` others, the last of which is `latest`."""
    now = latest[0]
    for frame in range(len(spectra)):
        for cue in range(_REPEATED):
            for k in range(BINS):
                now.cues[_CUE_COUNT + cue, k] = now.cues[cue, k]
        floor = _measure(spectra[frame], now)
        _compare_levels(now, floor, heard + frame)
        _compare_ears(now, floor, np.float32(binaural))
        for row in range(6):
            for k in range(BINS):
                ballots[frame, row, k] = now.ballot[row, k]
        for band in range(BANDS):
            for cue in range(_CUE_COUNT + _REPEATED):
                for k in range(BAND_BINS):
                    bands[frame, band, cue * BAND_BINS + k] = now.cues[cue, band * BAND_BINS + k]


@subroutine
def _measure(spectrum: np.ndarray, now: Record) -> np.float32:
    """Each ear's power and their cross-spectrum. Returns the power that counts as nothing."""
    total = np.float32(0)
    # A Hann window leaks a DC offset into the first bin and no other.
    spectrum[0, 1] += 0.5 * spectrum[0, 0]
    spectrum[1, 1] += 0.5 * spectrum[1, 0]
    for k in range(BINS):
        left, right = spectrum[0, k + 1], spectrum[1, k + 1]
        now.left[k] = left.real * left.real + left.imag * left.imag
        now.right[k] = right.real * right.real + right.imag * right.imag
        now.ballot[0, k] = left.real * right.real + left.imag * right.imag
        now.ballot[1, k] = left.imag * right.real - left.real * right.imag
        total += now.left[k] + now.right[k]
    return np.float32(total * _DYNAMIC_RANGE / BINS + _SILENCE)


@subroutine
def _compare_levels(now: Record, floor: float, heard: int) -> None:
    """Onset, novelty and shape, and the weights that follow from them."""
    f32 = np.float32
    level, recent, usual, cues, ballot = now.level, now.recent, now.usual, now.cues, now.ballot
    recent_rate = f32(max(_RECENT_RATE, 1 / (heard + 1)))
    usual_rate = f32(max(_USUAL_RATE, 1 / (heard + 1)))
    trust = f32(heard > 0)  # The first frame has nothing to compare with but itself.
    overall = f32(0)
    for k in range(BINS):
        level[k] = np.sqrt(np.sqrt(now.left[k] + now.right[k] + floor))
        usual[k] += usual_rate * (level[k] - usual[k])
        overall += usual[k] * f32(1 / BINS)
    for k in range(BINS):
        onset = trust * f32(3) * (level[k] - recent[k]) / (level[k] + recent[k])
        novelty = f32(3) * (level[k] - usual[k]) / (level[k] + usual[k])
        shape = f32(2) * (level[k] - overall) / (level[k] + overall)
        recent[k] += recent_rate * (level[k] - recent[k])
        now.weight[k] = weight = f32(1) + onset / np.sqrt(f32(0.25) + onset * onset)
        cues[3, k], cues[4, k], cues[5, k] = onset, novelty, shape
        ballot[3, k] = f32(0.25) * weight * weight * weight * weight
        ballot[4, k], ballot[5, k] = weight * max(f32(0), novelty + f32(0.5)), shape


@subroutine
def _compare_ears(now: Record, floor: float, binaural: float) -> None:
    """The phase and the level between the ears, as they are and smoothed."""
    f32, cues, ballot = np.float32, now.cues, now.ballot
    for k in range(BINS):
        left, right = np.sqrt(now.left[k] + floor), np.sqrt(now.right[k] + floor)
        ballot[0, k] /= left * right
        ballot[1, k] /= left * right
        left, right = np.sqrt(left), np.sqrt(right)
        ballot[2, k] = f32(3) * (left - right) / (left + right)
    for cue in range(3):
        for k in range(BINS):
            cues[cue, k] = binaural * now.weight[k] * ballot[cue, k]
            # The tiny constant keeps digital silence from decaying into slow denormals.
            change = f32(1.5) * cues[cue, k] + f32(1e-9) - cues[6 + cue, k]
            cues[6 + cue, k] += f32(_SMOOTHING_RATE) * change
