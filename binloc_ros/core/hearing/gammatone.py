"""The auditory periphery: gammatone filters and half-wave rectification, for both ears."""

import numpy as np

from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.kernels import aligned_zeros, kernel

# Glasberg and Moore's equivalent rectangular bandwidth: ERB = 24.7 Hz + frequency / 9.26449.
_NARROWEST_HZ = 24.7
_EAR_QUALITY = 9.26449
_BANDWIDTH_ERB = 1.019
_ORDER = 4

# Arithmetic on denormal numbers is slow, and digital silence would decay into them. An offset
# keeps the filters above them, and the rectifier turns what is left of it into exact zeros.
_OFFSET = np.float32(1e-20)
_QUIETEST = np.float32(1e-12)

_GROUP = 32
"""Filters run in groups of a fixed size, which lets the compiler vectorise across them."""
_ZERO, _FEEDBACK_1, _FEEDBACK_2, _GAIN, _STATE_1, _STATE_2, _SIGNAL, _ROWS = (
    _GROUP * row for row in (0, 4, 5, 6, 7, 11, 15, 16)
)


def erb_spaced(low_hz: float, high_hz: float, bands: int) -> np.ndarray:
    """Centre frequencies at equal steps on the ERB scale, both ends included."""
    corner = _NARROWEST_HZ * _EAR_QUALITY
    return np.geomspace(low_hz + corner, high_hz + corner, bands) - corner


class GammatoneBank:
    """Streaming fourth-order filters, 1.019 ERB wide, with unit gain and no phase alignment."""

    def __init__(self, centres_hz: np.ndarray) -> None:
        self.centres_hz = centres_hz
        groups = -(-len(centres_hz) // _GROUP)
        design = _design(np.resize(centres_hz, groups * _GROUP)).reshape(-1, groups, _GROUP)
        self._filters = aligned_zeros((2, groups, _ROWS))
        self._filters[..., :_STATE_1] = design.swapaxes(0, 1).reshape(groups, -1)

    def push(self, samples: np.ndarray) -> np.ndarray:
        """float32 [n, 2, bands]: the rectified output for float32 [n, 2] at 16 kHz."""
        envelopes = np.empty((len(samples), 2, len(self.centres_hz)), np.float32)
        _filter_and_rectify(samples, self._filters, envelopes)
        return envelopes

    def reset(self) -> None:
        """Forget all audio so far."""
        self._filters[..., _STATE_1:] = 0


def _design(centres_hz: np.ndarray) -> np.ndarray:
    """[7, bands]: Slaney's four sections, which share their poles and have a zero each."""
    bandwidth_hz = _BANDWIDTH_ERB * (_NARROWEST_HZ + centres_hz / _EAR_QUALITY)
    radius = np.exp(-2 * np.pi * bandwidth_hz / SAMPLE_RATE)
    angle = 2 * np.pi * centres_hz / SAMPLE_RATE
    slopes = np.tan(np.pi * np.array([[3], [-3], [1], [-1]]) / 8)
    zeros = radius * (np.cos(angle) + slopes * np.sin(angle))
    feedback_1, feedback_2 = 2 * radius * np.cos(angle), -(radius**2)
    delay = np.exp(-1j * angle)
    response = (1 - zeros * delay) / (1 - feedback_1 * delay - feedback_2 * delay**2)
    return np.vstack([zeros, feedback_1, feedback_2, 1 / np.abs(response.prod(0))])


@kernel
def _filter_and_rectify(samples: np.ndarray, filters: np.ndarray, envelopes: np.ndarray) -> None:
    for ear in range(2):
        for group in range(filters.shape[1]):
            rows = filters[ear, group]
            first = np.uint64(group * _GROUP)
            width = np.uint64(min(_GROUP, envelopes.shape[2] - group * _GROUP))
            for time in range(len(samples)):
                sample = samples[time, ear]
                for band in range(_GROUP):
                    value = sample * rows[_GAIN + band] + _OFFSET
                    feedback_1, feedback_2 = rows[_FEEDBACK_1 + band], rows[_FEEDBACK_2 + band]
                    for section in range(_ORDER):
                        at = section * _GROUP + band
                        output = value + rows[_STATE_1 + at]
                        rows[_STATE_1 + at] = (
                            rows[_STATE_2 + at] + feedback_1 * output - rows[_ZERO + at] * value
                        )
                        rows[_STATE_2 + at] = feedback_2 * output
                        value = output
                    rows[_SIGNAL + band] = value if value > _QUIETEST else np.float32(0)
                for lane in range(width):
                    envelopes[time, ear, first + lane] = rows[np.uint64(_SIGNAL) + lane]
