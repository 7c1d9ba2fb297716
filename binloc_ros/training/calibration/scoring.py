"""How well a model hears one part of a sweep."""

from dataclasses import dataclass, replace

import numpy as np

from binloc_ros.core.angles import lateral
from binloc_ros.core.frames import HOP_S
from binloc_ros.core.hearing.localiser import Localiser, TrainedModel
from binloc_ros.training.calibration.sweep import Sweep

TOLERANCE = np.radians(5)
_PIECE_FRAMES = 25
_WORST = np.radians(30)
"""A larger error, or hearing nobody, counts as this."""


@dataclass(frozen=True)
class Score:
    """Lateral angles, one for each quarter of a second with speech."""

    true: np.ndarray
    heard: np.ndarray
    """NaN where the model heard nobody."""

    @property
    def errors(self) -> np.ndarray:
        return np.fmin(np.abs(self.heard - self.true), _WORST)

    @property
    def mean_error(self) -> float:
        return float(self.errors.mean())

    @property
    def accuracy(self) -> float:
        """The share within `TOLERANCE`."""
        return float((self.errors <= TOLERANCE).mean())


def score(
    model: TrainedModel, sweep: Sweep, speech_s: np.ndarray, facing: float, source: float | None
) -> Score:
    """At the times `speech_s`.

    Without a `source`, the truth is where the nose was found to be, however it is mounted.
    """
    ears = replace(model.ears, latency_s=0.0)
    localiser = Localiser(replace(model, ears=ears), sweep.take.sample_rate, learn=False)
    frames = localiser.push(sweep.take.samples)
    time_s = frames.stamp_ns / 1e9
    if source is None:
        source = facing + np.radians(ears.mount_deg - sweep.ears.mount_deg)
    head = sweep.take.head_at(time_s, ears)

    true, heard = [], []
    for first in np.unique(speech_s // (_PIECE_FRAMES * HOP_S)).astype(int):
        piece = slice(first * _PIECE_FRAMES, (first + 1) * _PIECE_FRAMES)
        if np.isfinite(head[piece]).all():
            found = model.model.directions(frames[piece], head[piece], 1)
            true.append(source - head[piece].mean())
            heard.append(found[0] - head[piece].mean() if len(found) else np.nan)
    return Score(lateral(np.array(true)), lateral(np.array(heard)))
