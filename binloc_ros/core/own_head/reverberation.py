"""A head's width from the room's reverberation, with no turn and no need to know any direction.

Sound from all round is alike at both ears up to a frequency that falls as they move apart: near
500 Hz for a person, and 3 kHz for microphones 4 cm apart (Cook et al., 1955). A room's field is
never quite even, so this gives the width to about a tenth.
"""

import numpy as np

from binloc_ros.core.hearing.votes import BINS, HERTZ
from binloc_ros.core.own_head.shapes import KINDS, WIDTH_STEP, Shapes
from binloc_ros.core.own_head.survey import Decays, Sums


def _shares(chosen: np.ndarray) -> np.ndarray:
    """Rows that average what is chosen in each."""
    return (chosen / np.maximum(chosen.sum(1, keepdims=True), 1)).astype(np.float32)


_EDGES = np.unique(np.geomspace(2, 140, 40).round())
_BANDS = _shares(np.digitize(np.arange(BINS), _EDGES) == np.arange(1, len(_EDGES))[:, None]).T
"""[BINS, bands] from 150 Hz to 7 kHz, narrow in the bass, where a wide head has all its detail."""
_HERTZ = (HERTZ @ _BANDS).astype(np.float32)
_WEIGHT = _HERTZ / (_HERTZ + 700) / (_HERTZ / (_HERTZ + 700)).sum()
_FEW_FRAMES, _FEW_PAIRS = 6.0, 15.0
"""A band with so many has half its weight."""
_ALIKE, _UNLIKE, _UNLIKE_BANDS = 0.6, 0.2, 4
"""The ears are alike until a template falls to the first, and unlike from the second on."""
_CONTRASTS = 0.22, 0.42
"""Between these, sound goes from being plainly direct to being plainly diffuse."""
_LEAST_MISFIT = 0.004
"""The variance by which any room departs from an even field."""
_UNEVENNESS = 0.05
"""The standard deviation of the width's logarithm that such departures cause."""
_SHARPNESS = 20.0
"""The log likelihood that a template gains by dividing the misfit by e."""
_SUMS_S = 4.0
_NO_WEIGHT, _MOST_WEIGHT = 3.0, 1200.0
"""In seconds, each weighted by how much it showed: of knowing nothing, and of all the past."""


class Reverberation:
    """The evidence of the decays so far."""

    def __init__(self, shapes: Shapes) -> None:
        coherence = shapes.coherence.reshape(-1, BINS)
        # The mean cosine of the phase between two noises that are so coherent.
        cosine = coherence * (np.pi / 4 + (1 - np.pi / 4) * (coherence**2) ** 2)
        self._templates = np.einsum("hk,kb->hb", cosine, _BANDS)  # BLAS would wake its threads.
        self._squares = self._templates**2
        lowest = np.minimum.accumulate(self._templates, 1)
        alike = (lowest > _ALIKE) | (np.arange(len(_HERTZ)) == 0)
        unlike = (lowest < _UNLIKE) & (np.cumsum(lowest < _UNLIKE, 1) <= _UNLIKE_BANDS)
        self._contrast = _shares(alike) - _shares(unlike)
        steps = np.arange(len(shapes) // len(KINDS)) * WIDTH_STEP / _UNEVENNESS
        self._blur = np.exp(-0.5 * np.minimum((steps[:, None] - steps) ** 2, 200))
        self._blur /= self._blur.sum(0)

        self._sums = np.zeros((len(Sums._fields + Decays._fields), len(_HERTZ)), np.float32)
        self._weight = _NO_WEIGHT
        self.log_likelihood = np.zeros(len(shapes))

    def push(self, onsets: Sums, decays: Decays, duration_s: float) -> None:
        """A room's quirks last, so successive likelihoods are averaged, and not multiplied."""
        self._sums *= np.exp(-duration_s / _SUMS_S)
        self._sums += np.array([*np.sum(onsets, 1), *decays]) @ _BANDS
        onsets, decays = Sums(*self._sums[: len(onsets)]), Decays(*self._sums[len(onsets) :])
        if decays.pairs.max() < _FEW_PAIRS:
            return
        fit = self._fit(onsets, decays) * self._diffuseness(decays)
        likelihood = np.exp(fit).reshape(2, len(KINDS), -1).mean(0) @ self._blur
        weight = duration_s * fit.max()
        self._weight += weight
        self.log_likelihood += (
            weight / self._weight * (np.log(likelihood).ravel() - self.log_likelihood)
        )
        self._weight = min(self._weight, _MOST_WEIGHT)

    def _fit(self, onsets: Sums, decays: Decays) -> np.ndarray:
        """For each template, how much better the decays are explained with it than without.

        They also hold direct sound, whose phase is that of the onsets, in a share that may slope.
        """
        heard = np.array(decays[:2]) / (decays.weight + 0.1)
        direct = np.array(onsets[:2]) / (onsets.weight + 0.1)
        rows = np.array([direct, direct * _HERTZ / _HERTZ[-1], heard])
        weight = _WEIGHT * decays.weight / (decays.weight + _FEW_FRAMES)
        weighted = rows * weight
        gram = (rows.reshape(3, -1) @ weighted.reshape(3, -1).T).astype(float)
        overlap = weighted[:, 0] @ self._templates.T
        # Least squares, with the direct sound projected out of both the decays and the templates.
        inverse = np.linalg.inv(gram[:2, :2] + 1e-5 * np.eye(2))
        shares = inverse @ gram[:2, 2]
        misfit = gram[2, 2] - shares @ gram[:2, 2]
        match = np.maximum(overlap[2] - shares @ overlap[:2], 0)
        norm = self._squares @ weight - (overlap[:2] * (inverse @ overlap[:2])).sum(0)
        return -_SHARPNESS * np.log1p(-(match**2) / (norm + 1e-5) / (misfit + _LEAST_MISFIT))

    def _diffuseness(self, decays: Decays) -> np.ndarray:
        """For each template, from 0 to 1: whether the phase begins to wander where it says.

        Sources near the nose of a wide head can have the mean phase of a narrow head's
        reverberation. But their phase stays the same from frame to frame, at every frequency.
        """
        steadiness = (decays.agreement + 0.5 * _FEW_PAIRS) / (decays.pairs + _FEW_PAIRS)
        return np.interp(self._contrast @ steadiness, _CONTRASTS, (0, 1))
