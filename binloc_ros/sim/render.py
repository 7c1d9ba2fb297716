"""Mono sounds to two ears: at once for a still source, or hop by hop for moving ones."""

from functools import lru_cache

import numpy as np
from scipy import fft

from binloc_ros.core.angles import mirror, wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.head import Head
from binloc_ros.core.kernels import kernel

FADE_IN = (np.sin(np.pi / 2 * (np.arange(HOP_SAMPLES) + 0.5) / HOP_SAMPLES) ** 2).astype(np.float32)
"""Whatever changes from one hop to the next is cross-faded with this, so nothing clicks."""

_BINS = HOP_SAMPLES + 1
_FURTHEST_MEASUREMENT = np.radians(30.0)
_SECTOR = 10


def spatialise(head: Head, signal: np.ndarray, azimuth: float, *, hiss: float = 1e-3) -> np.ndarray:
    """float32 [n, 2]: a mono `signal` [n] at 16 kHz, heard from `azimuth` radians off the nose.

    Each microphone adds its own `hiss`, as a share of the RMS. Without that, a symmetric head
    that faces the source could not be told from one microphone wired to both channels.
    """
    response = head.at(np.array([azimuth]))[0]
    size = fft.next_fast_len(len(signal) + response.shape[-1], real=True)
    ears = fft.irfft(fft.rfft(signal, size) * fft.rfft(response, size), size)[:, : len(signal)].T
    noise = np.random.default_rng(0).standard_normal(ears.shape, np.float32)
    return np.ascontiguousarray(ears + hiss * ears.std() * noise, np.float32)


def partition(responses: np.ndarray) -> np.ndarray:
    """Responses [filters, 2, taps] as a `Convolver` takes them: [filters, parts, 2, bins]."""
    padded = np.pad(responses, ((0, 0), (0, 0), (0, -responses.shape[-1] % HOP_SAMPLES)))
    parts = padded.reshape(len(responses), 2, -1, HOP_SAMPLES).swapaxes(1, 2)
    return np.ascontiguousarray(fft.rfft(parts, 2 * HOP_SAMPLES), np.complex64)


class Convolver:
    """Partitioned overlap-save convolution, with no latency, of many channels into two ears."""

    def __init__(self, filters: np.ndarray, channels: int) -> None:
        self._filters = filters
        self._last_hop = np.zeros((channels, 1, HOP_SAMPLES), np.float32)
        self._spectra = np.zeros((channels, filters.shape[1], _BINS), np.complex64)
        self._audible = np.zeros(self._spectra.shape[:2], bool)
        self._hops = 0

    def push(self, signals: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """float32 [n, 2] from `signals` [channels, n], n being a whole number of hops.

        `rows` [channels, hops + 1] names each channel's filter at the edges of the hops.
        """
        hops = signals.reshape(len(signals), -1, HOP_SAMPLES)
        windows = np.empty((*hops.shape[:2], 2 * HOP_SAMPLES), np.float32)
        windows[:, :1, :HOP_SAMPLES] = self._last_hop
        windows[:, 1:, :HOP_SAMPLES] = hops[:, :-1]
        windows[:, :, HOP_SAMPLES:] = hops
        self._last_hop = hops[:, -1:].copy()
        sums = np.zeros((3, hops.shape[1], 2, _BINS), np.complex64)
        _multiply(
            fft.rfft(windows), self._spectra, self._audible, self._hops, self._filters, rows, sums
        )
        self._hops += hops.shape[1]
        steady, leaving, entering = fft.irfft(sums)[..., HOP_SAMPLES:]
        return (steady + leaving + FADE_IN * (entering - leaving)).swapaxes(1, 2).reshape(-1, 2)


class HeadFilters:
    """A head's responses at every whole degree, scaled so that speech keeps its level.

    They are worked out when first needed, since those of a measured room are long.
    """

    def __init__(self, head: Head) -> None:
        self._head = head.ring()
        power = np.abs(fft.rfft(self._head.responses)) ** 2
        hertz = fft.rfftfreq(head.responses.shape[-1], 1 / SAMPLE_RATE)
        speech = (hertz > 100) / (1 + (hertz / 500) ** 2)
        self._gain = np.float32(np.average(power.mean((0, 1)), weights=speech) ** -0.5)
        parts = -(-head.responses.shape[-1] // HOP_SAMPLES)
        self.filters = np.zeros((360, parts, 2, _BINS), np.complex64)
        self._ready = np.zeros(360, bool)

    def responses(self, azimuth: np.ndarray) -> np.ndarray:
        """[azimuths, 2, taps]. Where half of the circle is missing, its mirror image stands in."""
        measured = self._head.azimuth
        gaps = np.diff(measured, append=measured[0] + 2 * np.pi)
        unmeasured = gaps[np.searchsorted(measured, wrap(azimuth)) - 1] > np.pi / 2
        return self._gain * self._head.at(np.where(unmeasured, mirror(azimuth), azimuth))

    def ring(self, directions: int) -> np.ndarray:
        """[directions, 2, taps]: responses at even steps round the head, from the nose."""
        return self.responses(np.arange(directions) * 2 * np.pi / directions)

    def rows(self, azimuth: np.ndarray) -> np.ndarray:
        """The rows of `filters` for these directions from the nose."""
        rows = np.rint(np.degrees(azimuth)).astype(np.int64) % 360
        if not self._ready[rows].all():
            self._require(np.radians(np.unique(rows)))
            for sector in np.unique(rows[~self._ready[rows]] // _SECTOR):
                degrees = np.arange(sector * _SECTOR, (sector + 1) * _SECTOR)
                self.filters[degrees] = partition(self.responses(np.radians(degrees)))
                self._ready[degrees] = True
        return rows

    def _require(self, azimuth: np.ndarray) -> None:
        reach = np.abs(wrap(azimuth[:, None] - self._head.azimuth)).min(1)
        if reach.max() > _FURTHEST_MEASUREMENT + 1e-3:
            raise BinlocError(
                f"the scene needs sound from {np.degrees(wrap(azimuth[reach.argmax()])):.0f} "
                f"degrees off the nose, but the head {self._head.name} was not measured near there"
            )


head_filters = lru_cache(maxsize=4)(HeadFilters)
"""`HeadFilters`, shared by successive simulations of one head."""


@kernel
def _multiply(
    new: np.ndarray,
    spectra: np.ndarray,
    audible: np.ndarray,
    first_hop: int,
    filters: np.ndarray,
    rows: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each channel to `sums`: [steady, fading out, fading in][hop, ear, bin]."""
    parts = spectra.shape[1]
    for channel in range(new.shape[0]):
        for hop in range(new.shape[1]):
            newest = (first_hop + hop) % parts
            sounding = False
            for k in range(_BINS):
                spectra[channel, newest, k] = new[channel, hop, k]
                sounding |= new[channel, hop, k].real != 0
            audible[channel, newest] = sounding
            changes = int(rows[channel, hop] != rows[channel, hop + 1])
            for edge in range(1 + changes):
                for part in range(parts):
                    slot = (newest - part) % parts
                    if audible[channel, slot]:
                        spectrum = spectra[channel, slot]
                        for ear in range(2):
                            response = filters[rows[channel, hop + edge], part, ear]
                            total = sums[changes + edge, hop, ear]
                            for k in range(_BINS):
                                total[k] += spectrum[k] * response[k]
