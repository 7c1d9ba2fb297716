"""Mono sounds to two ears, for the simulator, the evaluation and training alike."""

import numpy as np
from scipy import fft

from binloc_ros.core.head import Head
from binloc_ros.sim.convolver import Convolver, partition
from binloc_ros.sim.head_filters import HeadFilters
from binloc_ros.sim.room import Reflections
from binloc_ros.sim.scene import Room

NEAREST_M = 0.2
_EARLY = np.minimum(np.linspace(5, 0, 800, dtype=np.float32), 1)


class Renderer:
    """One source as a head hears it, while either moves. It is `height_m` above the ears.

    With `early_only`, the room falls silent 50 ms after the direct sound.
    """

    def __init__(
        self,
        head: HeadFilters,
        room: Room | None,
        random: np.random.Generator,
        height_m: float = 0.0,
        early_only: bool = False,
    ) -> None:
        self._head, self._height_m = head, height_m
        self._room = Reflections(room, head) if room else None
        self._taps = max(head.table.shape[-1], self._room.taps if self._room else 0)
        tail = self._room.tail(random) if self._room else np.zeros((2, 1))
        self._fade = _early if early_only else np.asarray
        self._convolver = Convolver(self._taps, self._fade(tail))
        self._poses, self._filters = np.empty(0), np.empty(0)

    def push(
        self,
        signal: np.ndarray,
        position: np.ndarray,
        yaw: np.ndarray,
        driven: np.ndarray | complex = 0j,
    ) -> np.ndarray:
        """float32 [n, 2], given `signal` [n] as it would be heard at 1 m.

        `position` [hops + 1] is x + iy from the head, in metres, and `yaw` [hops + 1] is where the
        nose points, both at the edges of the hops. The base has `driven` so far, likewise.
        """
        if self._convolver.is_silent and not signal.any():
            return np.zeros((len(signal), 2), np.float32)
        poses = np.stack([position, yaw, driven + 0 * position], 1)
        is_new = np.concatenate([[True], (poses[1:] != poses[:-1]).any(1)])
        if not np.array_equal(poses := poses[is_new], self._poses):
            self._poses = poses
            responses = self._responses(position[is_new], yaw[is_new], poses[:, 2])
            self._filters = partition(self._fade(responses))
        return self._convolver.push(signal, self._filters, is_new.cumsum() - 1)

    def _responses(self, position: np.ndarray, yaw: np.ndarray, driven: np.ndarray) -> np.ndarray:
        """[poses, 2, taps]: the direct sound and the early reflections."""
        seen = np.maximum(np.abs(position), NEAREST_M) * np.exp(1j * (np.angle(position) - yaw))
        direct = self._head.direct(seen, self._height_m)
        responses = np.zeros((len(yaw), 2, self._taps), np.float32)
        responses[..., : direct.shape[-1]] = direct
        if self._room:
            responses[..., : self._room.taps] += self._room.early(
                position, self._height_m, yaw, driven
            )
        return responses


def _early(responses: np.ndarray) -> np.ndarray:
    return responses[..., : len(_EARLY)] * _EARLY[: responses.shape[-1]]


def spatialise(head: Head, signal: np.ndarray, azimuth: float, *, hiss: float = 1e-3) -> np.ndarray:
    """float32 [n, 2]: a mono `signal` [n] at 16 kHz, standing `azimuth` radians off the nose.

    Each microphone adds its own `hiss`, as a share of the RMS. Without that, a symmetric head
    that faces the source could not be told from one microphone wired to both channels.
    """
    response = head.at(np.array([azimuth]))[0]
    size = fft.next_fast_len(len(signal) + response.shape[-1], real=True)
    ears = fft.irfft(fft.rfft(signal, size) * fft.rfft(response, size), size)[:, : len(signal)].T
    noise = np.random.default_rng(0).standard_normal(ears.shape, np.float32)
    return np.ascontiguousarray(ears + hiss * ears.std() * noise, np.float32)
