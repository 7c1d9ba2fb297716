"""From samples as a device gives them to the clean 10 ms hops that a model hears."""

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.hearing.resampling import Resampler
from binloc_ros.core.hearing.settings import EarSettings, checked_rate
from binloc_ros.core.kernels import kernel

LOUDEST = 1e10
"""A sample beyond this, like NaN, is damage and not sound."""
QUIETEST = 1e-12
"""Smaller samples become zero, so that no later filter meets denormals."""
_DC_CORNER_HZ = 10.0
_NO_SAMPLES = np.empty((0, 2), np.float32)


def as_float(samples: np.ndarray) -> np.ndarray:
    """C-contiguous float32 [n, 2]. Integers are scaled so that their full range is -1 to 1."""
    samples = np.asarray(samples)
    if samples.shape[1:] != (2,):
        mono = "mono audio gives no bearing: " if samples.shape[1:] in ((), (1,)) else ""
        raise BinlocError(f"{mono}samples must have the shape [n, 2], not {list(samples.shape)}")
    return scaled(samples)


def scaled(samples: np.ndarray) -> np.ndarray:
    """As `as_float`, for samples of any shape."""
    samples = np.asarray(samples)
    if samples.dtype.kind == "f":
        return np.ascontiguousarray(samples, np.float32)
    if samples.dtype.kind not in "iu":
        raise BinlocError(f"samples must be floats or integers, not {samples.dtype}")
    # No device gives 64 bits: those are Python's own integers, and most likely 16-bit samples.
    bits = 8 * samples.itemsize if samples.itemsize < 8 else 16
    floats = np.multiply(samples, 2.0 ** (1 - bits), dtype=np.float32, order="C")
    return floats - np.float32(1) if samples.dtype.kind == "u" else floats


class Ears:
    """Corrects the wiring, removes DC, silences damaged samples and resamples to 16 kHz."""

    def __init__(self, sample_rate: float, settings: EarSettings) -> None:
        sample_rate = checked_rate(sample_rate)
        self._left = int(settings.swap)
        self._gain = settings.right_gain
        self._leak = 2 * np.pi * _DC_CORNER_HZ / sample_rate
        is_ready = sample_rate == SAMPLE_RATE and not settings.right_delay_s
        self._resampler = None if is_ready else Resampler(sample_rate, settings.right_delay_s)
        self.lag_s = self._resampler.lag_s if self._resampler else 0.0
        self.reset()
        self.push(_NO_SAMPLES)  # Compiles the kernels before the first block.

    def reset(self) -> None:
        """Forget all audio so far."""
        self._offset = np.full(2, np.nan)
        self._pending = _NO_SAMPLES
        if self._resampler:
            self._resampler.reset()

    def push(self, samples: np.ndarray) -> np.ndarray:
        """float32 [160 * hops, 2]: the hops that these samples, `as_float`, complete."""
        if not samples.flags.writeable:
            samples = samples.copy()  # Cheaper than compiling a second kernel in mid-stream.
        clean = np.empty_like(samples)
        _clean(samples, self._left, self._gain, self._leak, self._offset, clean)
        if self._resampler:
            clean = self._resampler.push(clean)
        if len(self._pending):
            clean = np.concatenate((self._pending, clean))
        whole = len(clean) - len(clean) % HOP_SAMPLES
        if whole == len(clean):
            self._pending = _NO_SAMPLES
            return clean
        self._pending = clean[whole:]
        return clean[:whole]


@kernel(fastmath=False)
def _clean(
    samples: np.ndarray, left: int, gain: float, leak: float, offset: np.ndarray, clean: np.ndarray
) -> None:
    """`offset` is each ear's running mean, or NaN until there is a sample to start it from."""
    left_offset, right_offset = offset[0], offset[1]
    for n in range(len(samples)):
        left_sample, right_sample = samples[n, left], samples[n, 1 - left]
        if not (abs(left_sample) < LOUDEST and abs(right_sample) < LOUDEST):
            clean[n, 0] = clean[n, 1] = 0.0
            continue
        if np.isnan(left_offset):
            left_offset, right_offset = left_sample, right_sample
        left_sound, right_sound = left_sample - left_offset, right_sample - right_offset
        clean[n, 0] = clean[n, 1] = 0.0
        if abs(left_sound) > QUIETEST:
            clean[n, 0] = left_sound
            left_offset += leak * left_sound
        if abs(right_sound) > QUIETEST:
            clean[n, 1] = gain * right_sound
            right_offset += leak * right_sound
    offset[0], offset[1] = left_offset, right_offset
