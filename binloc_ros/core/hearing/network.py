"""The default model: a small causal network that hears several talkers on unknown heads."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTHS, mirror
from binloc_ros.core.frames import HOP_SAMPLES, Frames
from binloc_ros.core.hearing import pursuit
from binloc_ros.core.hearing.network_layers import Forward, Widths
from binloc_ros.core.hearing.spectra import Spectra
from binloc_ros.core.hearing.spectral_cues import STRIDE, SpectralCues
from binloc_ros.core.hearing.votes import BINS, LANES, LATERAL_COUNT, LATERALS, expected_cues
from binloc_ros.core.kernels import kernel
from binloc_ros.core.network.layers import checked
from binloc_ros.core.own_head.survey import Survey

if TYPE_CHECKING:
    from binloc_ros.core.head import Head

_ABOUT_THE_HEAD = {"expected": (BINS, 3, LANES), "side_trust": (), "familiar": ()}
_LONGEST_PUSH = 64 * HOP_SAMPLES
"""Longer blocks are cut up, so that their cues stay in the processor's cache."""
_NOBODY = -30.0


@dataclass(frozen=True, eq=False)
class NetworkModel:
    """The network's weights, and what it knows of the head."""

    kind: ClassVar[str] = "network"

    weights: Mapping[str, np.ndarray]
    expected: np.ndarray
    """The cues that the head gives at each lateral angle; see `votes.expected_cues`."""
    side_trust: float = 1.0
    """Scales the front/back logit, so that it is calibrated on heads that were never trained on."""
    familiar: bool = True
    """Whether the head is of the kind that the weights were trained on."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "NetworkModel":
        """The inverse of `to_arrays`."""
        weights = checked(arrays, Widths.of(arrays).shapes() | _ABOUT_THE_HEAD)
        expected, trust, familiar = map(weights.pop, _ABOUT_THE_HEAD)
        return cls(weights, expected, float(trust), bool(familiar))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The parameters, as a model file holds them."""
        return {
            **self.weights,
            "expected": self.expected,
            "side_trust": np.array(self.side_trust),
            "familiar": np.array(self.familiar),
        }

    def for_head(self, head: "Head") -> "NetworkModel":
        """The same network for a head of any size and shape.

        Nothing is trained. The result cannot tell front from back, and leaves that to a turn.
        """
        responses = np.array([head.at(LATERALS), head.at(mirror(LATERALS))])
        return replace(self, expected=expected_cues(responses), side_trust=0.0, familiar=False)

    def listener(self) -> "NetworkListener":
        """A new stream, compiled and ready."""
        return NetworkListener(self)

    def directions(self, frames: Frames, head: np.ndarray, talkers: int | None) -> np.ndarray:
        """Fixed-frame azimuths of the talkers in one chunk, strongest first."""
        return pursuit.find_talkers(frames, head, talkers).azimuth

    def is_ambiguous(self, frames: Frames, talkers: int | None) -> bool:
        """Whether any talker is faint, or their side is in doubt."""
        return pursuit.find_talkers(frames, np.zeros(len(frames)), talkers).in_doubt


class NetworkListener:
    """The network and its memory of one stream. A step's answer stands until the next step's."""

    def __init__(self, model: NetworkModel) -> None:
        self._spectra = Spectra()
        self._cues = SpectralCues(model.expected, familiar=model.familiar)
        self._forward = Forward(model.weights)
        self._side_trust = model.side_trust
        self.reset()
        self.push(np.empty((0, 2), np.float32))

    def reset(self) -> None:
        """Forget all audio so far."""
        for stage in self._spectra, self._cues, self._forward:
            stage.reset()
        self._standing = np.zeros((2, LATERAL_COUNT), np.float32)
        self._standing[0] = _NOBODY

    def use(self, model: NetworkModel, survey: Survey) -> None:
        """Go on with the head of `model`, which has the same weights, and add to `survey`."""
        self._cues.expect(model.expected, familiar=model.familiar)
        self._side_trust, self._cues.survey = model.side_trust, survey

    def push(self, hops: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Probability, activity and count for each hop."""
        frames, heard = len(hops) // HOP_SAMPLES, self._cues.frames
        probability = np.empty((frames, AZIMUTH_COUNT), np.float32)
        activity, count = np.empty(frames, np.float32), np.empty(frames, np.float32)
        logits = self.logits(hops)
        _unfold(logits, self._standing, heard, self._side_trust, probability, activity, count)
        return probability, activity, count

    def logits(self, hops: np.ndarray) -> np.ndarray:
        """[steps, 2, LATERAL_COUNT]: of a talker at each lateral angle, and of the front."""
        if len(hops) > _LONGEST_PUSH:
            pieces = np.split(hops, range(_LONGEST_PUSH, len(hops), _LONGEST_PUSH))
            return np.concatenate([self.logits(piece) for piece in pieces])
        return self._forward.push(self._cues.push(self._spectra.push(hops)))


_FRONT = np.searchsorted(AZIMUTHS, LATERALS - 1e-6)
_BACK = np.searchsorted(AZIMUTHS, mirror(LATERALS) - 1e-6)


@kernel
def _unfold(
    logits: np.ndarray,
    standing: np.ndarray,
    heard: int,
    side_trust: float,
    probability: np.ndarray,
    activity: np.ndarray,
    count: np.ndarray,
) -> None:
    """Share each lateral angle's talker between its two azimuths."""
    one, limit, trust = np.float32(1), np.float32(30), np.float32(side_trust)
    for frame in range(len(count)):
        if (heard + frame + 1) % STRIDE == 0:
            for output in range(2):
                for angle in range(LATERAL_COUNT):
                    standing[output, angle] = logits[frame // STRIDE, output, angle]
        total = np.float32(0)
        for angle in range(LATERAL_COUNT):
            present = one / (one + np.exp(min(-standing[0, angle], limit)))
            in_front = one / (one + np.exp(min(-standing[1, angle] * trust, limit)))
            probability[frame, _FRONT[angle]] = 0
            probability[frame, _BACK[angle]] = present * (one - in_front)
            probability[frame, _FRONT[angle]] += present * in_front
            total += present
        for column in range(AZIMUTH_COUNT):
            probability[frame, column] /= total
        activity[frame], count[frame] = min(total, one), total
