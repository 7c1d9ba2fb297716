"""From the pressure at two ears to what a sound card delivers, faults and all."""

import numpy as np

from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.sim.scene import Faults
from binloc_ros.sim.sounds import amplitude

_HALF_WIDTH = 16
"""Of the sinc that delays by fractions of a sample. It adds as much latency to both ears."""


class Wiring:
    """Two microphones, their cables and their converters."""

    def __init__(self, faults: Faults, noise_db: float, random: np.random.Generator) -> None:
        self._faults = faults
        self._hiss = np.float32(amplitude(noise_db))
        self._random = random
        right = amplitude(faults.right_gain_db) * (-1 if faults.invert_right else 1)
        alive = np.array(["left", "right"]) != faults.dead_ear
        self._gain = np.array([1, right], np.float32) * alive
        self._past = np.zeros((0, 2), np.float32)

    def push(self, ears: np.ndarray, first: int) -> np.ndarray:
        """float32 [n, 2], given `ears` [n, 2] that begin with sample number `first`."""
        faults = self._faults
        if faults.right_delay_s or faults.drift_ppm:
            ears = self._delay(ears, first)
        hiss = self._hiss * self._random.standard_normal(ears.shape, np.float32)
        samples = ears * self._gain + hiss + np.float32(faults.dc_offset)
        if faults.copy_left:
            samples[:, 1] = samples[:, 0]
        if faults.clip_db is not None:
            samples = samples.clip(-amplitude(faults.clip_db), amplitude(faults.clip_db))
        return np.ascontiguousarray(samples[:, ::-1] if faults.swap_ears else samples)

    def _delay(self, ears: np.ndarray, first: int) -> np.ndarray:
        count = np.arange(len(ears))
        drift = self._faults.drift_ppm * 1e-6 * (first + count)
        lag = self._faults.right_delay_s * SAMPLE_RATE + drift
        delay = _HALF_WIDTH + np.maximum(lag[:, None] * [-1, 1], 0)
        reach = int(delay.max()) + 2 * _HALF_WIDTH
        past = np.pad(self._past[-reach:], ((max(reach - len(self._past), 0), 0), (0, 0)))
        self._past = np.concatenate([past, ears])
        position = (reach + count[:, None] - delay)[..., None]
        taps = np.floor(position).astype(int) + np.arange(1 - _HALF_WIDTH, _HALF_WIDTH + 1)
        offset = (position - taps).astype(np.float32)
        weights = np.sinc(offset) * np.cos(np.pi / 2 / _HALF_WIDTH * offset) ** 2
        return (self._past[taps, np.arange(2)[:, None]] * weights).sum(-1)
