"""Dense layers for a few frames at a time, where BLAS spends longer packing than multiplying."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from binloc_ros.core.kernels import kernel

PANEL = 16
"""Outputs are computed this many at a time."""


def pack(weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """[groups, inputs, outputs] and [groups, outputs] as `dense` reads them, front to back."""
    rows = np.concatenate([bias[:, None], weight], 1)
    panels = rows.reshape(*rows.shape[:2], -1, PANEL).swapaxes(1, 2)
    return panels.astype(np.float32).ravel()


@kernel
def dense(
    weights: np.ndarray, shape: np.ndarray, x: np.ndarray, stride: int, rows: int, y: np.ndarray
) -> None:
    """y[row, group] = x[row, group] @ weight[group] + bias[group], on flat float32 arrays.

    `shape` holds the layer's offset in `weights`, its groups, inputs and outputs. Rows of `x` start
    `stride` apart; where they overlap, the layer is a convolution.
    """
    at, groups, inputs, outputs = shape[0], shape[1], shape[2], shape[3]
    width = groups * outputs
    for column in range(0, width, PANEL):
        start = column // outputs * inputs
        for row in range(0, rows - 3, 4):
            _four_rows(
                weights, at, inputs, x, row * stride + start, stride, y, row * width + column, width
            )
        for row in range(rows - rows % 4, rows):
            _one_row(
                weights, at, inputs, x, row * stride + start, stride, y, row * width + column, width
            )
        at += (inputs + 1) * PANEL


def _tile(rows: int) -> Any:
    """One panel for `rows` rows, with the sums held in vector registers.

    numba will not arrange that from a plain loop, which runs at half the speed. The vectors are
    LLVM's, so this suits any processor.
    """
    vector = ir.VectorType(ir.FloatType(), PANEL)
    fuse = ("contract",)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        weights, at, inputs, x, x_at, x_stride, y, y_at, y_stride = args

        def address(array: Any, start: Any, index: Any, stride: Any) -> Any:
            data = context.make_array(signature.args[0])(context, builder, array).data
            return builder.gep(data, [builder.add(start, builder.mul(index, stride))])

        def panel(*where: Any) -> Any:
            return builder.bitcast(address(*where), vector.as_pointer())

        def splat(value: Any) -> Any:
            first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), PANEL)(None))

        number = at.type
        bias = builder.load(panel(weights, at, number(0), number(PANEL)), align=4)
        sums = [cgutils.alloca_once_value(builder, bias) for _ in range(rows)]
        with cgutils.for_range(builder, inputs) as loop:
            line = builder.add(loop.index, number(1))
            weight = builder.load(panel(weights, at, line, number(PANEL)), align=4)
            for row, total in enumerate(sums):
                source = address(x, builder.add(x_at, loop.index), number(row), x_stride)
                product = builder.fmul(splat(builder.load(source)), weight, flags=fuse)
                builder.store(builder.fadd(builder.load(total), product, flags=fuse), total)
        for row, total in enumerate(sums):
            builder.store(builder.load(total), panel(y, y_at, number(row), y_stride), align=4)

    @intrinsic
    def tile(
        _: Any, w: Any, at: Any, n: Any, x: Any, i: Any, di: Any, y: Any, j: Any, dj: Any
    ) -> Any:
        return types.void(*(types.float32[::1], types.intp, types.intp) * 3), generate

    return tile


_four_rows, _one_row = _tile(4), _tile(1)
