"""Where in the reference the ears' sound comes from, by whitened cross-correlation."""

from typing import NamedTuple

import numpy as np
from scipy import fft

from binloc_ros.core.frames import SAMPLE_RATE

HEARD = 8_000
"""So many of the ears' samples are compared..."""
LAGS = 16_000
"""...with the reference at so many offsets."""

_SIZE = HEARD + LAGS
_BINS = _SIZE * 5_000 // SAMPLE_RATE
_HERTZ = np.arange(_BINS) * SAMPLE_RATE / _SIZE
_BAND = (np.minimum(_HERTZ / 200, 1) ** 2 / (1 + (_HERTZ / 4_000) ** 8)).astype(np.float32)
_LEVEL_SAMPLES = 80
_AROUND = 1_600
_SURE, _AS_EXPECTED = 9.0, 7.5
"""In standard deviations of the correlation around a peak. Other words in the same voice reach
the first about once in a thousand searches. The second will do for a response that is known."""
_BEFORE_AN_ECHO = 400
"""The direct sound is sought so far before the highest peak, which may be a reflection."""


class Match(NamedTuple):
    """How many samples into the reference the ears' sound begins. None if that is not sure."""

    direct: int | None
    """For the sound that reaches them first."""
    known: float | None
    """For the impulse response that was given."""


def match(ears: np.ndarray, reference: np.ndarray, response: np.ndarray | None = None) -> Match:
    """Find `ears` [HEARD, 2] in `reference` [HEARD + LAGS], heard through `response` [2, taps]."""
    cross = _whitened(ears.T).conj() * (_whitened(reference) * _BAND)
    correlation = np.abs(fft.irfft(cross, _SIZE)[:, :LAGS])
    ear, top = divmod(int(correlation.argmax()), LAGS)
    prominence = _prominence(correlation[ear], top)
    if response is not None:
        path = _phases(response.astype(np.float32))
        matched = fft.irfft((cross * path).sum(0), _SIZE)[:LAGS]
        best = int(matched[1:-1].argmax()) + 1
        if _prominence(matched, best) > max(
            _AS_EXPECTED, prominence
        ):  # Or the response is out of date.
            below, peak, above = matched[best - 1 : best + 2].tolist()
            return Match(None, best + (above - below) / (4 * peak - 2 * above - 2 * below + 1e-30))
    if prominence <= _SURE:
        return Match(None, None)
    later = correlation[:, top : top + _BEFORE_AN_ECHO].max(0)
    return Match(top + int(np.flatnonzero(later > 0.7 * later[0])[-1]), None)


def _whitened(signals: np.ndarray) -> np.ndarray:
    """Spectra in which no moment and no harmonic stands out, since those would match by chance."""
    emphasised = np.diff(signals, prepend=signals[..., :1])
    pieces = emphasised.reshape(*signals.shape[:-1], -1, _LEVEL_SAMPLES)
    level = np.sqrt(np.einsum("...n,...n->...", pieces, pieces)[..., None])
    return _phases((pieces * _evening(level, level.max())).reshape(signals.shape))


def _phases(signals: np.ndarray) -> np.ndarray:
    spectra = fft.rfft(signals, _SIZE)[..., :_BINS]
    size = np.sqrt(np.square(spectra.real) + np.square(spectra.imag))
    return spectra * _evening(size, size.mean())


def _evening(sizes: np.ndarray, usual: float) -> np.ndarray:
    """Gains that make sizes alike, but for those far below the `usual` one."""
    return 1 / (sizes + np.float32(0.05 * usual + 1e-12))


def _prominence(correlation: np.ndarray, top: int) -> float:
    around = correlation[max(top - _AROUND // 2, 0) : top + _AROUND // 2]
    return float(correlation[top] / (np.sqrt(np.square(around).mean()) + 1e-20))
