"""The torch side of `core.network.layers`, which every network in training is built from."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

from binloc_ros.training.gru import gru


def random_weights(
    shapes: Mapping[str, tuple[int, ...]], rng: np.random.Generator, quiet: tuple[str, ...]
) -> dict[str, np.ndarray]:
    """A start for these layers. Those named in `quiet` say little, and GRUs are slow to forget."""
    weights = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    for name, weight in weights.items():
        if name.endswith("_weight") or name in quiet:
            gain = 0.3 if name.startswith(quiet) else 1.2
            gain = 0.5 if "_input" in name or "_state" in name else gain
            weight[:] = rng.normal(0, gain / np.sqrt(weight.shape[1]), weight.shape)
        elif name.endswith("_input_bias"):
            width = weight.shape[1] // 3
            weight[0, width : 2 * width] = np.linspace(0, 3, width)
    return weights


class Trainable(nn.Module):
    """Named arrays, as a model file holds them."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        super().__init__()
        self.weights = nn.ParameterDict({name: torch.tensor(x) for name, x in weights.items()})

    def to_arrays(self) -> dict[str, np.ndarray]:
        """A copy of the weights."""
        return {name: weight.numpy(force=True).copy() for name, weight in self.weights.items()}

    def linear(self, name: str, x: Tensor) -> Tensor:
        """[rows, outputs] from [rows, inputs]."""
        return torch.addmm(self.weights[f"{name}_bias"], x, self.weights[f"{name}_weight"][0])

    def grouped(self, name: str, x: Tensor) -> Tensor:
        """[rows, groups * outputs] from [rows, groups * inputs]."""
        weight, bias = self.weights[f"{name}_weight"], self.weights[f"{name}_bias"]
        x = x.unflatten(1, (len(weight), -1)).transpose(0, 1)
        return torch.baddbmm(bias[:, None], x, weight).transpose(0, 1).flatten(1)

    def remember(self, name: str, x: Tensor, state: Tensor) -> Tensor:
        """A GRU's states [steps, rows, units] after each step of `x`."""
        parts = "input_weight", "input_bias", "state_weight", "state_bias"
        with torch.autocast(x.device.type, enabled=False):
            return gru(x.float(), state, *(self.weights[f"{name}_{part}"][0] for part in parts))
