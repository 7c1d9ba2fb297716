"""A head, or a head in a room, as impulse responses from many directions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import fft

from binloc_ros.core.angles import wrap

SPEED_OF_SOUND = 343.0
_SAME_ELEVATION = np.radians(1.0)
_DIRECT_TAPS = 512
_ASIDE = np.radians(0.5)


@dataclass(frozen=True, eq=False)
class Head:
    """Binaural impulse responses at 16 kHz."""

    responses: np.ndarray
    """float32 [directions, 2, taps], left ear first."""
    azimuth: np.ndarray
    """[directions], radians."""
    elevation: np.ndarray
    """[directions], radians."""
    name: str = ""

    def ring(self, elevation: float = 0.0) -> "Head":
        """The measurements at the elevation nearest to this one, in order of azimuth."""
        nearest = self.elevation[np.abs(self.elevation - elevation).argmin()]
        rows = np.flatnonzero(np.abs(self.elevation - nearest) < _SAME_ELEVATION)
        azimuth, first = np.unique(wrap(self.azimuth[rows] + 1e-6).round(5), return_index=True)
        rows = rows[first]
        return replace(
            self, responses=self.responses[rows], azimuth=azimuth, elevation=self.elevation[rows]
        )

    def at(self, azimuth: np.ndarray, elevation: float = 0.0) -> np.ndarray:
        """float32 [azimuths, 2, taps]: responses from any directions on one ring.

        Between two measurements, each ear's responses are brought to a common delay before they
        are blended. Blending them as they are would comb-filter, and smear the ITD.

        A head that was made symmetric has the same response at both ears in its median plane. No
        real one has, and it sounds like one microphone on two channels, so half a degree is added.
        """
        ring = self._horizontal if elevation == 0 else self.ring(elevation)
        azimuth = np.asarray(azimuth, float)
        responses = ring._interpolate(azimuth)
        if (same := (responses[:, 0] == responses[:, 1]).all(-1)).any():
            responses[same] = ring._interpolate(azimuth[same] + _ASIDE)
        return responses

    def _interpolate(self, azimuth: np.ndarray) -> np.ndarray:
        target = wrap(azimuth + 1e-4) - 1e-4
        before = np.searchsorted(self.azimuth, target + 1e-4) - 1
        after = (before + 1) % len(self.azimuth)
        gap = (self.azimuth[after] - self.azimuth[before] - 1e-9) % (2 * np.pi)
        share = ((target - self.azimuth[before] + 1e-4) % (2 * np.pi) - 1e-4) / gap
        responses = self.responses[before]
        between = np.flatnonzero(share * gap > 1e-3)
        if len(between):
            responses[between] = _blend(
                responses[between], self.responses[after[between]], share[between]
            )
        return responses

    @cached_property
    def _horizontal(self) -> "Head":
        return self.ring()


def lag(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """By how many samples `second` trails `first`, to an eighth; both are [..., taps]."""
    size = 2 * first.shape[-1]
    correlation = fft.irfft(fft.rfft(second, size) * fft.rfft(first, size).conj(), 8 * size)
    return (correlation.argmax(-1) / 8 + size / 2) % size - size / 2


def woodworth_lag_s(lateral: np.ndarray, width_m: float) -> np.ndarray:
    """By how long the left ear of a sphere leads, at these angles from the median plane."""
    return (lateral + np.sin(lateral)) * width_m / 2 / SPEED_OF_SOUND


def _blend(first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
    taps = first.shape[-1]
    size = fft.next_fast_len(taps + 64, real=True)
    delay = lag(first[..., :_DIRECT_TAPS], second[..., :_DIRECT_TAPS])[..., None]
    phase = -2j * np.pi * fft.rfftfreq(size) * delay
    share = share[:, None, None]
    spectrum = (1 - share) * fft.rfft(first, size) + share * fft.rfft(second, size) / np.exp(phase)
    return fft.irfft(spectrum * np.exp(phase * share), size)[..., :taps]
