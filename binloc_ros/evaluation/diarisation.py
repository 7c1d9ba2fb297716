"""The diarisation error rate, as NIST defines it and pyannote.metrics computes it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from binloc_ros.evaluation.intervals import Pieces
from binloc_ros.io.labels import Segment


class DiarisationError(NamedTuple):
    """Seconds, in which overlapping speech counts once for each talker."""

    speech_s: float
    missed_s: float
    false_alarm_s: float
    confused_s: float

    @property
    def rate(self) -> float:
        """All three errors as a share of the speech."""
        return self.share(self.missed_s + self.false_alarm_s + self.confused_s)

    def share(self, error_s: float) -> float:
        """Where nobody speaks, any error counts as 1."""
        return error_s / self.speech_s if self.speech_s else float(error_s > 0)

    @classmethod
    def total(cls, parts: Iterable["DiarisationError"]) -> "DiarisationError":
        """Over several recordings."""
        return cls(*map(sum, zip(*parts, strict=True)))


def diarisation_error(
    true: Iterable[Segment],
    estimated: Iterable[Segment],
    collar_s: float = 0.0,
    skip_overlap: bool = False,
    labelled: np.ndarray | None = None,
) -> DiarisationError:
    """With names paired one to one, so that they agree for the longest.

    A collar is the whole width that is left out around each true start and end. If `labelled`
    gives spans [n, 2], only they are scored.
    """
    (true_spans, true_names), (spans, names) = _arrays(true), _arrays(estimated)
    collars = true_spans.reshape(-1, 1) + np.array([-collar_s, collar_s]) / 2
    pieces = Pieces(true_spans, spans, collars, labelled)
    who, guess = pieces.cover(true_spans, true_names), pieces.cover(spans, names)
    speaking, reported = who.sum(axis=1), guess.sum(axis=1)
    weight_s = pieces.weight_s(labelled) * (pieces.count(collars) == 0)
    if skip_overlap:
        weight_s *= speaking < 2

    together_s = (who.multiply(weight_s[:, None]).T @ guess).toarray()
    rows, columns = linear_sum_assignment(together_s, maximize=True)
    right = who[:, rows].minimum(guess[:, columns]).sum(axis=1)
    both = np.minimum(speaking, reported)
    counts = speaking, speaking - both, reported - both, both - right
    return DiarisationError(*(float(weight_s @ count) for count in counts))


def _arrays(segments: Iterable[Segment]) -> tuple[np.ndarray, np.ndarray]:
    """The spans [n, 2] that have any length, and a number for the name of each."""
    kept = [segment for segment in segments if segment.end_s > segment.start_s]
    numbers: dict[str, int] = {}
    names = [numbers.setdefault(segment.name, len(numbers)) for segment in kept]
    return np.reshape([segment[:2] for segment in kept], (-1, 2)), np.array(names, int)
