"""What the checks measure in half a second of audio."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from binloc_ros.core.hearing.ears import LOUDEST
from binloc_ros.core.hearing.settings import EarSettings

FRAME_S = 0.064
FRAMES = 8
SEGMENT_S = FRAMES * FRAME_S

_FREQUENCIES = np.arange(240) / FRAME_S
"""Up to 3.75 kHz, which every sample rate holds."""
_LAG_STEPS = 2048
_LAGS_S = np.fft.fftfreq(_LAG_STEPS, 1 / FRAME_S)
_TINY = 1e-100


def band(low_hz: float, high_hz: float) -> slice:
    """The bins between two frequencies."""
    return slice(round(low_hz * FRAME_S), round(high_hz * FRAME_S))


SPEECH_BAND = band(100, 3750)
_ABOVE_BASS = band(400, 3750)
_PHASE_BAND = band(100, 1000)
"""Where every head acts as a plain delay."""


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
    def of(samples: np.ndarray, window: np.ndarray, ears: EarSettings) -> "Segment":
        """From raw [n, 2] samples that fill whole windows, with the corrections of `ears`."""
        signals = np.ascontiguousarray(samples.T[:: -1 if ears.swap else 1])
        size = np.abs(signals)
        peak = size.max(1)
        if is_damaged := not (peak < LOUDEST).all():
            signals = np.where((size < LOUDEST).all(0), signals, 0)
            size = np.abs(signals)
            peak = size.max(1)
        flat = (size[:, 1:] == peak[:, None]) & (signals[:, 1:] == signals[:, :-1])

        spectra = np.fft.rfft(signals.reshape(2, -1, len(window)) * window)
        left, right = spectra[..., : len(_FREQUENCIES)]
        turn = np.exp(2j * np.pi * _FREQUENCIES * ears.right_delay_s)
        return Segment(
            left=(left * left.conj()).real.sum(0),
            right=(right * right.conj()).real.sum(0) * ears.right_gain**2,
            cross=(left * right.conj()).sum(0) * ears.right_gain * turn,
            peak=peak,
            flat=np.array([np.count_nonzero(row) for row in flat]) / len(samples),
            is_damaged=is_damaged,
        )

    def level_db(self, bins: slice) -> float:
        """By how much the left ear is the louder, averaged over frequency."""
        return 10 * np.log10((self.left[bins] + _TINY) / (self.right[bins] + _TINY)).mean()

    @cached_property
    def match(self) -> tuple[float, float]:
        """By how long the left ear leads, to 32 ms either way, and the whitened correlation there.

        The correlation is near 1 for one clear source, and negative if an ear is inverted.
        """
        return self._match(_PHASE_BAND)

    @property
    def is_inverted(self) -> bool:
        """In the bass and above it."""
        return self.match[1] < 0 and self._match_above_bass[1] < 0

    def is_apart(self, lag_s: float) -> bool:
        """Whether the ears are more than this apart, in the bass and above it."""
        return abs(self.match[0]) > lag_s and abs(self._match_above_bass[0]) > lag_s

    @cached_property
    def _match_above_bass(self) -> tuple[float, float]:
        """A second opinion, since microphones that roll off unequally disagree in the bass."""
        return self._match(_ABOVE_BASS)

    def _match(self, bins: slice) -> tuple[float, float]:
        coherence = (self.cross / (np.sqrt(self.left * self.right) + _TINY))[: bins.stop]
        coherence[: bins.start] = 0
        correlation = np.fft.irfft(coherence.conj(), _LAG_STEPS)
        best = np.abs(correlation).argmax()
        scale = _LAG_STEPS / 2 / (bins.stop - bins.start)
        return float(_LAGS_S[best]), float(correlation[best] * scale)
