"""Interaural time and level differences per frame and band (May, Ma and Brown, section 2.1)."""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.frames import FRAME_SAMPLES, HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.hearing.gammatone import GammatoneBank, erb_spaced
from binloc_ros.core.hearing.peaks import vertex
from binloc_ros.core.kernels import kernel

BANDS = 32
CENTRES_HZ = erb_spaced(80.0, 5000.0, BANDS)
MAX_LAG = SAMPLE_RATE // 1000
"""The cross-correlation spans 1 ms either way."""
WINDOW = np.hanning(FRAME_SAMPLES).astype(np.float32)

_LAGS = 2 * MAX_LAG + 1
_PIECE_HOPS = 16
"""Long blocks are taken in pieces that fit the processor's cache."""

# One frame's workspace is a flat array of rows of 32 bands, so that every offset is a constant and
# the compiler vectorises across bands. The right ear has rows of zeros on both sides.
_LEFT, _RIGHT, _MEAN, _ENERGY, _CORRELATION, _SIZE = (
    BANDS * int(row)
    for row in np.cumsum([0, FRAME_SAMPLES + MAX_LAG, FRAME_SAMPLES + MAX_LAG, 2, 2, _LAGS])
)


class Cues(NamedTuple):
    """What the two ears tell about each time-frequency unit."""

    features: np.ndarray
    """float32 [frames, 32, 2]: ITD in ms and ILD in dB, both positive to the left."""
    energy: np.ndarray
    """float32 [frames, 32]: of both ears together; 0 where either is silent and has no cues."""


class CueExtractor:
    """Streaming cues from 20 ms Hann windows, one every 10 ms."""

    def __init__(self) -> None:
        self._bank = GammatoneBank(CENTRES_HZ)
        self._last_hop = np.zeros((HOP_SAMPLES, 2, BANDS), np.float32)
        self._workspace = np.zeros(_SIZE, np.float32)

    def push(self, hops: np.ndarray) -> Cues:
        """The cues of the frames that end with each hop of float32 [160 * hops, 2]."""
        frames = len(hops) // HOP_SAMPLES
        features = np.empty((frames, BANDS, 2), np.float32)
        energy = np.empty((frames, BANDS), np.float32)
        for first in range(0, frames, _PIECE_HOPS):
            envelopes = self._bank.push(
                hops[first * HOP_SAMPLES : (first + _PIECE_HOPS) * HOP_SAMPLES]
            )
            _extract(self._last_hop, envelopes, self._workspace, features[first:], energy[first:])
            self._last_hop = envelopes[-HOP_SAMPLES:]
        return Cues(features, energy)

    def reset(self) -> None:
        """Forget all audio so far."""
        self._bank.reset()
        self._last_hop[:] = 0


@kernel
def _extract(
    last_hop: np.ndarray,
    envelopes: np.ndarray,
    work: np.ndarray,
    features: np.ndarray,
    energy: np.ndarray,
) -> None:
    for frame in range(len(envelopes) // HOP_SAMPLES):
        hop = envelopes[frame * HOP_SAMPLES : (frame + 1) * HOP_SAMPLES]
        for index in range(_MEAN, _SIZE):
            work[index] = 0
        _window(last_hop.reshape(-1), 0, work)
        _window(hop.reshape(-1), 1, work)
        _remove_mean(work)
        _cross_correlate(work)
        for band in range(BANDS):
            left, right = work[_ENERGY + band], work[_ENERGY + BANDS + band]
            heard = left > 0 and right > 0
            features[frame, band, 0] = _best_lag(work, band) * 1000 / SAMPLE_RATE if heard else 0
            features[frame, band, 1] = 10 * np.log10(np.float64(left) / right) if heard else 0
            energy[frame, band] = left + right if heard else 0
        last_hop = hop


@kernel
def _window(hop: np.ndarray, half: int, work: np.ndarray) -> None:
    """Window one half of the frame into the workspace, and sum its mean and energy."""
    start = (half & 1) * HOP_SAMPLES
    for ear in range(2):
        frame = work[_LEFT + ear * _RIGHT + start * BANDS :]
        sums = work[_MEAN + ear * BANDS :]
        for block in range(HOP_SAMPLES // 8):
            for band in range(BANDS):
                total = energy = np.float32(0)
                for step in range(8):
                    time = block * 8 + step
                    value = hop[(2 * time + ear) * BANDS + band] * WINDOW[start + time]
                    frame[time * BANDS + band] = value
                    total += value
                    energy += value * value
                sums[band] += total / np.float32(FRAME_SAMPLES)
                sums[_ENERGY - _MEAN + band] += energy


@kernel
def _remove_mean(work: np.ndarray) -> None:
    for time in range(FRAME_SAMPLES):
        for band in range(BANDS):
            work[_LEFT + time * BANDS + band] -= work[_MEAN + band]
            work[_RIGHT + time * BANDS + band] -= work[_MEAN + BANDS + band]


@kernel
def _cross_correlate(work: np.ndarray) -> None:
    """Three lags and eight samples at a time, which share most of what they load.

    Normalising by the frame's energies would not move the peak, so it is left out.
    """
    for block in range(FRAME_SAMPLES // 8):
        for triple in range(_LAGS // 3):
            for band in range(BANDS):
                left = _LEFT + block * 8 * BANDS + band
                right = _RIGHT + (block * 8 + triple * 3 - MAX_LAG) * BANDS + band
                at = _CORRELATION + triple * 3 * BANDS + band
                first, second, third = work[at], work[at + BANDS], work[at + 2 * BANDS]
                for step in range(8):
                    value = work[left + step * BANDS]
                    first += value * work[right + step * BANDS]
                    second += value * work[right + (step + 1) * BANDS]
                    third += value * work[right + (step + 2) * BANDS]
                work[at], work[at + BANDS], work[at + 2 * BANDS] = first, second, third


@kernel
def _best_lag(work: np.ndarray, band: int) -> float:
    """By how many samples the right ear trails: the largest correlation, refined by a parabola."""
    correlation = work[_CORRELATION + band :: BANDS]
    best, height = 0, correlation[0]
    for lag in range(_LAGS):
        if correlation[lag] > height:
            best, height = lag, correlation[lag]
    if best == 0 or best == _LAGS - 1:
        return best - MAX_LAG
    return best - MAX_LAG + vertex(correlation[best - 1], height, correlation[best + 1])
