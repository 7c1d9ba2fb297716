"""How well bearings over time agree with the truth, whoever they are said to belong to."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.evaluation.intervals import Pieces
from binloc_ros.evaluation.metrics import f1_score, pair_errors, within


class BearingScore(NamedTuple):
    """Seconds count once for each talker. Angles are in radians."""

    true_s: float
    reported_s: float
    hit_s: float
    errors: np.ndarray
    """[pairs]: how far each report is from the talker that it is paired with."""
    weight_s: np.ndarray
    """[pairs]: for how long."""

    @property
    def f1(self) -> float:
        """Of reports within the tolerance."""
        return f1_score(self.hit_s, self.true_s, self.reported_s)

    @property
    def precision(self) -> float:
        """NaN if nobody is reported."""
        return self.hit_s / self.reported_s if self.reported_s else np.nan

    @property
    def recall(self) -> float:
        """NaN if nobody speaks."""
        return self.hit_s / self.true_s if self.true_s else np.nan

    @property
    def mean_error(self) -> float:
        """Over all pairs, however far apart; NaN if there are none."""
        return float(np.average(self.errors, weights=self.weight_s)) if len(self.errors) else np.nan

    @property
    def median_error(self) -> float:
        """As `mean_error`."""
        order = np.argsort(self.errors)
        so_far_s = np.cumsum(self.weight_s[order])
        return self.errors[order][so_far_s >= so_far_s[-1] / 2][0] if len(order) else np.nan

    @classmethod
    def total(cls, parts: Iterable["BearingScore"]) -> "BearingScore":
        """Over several recordings."""
        true_s, reported_s, hit_s, errors, weight_s = zip(*parts, strict=True)
        pairs = np.concatenate(errors), np.concatenate(weight_s)
        return cls(sum(true_s), sum(reported_s), sum(hit_s), *pairs)


def score_bearings(
    true: np.ndarray, reported: np.ndarray, tolerance: float, labelled: np.ndarray | None = None
) -> BearingScore:
    """Both are [n, 3]: start_s, end_s and azimuth. At each moment they are paired one to one.

    If `labelled` gives spans [n, 2], only they are scored.
    """
    pieces = Pieces(true[:, :2], reported[:, :2], labelled)
    weight_s = pieces.weight_s(labelled)
    who, guess = pieces.cover(true[:, :2]), pieces.cover(reported[:, :2])
    speaking, heard = who.sum(axis=1), guess.sum(axis=1)
    pairings = speaking * heard * (weight_s > 0)

    alone = np.flatnonzero(pairings == 1)  # Most of the time there is only one way to pair them.
    errors = [np.abs(wrap(true[who[alone].indices, 2] - reported[guess[alone].indices, 2]))]
    weights = [weight_s[alone]]
    for piece in np.flatnonzero(pairings > 1):
        rows, found = (x.indices[x.indptr[piece] : x.indptr[piece + 1]] for x in (who, guess))
        errors.append(pair_errors(true[rows, 2], reported[found, 2], tolerance))
        weights.append(np.full(len(rows), weight_s[piece]))
    error, weight = np.concatenate(errors), np.concatenate(weights)
    totals = weight_s @ speaking, weight_s @ heard, weight @ within(error, tolerance)
    paired = ~np.isnan(error)
    return BearingScore(*totals, error[paired], weight[paired])
