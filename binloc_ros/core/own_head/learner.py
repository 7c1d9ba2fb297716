"""A posterior over the heads that the robot may have, and the model for the best of them."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from binloc_ros.core.frames import HOP_NS, HOP_S
from binloc_ros.core.own_head.onsets import Onset, clear_onsets
from binloc_ros.core.own_head.reverberation import Reverberation
from binloc_ros.core.own_head.shapes import Shapes
from binloc_ros.core.own_head.sightings import Sightings
from binloc_ros.core.own_head.survey import MOST_SLICES, SLICE_FRAMES, Survey
from binloc_ros.core.tracking.own_voice import OwnVoice

if TYPE_CHECKING:
    from binloc_ros.core.hearing.network import NetworkModel
    from binloc_ros.core.tracking.body import Body

_ADULT_SPREAD, _TOLD_SPREAD = 0.07, 0.1
"""Standard deviations of the width's logarithm: of people's heads, and about a measured spacing."""
_ODD_SHARE = 0.05
"""The prior probability that the head is of any other size or kind."""
_TOLD_SOLID_ODDS = 8.0
"""A head whose width was told is so much likelier to be solid than to be of any other kind."""
_FAMILIAR = 0.22
"""What the network knows of ears holds for a solid head whose width is this near an adult's."""
_FEWEST_SLICES, _MOST_UNHEARD = 3, 15
"""From one review to the next: at first, and while there has been nobody to learn from."""
_WAIT_NS = 700_000_000
"""For how long an onset waits for the readings that cover it."""
_AROUND_NS = HOP_NS * np.array([[-SLICE_FRAMES // 2], [SLICE_FRAMES // 2]])
_STILL = math.radians(2.0)
_FAR = 0.25
"""The loss is the square of the error in scale, up to this."""
_KIND_LOSS = 0.005
_LEAST_GAIN = 0.035**2
"""A table is changed only for this much less loss."""
_COVERED, _SIGMAS = 0.9, 1.645
"""The doubt is the standard deviation of a normal distribution with the same such quantile."""
_SETTLED = 0.15


class HeadEstimate(NamedTuple):
    """What has been learnt."""

    width_m: float
    """From one microphone to the other."""
    kind: str
    """One of `shapes.KINDS`: bare, face, frame or solid."""
    doubt: float
    """As in `Frames`."""
    turns: int
    """How many times a source has been compared across a turn."""


class HeadLearner:
    """Reviews its survey often at first, and ever less often as it hears more.

    `model` is for a person's head, or else for a round one whose width was told.
    """

    estimate: HeadEstimate
    frames_left: int
    """Until the next review, at which `model` may change."""
    _doubt: np.ndarray

    def __init__(self, model: "NetworkModel", told_m: float | None = None) -> None:
        self._given = model
        self._shapes = shapes = Shapes(model.expected, told_m)
        self._size = np.log(shapes.width_m / shapes.width_m[shapes.own])
        if told_m:
            usual = np.exp(-0.5 * (self._size / _TOLD_SPREAD) ** 2)
            usual *= np.where(shapes.kind == "solid", _TOLD_SOLID_ODDS, 1)
        else:  # Student's t, since some people's heads are far from the mean.
            usual = (1 + (self._size / _ADULT_SPREAD) ** 2 / 5) ** -3 * (shapes.kind == "solid")
        self._log_prior = np.log((1 - _ODD_SHARE) * usual / usual.sum() + _ODD_SHARE / len(shapes))
        loss = np.minimum(np.abs(shapes.scale[:, None] - shapes.scale), _FAR) ** 2
        for share in shapes.detour, shapes.shadow:
            loss += _KIND_LOSS * np.abs(share[:, None] - share)
        self._loss = loss.astype(np.float32)
        self.body: Body | None = None
        """Without its readings, turns teach nothing."""
        self.reset()

    def reset(self) -> None:
        """Forget the head."""
        self.model, self.survey, self.voice = self._given, Survey(), OwnVoice()
        self._reverberation, self._sightings = Reverberation(self._shapes), Sightings(self._shapes)
        self._waiting: list[Onset] = []
        self._head, self._slices = self._shapes.own, _FEWEST_SLICES
        self._decide()
        self._begin()

    def ignore(self, frames: np.ndarray) -> None:
        """Learn nothing from these rows of the frames that are `heard` next."""
        first = self._slices * SLICE_FRAMES - self.frames_left
        self._usable[(first + frames) // SLICE_FRAMES] = False

    def heard(self, stamp_ns: np.ndarray) -> np.ndarray:
        """The doubt of these frames, which were just surveyed. They are at most `frames_left`."""
        self._stamps.append(stamp_ns)
        doubt = self._doubt[-self.frames_left :][: len(stamp_ns)]
        self.frames_left -= len(stamp_ns)
        if not self.frames_left:
            before = self._head
            self._review()
            self._begin()
            # The network's memory, and whoever follows its angles, are still of the head before.
            jump = min(abs(self._shapes.scale[self._head] - self._shapes.scale[before]), 1.0)
            self._doubt[:SLICE_FRAMES] = max(self.estimate.doubt, jump)
        return doubt

    def _begin(self) -> None:
        self.frames_left = self._slices * SLICE_FRAMES
        self._stamps: list[np.ndarray] = []
        self._doubt = np.full(self.frames_left, self.estimate.doubt, np.float32)
        self._usable = np.ones(self._slices, bool)

    def _review(self) -> None:
        slices, stamp_ns = np.flatnonzero(self._usable), np.concatenate(self._stamps)
        onsets, decays = self.survey.take(slices)
        self._reverberation.push(onsets, decays, len(slices) * SLICE_FRAMES * HOP_S)
        found = clear_onsets(onsets, decays, stamp_ns[slices * SLICE_FRAMES + SLICE_FRAMES // 2])
        self._sight(found, stamp_ns.item(-1))
        self._decide()
        if found and self.estimate.doubt < _SETTLED:
            self._slices = min(self._slices * 3 // 2, MOST_SLICES)
        elif found or self._slices < _MOST_UNHEARD:
            self._slices = min(self._slices + 1, MOST_SLICES)

    def _sight(self, found: list[Onset], now_ns: int) -> None:
        """Take the onsets that have waited long enough, but for those in a turn or of its voice."""
        onsets = [onset for onset in self._waiting + found if onset.stamp_ns <= now_ns]
        self._waiting = [onset for onset in onsets if onset.stamp_ns > now_ns - _WAIT_NS]
        due = [onset for onset in onsets if onset.stamp_ns <= now_ns - _WAIT_NS]
        if not due:
            return
        stamp_ns = np.array([onset.stamp_ns for onset in due]) + _AROUND_NS
        for onset, before, after in zip(due, *self._nose(stamp_ns).tolist(), strict=True):
            is_turning = abs(math.remainder(after - before, math.tau)) > _STILL
            if not is_turning and not (self.voice and self.voice.covers(onset.stamp_ns)):
                self._sightings.push(onset, before)

    def _nose(self, stamp_ns: np.ndarray) -> np.ndarray:
        """In the fixed frame; NaN after the neck's last reading."""
        if self.body is None or self.body.neck.newest_ns is None:
            return np.zeros(stamp_ns.shape)
        nose = self.body.neck.at(stamp_ns) + self.body.base.at(stamp_ns)
        return np.where(stamp_ns <= self.body.neck.newest_ns, nose, np.nan)

    def _decide(self) -> None:
        shapes = self._shapes
        log_posterior = self._log_prior + self._reverberation.log_likelihood
        log_posterior += self._sightings.log_likelihood
        posterior = np.exp(np.maximum(log_posterior - log_posterior.max(), -50))
        posterior /= posterior.sum()
        loss = self._loss @ posterior.astype(np.float32)
        if loss[self._head] - loss[best := int(loss.argmin())] > _LEAST_GAIN:
            self._head, self.model = best, self._model_for(best)
        errors = np.abs(np.expm1(shapes.scale[self._head] - shapes.scale))
        order = errors.argsort()
        doubt = errors[order[posterior[order].cumsum().searchsorted(_COVERED)]] / _SIGMAS
        shape = shapes.width_m.item(self._head), shapes.kind.item(self._head)
        self.estimate = HeadEstimate(*shape, min(float(doubt), 1.0), self._sightings.turns)

    def _model_for(self, head: int) -> "NetworkModel":
        if head == self._shapes.own:
            return self._given
        model = replace(self._given, expected=self._shapes.expected(head))
        if self._shapes.kind[head] == "solid" and abs(self._size[head]) < _FAMILIAR:
            return model
        return replace(model, side_trust=0.0, familiar=False)
