"""How far the separated spectra are from the clean ones, in decibels.

One error is plain, as in SDR. The other is between square roots of magnitudes, so that the faint
consonants on which a recogniser depends count too. Both, and their gradients, are in one kernel,
since torch would take longer over them than over the network.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from binloc_ros.core.kernels import aligned_zeros, kernel, subroutine
from binloc_ros.core.separation import beams
from binloc_ros.core.separation.cells import (
    BAND_CELLS,
    BINS,
    CELL_OF_BIN,
    CELLS,
    pool,
    spread,
    to_bands,
)
from binloc_ros.core.separation.cues import ALIGNED, NEAR
from binloc_ros.training.separator.examples import Batch

PLAIN, COMPRESSED, MASKED = range(3)
_SHARES = torch.tensor([1.0, 0.7, 0.3])
_ENOUGH = torch.tensor([1.5e-3, 6e-3, 3e-3])
"""Errors that are this far under the mixture matter little."""
_LOST_SPEECH = 1.6
"""A magnitude that is too small counts this much more than one that is too large."""
_WEIGHTS = beams.WEIGHTS
_TWICE_THE_BINS = 2 * np.bincount(CELL_OF_BIN)[CELL_OF_BIN].astype(np.float32)
"""In the cell of each bin. It turns the mean that `pool` takes into the gradient of a square."""


def loss(mask: Tensor, weights: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """From `Network.forward`: the mean loss, and each scene's three errors against its mixture."""
    errors = _Errors.apply(mask[:-1].contiguous(), weights.contiguous(), batch)
    return (10 * torch.log10(errors + _ENOUGH) @ _SHARES).mean(), errors.detach()


class _Errors(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, mask: Tensor, weights: Tensor, batch: Batch) -> Tensor:
        frames, scenes = mask.shape[:2]
        flat, sums = weights.detach().numpy().reshape(frames, scenes, -1), np.zeros((scenes, 2, 3))
        of_mask, of_weights = np.empty(mask.shape, "f4"), np.empty((2, *flat.shape), "f4")
        work = aligned_zeros(1, beams.MEMORY), aligned_zeros((6 + _WEIGHTS, BINS))
        given = mask.detach().numpy(), flat, batch.signals, batch.clean
        _compare(*given, *work, sums, of_mask, of_weights)
        errors, scale = torch.from_numpy(sums).float().unbind(1)
        context.kept = torch.from_numpy(of_mask), torch.from_numpy(of_weights), scale, weights.shape
        return errors / scale

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple:
        of_mask, of_weights, scale, shape = context.kept
        plain, compressed, masked = (gradients[0] / scale).T[..., None]
        of_weights = (of_weights[PLAIN] * plain).addcmul_(of_weights[COMPRESSED], compressed)
        return of_mask * masked, of_weights.view(shape), None


@kernel
def _compare(
    mask: np.ndarray, weights: np.ndarray, signals: np.ndarray, clean: np.ndarray,
    memory: np.ndarray, work: np.ndarray, sums: np.ndarray, of_mask: np.ndarray,
    of_weights: np.ndarray,
) -> None:  # fmt: skip
    """`sums` [scenes, 2, 3] gets the errors, and then the mixture on the same scales."""
    f32, out, slopes, products = np.float32, work[:2], work[2:6], work[6:]
    cells = memory[0].cells[:_WEIGHTS]
    for scene in range(mask.shape[1]):
        for i in range(len(mask)):
            heard, true = signals[scene, i], clean[scene, i]
            beams.combine(memory[0], weights[i, scene], heard, out)
            plain = compressed = masked = power = magnitude = f32(0)
            for k in range(BINS):
                real, imag = out[0, k] - true[0, k], out[1, k] - true[1, k]
                plain += real * real + imag * imag
                slopes[0, k], slopes[1, k] = real, imag
            for k in range(BINS):
                square = out[0, k] * out[0, k] + out[1, k] * out[1, k] + f32(1e-3)
                level = np.sqrt(np.sqrt(square))
                wanted = true[0, k] * true[0, k] + true[1, k] * true[1, k] + f32(1e-3)
                excess = level - np.sqrt(np.sqrt(wanted))
                cost = excess * (f32(_LOST_SPEECH) if excess < 0 else f32(1))
                compressed += cost * excess
                slope = f32(0.5) * cost * level / square
                slopes[2, k], slopes[3, k] = slope * out[0, k], slope * out[1, k]
            for error in range(2):
                _by_signal(slopes[2 * error : 2 * error + 2], heard, products)
                pool(products, cells)
                to_bands(cells, of_weights[error, i, scene], np.intp(_WEIGHTS * BAND_CELLS))

            spread(mask[i, scene].reshape(1, CELLS), out)
            for k in range(BINS):
                a, b = heard[NEAR, 0, k], heard[NEAR, 1, k]
                real, imag = out[0, k] * a - true[0, k], out[0, k] * b - true[1, k]
                masked += real * real + imag * imag
                products[0, k] = _TWICE_THE_BINS[k] * (real * a + imag * b)
                power += a * a + b * b
                magnitude += np.sqrt(a * a + b * b)
            pool(products, of_mask[i, scene].reshape(1, CELLS))
            for error, value in enumerate((plain, compressed, masked)):
                sums[scene, 0, error] += value
                sums[scene, 1, error] += magnitude if error == COMPRESSED else power


@subroutine
def _by_signal(slope: np.ndarray, signals: np.ndarray, out: np.ndarray) -> None:
    """The way back through `beams.combine`, from half the gradient of its spectrum."""
    for signal in range(_WEIGHTS - 1):
        for k in range(BINS):
            product = slope[0, k] * signals[signal, 0, k] + slope[1, k] * signals[signal, 1, k]
            out[signal, k] = _TWICE_THE_BINS[k] * product
    for k in range(BINS):
        product = slope[1, k] * signals[ALIGNED, 0, k] - slope[0, k] * signals[ALIGNED, 1, k]
        out[_WEIGHTS - 1, k] = _TWICE_THE_BINS[k] * product
