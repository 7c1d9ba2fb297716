"""Muon (Jordan et al. 2024): momentum, with each step made orthogonal.

torch's own takes only plain matrices, and works in bfloat16, which most CPUs must emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.93


class Muon(torch.optim.Optimizer):
    """For weights [groups, inputs, outputs]. At the same rate, steps are as large as Adam's."""

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        """Move every weight once."""
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - _MOMENTUM)
                step = _orthogonal(weight.grad.lerp(momentum, _MOMENTUM))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(step, alpha=group["lr"] * 0.2 * max(weight.shape[1:]) ** 0.5)


def _orthogonal(x: Tensor) -> Tensor:
    """Newton-Schulz iterations, which bring every singular value near to 1."""
    if x.shape[1] > x.shape[2]:
        return _orthogonal(x.mT).mT
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-9)
    for _ in range(4):
        gram = x @ x.mT
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x
