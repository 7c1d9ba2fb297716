"""Voice prints, and how alike two of them are."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

_NEAREST, _CROWDING = 4, 0.32
# A logistic regression on pairs of turns in the dev scenes of `binloc evaluate --protocol seats`.
_BLUR = 8.3
"""A print of so many excerpts is half voice and half whatever happened to be said."""
_EVEN, _SLOPE, _DOUBT = 0.545, 32.0, 2.2


@dataclass(frozen=True, eq=False)
class Print:
    """Sums over some excerpts of speech. The default is that of none."""

    embedding: Any = 0.0
    cohort: Any = 0.0
    """The embedding's product with each of the model's typical voices."""
    excerpts: float = 0.0

    def __add__(self, other: "Print") -> "Print":
        embedding, cohort = self.embedding + other.embedding, self.cohort + other.cohort
        return Print(embedding, cohort, self.excerpts + other.excerpts)

    def at_most(self, excerpts: float) -> "Print":
        """The same voice, with no more weight than this."""
        if (share := excerpts / self.excerpts) >= 1:
            return self
        return Print(self.embedding * share, self.cohort * share, excerpts)

    def odds(self, other: "Print") -> float:
        """The log likelihood ratio of one voice against two.

        It is a cosine with adaptive score normalisation (Matejka et al. 2017): being alike means
        less among voices that are common.
        """
        (blur, scale, crowding), theirs = self._measures, other._measures
        cosine = float(self.embedding @ other.embedding) * scale * theirs[1]
        score = cosine - _CROWDING * (crowding + theirs[2])
        return _SLOPE * (score - _EVEN) / (blur * theirs[0]) ** _DOUBT

    @cached_property
    def _measures(self) -> tuple[float, float, float]:
        """How much its shortness lowers a cosine, what undoes that, and its cosine with a crowd."""
        blur = math.sqrt(1 + _BLUR / self.excerpts)
        scale = blur / math.sqrt(float(self.embedding @ self.embedding) + 1e-30)
        return blur, scale, scale * sum(np.sort(self.cohort)[-_NEAREST:].tolist()) / _NEAREST
