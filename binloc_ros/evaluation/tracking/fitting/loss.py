"""How badly a replay was tracked. The unit is one talker missed, or made up, for one step."""

from typing import Any

import numpy as np
from scipy.special import expit

from binloc_ros.core.angles import wrap
from binloc_ros.core.tracking.talkers import SIDE_SURE
from binloc_ros.evaluation.tracking.fitting.replay import Replay
from binloc_ros.evaluation.tracking.scores import TOLERANCE

_EDGE = np.radians(2.0)
"""The tolerance has an edge this soft, so that a search can feel its way."""
_NATS = 0.15
"""The weight of the log score, which is least for honest sigmas and side probabilities."""
_OUTLIERS = 0.02
_EXTRA_ID, _NEEDLESS_TURN, _RANGE = 100.0, 8.0, 60.0


def loss(replay: Replay, found: Any) -> float:
    """For the `Estimate` of arrays that `Replay.track` gives."""
    if len(replay.seats):
        return _wrong_seats(replay, found)
    ids, talkers = np.unique(found.id[np.isfinite(found.id)]), replay.speaking.any(0).sum()
    total = _EXTRA_ID * max(len(ids) - talkers, 0)
    if not talkers:
        return total
    is_open = found.side_probability < SIDE_SURE
    total += _NEEDLESS_TURN * np.sum(is_open[1:] & (found.side_probability[:-1] >= SIDE_SURE))

    # [steps, true talkers, reported talkers]
    errors, mirrored = (
        np.abs(wrap(np.nan_to_num(side[:, None]) - replay.azimuth[..., None]))
        for side in (found.azimuth, found.mirror)
    )
    speaks = found.speaking > 0.5
    pairs = replay.speaking[..., None] & speaks[:, None]
    hits = pairs * expit((TOLERANCE - errors) / _EDGE)
    total += replay.speaking.sum() + speaks.sum() - hits.max(1).sum() - hits.max(2).sum()

    sigma, chance = found.sigma[:, None], found.side_probability[:, None]
    density = chance * _normal(errors, sigma) + (1 - chance) * _normal(mirrored, sigma)
    density = np.where(pairs, density, 0).max(2)[replay.speaking]
    total -= _NATS * np.log(density + _OUTLIERS).sum()

    if replay.kind == "driving":
        error = np.abs(np.nan_to_num(found.range_m[-1, 0]) / replay.range_m[0] - 1)
        total += _RANGE * min(2 * error, 1.0)
    return float(total)


def _wrong_seats(replay: Replay, found: Any) -> float:
    """Steps in which the seat that was last heard best is not the speaker's."""
    last_heard = np.maximum.accumulate(np.arange(len(found.id)) * (found.score.max(1) > 0.3))
    return 2.0 * np.sum(found.score[last_heard].argmax(1) != replay.speaking.argmax(1))


def _normal(error: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * (error / sigma) ** 2) / (np.sqrt(2 * np.pi) * sigma)
