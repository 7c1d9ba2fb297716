"""Dense layers for a few frames at a time, where BLAS spends longer packing than multiplying."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from binloc_ros.core.kernels import subroutine

PANEL = 16
"""Outputs are computed this many at a time."""


def pack(weight: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """[groups, inputs, outputs] and [groups, outputs] as `dense` reads them, front to back."""
    rows = np.concatenate([bias[:, None], weight], 1)
    panels = rows.reshape(*rows.shape[:2], -1, PANEL).swapaxes(1, 2)
    return panels.astype(np.float32).ravel()


@subroutine
def dense(
    weights: np.ndarray, shape: np.ndarray, x: np.ndarray, stride: int, gap: int, rows: int,
    y: np.ndarray,
) -> None:  # fmt: skip
    """y[row, group] = x[row, group] @ weight[group] + bias[group], on flat float32 arrays.

    `shape` holds the layer's offset in `weights`, its groups, inputs and outputs. Rows of `x` start
    `stride` apart, and a row's inputs lie `gap` apart. Where rows overlap, it is a convolution.
    """
    at, groups, inputs, outputs = shape[0], shape[1], shape[2], shape[3]
    width, size = groups * outputs, (inputs + 1) * PANEL
    for column in range(0, width, PANEL):
        panel, start = at + column // PANEL * size, column // outputs * inputs * gap
        for row in range(0, rows - 3, 4):
            x_at, y_at = row * stride + start, row * width + column
            _four(inputs, gap, weights, panel, 0, x, x_at, stride, y, y_at, width)
    # Alone, a panel of one row would wait on its own sums. The last may pair with itself.
    for column in range(0, width, 2 * PANEL):
        panel, start = at + column // PANEL * size, column // outputs * inputs * gap
        step = column + PANEL < width
        x_step = (column + step * PANEL) // outputs * inputs * gap - start
        for row in range(rows - rows % 4, rows):
            x_at, y_at = row * stride + start, row * width + column
            _two(inputs, gap, weights, panel, step * size, x, x_at, x_step, y, y_at, step * PANEL)


def _tile(count: int) -> Any:
    """`count` products of a row and a panel, with their sums held in vector registers.

    After the number of inputs and their gap come the weights, x and y, each with a start and a
    step. numba will not arrange this from a plain loop, which runs at half the speed. The vectors
    are LLVM's, so they suit any processor.
    """
    vector = ir.VectorType(ir.FloatType(), PANEL)
    fuse = ("contract",)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        (inputs, gap), weights, x, y = args[:2], args[2:5], args[5:8], args[8:]
        number = inputs.type

        def address(operand: Any, product: int, offset: Any) -> Any:
            array, start, step = operand
            data = context.make_array(signature.args[2])(context, builder, array).data
            start = builder.add(start, builder.mul(number(product), step))
            return builder.gep(data, [builder.add(start, offset)])

        def panel(operand: Any, product: int, line: Any) -> Any:
            first = address(operand, product, builder.mul(line, number(PANEL)))
            return builder.bitcast(first, vector.as_pointer())

        def splat(value: Any) -> Any:
            first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), PANEL)(None))

        biases = [builder.load(panel(weights, i, number(0)), align=4) for i in range(count)]
        sums = [cgutils.alloca_once_value(builder, bias) for bias in biases]
        with cgutils.for_range(builder, inputs) as loop:
            line = builder.add(loop.index, number(1))
            for i, total in enumerate(sums):
                weight = builder.load(panel(weights, i, line), align=4)
                value = splat(builder.load(address(x, i, builder.mul(loop.index, gap))))
                term = builder.fmul(value, weight, flags=fuse)
                builder.store(builder.fadd(builder.load(total), term, flags=fuse), total)
        for i, total in enumerate(sums):
            builder.store(builder.load(total), panel(y, i, number(0)), align=4)

    @intrinsic
    def tile(
        _: Any, n: Any, gap: Any, w: Any, k: Any, dk: Any, x: Any, i: Any, di: Any, y: Any, j: Any,
        dj: Any,
    ) -> Any:  # fmt: skip
        operand = types.float32[::1], types.intp, types.intp
        return types.void(types.intp, types.intp, *operand * 3), generate

    return tile


_four, _two = _tile(4), _tile(2)
