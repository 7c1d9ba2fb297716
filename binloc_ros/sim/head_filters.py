"""A measured head as the renderer needs it: a response for any direction and distance."""

from functools import lru_cache

import numpy as np
from scipy import fft

from binloc_ros.core.angles import mirror, wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.head import SPEED_OF_SOUND, Head, lag

_ELEVATIONS = np.radians([-30.0, 30.0, 60.0])
_FEWEST_ON_A_RING = 12
_FURTHEST_MEASUREMENT = np.radians(30.0)
_SECTORS = 36
_MEASURED_AT_M = 1.5
_WIDEST_M = 0.33


class HeadFilters:
    """A head's responses at even steps round a few rings, scaled so that speech keeps its level.

    They are worked out when first needed, since those of a measured room are long.
    """

    def __init__(self, head: Head, steps: int = 360) -> None:
        self._name, self._steps = head.name, steps
        self._rings = [head.ring()]
        for ring in map(head.ring, _ELEVATIONS):
            is_new = all(ring.elevation[0] != known.elevation[0] for known in self._rings)
            if is_new and len(ring.azimuth) >= _FEWEST_ON_A_RING:
                self._rings.append(ring)
        self._elevations = np.array([0.0, *(ring.elevation[0] for ring in self._rings[1:])])

        power = np.abs(fft.rfft(self._rings[0].responses)) ** 2
        hertz = fft.rfftfreq(head.responses.shape[-1], 1 / SAMPLE_RATE)
        speech = (hertz > 100) / (1 + (hertz / 500) ** 2)
        self._gain = np.float32(np.average(power.mean((0, 1)), weights=speech) ** -0.5)
        self.table = np.zeros((len(self._rings) * steps, *head.responses.shape[1:]), np.float32)
        """[rows, 2, taps]"""
        self._ready = np.zeros(len(self.table), bool)
        width_m = abs(lag(*self.responses(np.array([np.pi / 2]))[0])) / SAMPLE_RATE * SPEED_OF_SOUND
        self._ears_m = np.array([0.5, -0.5]) * min(width_m, _WIDEST_M)

    def responses(self, azimuth: np.ndarray, ring: int = 0) -> np.ndarray:
        """[azimuths, 2, taps]. Where half of the circle is missing, its mirror image stands in."""
        head = self._rings[ring]
        gaps = np.diff(head.azimuth, append=head.azimuth[0] + 2 * np.pi)
        unmeasured = gaps[np.searchsorted(head.azimuth, wrap(azimuth)) - 1] > np.pi / 2
        return self._gain * head.at(np.where(unmeasured, mirror(azimuth), azimuth))

    def ring(self, directions: int) -> np.ndarray:
        """[directions, 2, taps]: responses at even steps round the head, from the nose."""
        return self.table[self._filled(np.arange(directions) * self._steps // directions)]

    def rows(self, level: np.ndarray, up: np.ndarray | float) -> np.ndarray:
        """The rows of `table` for sound from `level` (ahead + i left) and from so far `up`.

        Off the measured rings, a direction keeps its angle from the ear axis, and so its cues.
        """
        distance = np.hypot(np.abs(level), up)
        left = level.imag / distance
        reach = np.cos(self._elevations)
        off = np.abs((up / distance)[..., None] - np.sin(self._elevations))
        ring = np.where(np.abs(left)[..., None] > reach, 2, off).argmin(-1)
        ahead = np.copysign(np.sqrt(np.maximum(reach[ring] ** 2 - left**2, 0)), level.real)
        step = np.rint(np.arctan2(left, ahead) * (self._steps / 2 / np.pi)).astype(np.int64)
        return self._filled(ring * self._steps + step % self._steps)

    def direct(self, level: np.ndarray, up: float) -> np.ndarray:
        """[sources, 2, taps]: sound from these places, in metres, that has unit level at 1 m.

        A near source is that much nearer to one ear than to the other.
        """
        self._require(np.angle(level))
        distance = np.hypot(np.abs(level), up)[:, None]
        nearness = np.maximum(1 / distance - 1 / _MEASURED_AT_M, 0)
        gain = 1 / (distance - level.imag[:, None] * self._ears_m * nearness)
        return self.table[self.rows(level, up)] * gain[..., None].astype(np.float32)

    def _filled(self, rows: np.ndarray) -> np.ndarray:
        if not self._ready[rows].all():
            size = self._steps // _SECTORS
            sectors = np.unique(rows[~self._ready[rows]] // size)
            due = (sectors[:, None] * size + np.arange(size)).ravel()
            for ring in np.unique(due // self._steps):
                on_ring = due[due // self._steps == ring]
                self.table[on_ring] = self.responses(on_ring * 2 * np.pi / self._steps, ring)
            self._ready[due] = True
        return rows

    def _require(self, azimuth: np.ndarray) -> None:
        reach = np.cos(azimuth[:, None] - self._rings[0].azimuth).max(1)
        if reach.min() < np.cos(_FURTHEST_MEASUREMENT + np.pi / self._steps):
            raise BinlocError(
                f"the scene needs sound from {np.degrees(azimuth[reach.argmin()]):.0f} "
                f"degrees off the nose, but the head {self._name} was not measured near there"
            )


head_filters = lru_cache(maxsize=4)(HeadFilters)
"""`HeadFilters`, shared by successive simulations of one head."""
