"""Two ears' samples in, an azimuth posterior for every 10 ms out."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from binloc_ros.core.frames import HOP_NS, HOP_SAMPLES, Frames
from binloc_ros.core.hearing.ears import Ears
from binloc_ros.core.hearing.model import Model
from binloc_ros.core.hearing.settings import EarSettings, checked_rate
from binloc_ros.core.hearing.two_ears import TwoEarGate

_ROUNDING_NS = 1_000_000
"""A stamp this close to the count of samples agrees with it."""
_BREAK_NS = 250_000_000
"""Audio this far from where it was expected is a new stream."""
_NO_FRAMES = Frames.join([])


@dataclass(frozen=True)
class TrainedModel:
    """What a model file holds."""

    model: Model
    ears: EarSettings = field(default_factory=EarSettings)
    """The corrections for the robot that it was calibrated on."""
    training: dict[str, Any] = field(default_factory=dict)
    """How it was made."""


class Localiser:
    """Streams audio through a model. How the audio is cut into blocks never changes the result.

    Whatever `ears` sets takes the place of the correction that is stored with the model.
    """

    def __init__(
        self, model: TrainedModel, sample_rate: float = 16_000, ears: EarSettings | None = None
    ) -> None:
        self.model = model.model
        self.sample_rate = checked_rate(sample_rate)
        self.ears = model.ears.overridden_by(ears)
        """Frames count from the nose; `ears.head_angle` says where that points."""
        self._latency_ns = round(self.ears.latency_s * 1e9)
        self._input = Ears(self.sample_rate, self.ears)
        self._listener = self.model.listener()
        self._gate = TwoEarGate()
        self._gate.mute(np.empty((0, 2), np.float32), _NO_FRAMES.activity, _NO_FRAMES.count)
        self.reset()

    def reset(self) -> None:
        """Forget all audio so far, and count time from zero."""
        self._input.reset()
        self._listener.reset()
        self._gate.reset()
        self._origin_ns = 0  # When the first sample was, had none been lost since.
        self._samples = 0
        self._hops = 0
        self._block_ns: int | None = None
        self._frame_ns: int | None = None

    def push(self, samples: np.ndarray, stamp_ns: int | None = None) -> Frames:
        """The frames that these samples complete.

        `samples` is [n, 2], left ear first, float or integer; NaN is heard as silence.
        `stamp_ns` is the time of the first one. Without it, time carries on by count.
        """
        if stamp_ns is not None:
            self._follow(int(stamp_ns))
        hops = self._input.push(samples)
        self._samples += len(samples)
        if not len(hops):
            return _NO_FRAMES
        probability, activity, count = self._listener.push(hops)
        self._gate.mute(hops, activity, count)
        return Frames(self._stamps(len(hops) // HOP_SAMPLES), probability, activity, count)

    def _follow(self, stamp_ns: int) -> None:
        """Keep to the caller's clock through drift and lost blocks."""
        late_ns = stamp_ns - self._origin_ns - self._samples * 10**9 // self.sample_rate
        went_back = self._block_ns is not None and stamp_ns < self._block_ns
        if self._samples and (went_back or abs(late_ns) > _BREAK_NS):
            self.reset()
        if not self._samples:
            self._origin_ns = stamp_ns
        elif abs(late_ns) > _ROUNDING_NS:
            self._origin_ns += late_ns
        self._block_ns = stamp_ns

    def _stamps(self, frames: int) -> np.ndarray:
        first = self._origin_ns + self._hops * HOP_NS - self._latency_ns
        stamps = np.arange(first, first + frames * HOP_NS, HOP_NS, dtype=np.int64)
        if self._frame_ns is not None and first <= self._frame_ns:
            # Later stages start afresh when time goes back, which jitter must not make them do.
            stamps = np.maximum(stamps, self._frame_ns + np.arange(1, frames + 1) * _ROUNDING_NS)
        self._hops += frames
        self._frame_ns = stamps.item(-1)
        return stamps
