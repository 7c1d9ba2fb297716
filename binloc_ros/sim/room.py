"""A shoebox room: image sources for the early reflections, then a diffuse tail."""

import math
from itertools import product

import numpy as np
from scipy import fft

from binloc_ros.core.frames import HOP_SAMPLES, SAMPLE_RATE
from binloc_ros.core.head import SPEED_OF_SOUND
from binloc_ros.core.kernels import kernel, subroutine
from binloc_ros.sim.render import FADE_IN, Convolver, HeadFilters, partition
from binloc_ros.sim.scene import Room

DIRECTIONS = 24
"""Reflections and diffuse sound reach the head from a ring of this many directions."""

_ORDER = 2
_IMAGES = np.array(
    [n for n in product(range(-_ORDER, _ORDER + 1), repeat=3) if 0 < sum(map(abs, n)) <= _ORDER]
)
"""[24, 3]: how many rooms away each image is, along x, y and z."""
_SAMPLES_PER_METRE = SAMPLE_RATE / SPEED_OF_SOUND
_HEAD_TAPS = 2 * HOP_SAMPLES
_WALL_GAP_M = 0.05
_DIRECTIVITY = 2.0
"""Talkers face the head, and send twice as much power that way as they do on average."""


class Reflections:
    """All that a room adds to the direct sound of its sources, which are at the head's height."""

    def __init__(
        self, room: Room, head: HeadFilters, sources: int, random: np.random.Generator
    ) -> None:
        self._size = np.array(room.size_m, float)
        self._head_position = room.head
        x, y, z = room.size_m
        surface = 2 * (x * y + y * z + z * x)
        free_path_s = 4 * x * y * z / surface / SPEED_OF_SOUND
        # Eyring: the share of energy that survives one reflection.
        surviving = 10 ** (-6 * free_path_s / room.t60_s)
        self._image_gain = np.sqrt(surviving ** np.abs(_IMAGES).sum(1) / _DIRECTIVITY)
        tail_energy = 16 * np.pi * surviving ** (_ORDER + 1) / (surface * (1 - surviving))

        ring = head.ring(DIRECTIONS)[..., :_HEAD_TAPS]
        tail = _diffuse_tail(ring, room.t60_s, free_path_s, random)
        tail *= np.sqrt(tail_energy / _DIRECTIVITY)
        self._ring = Convolver(partition(ring), DIRECTIONS)
        self._tail = Convolver(partition(tail[None]), 1)
        longest = math.ceil((_ORDER + 1) * math.hypot(x, y, z) * _SAMPLES_PER_METRE)
        self._past = np.zeros((sources, longest), np.float32)

    def push(self, signals: np.ndarray, position: np.ndarray, yaw: np.ndarray) -> np.ndarray:
        """float32 [n, 2], given `signals` [sources, n] as they would be heard at 1 m.

        `position` [sources, hops + 1] is x + iy from the head and `yaw` [hops + 1] is where the
        nose points, both at the edges of the hops.
        """
        history = np.concatenate([self._past, signals], axis=1)
        self._past = history[:, signals.shape[1] :]
        ring = np.zeros((DIRECTIONS, signals.shape[1]), np.float32)
        _reflect(
            history, position, yaw, self._size, self._head_position, _IMAGES, self._image_gain, ring
        )
        rows = np.arange(DIRECTIONS).repeat(len(yaw)).reshape(DIRECTIONS, -1)
        return self._ring.push(ring, rows) + self._tail.push(signals.sum(0)[None], rows[:1])


def _diffuse_tail(
    ring: np.ndarray, t60_s: float, free_path_s: float, random: np.random.Generator
) -> np.ndarray:
    """[2, taps]: decaying noise of unit energy from all round, swelling as the images run out."""
    time_s = np.arange(round((t60_s + 3 * free_path_s) * SAMPLE_RATE)) / SAMPLE_RATE
    envelope = np.clip(time_s / free_path_s / 2 - 0.5, 0, 1) * 10 ** (-3 * time_s / t60_s)
    noise = random.standard_normal((len(ring), 1, len(time_s))) * envelope
    size = fft.next_fast_len(len(time_s) + ring.shape[-1], real=True)
    spectrum = (fft.rfft(noise / np.linalg.norm(noise), size) * fft.rfft(ring, size)).sum(0)
    return fft.irfft(spectrum, size)[:, : len(time_s)]


@kernel
def _reflect(
    history: np.ndarray,
    position: np.ndarray,
    yaw: np.ndarray,
    size: np.ndarray,
    head: np.ndarray,
    images: np.ndarray,
    image_gain: np.ndarray,
    ring: np.ndarray,
) -> None:
    """Delay each image's sound, and share it between the two nearest directions of `ring`."""
    now = history.shape[1] - ring.shape[1]
    hops = len(yaw) - 1
    for source in range(len(history)):
        for edge in range(hops + 1):
            here = position[source, edge]
            x = min(max(head[0] + here.real, _WALL_GAP_M), size[0] - _WALL_GAP_M)
            y = min(max(head[1] + here.imag, _WALL_GAP_M), size[1] - _WALL_GAP_M)
            direct = math.hypot(x - head[0], y - head[1])
            cos, sin = math.cos(yaw[edge]), math.sin(yaw[edge])
            for image in range(len(images)):
                dx = _image(x, images[image, 0], size[0]) - head[0]
                dy = _image(y, images[image, 1], size[1]) - head[1]
                dz = _image(head[2], images[image, 2], size[2]) - head[2]
                distance = math.sqrt(dx * dx + dy * dy + dz * dz)
                delay = int((distance - direct) * _SAMPLES_PER_METRE + 0.5)
                # Floor and ceiling images stand on the ring at their own angle from the ear axis.
                ahead, left = dx * cos + dy * sin, dy * cos - dx * sin
                azimuth = math.atan2(left, math.copysign(math.hypot(ahead, dz), ahead))
                place = (azimuth / (2 * math.pi) + 1) * DIRECTIONS
                share = place - int(place)
                gain = image_gain[image] / max(distance, 0.2)
                first, second = np.float32(gain * (1 - share)), np.float32(gain * share)
                # What holds at this edge fades in over the hop before, and out over the next.
                for hop in range(max(edge - 1, 0), min(edge + 1, hops)):
                    start = hop * HOP_SAMPLES
                    sound = history[source, now + start - delay :]
                    right_of = ring[int(place) % DIRECTIONS, start:]
                    left_of = ring[(int(place) + 1) % DIRECTIONS, start:]
                    base, slope = np.float32(hop == edge), np.float32(1 - 2 * (hop == edge))
                    for k in range(HOP_SAMPLES):
                        sample = sound[k] * (base + slope * FADE_IN[k])
                        right_of[k] += first * sample
                        left_of[k] += second * sample


@subroutine
def _image(coordinate: float, rooms_away: int, size: float) -> float:
    return rooms_away * size + (size - coordinate if rooms_away % 2 else coordinate)
