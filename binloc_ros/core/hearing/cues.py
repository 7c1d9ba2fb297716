"""Interaural time and level differences per frame and band (May, Ma and Brown, section 2.1)."""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.frames import FRAME_SAMPLES, HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.hearing.gammatone import GammatoneBank, erb_spaced
from binloc_ros.core.hearing.peaks import vertex
from binloc_ros.core.kernels import aligned_zeros, kernel, subroutine

BANDS = 32
CENTRES_HZ = erb_spaced(80.0, 5000.0, BANDS)
MAX_LAG = SAMPLE_RATE // 1000
"""The cross-correlation spans 1 ms either way."""
WINDOW = np.hanning(FRAME_SAMPLES).astype(np.float32)

_LAGS = 2 * MAX_LAG + 1
_PIECE_HOPS = 16
"""Long blocks are taken in pieces that fit the processor's cache."""

# One frame's workspace is a flat array of rows, each the 32 bands of the left ear and then of the
# right. Every offset is thus a constant, and the compiler vectorises across bands. The frame has
# rows of zeros on both sides.
_ROW = 2 * BANDS
_FRAME = MAX_LAG * _ROW
_SUM = _FRAME + (FRAME_SAMPLES + MAX_LAG) * _ROW
_ENERGY = _SUM + _ROW
_CORRELATION = _ENERGY + _ROW
_SIZE = _CORRELATION + _LAGS * BANDS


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
        self._workspace = aligned_zeros(_SIZE)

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
        for index in range(_SUM, _SIZE):
            work[index] = 0
        _window(last_hop.reshape(-1), WINDOW[:HOP_SAMPLES], work[_FRAME:])
        _window(hop.reshape(-1), WINDOW[HOP_SAMPLES:], work[_FRAME + HOP_SAMPLES * _ROW :])
        _measure_and_centre(work)
        _cross_correlate(work)
        for band in range(BANDS):
            left, right = work[_ENERGY + band], work[_ENERGY + BANDS + band]
            heard = left > 0 and right > 0
            features[frame, band, 0] = _best_lag(work, band) * 1000 / SAMPLE_RATE if heard else 0
            features[frame, band, 1] = 10 * np.log10(np.float64(left) / right) if heard else 0
            energy[frame, band] = left + right if heard else 0
        last_hop = hop


@subroutine
def _window(hop: np.ndarray, window: np.ndarray, windowed: np.ndarray) -> None:
    for time in range(HOP_SAMPLES):
        weight = window[time]
        for lane in range(_ROW):
            windowed[time * _ROW + lane] = weight * hop[time * _ROW + lane]


@subroutine
def _measure_and_centre(work: np.ndarray) -> None:
    """Sum the frame's energy in each band and ear, and then remove its mean."""
    for block in range(FRAME_SAMPLES // 4):
        for lane in range(_ROW):
            for step in range(4):
                value = work[_FRAME + (block * 4 + step) * _ROW + lane]
                work[_SUM + lane] += value
                work[_ENERGY + lane] += value * value
    for time in range(FRAME_SAMPLES):
        for lane in range(_ROW):
            work[_FRAME + time * _ROW + lane] -= work[_SUM + lane] / np.float32(FRAME_SAMPLES)


@subroutine
def _cross_correlate(work: np.ndarray) -> None:
    """Three lags and five samples at a time, which share most of what they load.

    Normalising by the frame's energies would not move the peak, so it is left out.
    """
    for block in range(FRAME_SAMPLES // 5):
        for triple in range(_LAGS // 3):
            for band in range(BANDS):
                left = _FRAME + block * 5 * _ROW + band
                right = left + BANDS + (triple * 3 - MAX_LAG) * _ROW
                at = _CORRELATION + triple * 3 * BANDS + band
                first, second, third = work[at], work[at + BANDS], work[at + 2 * BANDS]
                for step in range(5):
                    value = work[left + step * _ROW]
                    first += value * work[right + step * _ROW]
                    second += value * work[right + (step + 1) * _ROW]
                    third += value * work[right + (step + 2) * _ROW]
                work[at], work[at + BANDS], work[at + 2 * BANDS] = first, second, third


@subroutine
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
