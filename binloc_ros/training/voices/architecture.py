"""The voices' network in torch, for training. `core.voices.network` explains it, and runs it."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from binloc_ros.core.network.layers import weight_shapes
from binloc_ros.core.voices.network import PATCH, PATCH_STEP, Widths
from binloc_ros.training.layers import Trainable, random_weights

_SCALE = 24.0


def initial_weights(widths: Widths, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Random weights."""
    return random_weights(weight_shapes(widths.layers()), rng, ("neighbours", "refine"))


class Network(Trainable):
    """It also learns where each training voice lies, in `centres`, which no model file holds."""

    def __init__(self, weights: Mapping[str, np.ndarray], centres: np.ndarray) -> None:
        super().__init__({**weights, "centres": centres})

    def forward(self, features: Tensor) -> Tensor:
        """Embeddings [examples, embedding], from [examples, frames, BANDS]."""
        patches = features.unfold(1, 3, 1).unfold(2, PATCH, PATCH_STEP)
        x = self._rectified("patch", patches.flatten(3).flatten(0, 1))
        x = self._rectified("bands", _with_neighbours(x))
        x = self._rectified("pair", x.view(len(patches), patches.shape[1] // 2, -1))
        x = x[:, 1:-1] + self._rectified("neighbours", _with_neighbours(x))
        x = x + self._rectified("refine", x)
        return self.linear("embedding", self._rectified("wide", x).mean(1)).float()

    def loss(self, embeddings: Tensor, voices: Tensor, margin: float) -> Tensor:
        """Softmax over cosines, with an additive margin (Wang et al. 2018)."""
        cosines = functional.normalize(embeddings) @ functional.normalize(self.weights["centres"]).T
        cosines = cosines.float().scatter_add(
            1, voices[:, None], torch.full((len(voices), 1), -margin)
        )
        return functional.cross_entropy(_SCALE * cosines, voices)

    def _rectified(self, name: str, x: Tensor) -> Tensor:
        return self.linear(name, x.flatten(0, 1)).relu_().unflatten(0, x.shape[:2])


def _with_neighbours(x: Tensor) -> Tensor:
    return torch.cat([x[:, :-2], x[:, 1:-1], x[:, 2:]], 2)
