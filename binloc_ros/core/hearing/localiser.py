"""Two ears' samples in, an azimuth posterior for every 10 ms out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from binloc_ros.core.frames import NO_FRAMES, Frames
from binloc_ros.core.hearing.front_end import FrontEnd, Hops
from binloc_ros.core.hearing.model import Model
from binloc_ros.core.hearing.settings import EarSettings, checked_rate
from binloc_ros.core.hearing.traits import USUAL_TRAITS, Traits

if TYPE_CHECKING:
    from binloc_ros.core.hearing.network import NetworkListener
    from binloc_ros.core.own_head.learner import HeadEstimate, HeadLearner


@dataclass(frozen=True)
class TrainedModel:
    """What a model file holds."""

    model: Model
    ears: EarSettings = field(default_factory=EarSettings)
    """The corrections for the robot that it was calibrated on."""
    training: dict[str, Any] = field(default_factory=dict)
    """How it was made."""
    suppressor: Callable[[], Any] | None = None
    """Fetches the weights for cancelling the robot's voice, should a reference come."""
    own_traits: Traits | None = None

    @property
    def traits(self) -> Traits:
        """How it errs: as its file says, or else as is usual for its kind."""
        return self.own_traits or USUAL_TRAITS[self.model.kind]

    def learner(self) -> "HeadLearner | None":
        """A new one for this model, unless its head was measured or it is not a network."""
        if self.model.kind != "network" or self.training.keys() & {"calibration", "head"}:
            return None
        from binloc_ros.core.hearing.network import NetworkModel
        from binloc_ros.core.own_head.learner import HeadLearner

        network, told_m = cast(NetworkModel, self.model), self.training.get("ear_spacing_m")
        if isinstance(told_m, float) and told_m > 0:
            return HeadLearner(network, told_m)
        return HeadLearner(network) if network.familiar else None


class HeadTable(NamedTuple):
    """The cues that a localiser expects of its head from this moment on."""

    stamp_ns: int
    expected: np.ndarray


class Localiser:
    """Streams audio through a model. How the audio is cut into blocks never changes the result.

    Whatever `ears` sets takes the place of the correction that is stored with the model.
    Unless `learn` is false, a network that was not calibrated learns the head as it listens.
    """

    def __init__(
        self,
        model: TrainedModel,
        sample_rate: float = 16_000,
        ears: EarSettings | None = None,
        learn: bool = True,
    ) -> None:
        self.model = model.model
        """The one in use. Another takes its place when more is known of the head."""
        self._traits = model.traits
        self.sample_rate = checked_rate(sample_rate)
        self.ears = model.ears.overridden_by(ears)
        """Frames count from the nose; `ears.head_angle` says where that points."""
        self.front_end = FrontEnd(self.sample_rate, self.ears, model.suppressor)
        self._listener = self.model.listener()
        self.learner = model.learner() if learn else None
        self.tables: tuple[HeadTable, ...] = ()
        """Those that it took up during the last hops."""
        self._followed: Model | None = None

    @property
    def head(self) -> "HeadEstimate | None":
        """What has been learnt of the head, unless there was no need."""
        return self.learner.estimate if self.learner else None

    def reset(self) -> None:
        """Forget all audio so far and what it taught, and count time from zero."""
        self.front_end.reset()
        self._listener.reset()
        if self.learner:
            self.learner.reset()
            self.model, self._followed = self.learner.model, None

    def push(self, samples: np.ndarray, stamp_ns: int | None = None) -> Frames:
        """The frames that these samples complete.

        `samples` is [n, 2], left ear first, float or integer; NaN is heard as silence.
        `stamp_ns` is the time of the first one. Without it, time carries on by count.
        """
        return self.hear(self.front_end.push(samples, stamp_ns))

    def hear(self, hops: Hops) -> Frames:
        """A frame for each hop from the front end. Faulty ears hear nobody."""
        parts, self.tables = [], ()
        # What is learnt holds from the very frame at which it is learnt.
        while self.learner and len(hops.stamp_ns) > self.learner.frames_left:
            part, hops = hops.cut(self.learner.frames_left)
            parts.append(self._hear(part))
        return Frames.join([*parts, self._hear(hops)]) if parts else self._hear(hops)

    def _hear(self, hops: Hops) -> Frames:
        if hops.follows_break:
            self._listener.reset()
        if not len(hops.samples):
            return NO_FRAMES
        if (learner := self.learner) and learner.model is not self._followed:
            self._follow(learner, hops.stamp_ns.item(0))
        probability, activity, count = self._listener.push(hops.samples)
        if 0 in hops.healthy.tolist():
            activity *= hops.healthy
            count *= hops.healthy
            if learner:
                learner.ignore(np.flatnonzero(hops.healthy == 0))
        if learner and 1 in hops.echo.tolist():  # The loudspeaker says nothing true of the head.
            learner.ignore(np.flatnonzero(hops.echo))
        doubt = learner.heard(hops.stamp_ns) if learner else np.zeros_like(count)
        columns = probability, activity, count, hops.power, doubt, hops.echo
        return Frames(hops.stamp_ns, *columns, self._traits)

    def _follow(self, learner: "HeadLearner", stamp_ns: int) -> None:
        self.model = self._followed = learner.model
        self.tables += (HeadTable(stamp_ns, learner.model.expected),)
        cast("NetworkListener", self._listener).use(learner.model, learner.survey)
