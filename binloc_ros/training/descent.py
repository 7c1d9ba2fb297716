"""How every network's weights follow their gradients."""

from copy import deepcopy
from typing import Generic, TypeVar

import torch

from binloc_ros.training.layers import Trainable
from binloc_ros.training.muon import Muon

SomeNetwork = TypeVar("SomeNetwork", bound=Trainable)

_WARM_UP_STEPS = 40
_AVERAGED_STEPS = 400


class Descent(Generic[SomeNetwork]):
    """Takes the steps from `done` to `steps`: a short warm-up, a plateau, and a long way down.

    Each step is noisy, so what is judged and kept is the running `average` of the weights.
    """

    def __init__(self, network: SomeNetwork, done: int, steps: int, rate: float) -> None:
        self._network, self._steps, self._rate = network, steps, rate
        self._first = self.done = done
        self.average = deepcopy(network).requires_grad_(False)
        named = list(network.weights.items())
        self._optimisers = [
            Muon([w for name, w in named if name.endswith("_weight")], rate, weight_decay=0.02),
            torch.optim.Adam(
                [w for name, w in named if not name.endswith("_weight")], rate, (0.9, 0.98)
            ),
        ]

    def step(self, longest: float) -> None:
        """Follow the gradients, cut to the `longest` norm, and clear them."""
        network, taken = self._network, self.done - self._first
        torch.nn.utils.clip_grad_norm_(network.parameters(), longest)
        share = min((taken + 1) / _WARM_UP_STEPS, 1, (1 - self.done / self._steps) / 0.75)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = self._rate * share
            optimiser.step()
        network.zero_grad()
        pull = max(1 / _AVERAGED_STEPS, 10 / (taken + 10))
        for mean, weight in zip(self.average.parameters(), network.parameters(), strict=True):
            mean.lerp_(weight.detach(), pull)
        self.done += 1
