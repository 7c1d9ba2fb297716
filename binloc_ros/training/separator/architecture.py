"""The separator in torch, for training. `core.separation.network` explains it, and runs it."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from binloc_ros.core.kernels import aligned_zeros, kernel
from binloc_ros.core.network.layers import weight_shapes
from binloc_ros.core.separation import beams
from binloc_ros.core.separation.cells import BAND_CELLS, BANDS, CELLS
from binloc_ros.core.separation.network import AT_REST, Widths
from binloc_ros.training.layers import Trainable, random_weights
from binloc_ros.training.separator.examples import Batch

State = tuple[Tensor, Tensor]
"""The memories of the spectrum [scenes, units] and of the bands [scenes * BANDS, units]."""


def initial_weights(widths: Widths, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Random weights that pass half of everything."""
    return random_weights(weight_shapes(widths.layers()), rng, ("context", "mask", "weigh"))


class Network(Trainable):
    """Steps through many scenes at once."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        super().__init__(weights)
        self.widths = Widths.of(weights)

    def forward(self, batch: Batch, state: State | None = None) -> tuple[Tensor, Tensor, State]:
        """Masks [frames, scenes, CELLS], the signals' weights, and the new state.

        The weights are [frames - 1, scenes, BANDS, WEIGHTS, BAND_CELLS]. The beams are put in
        `batch.signals`, and no gradient passes through them.
        """
        (scenes, frames), widths = batch.near.shape, self.widths
        rows = frames * scenes * BANDS
        scene, memory = state or (
            torch.zeros(scenes, widths.scene),
            torch.zeros(scenes * BANDS, widths.memory),
        )
        x = self.grouped("band", torch.from_numpy(batch.cues).flatten(0, 1)).relu_()
        x = x.view(scenes, frames, -1).transpose(0, 1).reshape(rows, -1)
        summary = self.linear("summary", self.linear("squeeze", x).relu_().view(rows // BANDS, -1))
        scenery = self.remember("scene", summary.view(frames, scenes, -1), scene)
        context = self.linear("context", scenery.flatten(0, 1))
        padded = functional.pad(
            torch.cat([x, context.view(rows, -1)], 1).view(frames * scenes, BANDS, -1), (0, 0, 1, 1)
        )
        around = torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], 2)
        x = x + self.linear("neighbours", around.view(rows, -1)).relu_()
        logits, gates = self.linear("mask", x).float().view(frames, scenes, BANDS, 2, -1).unbind(3)
        mask = logits.reshape(frames, scenes, CELLS).sigmoid()

        learnt = np.empty((frames, scenes, BANDS * beams.BAND_CUES), np.float32)
        memories = aligned_zeros(scenes, beams.MEMORY)
        _steer(memories, mask.detach().numpy(), batch.near, batch.target, batch.signals, learnt)
        x = torch.cat([x, torch.from_numpy(learnt).view(rows, -1).to(x.dtype)], 1)
        x = self.linear("refine", x).relu_().view(frames, scenes * BANDS, -1)
        recalled = self.remember("memory", x, memory)
        state = scenery[-1].detach(), recalled[-1].detach()
        recalled = recalled.to(x.dtype)
        x = torch.cat([x[:-1], recalled[:-1], recalled[1:]], 2).flatten(0, 1)
        said = self.linear("weigh", self.linear("decide", x).relu_()).float()
        gate, changes = said.view(frames - 1, scenes, BANDS, -1, BAND_CELLS).split([1, 5], 3)
        gate = (gate + gates[:-1, :, :, None]).sigmoid()
        return mask, gate * (changes + torch.from_numpy(AT_REST)[:, None]), state


@kernel
def _steer(
    memories: np.ndarray, mask: np.ndarray, near: np.ndarray, target: np.ndarray,
    signals: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    stride = np.intp(beams.BAND_CUES)
    for scene in range(len(memories)):
        for i in range(len(mask)):
            now, aim = mask[i, scene].reshape(1, CELLS), target[scene, i]
            beams.steer(
                memories[scene], now, near[scene, i], aim, signals[scene, i], out[i, scene], stride
            )
