"""The network in torch, for training. `core.hearing.network_layers` explains it, and runs it."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from binloc_ros.core.hearing.network_layers import HINTS, MEMORY, SCENE, SHAPES, UNITS
from binloc_ros.core.hearing.votes import LATERAL_COUNT

State = tuple[Tensor, Tensor]
"""The memories of the scene [1, scenes, SCENE] and of the angles [1, scenes * angles, MEMORY]."""

_QUIET_START = {"summary_weight": 0.3, "context_weight": 0.3, "rivals_weight": 0.3, "verdict": 0.3}


def initial_weights(rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Random weights that expect few talkers and are slow to forget."""
    weights = {name: np.zeros(shape, np.float32) for name, shape in SHAPES.items()}
    for name, weight in weights.items():
        if name.endswith("_weight") or name == "verdict":
            gain = 0.5 if "_input" in name or "_state" in name else _QUIET_START.get(name, 1.2)
            weight[:] = rng.normal(0, gain / np.sqrt(weight.shape[1]), weight.shape)
    weights["context_bias"][0, UNITS : UNITS + LATERAL_COUNT] = -3
    weights["scene_input_bias"][0, SCENE : 2 * SCENE] = np.linspace(0, 3, SCENE)
    weights["memory_input_bias"][0, MEMORY : 2 * MEMORY] = np.linspace(0, 3, MEMORY)
    return weights


class Network(nn.Module):
    """Steps through every other frame of many scenes at once."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        super().__init__()
        self.weights = nn.ParameterDict({name: torch.tensor(weights[name]) for name in SHAPES})

    def to_arrays(self) -> dict[str, np.ndarray]:
        """A copy of the weights."""
        return {name: weight.detach().numpy().copy() for name, weight in self.weights.items()}

    def forward(
        self, bands: Tensor, votes: Tensor, state: State | None = None
    ) -> tuple[Tensor, State]:
        """Logits [steps, scenes, 2, LATERAL_COUNT] for the cues of a `Batch`, and the new state."""
        steps, scenes = votes.shape[:2]
        rows, angles = steps * scenes, LATERAL_COUNT
        scene_state, angle_state = state or (
            torch.zeros(1, scenes, SCENE),
            torch.zeros(1, scenes * angles, MEMORY),
        )
        places = self.weights["places"]

        x = self._dense("band", bands.flatten(1, 2)).relu_()
        x = self._dense("region", x).relu_()
        summary = self._dense("summary", x)[0]
        x, now, hints = summary.tensor_split([SCENE, SCENE + UNITS], -1)
        x, scene_state = self._remember("scene", x.view(steps, scenes, -1), scene_state)
        lately, lean = self._dense("context", x.view(1, rows, -1))[0].tensor_split([UNITS], -1)

        x = torch.cat([votes.flatten(0, 1), hints[:, : angles * HINTS].view(rows, angles, -1)], -1)
        x = (x @ self.weights["evidence_weight"][0]).add_(places[0])
        x = x.add_((now + self.weights["evidence_bias"])[:, None]).relu_()
        rivals = self._dense("rivals", x.mean(1)[None])[0] + self.weights["neighbours_bias"]
        x = _across_angles(x, self.weights["neighbours_weight"][0]) + rivals[:, None]
        x, angle_state = self._remember("memory", x.view(steps, scenes * angles, -1), angle_state)
        x = _across_angles(x.view(rows, angles, -1), self.weights["belief_weight"][0]) + places[1]
        x = x.add_((lately + self.weights["belief_bias"])[:, None]).relu_()
        logits = _across_angles(x, self.weights["verdict"].T).mT + lean[:, : 2 * angles].view(
            rows, 2, -1
        )
        return logits.unflatten(0, (steps, scenes)), (scene_state.detach(), angle_state.detach())

    def _dense(self, name: str, x: Tensor) -> Tensor:
        """[groups, rows, outputs]; neighbouring groups of `x` are joined to make the inputs."""
        weight, bias = self.weights[f"{name}_weight"], self.weights[f"{name}_bias"]
        x = x.unflatten(0, (len(weight), -1)).transpose(1, 2).flatten(2)
        return torch.baddbmm(bias[:, None], x, weight)

    def _remember(self, name: str, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """torch's GRU, on our own weights."""
        weights = [self.weights[f"{name}_{side}_weight"][0].T for side in ("input", "state")]
        weights += [self.weights[f"{name}_{side}_bias"][0] for side in ("input", "state")]
        layer = nn.GRU(x.shape[-1], state.shape[-1], device="meta")
        named = dict(zip(dict(layer.named_parameters()), weights, strict=True))
        return torch.func.functional_call(layer, named, (x, state))


def _across_angles(x: Tensor, weight: Tensor) -> Tensor:
    """[rows, angles, outputs]: a layer [3 * inputs, outputs] on each angle and its neighbours."""
    taps = weight.unflatten(0, (1, 3, -1)).permute(3, 2, 0, 1)
    return functional.conv2d(x[None].movedim(3, 1), taps, padding=(0, 1)).movedim(1, 3)[0]
