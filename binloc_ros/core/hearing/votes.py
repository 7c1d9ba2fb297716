"""Each bin of the spectrum votes for the lateral angles at which the head would give its cues.

The votes are all that the direction-by-direction part of the network knows about the head, so
another head needs only another table of expected cues.
"""

import numpy as np

from binloc_ros.core.frames import FRAME_SAMPLES, SAMPLE_RATE
from binloc_ros.core.kernels import Record, subroutine

LATERALS = np.radians(np.arange(-90.0, 91.0, 5.0))
LATERAL_COUNT = len(LATERALS)
BINS = FRAME_SAMPLES // 2

BAND_EDGES = np.array(
    [0, 3, 6, 9, 12, 15, 18, 22, 26, 31, 36, 42, 48, 56, 64, 74, 84, 100, 116, 138, BINS]
)
"""Votes are counted in these bands of bins, and in pairs of them."""
VOTE_BANDS = len(BAND_EDGES) - 1
_PAIRS = VOTE_BANDS // 2
VOTES = 7 * _PAIRS + 3 * VOTE_BANDS
"""For each pair, four that tell where: votes at onsets; votes of what stands out from the
background; and the voters' level difference beyond what was expected, and their level, which tell
front from back. For each pair, three that tell what: the voters' steadiness, glide and peakiness.
For each band: votes at onsets, the level difference and the level."""

LANES = 40
"""`LATERAL_COUNT`, rounded up to whole vector registers."""
HERTZ = np.arange(1, BINS + 1) * SAMPLE_RATE / FRAME_SAMPLES
_PHASE_SHARPNESS = np.clip(2500 / HERTZ, 1.2, 8).astype(np.float32)
_LEVEL_SHARPNESS = np.sqrt(np.clip(1500 / HERTZ, 0.5, 1.5)).astype(np.float32)
_WIDTHS = np.concatenate([np.diff(BAND_EDGES), np.diff(BAND_EDGES[::2])])
_SCALE = np.repeat(_WIDTHS**-0.75, LANES).astype(np.float32)
_OUTWARD = np.tile(np.resize(np.tanh(4 * LATERALS), LANES), len(_WIDTHS)).astype(np.float32)

# What a bin's vote is weighted by: whether it is at an onset, or stands out from the background;
# and each of those times something about the bin's own sound.
ONSETS, SALIENT, _EXCESS, ONSET_LEVEL, STEADY, GLIDE, PEAK, LEVEL, _KINDS = range(9)
BALLOT = np.dtype(
    [  # As fields of one record, the compiler knows that these never overlap.
        ("expected", "f4", (BINS, 3, LANES)),
        ("between", "f4", (3, BINS)),  # The cues between the ears, to be compared with those.
        ("weights", "f4", (_KINDS, BINS)),
        ("tally", "f4", (_KINDS, len(_SCALE))),  # Each band's lanes, and then each pair's.
    ]
)


_ROWS = np.array(
    [
        *((kind, VOTE_BANDS + pair) for pair in range(_PAIRS) for kind in range(STEADY)),
        *((kind, VOTE_BANDS + pair) for pair in range(_PAIRS) for kind in (STEADY, GLIDE, PEAK)),
        *((kind, band) for band in range(VOTE_BANDS) for kind in (ONSETS, _EXCESS, LEVEL)),
        *((SALIENT, band) for band in range(VOTE_BANDS)),
    ]
)
"""Where in the tally each row of the votes comes from."""


