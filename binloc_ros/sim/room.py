"""A shoebox room: image sources for the early reflections, then a diffuse tail."""

import math
from itertools import product

import numpy as np
from scipy import fft

from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.head import SPEED_OF_SOUND
from binloc_ros.core.kernels import kernel
from binloc_ros.sim.head_filters import HeadFilters
from binloc_ros.sim.scene import Room
from binloc_ros.sim.sounds import loop_at_ears

DIRECTIONS = 24
"""Diffuse sound reaches the head from a ring of this many directions."""

_ORDER = 2
_IMAGES = np.array(
    [n for n in product(range(-_ORDER, _ORDER + 1), repeat=3) if 0 < sum(map(abs, n)) <= _ORDER]
)
"""[24, 3]: how many rooms away each image is, along x, y and z."""
_WALLS = [_IMAGES.tolist().index(n) for n in ([-1, 0, 0], [0, -1, 0], [1, 0, 0], [0, 1, 0])]
_SAMPLES_PER_METRE = SAMPLE_RATE / SPEED_OF_SOUND
_HEAD_TAPS = 2 * HOP_SAMPLES
_WALL_GAP_M = 0.05
_TABLE_REFLECTION = 0.8
_TABLE_REACH_M = 1.0


class Reflections:
    """All that a room adds to the direct sound of a source that has unit level at 1 m."""

    def __init__(self, room: Room, head: HeadFilters) -> None:
        self._room, self._head = room, head
        self._size, self._at = np.array(room.size_m, float), room.head
        x, y, z = room.size_m
        self._surface = 2 * (x * y + y * z + z * x)
        self._free_path_s = 4 * x * y * z / self._surface / SPEED_OF_SOUND
        # Eyring: the share of energy that survives one reflection.
        self._surviving = 10 ** (-6 * self._free_path_s / room.t60_s)
        gains = np.sqrt(self._surviving ** np.abs(_IMAGES).sum(1) / room.directivity)
        if room.near_wall is not None:
            gaps = [*self._at[:2], *(self._size - self._at)[:2]]
            gains[_WALLS[np.argmin(gaps)]] = room.near_wall
        self._gains = np.append(gains, _TABLE_REFLECTION if room.table_m else 0.0)
        self._head_taps = min(head.table.shape[-1], _HEAD_TAPS)
        self.taps = math.ceil(_ORDER * math.hypot(x, y, z) * _SAMPLES_PER_METRE) + self._head_taps
        """The length of an early response."""

    def early(
        self, position: np.ndarray, height: float, yaw: np.ndarray, driven: np.ndarray
    ) -> np.ndarray:
        """[poses, 2, taps] for a source at each `position` (x + iy) from a head at each `yaw`."""
        source = np.column_stack([position.real, position.imag, np.full(len(yaw), height)])
        at = self._at + np.column_stack([driven.real, driven.imag, np.zeros(len(yaw))])
        source = np.clip(at + source, _WALL_GAP_M, self._size - _WALL_GAP_M)[:, None]
        in_walls = _IMAGES * self._size + np.where(_IMAGES % 2, self._size - source, source)
        source = source - at[:, None]
        in_table = source * (1, 1, -1) - (0, 0, 2 * self._room.table_m)
        images = np.concatenate([in_walls - at[:, None], in_table], 1)

        distance = np.maximum(np.linalg.norm(images, axis=-1), 0.2)
        gain = self._gains / distance
        level = (images[..., 0] + 1j * images[..., 1]) * np.exp(-1j * yaw)[:, None]
        # The table reflects only what stands above it, and only where the ray meets its top.
        drop, table_m = -images[:, -1, 2], self._room.table_m
        gain[:, -1] *= (drop > table_m) & (np.abs(level[:, -1]) * table_m < _TABLE_REACH_M * drop)
        delay = (distance - np.linalg.norm(source, axis=-1)) * _SAMPLES_PER_METRE
        delay = np.rint(delay).clip(0, self.taps - self._head_taps).astype(np.int64)

        early = np.zeros((len(yaw), 2, self.taps), np.float32)
        rows = self._head.rows(level + 1e-9, images[..., 2])
        _scatter(self._head.table, self._head_taps, rows, delay, gain, early)
        return self._softened(early)

    def tail(self, random: np.random.Generator) -> np.ndarray:
        """[2, taps]: decaying noise from all round, swelling as the images run out."""
        t60_s, free_path_s, surviving = self._room.t60_s, self._free_path_s, self._surviving
        size = fft.next_fast_len(round((t60_s + 3 * free_path_s) * SAMPLE_RATE), real=True)
        time_s = np.arange(size) / SAMPLE_RATE
        envelope = np.clip(time_s / free_path_s / 2 - 0.5, 0, 1) * 10 ** (-3 * time_s / t60_s)
        energy = 16 * np.pi * surviving ** (_ORDER + 1) / (self._surface * (1 - surviving))
        envelope *= np.sqrt(energy / self._room.directivity / (envelope**2).sum())

        flat = fft.irfft(np.exp(2j * np.pi * random.random(size // 2 + 1)), size, norm="ortho")
        noise = loop_at_ears(flat, self._head.ring(DIRECTIONS)[..., :_HEAD_TAPS])
        return self._softened(np.ascontiguousarray(noise.T * envelope, np.float32))

    def _softened(self, responses: np.ndarray) -> np.ndarray:
        if self._room.softness:
            _low_pass(responses.reshape(-1, responses.shape[-1]), self._room.softness)
        return responses


@kernel
def _scatter(
    table: np.ndarray,
    taps: int,
    rows: np.ndarray,
    delay: np.ndarray,
    gain: np.ndarray,
    early: np.ndarray,
) -> None:
    for pose in range(rows.shape[0]):
        for image in range(rows.shape[1]):
            for ear in range(2):
                response = table[rows[pose, image], ear]
                out, scale = early[pose, ear, delay[pose, image] :], np.float32(gain[pose, image])
                for tap in range(taps):
                    out[tap] += scale * response[tap]


@kernel
def _low_pass(signals: np.ndarray, pole: float) -> None:
    """In place. The tiny constant keeps the decay out of slow denormals."""
    for n in range(1, signals.shape[1]):
        for row in range(len(signals)):
            signals[row, n] += pole * (signals[row, n - 1] - signals[row, n]) + 1e-20
