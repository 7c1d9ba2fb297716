"""A result against a user's labels, over one recording or many."""

import logging
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.evaluation.bearings import BearingScore, score_bearings
from binloc_ros.evaluation.diarisation import DiarisationError, diarisation_error
from binloc_ros.io.labels import Labels

_NOBODY = Labels([], np.empty((0, 3)))
_POOR_F1 = 0.25

_log = logging.getLogger(__name__)


class Score(NamedTuple):
    """A part is None unless both the result and the truth tell what it needs."""

    bearings: BearingScore | None
    diarisation: DiarisationError | None

    @classmethod
    def total(cls, scores: Iterable["Score"]) -> "Score":
        """Each second counts the same, whichever recording it is in."""
        bearings, turns = ([*filter(None, parts)] for parts in zip(*scores, strict=True))
        return cls(
            BearingScore.total(bearings) if bearings else None,
            DiarisationError.total(turns) if turns else None,
        )


def pair_recordings(
    results: dict[str, Labels], truths: dict[str, Labels]
) -> dict[str, tuple[Labels, Labels]]:
    """By name. One result and one truth are a pair, whatever they are called."""
    if len(results) == len(truths) == 1:
        ((name, result),), (truth,) = results.items(), truths.values()
        return {name: (result, truth)}
    if not results.keys() & truths.keys():
        raise BinlocError(
            f"the result is for {_listed(results)}, but the truth is for {_listed(truths)}"
        )
    if unlabelled := results.keys() - truths.keys():
        _log.warning("not scored, as the truth has nothing for them: %s", _listed(unlabelled))
    missing = truths.keys() - results.keys()
    if len(results) == 1:
        _log.warning("only %s is scored, of the truth's %d recordings", *results, len(truths))
        return {name: (result, truths[name]) for name, result in results.items()}
    if missing:
        _log.warning("all missed, as the result has nothing for them: %s", _listed(missing))
    nobody = _NOBODY if any(x.bearings is not None for x in results.values()) else Labels([])
    return {name: (results.get(name, nobody), truth) for name, truth in truths.items()}


def score(
    name: str, result: Labels, truth: Labels, tolerance: float, collar_s: float, skip_overlap: bool
) -> Score:
    """The recording called `name`, with a warning of what makes labels look wrong."""
    bearings = turns = None
    if truth.bearings is not None and result.bearings is not None:
        bearings = score_bearings(truth.bearings, result.bearings, tolerance, truth.labelled)
        if bearings.f1 < _POOR_F1:
            flipped = truth.bearings * [1, 1, -1]
            if (
                score_bearings(flipped, result.bearings, tolerance, truth.labelled).f1
                > 2 * _POOR_F1
            ):
                _log.warning("%s fits with left and right swapped; left must be positive", name)
    if truth.turns is not None and result.turns is not None:
        turns = diarisation_error(truth.turns, result.turns, collar_s, skip_overlap, truth.labelled)
    if bearings is None and turns is None:
        has, lacks = ("bearings", "names") if truth.turns is None else ("names", "bearings")
        raise BinlocError(f"nothing to compare: the truth has only {has}, the result only {lacks}")
    if truth.labelled is not None:
        _log.warning(
            "%s is scored only at the %d moments that the truth lists; to label stretches of "
            "speech, give start_s and end_s",
            *(name, len(truth.labelled)),
        )
    heard, true = result.span_s, truth.span_s
    if heard and true and (true[0] > heard[1] or true[1] > 2 * heard[1] + 60):
        _log.warning(
            "%s has speech until %.1f s, but the truth runs from %.1f to %.1f s; "
            "its times must be seconds from the first audio sample",
            *(name, heard[1], *true),
        )
    return Score(bearings, turns)


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    return ", ".join(ordered[:5]) + (f" and {len(ordered) - 5} more" if len(ordered) > 5 else "")
