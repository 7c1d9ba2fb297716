"""The cues between the ears at onsets, where the direct sound has not yet met its reflections."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from binloc_ros.core.frames import FRAME_SAMPLES, HOP_S, HOP_SAMPLES, SAMPLE_RATE

FREQUENCIES = np.fft.rfftfreq(FRAME_SAMPLES, 1 / SAMPLE_RATE)
LAGS_S = np.arange(-150, 151) * 1e-5

_ABOVE_NOISE = 20.0
"""In power, over the level that a bin is under for a fifth of the time."""
_MEMORY_FRAMES = 5
_POOLED_FRAMES = 4
_LAG_BAND = (FREQUENCIES >= 150) & (FREQUENCIES <= 4000)
_FEWEST_UNITS = 8.0
_CLEAR = 0.55


@dataclass(frozen=True)
class Onsets:
    """Arrays [frames, FREQUENCIES]. Frame `i` is centred on `i` hops, as the localiser's are."""

    weight: np.ndarray
    """Up to 1 for a sharp onset well above the noise, and 0 for most."""
    phase: np.ndarray
    """Unit complex numbers: left over right."""
    level_db: np.ndarray
    """Left over right."""

    @staticmethod
    def of(samples: np.ndarray) -> "Onsets":
        """From float32 [160 * hops, 2] at 16 kHz."""
        padded = np.pad(samples / (np.abs(samples).max() or 1), ((HOP_SAMPLES, 0), (0, 0)))
        frames = sliding_window_view(padded.T, FRAME_SAMPLES, axis=1)[:, ::HOP_SAMPLES]
        window = np.hanning(FRAME_SAMPLES).astype(np.float32)
        left, right = np.fft.rfft(frames * window).astype(np.complex64)
        left_power, right_power = np.abs(left) ** 2 + 1e-15, np.abs(right) ** 2 + 1e-15

        power = np.sqrt(left_power * right_power)
        before = np.pad(power, ((_MEMORY_FRAMES + 1, 0), (0, 0)), constant_values=np.inf)
        recent = sliding_window_view(before, _MEMORY_FRAMES, axis=0)[: len(power)].max(-1)
        noise = np.quantile(power, 0.2, axis=0)
        return Onsets(
            weight=np.maximum(0, 1 - 2 * recent / power) ** 2 * (power > _ABOVE_NOISE * noise),
            phase=left * right.conj() / power,
            level_db=10 * np.log10(left_power / right_power),
        )

    @property
    def time_s(self) -> np.ndarray:
        """[frames], from the first sample."""
        return np.arange(len(self.weight)) * HOP_S

    def lags(self) -> tuple[np.ndarray, np.ndarray]:
        """The times of clear onsets, and by how many seconds the left ear leads at each."""
        whole = len(self.weight) // _POOLED_FRAMES * _POOLED_FRAMES
        shape = (-1, _POOLED_FRAMES, _LAG_BAND.sum())
        weight = self.weight[:whole, _LAG_BAND].reshape(shape)
        pooled = (weight * self.phase[:whole, _LAG_BAND].reshape(shape)).sum(1)
        steering = np.exp(-2j * np.pi * np.outer(FREQUENCIES[_LAG_BAND], LAGS_S))
        correlation = (pooled @ steering.astype(np.complex64)).real

        by_frame = weight.sum(2)
        units = by_frame.sum(1)
        clear = (units > _FEWEST_UNITS) & (correlation.max(1) > _CLEAR * units)
        time_s = (by_frame * self.time_s[:whole].reshape(shape[:2])).sum(1)
        return time_s[clear] / units[clear], LAGS_S[correlation[clear].argmax(1)]
