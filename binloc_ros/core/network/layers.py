"""Layers for kernels to compose, on flat float32 arrays. Their widths come with their weights.

A layer is a row of `Layers.shapes`: its offset in `Layers.weights`, its groups, inputs and outputs.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from binloc_ros.core.kernels import aligned_zeros, subroutine
from binloc_ros.core.network.dense import PANEL, dense, pack

GROUPS, INPUTS, OUTPUTS = 1, 2, 3
ONE = np.intp(1)
"""A count of rows. For a plain 1, numba would compile a layer once more."""


class Layers:
    """The named layers of `arrays`, as kernels read them.

    Each has a `NAME_weight` [groups, inputs, outputs] and a `NAME_bias` [groups, outputs].
    """

    def __init__(self, arrays: Mapping[str, np.ndarray], names: Sequence[str]) -> None:
        packed = [pack(arrays[f"{name}_weight"], arrays[f"{name}_bias"]) for name in names]
        offsets = np.cumsum([0, *map(len, packed)])
        self.weights = np.concatenate(packed, out=aligned_zeros(offsets[-1]))
        sizes = [arrays[f"{name}_weight"].shape for name in names]
        self.shapes = np.column_stack([offsets[:-1], sizes]).astype(np.intp)


def weight_shapes(layers: Mapping[str, tuple[int, int, int]]) -> dict[str, tuple[int, ...]]:
    """The shape of every array of these layers, each given as (groups, inputs, outputs)."""
    shapes: dict[str, tuple[int, ...]] = {}
    for name, (groups, inputs, outputs) in layers.items():
        if outputs % PANEL or not outputs:
            raise ValueError(f"{name} has {outputs} outputs, which is no multiple of {PANEL}")
        shapes |= {f"{name}_weight": (groups, inputs, outputs), f"{name}_bias": (groups, outputs)}
    return shapes


def checked(
    arrays: Mapping[str, np.ndarray], shapes: Mapping[str, tuple[int, ...]]
) -> dict[str, np.ndarray]:
    """float32 copies of the arrays that `shapes` names. Kernels check no bounds, so this does."""
    for name, shape in shapes.items():
        if arrays[name].shape != shape:
            raise ValueError(f"{name} has the shape {arrays[name].shape}, not {shape}")
    return {name: np.array(arrays[name], np.float32, order="C") for name in shapes}


@subroutine
def linear(weights: np.ndarray, layer: np.ndarray, x: np.ndarray, rows: int, y: np.ndarray) -> None:
    """torch's `Linear`, for each group of each row."""
    dense(weights, layer, x, layer[GROUPS] * layer[INPUTS], ONE, rows, y)


@subroutine
def linear_by_column(
    weights: np.ndarray, layer: np.ndarray, x: np.ndarray, height: int, rows: int, y: np.ndarray
) -> None:
    """`linear`, where `x` holds one input after another, each in a column of this `height`."""
    dense(weights, layer, x, ONE, height, rows, y)


@subroutine
def across(weights: np.ndarray, layer: np.ndarray, x: np.ndarray, rows: int, y: np.ndarray) -> None:
    """torch's `Conv1d` over each row and its two neighbours. `x` has a spare row at either end."""
    dense(weights, layer, x, layer[INPUTS] // 3, ONE, rows, y)


@subroutine
def gru(
    weights: np.ndarray, on_input: np.ndarray, on_state: np.ndarray, x: np.ndarray, rows: int,
    state: np.ndarray, spare: np.ndarray,
) -> None:  # fmt: skip
    """A step of torch's `GRUCell` for each row of `state`. `spare` has six times its room."""
    width = on_state[INPUTS]
    from_input, from_state = spare, spare[3 * rows * width :]
    linear(weights, on_input, x, rows, from_input)
    linear(weights, on_state, state, rows, from_state)
    for row in range(rows):
        new, old = from_input[3 * row * width :], from_state[3 * row * width :]
        kept = state[row * width :]
        for unit in range(np.uintp(width)):
            update, candidate = unit + np.uintp(width), unit + np.uintp(2 * width)
            reset, keep = sigmoid(new[unit] + old[unit]), sigmoid(new[update] + old[update])
            fresh = tanh(new[candidate] + reset * old[candidate])
            kept[unit] = fresh + keep * (kept[unit] - fresh)


@subroutine
def add(values: np.ndarray, rows: int, width: int, row: np.ndarray) -> None:
    """Add one `row` to each row of `values`."""
    for index in range(rows):
        target = values[index * width :]
        for unit in range(np.uintp(width)):
            target[unit] += row[unit]


@subroutine
def rectify(values: np.ndarray, count: int) -> None:
    """ReLU on the first `count` values."""
    for unit in range(np.uintp(count)):
        values[unit] = max(values[unit], np.float32(0))


@subroutine
def pool(values: np.ndarray, rows: int, width: int, out: np.ndarray) -> None:
    """Each unit's mean over the rows, and then each one's maximum."""
    highest, share = out[width:], np.float32(1 / rows)
    for unit in range(np.uintp(width)):
        out[unit], highest[unit] = 0, values[unit]
    for index in range(rows):
        row = values[index * width :]
        for unit in range(np.uintp(width)):
            out[unit] += share * row[unit]
            highest[unit] = max(highest[unit], row[unit])


@subroutine
def copy(source: np.ndarray, count: int, target: np.ndarray) -> None:
    """The first `count` values."""
    for unit in range(np.uintp(count)):
        target[unit] = source[unit]


@subroutine
def place(source: np.ndarray, rows: int, width: int, target: np.ndarray, stride: int) -> None:
    """Copy each row to the start of a longer one, as torch's `cat` would."""
    for row in range(rows):
        copy(source[row * width :], width, target[row * stride :])


@subroutine
def sigmoid(x: Any) -> Any:
    """The logistic function, within 1e-4."""
    half = np.float32(0.5)
    return half + half * tanh(half * x)


@subroutine
def tanh(x: Any) -> Any:
    """Lambert's continued fraction, within 1e-4. Unlike the library's, it vectorises."""
    f32 = np.float32
    x = min(max(x, f32(-4.97)), f32(4.97))
    square = x * x
    above = f32(135135) + square * (f32(17325) + square * (f32(378) + square))
    below = f32(135135) + square * (f32(62370) + square * (f32(3150) + square * f32(28)))
    return x * above / below
