"""A time-delay network, as for x-vectors (Snyder et al. 2018), and its compiled forward pass.

Its first two layers are the same at every frequency, so that they learn what a harmonic looks like
from all voices at once. Its pooling is a mean and its last layer is linear, so the embedding of a
long stretch of speech is the mean of those of its parts. Only its direction tells the voice.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from binloc_ros.core.kernels import kernel
from binloc_ros.core.network import layers
from binloc_ros.core.network.layers import ONE, OUTPUTS, Layers
from binloc_ros.core.voices.features import BANDS

CONTEXT = 6
"""So many of the frames that it is given are only neighbours, half of them at either end."""
COHORT = 64
PATCH, PATCH_STEP = 8, 4
"""A patch is so many bands of three frames, and one begins at every so many."""
PATCHES = (BANDS - PATCH) // PATCH_STEP + 1


class Widths(NamedTuple):
    """The units in each layer: multiples of 16."""

    patch: int = 32
    bands: int = 16
    pair: int = 192
    wide: int = 640
    embedding: int = 128

    @staticmethod
    def of(weights: Mapping[str, np.ndarray]) -> "Widths":
        """Those that these weights have."""
        return Widths(*(weights[f"{name}_bias"].shape[-1] for name in Widths._fields))

    def layers(self) -> dict[str, tuple[int, int, int]]:
        """The groups, inputs and outputs of each layer."""
        patch, bands, pair, wide, embedding = self
        return {
            "patch": (1, 3 * PATCH, patch),
            "bands": (1, 3 * patch, bands),
            "pair": (1, 2 * (PATCHES - 2) * bands, pair),
            "neighbours": (1, 3 * pair, pair),
            "refine": (1, pair, pair),
            "wide": (1, pair, wide),
            "embedding": (1, wide, embedding),
        }


@dataclass(frozen=True, eq=False)
class VoiceModel:
    """The weights. They serve every head."""

    kind: ClassVar[str] = "voices"

    weights: Mapping[str, np.ndarray]
    cohort: np.ndarray
    """[COHORT, embedding]: unit vectors toward typical voices, each a blend of many."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "VoiceModel":
        """The inverse of `to_arrays`."""
        widths = Widths.of(arrays)
        shapes = layers.weight_shapes(widths.layers()) | {"cohort": (COHORT, widths.embedding)}
        weights = layers.checked(arrays, shapes)
        return cls(weights, weights.pop("cohort"))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The parameters, as a model file holds them."""
        return {**self.weights, "cohort": self.cohort}

    def embed(self, features: np.ndarray) -> np.ndarray:
        """[embedding], from float32 [frames, BANDS]: an even number, and more than `CONTEXT`."""
        if len(features) <= CONTEXT or len(features) % 2 or features.shape[1:] != (BANDS,):
            raise ValueError(f"features of the shape {features.shape} cannot be embedded")
        packed, widths = self._packed
        room = len(features) * max(PATCHES * widths.bands, *widths)
        work = np.empty((2, room + PATCHES * (3 * PATCH + widths.patch)), np.float32)
        _forward(packed.weights, packed.shapes, features.ravel(), work[0], work[1])
        return work[0, : widths.embedding].copy()

    @cached_property
    def _packed(self) -> tuple[Layers, Widths]:
        return Layers(self.weights, list(Widths().layers())), Widths.of(self.weights)


_PATCH, _BANDS, _PAIR, _NEIGHBOURS, _REFINE, _WIDE, _EMBEDDING = range(len(Widths().layers()))


@kernel
def _forward(
    weights: np.ndarray, shapes: np.ndarray, x: np.ndarray, first: np.ndarray, second: np.ndarray
) -> None:
    """Leaves the embedding in `first`."""
    patches, places, frames = np.intp(PATCHES), np.intp(PATCHES - 2), len(x) // BANDS - 2
    patch, band = shapes[_PATCH, OUTPUTS], shapes[_BANDS, OUTPUTS]
    for frame in range(frames):
        for each in range(patches):
            for row in range(3):
                source = x[(frame + row) * BANDS + each * PATCH_STEP :]
                layers.copy(source, np.intp(PATCH), second[(3 * each + row) * PATCH :])
        out = second[3 * PATCH * patches :]
        layers.linear(weights, shapes[_PATCH], second, patches, out)
        layers.rectify(out, patches * patch)
        layers.across(weights, shapes[_BANDS], out, places, first[frame * places * band :])
    layers.rectify(first, frames * places * band)

    width, wide, rows = shapes[_PAIR, OUTPUTS], shapes[_WIDE, OUTPUTS], frames // 2 - 2
    layers.linear(weights, shapes[_PAIR], first, rows + 2, second)
    layers.rectify(second, (rows + 2) * width)
    layers.across(weights, shapes[_NEIGHBOURS], second, rows, first)
    layers.rectify(first, rows * width)
    layers.add(first, ONE, rows * width, second[width:])
    layers.linear(weights, shapes[_REFINE], first, rows, second)
    layers.rectify(second, rows * width)
    layers.add(second, ONE, rows * width, first)
    layers.linear(weights, shapes[_WIDE], second, rows, first)
    layers.rectify(first, rows * wide)
    layers.pool(first, rows, wide, second)
    layers.linear(weights, shapes[_EMBEDDING], second, ONE, first)
