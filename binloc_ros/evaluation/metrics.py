"""Scores for estimated directions. Angles are in radians, and shares run from 0 to 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from binloc_ros.core.angles import wrap

_ROUNDING = 1e-6
"""An error of exactly the tolerance is within it."""
_MISS_COST = 1e3


def pair_errors(true: np.ndarray, estimated: np.ndarray, tolerance: float) -> np.ndarray:
    """[talkers]: the absolute error of each talker's estimate, or NaN if none is left for it.

    Talkers and estimates are paired one to one, for the most pairs within `tolerance` and then for
    the least total error.
    """
    distance = np.abs(wrap(np.subtract.outer(np.asarray(true), np.asarray(estimated))))
    pairs = linear_sum_assignment(distance + _MISS_COST * ~within(distance, tolerance))
    errors = np.full(len(true), np.nan)
    errors[pairs[0]] = distance[pairs]
    return errors


def within(errors: np.ndarray, tolerance: float) -> np.ndarray:
    """Which errors are hits. NaN is a miss."""
    return errors <= tolerance + _ROUNDING


def match(true: np.ndarray, estimated: np.ndarray, tolerance: float) -> np.ndarray:
    """bool [talkers]: who has an estimate of their own within `tolerance`.

    The mean of this is the gross accuracy of May, Ma and Brown.
    """
    return within(pair_errors(true, estimated, tolerance), tolerance)


def quadrant_error_rate(errors: np.ndarray) -> float:
    """The share of estimates that are more than 90 degrees off."""
    return share(~within(errors[~np.isnan(errors)], np.pi / 2))


def f1_score(hits: float, talkers: float, estimates: float) -> float:
    """The harmonic mean of precision and recall; 1 where there is nobody and none is reported."""
    return 2 * hits / (talkers + estimates) if talkers + estimates else 1.0


def share(flags: np.ndarray | Sequence[bool]) -> float:
    """The share that are true, or the mean of probabilities; NaN of none."""
    return float(np.mean(flags)) if len(flags) else np.nan


def margin(hits: np.ndarray, mixture: np.ndarray) -> float:
    """Half the width of the 95% confidence interval of `share(hits)`.

    Hits with the same `mixture` number are not independent, so the mixtures are the samples.
    """
    _, group = np.unique(mixture, return_inverse=True)
    residuals = np.bincount(group, hits - share(hits))
    if len(residuals) < 2:
        return np.nan
    variance = np.sum(residuals**2) * len(residuals) / (len(residuals) - 1)
    return float(1.96 * np.sqrt(variance) / len(hits))


class Reliability(NamedTuple):
    """How often claims of about the same confidence came true; one value for each bin in use."""

    claimed: np.ndarray
    correct: np.ndarray
    weight: np.ndarray
    """The share of all claims that is in each bin."""

    @property
    def calibration_error(self) -> float:
        """The mean gap between confidence and accuracy."""
        return float(self.weight @ np.abs(self.claimed - self.correct))


def reliability(probability_of_truth: np.ndarray, bins: int = 5) -> Reliability:
    """For a choice between two, given the probability that each claim gave to the right one."""
    confidence = np.maximum(probability_of_truth, 1 - probability_of_truth)
    correct = (1 + np.sign(probability_of_truth - 0.5)) / 2
    index = np.minimum(((confidence - 0.5) * 2 * bins).astype(int), bins - 1)
    _, index, claims = np.unique(index, return_inverse=True, return_counts=True)
    return Reliability(
        np.bincount(index, confidence) / claims,
        np.bincount(index, correct) / claims,
        claims / claims.sum(),
    )
