"""Heads that nobody measured: spheres, and measured heads made larger or smaller."""

import numpy as np
from scipy import fft, special

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.head import SPEED_OF_SOUND, Head

_TAPS = 128
_LEAD_TAPS = 32


def sphere_head(ear_spacing: float, *, ear_azimuth: float = np.pi / 2, shadow: float = 1.0) -> Head:
    """Two microphones, `ear_spacing` metres apart, on a rigid sphere (Rayleigh's series).

    The ears are `ear_azimuth` either side of the nose. A `shadow` of 0 takes the sphere away.
    """
    radius = ear_spacing / 2 / np.sin(ear_azimuth)
    frequency = np.maximum(fft.rfftfreq(_TAPS, 1 / SAMPLE_RATE), 1.0)
    size = 2 * np.pi * frequency * radius / SPEED_OF_SOUND
    incidence = np.cos(AZIMUTHS[:, None] - [ear_azimuth, -ear_azimuth])[..., None]

    order = np.arange(int(size[-1]) + 12)[:, None]
    slope = special.spherical_jn(order, size, True) - 1j * special.spherical_yn(order, size, True)
    terms = (2 * order + 1) * 1j ** (order - 1.0) / (size**2 * slope)
    on_sphere = special.eval_legendre(order[:, 0], incidence) @ terms

    in_air = 1j * size * incidence
    scattered = on_sphere / np.exp(in_air)
    scattered = np.log(np.abs(scattered)) + 1j * np.unwrap(np.angle(scattered))
    lead = -2j * np.pi * fft.rfftfreq(_TAPS) * _LEAD_TAPS
    responses = fft.irfft(np.exp(in_air + shadow * scattered + lead)).astype(np.float32)
    return Head(responses, AZIMUTHS.copy(), np.zeros(len(AZIMUTHS)), "sphere")


def stretch(responses: np.ndarray, factor: float) -> np.ndarray:
    """Responses [..., taps] of a head `factor` times the size: everything takes longer."""
    tap = np.arange(responses.shape[-1])
    kernel = np.sinc((tap - factor * tap[:, None]) / max(factor, 1.0)) / max(factor, 1.0)
    return responses @ kernel.astype(np.float32)
