"""From a sweep to the best model for this head, judged on the part that was held back."""

from dataclasses import dataclass, replace

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.checks.take import Take
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.hearing.network import NetworkModel
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.training.calibration.geometry import Geometry, fit_geometry
from binloc_ros.training.calibration.measured_head import measured_head
from binloc_ros.training.calibration.scoring import Score, score
from binloc_ros.training.calibration.sweep import Sweep, prepare

_FURTHEST_MOUNT_DEG = 45
_STRETCHES = (1.0, 1.025, 1.05)
"""Echoes from the floor shrink the measured lags, by an amount that is found by trial."""


@dataclass(frozen=True)
class Candidate:
    """A model, and how it did on the held-back part."""

    name: str
    model: TrainedModel
    score: Score


@dataclass(frozen=True)
class Calibration:
    """What a sweep showed."""

    sweep: Sweep
    geometry: Geometry
    ears: EarSettings
    """As fitted."""
    source: float
    """The talker's fixed-frame azimuth, as given or as found."""
    candidates: list[Candidate]
    """The model as it was comes first."""

    @property
    def best(self) -> Candidate:
        """The earliest of those with the least error."""
        return min(self.candidates, key=lambda candidate: candidate.score.mean_error)


def calibrate(
    take: Take,
    model: TrainedModel,
    source: float | None = None,
    incumbent: TrainedModel | None = None,
) -> Calibration:
    """Adapt `model` to the head that made `take`.

    The mounting angle can be fitted only if `source`, the talker's azimuth, is given. An
    `incumbent` from an earlier calibration competes with the new models.
    """
    if source is None and incumbent and incumbent.ears.mount_deg and not model.ears.mount_deg:
        raise BinlocError(
            "the existing model has a mounting angle, which a new one would lose: "
            f"give --source-azimuth, or --mount={incumbent.ears.mount_deg:g}"
        )
    sweep = prepare(take, model, model.ears, source)
    geometry = fit_geometry(sweep)
    ears = replace(
        sweep.ears,
        right_gain_db=round(geometry.right_gain_db, 1),
        right_delay_s=round(geometry.right_delay_s, 6),
        mount_deg=_mount_deg(sweep.ears, geometry, source),
        latency_s=model.ears.latency_s,
    )
    record = {"calibration": {"sweep_s": take.duration_s, "width_m": round(geometry.width_m, 3)}}
    corrected = replace(model, ears=ears, training=model.training | record)

    models = {
        "before": model,
        "existing file": incumbent,
        "ears corrected": corrected,
        "model adapted": _adapted(corrected, sweep, geometry, source),
    }
    candidates = [
        Candidate(name, each, score(each, sweep, sweep.test_time_s, geometry.facing, source))
        for name, each in models.items()
        if each
    ]
    return Calibration(
        sweep, geometry, ears, geometry.facing if source is None else source, candidates
    )


def _adapted(
    model: TrainedModel, sweep: Sweep, geometry: Geometry, source: float | None
) -> TrainedModel | None:
    """The network, expecting the measured cues. Other kinds of model cannot be adapted."""
    network, versions = model.model, []
    if not isinstance(network, NetworkModel):
        return None
    for stretch in _STRETCHES:
        adapted = network.for_head(measured_head(sweep, geometry, stretch))
        if geometry.is_human:  # What the network knows of pinnae still holds.
            adapted = replace(network, expected=adapted.expected)
        versions.append(replace(model, model=adapted))
    scores = [score(each, sweep, sweep.curve.time_s, geometry.facing, source) for each in versions]
    return versions[np.argmin([each.mean_error for each in scores])]


def _mount_deg(ears: EarSettings, geometry: Geometry, source: float | None) -> float:
    if source is None:
        return ears.mount_deg
    error_deg = float(np.degrees(wrap(source - geometry.facing)))
    if abs(error_deg) > _FURTHEST_MOUNT_DEG:
        raise BinlocError(
            f"the talker was heard at {np.degrees(geometry.facing):.0f} degrees, not at "
            f"{np.degrees(source):.0f} (left is positive). If the head really is mounted that far "
            "round, give a rough --mount"
        )
    return round((ears.mount_deg + error_deg + 180) % 360 - 180, 1)
