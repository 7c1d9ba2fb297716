"""The cues between the ears, summed apart for the onsets of sounds and for their decays.

An onset comes straight from its source. A decay has been round the room.
"""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.hearing.votes import BINS
from binloc_ros.core.kernels import Record, subroutine

SLICE_FRAMES = 20
"""Onsets are summed over slices of this length, which is about a syllable's."""
MOST_SLICES = 40

_ONSET_RISE, _ONSET_HOLD = 3.0, 0.8
"""An onset has this many times the power of the last peak, which fades by so much each frame."""
_DECAY_FALL, _DECAY_HOLD = 0.25, 0.95
"""Likewise, a decay has less than this share of it."""
_SMOOTHING_RATE, _NOISE_RATE, _ABOVE_NOISE = 0.2, 0.001, 12**0.25
"""Steady noise may be hiss, or a fan nearby. A decay stands above the least smoothed level."""
_WARM_FRAMES = 4
"""Before so many, the peaks are not known."""

RUNNING = np.dtype(
    [  # As fields of one record, the compiler knows that these never overlap.
        ("earlier", "f4", BINS),  # The power in the frame before.
        ("onset_peak", "f4", BINS),
        ("decay_peak", "f4", BINS),
        ("smoothed", "f4", BINS),
        ("noise", "f4", BINS),
        ("onsets", "f4", (4, BINS)),  # The `Sums` of this slice so far.
        ("decays", "f4", (4, BINS)),
    ]
)


class Sums(NamedTuple):
    """float32 [..., BINS] each: the three cues between the ears, weighted, and their weight."""

    cos: np.ndarray
    sin: np.ndarray
    level: np.ndarray
    weight: np.ndarray


class Decays(NamedTuple):
    """As `Sums`, and how far the phase stayed the same within each slice."""

    cos: np.ndarray
    sin: np.ndarray
    level: np.ndarray
    weight: np.ndarray
    agreement: np.ndarray
    """The cosine of the phase between two frames of a slice, summed over all such `pairs`."""
    pairs: np.ndarray


_ROWS = len(Sums._fields)


class Survey:
    """The slices since it was last emptied. The network's cues `add` each frame to it."""

    def __init__(self) -> None:
        self.tally = np.zeros((MOST_SLICES, _ROWS + len(Decays._fields), BINS), np.float32)
        """For each slice, the rows of `Sums` and then those of `Decays`."""
        self.frames = 0

    def take(self, slices: np.ndarray) -> tuple[Sums, Decays]:
        """Empty it. Gives the onsets of each of these slices, and the decays of them all."""
        rows, self.frames = self.tally[slices].swapaxes(0, 1), 0
        return Sums(*rows[:_ROWS]), Decays(*rows[_ROWS:].sum(1))


@subroutine
def add(running: Record, level: np.ndarray, between: np.ndarray, heard: int) -> None:
    """The frame after `heard` others: the fourth root of each bin's power, and its cues."""
    f32, trust = np.float32, np.float32(heard >= _WARM_FRAMES)
    smoothing_rate = f32(_SMOOTHING_RATE if trust else 1.0)
    noise_rate = f32(_NOISE_RATE if heard >= SLICE_FRAMES else 1.0)
    for k in range(BINS):
        power = (level[k] * level[k]) * (level[k] * level[k])
        earlier, peak = running.earlier[k], running.onset_peak[k]
        # Successive frames overlap, so a rise is measured from the frame before the last.
        rise = trust * max(f32(0), f32(1) - f32(_ONSET_RISE) * peak / power)
        running.onset_peak[k] = max(f32(_ONSET_HOLD) * peak, earlier)
        running.decay_peak[k] = peak = max(f32(_DECAY_HOLD) * running.decay_peak[k], power)
        running.earlier[k] = power
        smoothed, noise = running.smoothed[k], running.noise[k]
        running.smoothed[k] = smoothed = smoothed + smoothing_rate * (level[k] - smoothed)
        running.noise[k] = noise = min(noise + noise_rate * (smoothed - noise), smoothed)
        onset, decay = rise * rise, f32(max(power, earlier) < f32(_DECAY_FALL) * peak)
        decay *= f32(level[k] > f32(_ABOVE_NOISE) * noise)
        for cue in range(3):
            running.onsets[cue, k] += onset * between[cue, k]
            running.decays[cue, k] += decay * between[cue, k]
        running.onsets[3, k] += onset
        running.decays[3, k] += decay


@subroutine
def end_slice(running: Record, rows: np.ndarray) -> None:
    """Move the running sums into one slice of a survey's tally."""
    for k in range(BINS):
        cos, sin, frames = running.decays[0, k], running.decays[1, k], running.decays[3, k]
        rows[2 * _ROWS, k] = cos * cos + sin * sin - frames
        rows[2 * _ROWS + 1, k] = frames * frames - frames
    for row in range(_ROWS):
        for k in range(BINS):
            rows[row, k], rows[_ROWS + row, k] = running.onsets[row, k], running.decays[row, k]
            running.onsets[row, k] = running.decays[row, k] = 0
