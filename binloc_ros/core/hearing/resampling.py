"""From any sample rate to 16 kHz, with a fractional delay between the ears."""

from math import ceil, gcd

import numpy as np

from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.kernels import kernel

_ZERO_CROSSINGS = 20
_CUTOFF = 0.92
"""As a share of the lower of the two Nyquist frequencies."""
_KAISER_BETA = 8.6
_MOST_PHASES = 1024
"""Odd rates need more. Rounding to these moves both ears alike, by under 0.001 samples."""


class Resampler:
    """A causal polyphase filter whose output does not depend on how its input is cut up.

    It holds nothing back: 10 ms in give 10 ms out. The price is that sound comes out 1.25 ms
    late (2.5 ms from 8 kHz), as if its source stood half a metre further away.
    """

    def __init__(self, sample_rate: int, right_delay_s: float = 0.0, channels: int = 2) -> None:
        common = gcd(sample_rate, SAMPLE_RATE)
        self._up, self._down = SAMPLE_RATE // common, sample_rate // common
        self._filters = _design(sample_rate, min(self._up, _MOST_PHASES), right_delay_s)[:channels]
        self.lag_s = _ZERO_CROSSINGS / min(sample_rate, SAMPLE_RATE)
        self.reset()

    def reset(self) -> None:
        """Forget all audio so far."""
        self._history = np.zeros((len(self._filters), self._filters.shape[2]), np.float32)
        self._position = 0

    def push(self, samples: np.ndarray) -> np.ndarray:
        """float32 [m, channels] at 16 kHz, from finite float32 [n, channels]."""
        ahead, channels = len(samples) * self._up - self._position, len(self._history)
        resampled = np.empty((-(-ahead // self._down), channels), np.float32)
        signal = np.empty((channels, self._history.shape[1] + len(samples)), np.float32)
        np.concatenate((self._history, samples.T), axis=1, out=signal)
        _filter(signal, self._filters, self._position, self._up, self._down, resampled)
        self._history = signal[:, len(samples) :].copy()
        self._position = len(resampled) * self._down - ahead
        return resampled


def _design(sample_rate: int, phases: int, right_delay_s: float) -> np.ndarray:
    """float32 [2, phases, taps]: Kaiser-windowed sincs, the oldest sample's tap first."""
    stretch = max(1.0, sample_rate / SAMPLE_RATE)
    half = _ZERO_CROSSINGS * stretch
    delays = np.maximum([-right_delay_s, right_delay_s], 0) * sample_rate
    taps = 32 * ceil((2 * half + delays.max()) / 32)  # Whole vectors leave no scalar remainder.
    age = np.arange(taps)[::-1] + np.arange(phases)[:, None] / phases
    offset = age - half - delays[:, None, None]
    window = np.i0(_KAISER_BETA * np.sqrt(np.maximum(1 - (offset / half) ** 2, 0)))
    filters = np.sinc(offset * _CUTOFF / stretch) * window * (np.abs(offset) < half)
    return (filters / filters.sum(-1, keepdims=True)).astype(np.float32)


@kernel
def _filter(
    signal: np.ndarray,
    filters: np.ndarray,
    position: int,
    up: int,
    down: int,
    resampled: np.ndarray,
) -> None:
    """Output `m` lies `(position + m * down) / up` samples into `signal`, past its history."""
    channels, phases, taps = filters.shape
    for ear in range(channels):
        start, remainder = divmod(position, up)
        for m in range(len(resampled)):
            phase = remainder if phases == up else remainder * phases // up
            first = np.uint64(start + 1)  # Unsigned, or numba tests each index for wrapping.
            total = np.float32(0)
            for tap in range(taps):
                total += filters[ear, phase, tap] * signal[ear, first + np.uint64(tap)]
            resampled[m, ear] = total
            remainder += down
            while remainder >= up:
                start, remainder = start + 1, remainder - up
