"""Two ears' samples in, an azimuth posterior for every 10 ms out."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from binloc_ros.core.frames import NO_FRAMES, Frames
from binloc_ros.core.hearing.front_end import FrontEnd, Hops
from binloc_ros.core.hearing.model import Model
from binloc_ros.core.hearing.settings import EarSettings, checked_rate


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
        self.front_end = FrontEnd(self.sample_rate, self.ears)
        self._listener = self.model.listener()

    def reset(self) -> None:
        """Forget all audio so far, and count time from zero."""
        self.front_end.reset()
        self._listener.reset()

    def push(self, samples: np.ndarray, stamp_ns: int | None = None) -> Frames:
        """The frames that these samples complete.

        `samples` is [n, 2], left ear first, float or integer; NaN is heard as silence.
        `stamp_ns` is the time of the first one. Without it, time carries on by count.
        """
        return self.hear(self.front_end.push(samples, stamp_ns))

    def hear(self, hops: Hops) -> Frames:
        """A frame for each hop from the front end. Faulty ears hear nobody."""
        if hops.follows_break:
            self._listener.reset()
        if not len(hops.samples):
            return NO_FRAMES
        probability, activity, count = self._listener.push(hops.samples)
        if 0 in hops.healthy.tolist():
            activity *= hops.healthy
            count *= hops.healthy
        return Frames(hops.stamp_ns, probability, activity, count, hops.power)
