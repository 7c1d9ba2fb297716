"""Each bin of the spectrum votes for the lateral angles at which the head would give its cues.

The votes are all that the direction-by-direction part of the network knows about the head, so
another head needs only another table of expected cues.
"""

import numpy as np

from binloc_ros.core.frames import FRAME_SAMPLES, SAMPLE_RATE
from binloc_ros.core.kernels import kernel

LATERALS = np.radians(np.arange(-90.0, 91.0, 5.0))
LATERAL_COUNT = len(LATERALS)
BINS = FRAME_SAMPLES // 2

_GROUP_EDGES = np.array([0, 6, 12, 18, 26, 36, 48, 64, 84, 116, BINS])
_GROUPS = len(_GROUP_EDGES) - 1
_KINDS = 4
VOTES = _KINDS * _GROUPS
"""For each group of bins: votes at onsets; votes of what stands out from the background; and the
voters' level difference beyond what was expected, and their level, which tell front from back."""

LANES = 40
"""`LATERAL_COUNT`, rounded up to whole vector registers."""
_HERTZ = np.arange(1, BINS + 1) * SAMPLE_RATE / FRAME_SAMPLES
_PHASE_SHARPNESS = np.clip(2500 / _HERTZ, 1.2, 8).astype(np.float32)
_LEVEL_SHARPNESS = np.sqrt(np.clip(1500 / _HERTZ, 0.5, 1.5)).astype(np.float32)
_GROUP_SCALE = (np.diff(_GROUP_EDGES) ** -0.75).astype(np.float32)
_OUTWARD = np.resize(np.tanh(4 * LATERALS), LANES).astype(np.float32)

COUNT = np.dtype([("tally", "f4", (_KINDS, LANES)), ("before", "f4", (_GROUPS, _KINDS, LANES))])
"""What `vote` counts in, and keeps from one frame to the next."""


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


@kernel
def vote(ballots: np.ndarray, expected: np.ndarray, counts: np.ndarray, votes: np.ndarray) -> None:
    """Count each frame's votes, together with those of the frame before.

    `ballots` [frames, 6, BINS] holds each bin's three binaural cues, two weights and its level.
    `counts` is one `COUNT`, and `votes` [frames, LATERAL_COUNT, VOTES].
    """
    f32 = np.float32
    tally, before = counts[0].tally, counts[0].before
    for frame in range(len(votes)):
        ballot, out = ballots[frame], votes[frame]
        for group in range(_GROUPS):
            for kind in range(_KINDS):
                for angle in range(LANES):
                    tally[kind, angle] = 0
            for k in range(_GROUP_EDGES[group], _GROUP_EDGES[group + 1]):
                sharpness, level_sharpness = _PHASE_SHARPNESS[k], _LEVEL_SHARPNESS[k]
                cos, sin, level = ballot[0, k] * sharpness, ballot[1, k] * sharpness, ballot[2, k]
                onset, salience, shape = ballot[3, k], ballot[4, k], ballot[5, k]
                for angle in range(LANES):
                    excess = (level - expected[k, 2, angle]) * level_sharpness
                    match = f32(1) - sharpness + cos * expected[k, 0, angle]
                    match = max(f32(0), match + sin * expected[k, 1, angle] - excess * excess)
                    match *= match
                    tally[0, angle] += onset * match
                    tally[1, angle] += salience * match
                    tally[2, angle] += onset * match * excess
                    tally[3, angle] += onset * match * shape
            for kind in range(_KINDS):
                for angle in range(LANES):
                    now = tally[kind, angle] * _GROUP_SCALE[group]
                    tally[kind, angle] = now + before[group, kind, angle]
                    before[group, kind, angle] = now
            for angle in range(LANES):
                onsets = np.sqrt(tally[0, angle] + f32(0.1))
                tally[0, angle] = onsets - f32(0.7)
                tally[1, angle] = np.sqrt(tally[1, angle] + f32(0.1)) - f32(0.7)
                tally[2, angle] *= f32(3) / onsets * _OUTWARD[angle]
                tally[3, angle] /= onsets
            for angle in range(LATERAL_COUNT):
                for kind in range(_KINDS):
                    out[angle, _KINDS * group + kind] = tally[kind, angle]