def expected_cues(responses: np.ndarray) -> np.ndarray:
    """float32 [BINS, 3, LANES]: the phase difference's cosine and sine, and the level difference.

    `responses` is [examples, LATERAL_COUNT, 2, taps]; the examples (front and back, or several
    heads) are averaged.
    """
    oversampling = -(-responses.shape[-1] // FRAME_SAMPLES)
    spectra = np.fft.rfft(responses, oversampling * FRAME_SAMPLES)[..., oversampling::oversampling]
    phase = np.angle(np.exp(1j * np.angle(spectra[:, :, 0] * spectra[:, :, 1].conj())).mean(0))
    left, right = np.moveaxis(np.sqrt(np.abs(spectra)) + 1e-12, 2, 0)
    level = (3 * (left - right) / (left + right)).mean(0)
    table = np.zeros((BINS, 3, LANES), np.float32)
    table[..., :LATERAL_COUNT] = np.transpose([np.cos(phase), np.sin(phase), level], (2, 0, 1))
    return table


@subroutine
def cast(ballot: Record) -> None:
    """Add one frame's votes to the tally."""
    f32, expected, between, weights = np.float32, ballot.expected, ballot.between, ballot.weights
    tally = ballot.tally
    for band in range(VOTE_BANDS):
        for k in range(np.uintp(BAND_EDGES[band]), np.uintp(BAND_EDGES[band + 1])):
            sharpness, level_sharpness = _PHASE_SHARPNESS[k], _LEVEL_SHARPNESS[k]
            cos, sin, level = between[0, k] * sharpness, between[1, k] * sharpness, between[2, k]
            onset, salience, loud = weights[ONSETS, k], weights[SALIENT, k], weights[ONSET_LEVEL, k]
            steady, glide = weights[STEADY, k], weights[GLIDE, k]
            peak, shape = weights[PEAK, k], weights[LEVEL, k]
            for angle in range(LANES):
                excess = (level - expected[k, 2, angle]) * level_sharpness
                match = f32(1) - sharpness + cos * expected[k, 0, angle]
                match = max(f32(0), match + sin * expected[k, 1, angle] - excess * excess)
                match, lane = match * match, np.uintp(band * LANES + angle)
                tally[ONSETS, lane] += onset * match
                tally[SALIENT, lane] += salience * match
                tally[_EXCESS, lane] += onset * match * excess
                tally[ONSET_LEVEL, lane] += loud * match
                tally[STEADY, lane] += steady * match
                tally[GLIDE, lane] += glide * match
                tally[PEAK, lane] += peak * match
                tally[LEVEL, lane] += shape * match


@subroutine
def count(ballot: Record, votes: np.ndarray) -> None:
    """Empty the tally into `votes` [VOTES + VOTE_BANDS, LANES].

    The last rows are the voters: how much of each band is from each angle.
    """
    f32, tally = np.float32, ballot.tally
    for kind in range(_KINDS):
        for pair in range(_PAIRS):
            for angle in range(LANES):
                first = np.uintp(2 * pair * LANES + angle)
                both = tally[kind, first] + tally[kind, first + np.uintp(LANES)]
                tally[kind, np.uintp((VOTE_BANDS + pair) * LANES + angle)] = both
    # Counts become their square roots, and the sums that they weigh are divided by those.
    for lane in range(len(_SCALE)):
        onsets = np.sqrt(_SCALE[lane] * tally[ONSETS, lane] + f32(0.1))
        salient = np.sqrt(_SCALE[lane] * tally[SALIENT, lane] + f32(0.1))
        tally[ONSETS, lane], tally[SALIENT, lane] = onsets - f32(0.7), salient - f32(0.7)
        per_onset, per_salient = _SCALE[lane] / onsets, _SCALE[lane] / salient
        tally[_EXCESS, lane] *= f32(3) * per_onset * _OUTWARD[lane]
        tally[ONSET_LEVEL, lane] *= per_onset
        for kind in range(STEADY, _KINDS):
            tally[kind, lane] *= per_salient
    for row in range(len(_ROWS)):
        source, first = np.uintp(_ROWS[row, 0]), np.uintp(_ROWS[row, 1] * LANES)
        lift = f32(0.4 * (row >= VOTES))  # So that a mask of 0 is the same as no voters.
        for angle in range(np.uintp(LANES)):
            votes[row, angle] = tally[source, first + angle] + lift
    for kind in range(_KINDS):
        for lane in range(VOTE_BANDS * LANES):
            tally[kind, lane] = 0
