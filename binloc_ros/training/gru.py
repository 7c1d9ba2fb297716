"""A GRU to train. On a CPU torch's own is slowed by its gates, which are fused here."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from binloc_ros.core.kernels import kernel
from binloc_ros.core.network.layers import sigmoid, tanh


def gru(x: Tensor, state: Tensor, *weights: Tensor) -> Tensor:
    """The states [steps, rows, units] after each step of `x`, from `state` [rows, units].

    `weights` are a matrix [inputs, 3 * units] and a bias for the input, and then for the state.
    """
    return (_Fused.apply if x.is_cpu else torchs_gru)(x, state, *weights)


def torchs_gru(x: Tensor, state: Tensor, *weights: Tensor) -> Tensor:
    """`gru`, on any device."""
    on_input, input_bias, on_state, state_bias = weights
    layer = nn.GRU(x.shape[-1], state.shape[-1], device="meta")
    ours = on_input.T.contiguous(), on_state.T.contiguous(), input_bias, state_bias
    named = dict(zip(dict(layer.named_parameters()), ours, strict=True))
    return torch.func.functional_call(layer, named, (x, state[None]))[0]


class _Fused(torch.autograd.Function):
    """One step at a time, so that its products are still in the cache when they are needed."""

    @staticmethod
    def forward(context: Any, x: Tensor, state: Tensor, *weights: Tensor) -> Tensor:
        on_input, input_bias, on_state, state_bias = (each.detach() for each in weights)
        x, (rows, units) = x.detach(), state.shape
        states, gates = x.new_empty(len(x) + 1, rows, units), x.new_empty(len(x), 4, rows, units)
        states[0] = state
        new, old = x.new_empty(2, rows, 3 * units)
        arrays = new.numpy(), old.numpy(), input_bias.numpy(), state_bias.numpy()
        for step in range(len(x)):
            torch.mm(x[step], on_input, out=new)
            torch.mm(states[step], on_state, out=old)
            _open(*arrays, states[step : step + 2].numpy(), gates[step].numpy())
        context.kept = x, states, gates, on_input, on_state
        return states[1:].clone()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple:
        x, states, gates, on_input, on_state = context.kept
        of_x, of_state = torch.empty_like(x), torch.zeros_like(states[0])
        of_input, of_on_state = torch.zeros_like(on_input), torch.zeros_like(on_state)
        new, old = x.new_empty(2, len(of_state), on_state.shape[1])
        biases = x.new_zeros(2, on_state.shape[1])
        arrays = of_state.numpy(), new.numpy(), old.numpy()
        for step in reversed(range(len(x))):
            of_state += gradients[0][step]
            _close(states[step].numpy(), gates[step].numpy(), *arrays, biases.numpy())
            torch.mm(new, on_input.T, out=of_x[step])
            of_state.addmm_(old, on_state.T)
            of_input.addmm_(x[step].T, new)
            of_on_state.addmm_(states[step].T, old)
        return of_x, of_state, of_input, biases[0], of_on_state, biases[1]


@kernel
def _open(
    new: np.ndarray, old: np.ndarray, new_bias: np.ndarray, old_bias: np.ndarray,
    states: np.ndarray, gates: np.ndarray,
) -> None:  # fmt: skip
    """`states[1]` from `states[0]`, and in `gates` what the way back needs."""
    units = np.uintp(states.shape[2])
    for row in range(len(new)):
        for gate in range(np.uintp(2)):
            for unit in range(units):
                i = gate * units + unit
                gates[gate, row, unit] = sigmoid(
                    new[row, i] + old[row, i] + new_bias[i] + old_bias[i]
                )
        for unit in range(units):
            i = units + units + unit
            gates[3, row, unit] = recalled = old[row, i] + old_bias[i]
            gates[2, row, unit] = tanh(new[row, i] + new_bias[i] + gates[0, row, unit] * recalled)
        for unit in range(units):
            fresh = gates[2, row, unit]
            states[1, row, unit] = fresh + gates[1, row, unit] * (states[0, row, unit] - fresh)


@kernel
def _close(
    before: np.ndarray, gates: np.ndarray, of_state: np.ndarray, new: np.ndarray, old: np.ndarray,
    biases: np.ndarray,
) -> None:  # fmt: skip
    """The gradients of a step's two products. `of_state` becomes what passes straight through."""
    units, one = np.uintp(before.shape[1]), np.float32(1)
    for row in range(len(before)):
        for unit in range(units):
            keep, fresh, error = gates[1, row, unit], gates[2, row, unit], of_state[row, unit]
            new[row, units + units + unit] = error * (one - keep) * (one - fresh * fresh)
        for unit in range(units):
            keep, error = gates[1, row, unit], of_state[row, unit]
            change = before[row, unit] - gates[2, row, unit]
            new[row, units + unit] = error * change * keep * (one - keep)
        for unit in range(units):
            reset = gates[0, row, unit]
            old[row, units + units + unit] = through = new[row, units + units + unit] * reset
            old[row, unit] = through * gates[3, row, unit] * (one - reset)
        for unit in range(units):
            new[row, unit], old[row, units + unit] = old[row, unit], new[row, units + unit]
        for unit in range(units):
            of_state[row, unit] *= gates[1, row, unit]
        for i in range(new.shape[1]):
            biases[0, i] += new[row, i]
            biases[1, i] += old[row, i]
