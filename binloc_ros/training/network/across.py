"""What each angle learns of the others. On a CPU this is three times as fast as torch's layers."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional


def across(x: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """From `x` [rows, angles, inputs]: `layers.across` and `layers.pool`.

    They are [rows * angles, outputs], for a `weight` [3 * inputs, outputs], and [rows, 2 * inputs].
    """
    return _Across.apply(x, weight.unflatten(0, (3, -1)))


class _Across(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, taps: Tensor) -> tuple[Tensor, Tensor]:
        rows, angles, _ = x.shape
        image = x.view(rows, 1, angles, -1).movedim(3, 1)
        highest, where = functional.max_pool2d(image, (1, angles), return_indices=True)
        context.save_for_backward(x, taps, where.flatten(1))
        pooled = torch.cat([x.mean(1), highest.flatten(1)], -1)
        return _convolve(x.flatten(0, 1), taps, angles), pooled

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        x, taps, where = context.saved_tensors
        of_y, (of_mean, of_highest) = gradients[0].contiguous(), gradients[1].chunk(2, -1)
        angles, flat = x.shape[1], x.flatten(0, 1)
        of_x = _convolve(of_y, taps.flip(0).mT, angles).view_as(x)
        of_x.add_(of_mean[:, None], alpha=1 / angles)
        of_x.scatter_add_(1, where[:, None], of_highest[:, None])
        first, last = _ends(angles)
        before = flat[:-1].T @ of_y[1:] - flat[last].T @ of_y[first]
        after = flat[1:].T @ of_y[:-1] - flat[first].T @ of_y[last]
        return of_x, torch.stack([before, flat.T @ of_y, after])


def _convolve(x: Tensor, taps: Tensor, angles: int) -> Tensor:
    """All rows as one, less what that carries from the end of each to the start of the next."""
    y, (first, last) = x @ taps[1], _ends(angles)
    y[1:].addmm_(x[:-1], taps[0])
    y[:-1].addmm_(x[1:], taps[2])
    y[first] -= x[last] @ taps[0]
    y[last] -= x[first] @ taps[2]
    return y


def _ends(angles: int) -> tuple[slice, slice]:
    """The first angle of every row but the first, and the last angle of the row before."""
    return slice(angles, None, angles), slice(angles - 1, -1, angles)
