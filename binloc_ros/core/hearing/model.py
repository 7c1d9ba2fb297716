"""What the localiser needs of a model, be it the paper's mixtures or the network."""

from collections.abc import Mapping
from typing import ClassVar, Protocol

import numpy as np

from binloc_ros.core.frames import Frames


class Listener(Protocol):
    """A model and its memory of one stream of audio."""

    def push(self, hops: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Probability, activity and count, as in `Frames`, with one row for each hop.

        `hops` is finite, C-contiguous float32 [160 * hops, 2] at 16 kHz. A row describes the
        20 ms that end with its hop, so the first row of a stream is half silence.
        """

    def reset(self) -> None:
        """Forget all audio so far."""


class Model(Protocol):
    """Learnt parameters, which never change and may serve many streams."""

    kind: ClassVar[str]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Model":
        """The inverse of `to_arrays`; `KeyError` or `ValueError` if they do not fit together."""

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The parameters, as a model file holds them."""

    def listener(self) -> Listener:
        """A new stream, compiled and ready."""

    def directions(self, frames: Frames, head: np.ndarray, talkers: int | None) -> np.ndarray:
        """Fixed-frame azimuths of the talkers in one chunk, strongest first.

        `head` is the head angle at each frame. With `talkers` None, the model counts them.
        """

    def is_ambiguous(self, frames: Frames, talkers: int | None) -> bool:
        """Whether these frames, from a still head, call for a turn."""
