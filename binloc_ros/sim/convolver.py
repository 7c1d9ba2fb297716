"""Convolution with no latency, through responses that may change from hop to hop."""

import numpy as np
from scipy import fft

from binloc_ros.core.frames import HOP_SAMPLES
from binloc_ros.core.kernels import kernel, subroutine

FADE_IN = (np.sin(np.pi / 2 * (np.arange(HOP_SAMPLES) + 0.5) / HOP_SAMPLES) ** 2).astype(np.float32)
"""Whatever changes from one hop to the next is cross-faded with this, so nothing clicks."""

_BINS = HOP_SAMPLES + 1


def partition(responses: np.ndarray) -> np.ndarray:
    """Responses [..., 2, taps] as a `Convolver` takes them: [..., 2, parts, 2, bins]."""
    *shape, taps = responses.shape
    padded = np.zeros((*shape, taps + -taps % HOP_SAMPLES), np.float32)
    padded[..., :taps] = responses
    return _planes(fft.rfft(padded.reshape(*shape, -1, HOP_SAMPLES), 2 * HOP_SAMPLES))


class Convolver:
    """Partitioned overlap-save convolution of one signal into two ears.

    The responses that `push` is given have at most `taps` taps. A `steady` one [2, any taps] is
    added to them all.
    """

    def __init__(self, taps: int, steady: np.ndarray) -> None:
        self._steady = partition(steady)
        self._parts = max(-(-taps // HOP_SAMPLES), self._steady.shape[1])
        self._last_hop = np.zeros(HOP_SAMPLES, np.float32)
        self._spectra = np.zeros((self._parts, 2, _BINS), np.float32)
        self._sounding = np.zeros(self._parts, bool)
        self._hops = 0

    @property
    def is_silent(self) -> bool:
        """Whether all that was pushed has died away."""
        return not self._sounding.any()

    def push(self, signal: np.ndarray, filters: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """float32 [n, 2] from `signal` [n], n being a whole number of hops.

        `rows` [hops + 1] says which of the partitioned `filters` holds at each edge of a hop.
        """
        hops = np.concatenate([self._last_hop, signal], dtype=np.float32).reshape(-1, HOP_SAMPLES)
        self._last_hop = hops[-1]
        new = _planes(fft.rfft(np.concatenate([hops[:-1], hops[1:]], 1)))
        changing = np.flatnonzero(rows[1:] != rows[:-1])
        sums = np.zeros((len(new) + len(changing), 2, 2, _BINS), np.float32)
        _multiply(new, self._spectra, self._sounding, self._hops, self._steady, filters, rows, sums)
        self._hops += len(new)
        heard = fft.irfft(sums[:, :, 0] + 1j * sums[:, :, 1])[..., HOP_SAMPLES:]
        ears, entering = heard[: len(new)], heard[len(new) :]
        if len(changing):
            ears[changing] += FADE_IN * (entering - ears[changing])
        return ears.swapaxes(1, 2).reshape(-1, 2)


def _planes(spectra: np.ndarray) -> np.ndarray:
    """Real and imaginary parts in rows of their own, which vectorise."""
    return np.stack([spectra.real, spectra.imag], -2)


@kernel
def _multiply(
    new: np.ndarray,
    spectra: np.ndarray,
    sounding: np.ndarray,
    first_hop: int,
    steady: np.ndarray,
    filters: np.ndarray,
    rows: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Each hop through the filter of its start; then each changing hop through that of its end."""
    entering = len(new)
    for hop in range(len(new)):
        newest, peak = (first_hop + hop) % len(spectra), np.float32(0)
        for plane in range(2):
            for k in range(_BINS):
                spectra[newest, plane, k] = new[hop, plane, k]
                peak += abs(new[hop, plane, k])
        sounding[newest] = peak > 0
        _add(spectra, sounding, newest, steady, sums[hop])
        if rows[hop] != rows[hop + 1]:
            shared, copy = sums[hop].reshape(-1), sums[entering].reshape(-1)
            for k in range(len(shared)):
                copy[k] = shared[k]
            _add(spectra, sounding, newest, filters[rows[hop + 1]], sums[entering])
            entering += 1
        _add(spectra, sounding, newest, filters[rows[hop]], sums[hop])


@subroutine
def _add(
    spectra: np.ndarray, sounding: np.ndarray, newest: int, response: np.ndarray, total: np.ndarray
) -> None:
    for part in range(response.shape[1]):
        slot = (newest - part) % len(spectra)
        if sounding[slot]:
            for ear in range(2):
                x, h, y = spectra[slot], response[ear, part], total[ear]
                for k in range(_BINS):
                    y[0, k] += x[0, k] * h[0, k] - x[1, k] * h[1, k]
                for k in range(_BINS):
                    y[1, k] += x[0, k] * h[1, k] + x[1, k] * h[0, k]
