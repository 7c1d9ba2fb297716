"""A short recording, held whole, as `binloc check` and `binloc calibrate` study it."""

from dataclasses import dataclass, field

import numpy as np

from binloc_ros.core.checks.segment import Segment, segment_samples
from binloc_ros.core.hearing.ears import Ears, as_float
from binloc_ros.core.hearing.settings import EarSettings

LONGEST_S = 120.0


@dataclass(frozen=True)
class Take:
    """Audio and neck readings as they were recorded, with no correction."""

    samples: np.ndarray
    """float32 [n, 2]; lost blocks are zeros."""
    sample_rate: int
    neck_time_s: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Increasing, from the first sample. Empty if there are no readings."""
    neck: np.ndarray = field(default_factory=lambda: np.empty(0))
    """Unwrapped radians."""

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.sample_rate

    def heard(self, ears: EarSettings) -> np.ndarray:
        """float32 [160 * hops, 2] at 16 kHz, corrected."""
        return Ears(self.sample_rate, ears).push(as_float(self.samples))

    def segments(self, ears: EarSettings) -> list[Segment]:
        """Every whole segment, corrected."""
        size = segment_samples(self.sample_rate)
        whole = as_float(self.samples)[: len(self.samples) // size * size]
        return [Segment.of(samples, ears) for samples in whole.reshape(-1, size, 2)]

    def head_at(self, time_s: np.ndarray, ears: EarSettings) -> np.ndarray:
        """Where the nose pointed at these times in the audio; NaN beyond the readings."""
        if not len(self.neck):
            return np.full(np.shape(time_s), np.nan)
        neck = np.interp(time_s - ears.latency_s, self.neck_time_s, self.neck, np.nan, np.nan)
        return ears.head_angle(neck)
