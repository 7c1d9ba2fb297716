"""What the checks measure in half a second of audio."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from binloc_ros.core.hearing.ears import LOUDEST
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.kernels import kernel

FRAME_S = 0.064
FRAMES = 8
SEGMENT_S = FRAMES * FRAME_S

FREQUENCIES = np.arange(240) / FRAME_S
"""Up to 3.75 kHz, which every sample rate holds."""
_LAG_STEPS = 2048
_LAGS_S = np.fft.fftfreq(_LAG_STEPS, 1 / FRAME_S)
WIDEST_ITD_S = 0.0013
"""Ears 25 cm apart stay under this."""
_HEAD_LAGS = np.flatnonzero(np.abs(_LAGS_S) < 0.001)
_TINY = 1e-100
_CLEAR = 0.4
"""A correlation above this comes from a source, not from noise or reverberation."""


def band(low_hz: float, high_hz: float) -> slice:
    """The bins between two frequencies."""
    return slice(round(low_hz * FRAME_S), round(high_hz * FRAME_S))


def delay_factor(right_delay_s: float) -> np.ndarray:
    """What a delay of the right ear multiplies the cross-spectrum by."""
    return np.exp(2j * np.pi * FREQUENCIES * right_delay_s)


def segment_samples(sample_rate: int) -> int:
    """How many samples a segment is made from."""
    return FRAMES * round(sample_rate * FRAME_S)


_SPEECH_BAND = band(100, 3750)
_ABOVE_BASS = band(400, 3750)
_PHASE_BAND = band(100, 1000)
_UNSHADOWED = band(100, 350)


class Correlation(NamedTuple):
    """The whitened cross-correlation of the ears, which is near 1 for one clear source."""

    lag_s: float
    """By how long the left ear leads where it is largest in size, to 32 ms either way."""
    peak: float
    """Its size there."""
    upright: float
    """Its highest value at the lags that a head can give."""
    inverted: float
    """The same, were one ear's polarity reversed."""


@dataclass(frozen=True)
class Segment:
    """Spectra summed over frames, and what the samples themselves show."""

    left: np.ndarray
    right: np.ndarray
    cross: np.ndarray
    """Left times the conjugate of right."""
    peak: np.ndarray
    """[2]: each channel's largest magnitude."""
    flat: np.ndarray
    """[2]: the share of samples that stay at that peak."""
    is_damaged: bool

    @staticmethod
    def of(samples: np.ndarray, ears: EarSettings) -> "Segment":
        """From raw float32 [segment_samples, 2], with the corrections of `ears`."""
        window = _window(len(samples) // FRAMES)
        frames = np.empty((2, FRAMES, len(window)), np.float32)
        peak, flat = np.zeros(2), np.zeros(2)
        is_damaged = _frame(samples, int(ears.swap), window, frames, peak, flat)
        left, right = np.zeros((2, len(FREQUENCIES)))
        cross = np.zeros(len(FREQUENCIES), complex)
        _sum_spectra(np.fft.rfft(frames), ears.right_gain, left, right, cross)
        if ears.right_delay_s:
            cross *= delay_factor(ears.right_delay_s)
        return Segment(left, right, cross, peak, flat, is_damaged)

    def level_db(self, bins: slice) -> float:
        """By how much the left ear is the louder, averaged over frequency."""
        ratio = (self.left[bins] + _TINY) / (self.right[bins] + _TINY)
        return 10 * float(np.log10(ratio).mean())

    @cached_property
    def powers(self) -> list[float]:
        """Of the left ear, the right ear and their product, over the band of speech."""
        return [float(x[_SPEECH_BAND].sum()) for x in (self.left, self.right, self.cross.real)]

    @cached_property
    def bass_level_db(self) -> float:
        """`level_db` where a head casts little shadow."""
        return self.level_db(_UNSHADOWED)

    @cached_property
    def low(self) -> Correlation:
        """Below 1 kHz, where every head acts as a plain delay."""
        return self._correlation(_PHASE_BAND)

    @cached_property
    def high(self) -> Correlation:
        """Above the bass, where microphones that roll off unequally cannot disagree."""
        return self._correlation(_ABOVE_BASS)

    @property
    def is_clear(self) -> bool:
        """Whether both ears hear one source."""
        return self.low.peak > _CLEAR

    def _correlation(self, bins: slice) -> Correlation:
        coherence = np.zeros(_LAG_STEPS // 2 + 1, complex)
        coherence[bins] = self.cross[bins] / (np.sqrt(self.left[bins] * self.right[bins]) + _TINY)
        values = np.fft.irfft(coherence)  # Of a delay of the left ear, hence the lags' sign.
        scale = _LAG_STEPS / 2 / (bins.stop - bins.start)
        best, near = np.abs(values).argmax(), values[_HEAD_LAGS]
        peaks = abs(values[best]), near.max(), -near.min()
        return Correlation(-float(_LAGS_S[best]), *(scale * float(peak) for peak in peaks))


@lru_cache(4)
def _window(size: int) -> np.ndarray:
    return np.hanning(size).astype(np.float32)


@kernel(fastmath=False)
def _frame(
    samples: np.ndarray,
    left: int,
    window: np.ndarray,
    frames: np.ndarray,
    peak: np.ndarray,
    flat: np.ndarray,
) -> bool:
    """Window each ear, and measure its peak. True if any sample is damaged, and left out."""
    is_damaged = False
    for ear in range(2):
        channel = ear ^ left
        highest, last, repeats = np.float32(0), np.float32(0), 0
        for frame in range(FRAMES):
            for n in range(len(window)):
                sample = samples[frame * len(window) + n, channel]
                if not abs(sample) < highest:
                    if not abs(sample) < LOUDEST:
                        sample, is_damaged = np.float32(0), True
                    elif abs(sample) > highest:
                        highest, repeats = abs(sample), 0
                    else:
                        repeats += sample == last
                frames[ear, frame, n], last = sample * window[n], sample
        peak[ear], flat[ear] = highest, repeats / len(samples)
    return is_damaged


@kernel
def _sum_spectra(
    spectra: np.ndarray, gain: float, left: np.ndarray, right: np.ndarray, cross: np.ndarray
) -> None:
    for frame in range(FRAMES):
        for k in range(len(cross)):
            one, other = np.complex128(spectra[0, frame, k]), gain * spectra[1, frame, k]
            left[k] += one.real**2 + one.imag**2
            right[k] += other.real**2 + other.imag**2
            cross[k] += one * other.conjugate()
