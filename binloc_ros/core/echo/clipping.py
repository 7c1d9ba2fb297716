"""When the microphones clipped. What that adds cannot be foreseen, and sounds like a visitor."""

from collections import deque

import numpy as np

from binloc_ros.core.fft import STEP
from binloc_ros.core.kernels import kernel

_FULL_SCALE = 0.95
_LINGERS = 10 * STEP
"""The localiser remembers it for about so many samples."""


class Clipping:
    """Keeps the places, in samples at 16 kHz, until they are asked for."""

    def __init__(self) -> None:
        self._places: deque[float] = deque(maxlen=100_000)
        self.push(np.zeros((0, 2), np.float32), 0, 1)  # Compiles the kernel.

    def push(self, raw: np.ndarray, first: float, spacing: float) -> None:
        """Look at float32 [n, 2] as the device gave them, `spacing` apart from `first` on."""
        if _reaches_full_scale(raw if raw.flags.writeable else raw.copy()):
            is_flat = ((raw[1:] == raw[:-1]) & (np.abs(raw[1:]) > _FULL_SCALE)).any(1)
            self._places += (first + spacing * np.flatnonzero(is_flat)).tolist()

    def covers(self, end: int) -> bool:
        """Whether there was any shortly before this sample."""
        while self._places and self._places[0] < end - _LINGERS:
            self._places.popleft()
        return bool(self._places) and self._places[0] < end


@kernel(fastmath=False)
def _reaches_full_scale(raw: np.ndarray) -> bool:
    count, samples = 0, raw.reshape(-1)
    for n in range(len(samples)):
        count += abs(samples[n]) > np.float32(_FULL_SCALE)
    return count > 1
