"""What the network hears of a voice: a spectrum that is fine enough to show its pitch."""

import numpy as np
from scipy import fft

from binloc_ros.core.frames import SAMPLE_RATE

HOP = SAMPLE_RATE // 50
"""Frames are twice as long."""
BANDS = 96
_WINDOW = np.hanning(2 * HOP + 2)[1:-1].astype(np.float32)
_LOWEST_HZ, _HIGHEST_HZ, _KNEE_HZ = 50.0, 7600.0, 700.0
_FLOOR = 1e-3
"""Under this share of the talker's level lie the room, the microphone's hiss and other people."""


def _filter_bank() -> np.ndarray:
    """[bins, BANDS]: mel triangles, tilted so that speech is about equally strong in all."""
    edges = np.geomspace(_LOWEST_HZ + _KNEE_HZ, _HIGHEST_HZ + _KNEE_HZ, BANDS + 2) - _KNEE_HZ
    hertz = fft.rfftfreq(2 * HOP, 1 / SAMPLE_RATE)
    bank = np.array([np.interp(hertz, edges[k : k + 3], [0, 1, 0]) for k in range(BANDS)]).T
    return np.ascontiguousarray(bank / bank.sum(0) * (1 + (edges[1:-1] / 500) ** 1.7), np.float32)


_BANK = _filter_bank()


def band_power(samples: np.ndarray) -> np.ndarray:
    """float32 [hops - 1, BANDS], from float32 [HOP * hops]."""
    hops = samples.reshape(-1, HOP)
    spectra = fft.rfft(np.concatenate([hops[:-1], hops[1:]], 1) * _WINDOW)
    # A row at a time, since for a larger product BLAS would wake threads, which then spin.
    return ((spectra.real**2 + spectra.imag**2)[..., None, :] @ _BANK)[..., 0, :]


def describe(power: np.ndarray, level: float | np.ndarray) -> np.ndarray:
    """The network's input, from `band_power` and about its mean while this talker speaks."""
    return np.float32(0.4) * np.log(power / level + np.float32(_FLOOR)) + np.float32(1.2)
