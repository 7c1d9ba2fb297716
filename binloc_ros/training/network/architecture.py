"""The network in torch, for training. `core.hearing.network_layers` explains it, and runs it."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from binloc_ros.core.hearing.network_layers import HINTS, PER_ANGLE, Widths
from binloc_ros.core.hearing.votes import LATERAL_COUNT, VOTE_BANDS, VOTES
from binloc_ros.training.layers import Trainable, random_weights
from binloc_ros.training.network.across import across

State = tuple[Tensor, Tensor]
"""The memories of the scene [scenes, units] and of the angles [scenes * angles, units]."""

_QUIET_START = ("summary", "present", "context", "rivals", "overview", "verdict")


def initial_weights(widths: Widths, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Random weights that expect few talkers and are slow to forget."""
    weights = random_weights(widths.shapes(), rng, _QUIET_START)
    weights["context_bias"][0, widths.belief : widths.belief + LATERAL_COUNT] = -3
    return weights


class Network(Trainable):
    """Steps through many scenes at once."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.widths = Widths.of(weights)
        super().__init__({name: weights[name] for name in self.widths.shapes()})

    def forward(
        self, bands: Tensor, votes: Tensor, voters: Tensor, state: State | None = None
    ) -> tuple[Tensor, Tensor, State]:
        """From the cues of a `Batch`: logits [steps, scenes, 2, LATERAL_COUNT], those of speech in
        each band [steps, scenes, VOTE_BANDS], and the new state."""
        (steps, scenes), widths, weights = votes.shape[:2], self.widths, self.weights
        rows, angles = steps * scenes, LATERAL_COUNT
        scene, memory = state or (
            votes.new_zeros(scenes, widths.scene),
            votes.new_zeros(scenes * angles, widths.memory),
        )

        x = self.grouped("region", self.grouped("band", bands.view(rows, -1)).relu_()).relu_()
        present = self.linear("present", x)
        now, hints, mask = present.tensor_split([widths.evidence, widths.evidence + PER_ANGLE], -1)
        scenery = self.remember("scene", self.linear("summary", x).view(steps, scenes, -1), scene)
        context = self.linear("context", scenery.view(rows, -1))
        lately, lean, bias = context.tensor_split([widths.belief, widths.belief + PER_ANGLE], -1)
        mask = (mask + bias)[:, :VOTE_BANDS]

        # The votes need no gradient, so they are multiplied apart from the other inputs.
        spoken = voters.flatten(0, 1) * mask.sigmoid()[:, None]
        x = torch.cat([hints[:, : angles * HINTS].view(rows, angles, -1), spoken], -1)
        on_votes, on_others = weights["evidence_weight"][0].tensor_split([VOTES])
        x = (x.flatten(0, 1) @ on_others).addmm_(votes.flatten(0, 2), on_votes)
        x = self._activate("evidence", x, now)

        x, pooled = across(x, weights["neighbours_weight"][0])
        rivals = self.linear("rivals", pooled) + weights["neighbours_bias"]
        x = x.view(rows, angles, -1) + rivals[:, None]
        memories = self.remember("memory", x.view(steps, scenes * angles, -1), memory)

        x, pooled = across(memories.view(rows, angles, -1), weights["belief_weight"][0])
        x = self._activate("belief", x, self.linear("overview", pooled) + lately)
        taps = functional.pad(x @ weights["verdict"].view(6, -1).T, (0, 0, 1, 1)).unflatten(
            2, (2, 3)
        )
        logits = (taps[:, :-2, :, 0] + taps[:, 1:-1, :, 1] + taps[:, 2:, :, 2]).mT
        logits = logits + lean[:, : 2 * angles].view(rows, 2, -1)
        state = scenery[-1].detach(), memories[-1].detach()
        return logits.unflatten(0, (steps, scenes)), mask.unflatten(0, (steps, scenes)), state

    def _activate(self, name: str, x: Tensor, shared: Tensor) -> Tensor:
        """[rows, angles, units], from [rows * angles, units] and what each row's angles share."""
        x = x.view(len(shared), LATERAL_COUNT, -1) + self.weights[f"{name}_places"]
        return x.add_((shared + self.weights[f"{name}_bias"])[:, None]).relu_()
