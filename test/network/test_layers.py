"""Each kind of layer against torch's own, at any width and for any number of rows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

from binloc_ros.core.network import layers
from binloc_ros.core.network.layers import Layers, weight_shapes

pytestmark = pytest.mark.torch
seeded = settings(derandomize=True, deadline=None, max_examples=25)
INPUTS, ROWS, WIDTHS = st.integers(1, 40), st.integers(1, 9), st.sampled_from([16, 32, 48])

linear, by_column, across, gru, pool = map(
    njit, (layers.linear, layers.linear_by_column, layers.across, layers.gru, layers.pool)
)


def random(*shape):
    import torch

    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


def packed(**sizes):
    """Random tensors for these layers, and the same as kernels read them."""
    tensors = {name: 0.3 * random(*shape) for name, shape in weight_shapes(sizes).items()}
    runner = Layers({name: tensor.numpy() for name, tensor in tensors.items()}, list(sizes))
    return list(tensors.values()), runner.weights, *runner.shapes


def flat(tensor):
    return tensor.contiguous().numpy().ravel()


@seeded
@given(st.integers(1, 3), INPUTS, WIDTHS, ROWS)
def test_a_dense_layer_is_a_matrix_product_by_row_or_by_column(groups, inputs, width, rows):
    import torch

    (weight, bias), weights, layer = packed(a=(groups, inputs, width))
    x, (y, z) = random(rows, groups, inputs), np.empty((2, rows * groups * width), np.float32)
    linear(weights, layer, flat(x), rows, y)
    by_column(weights, layer, flat(x.permute(1, 2, 0)), rows, rows, z)
    np.testing.assert_allclose(y, flat(torch.einsum("rgi,gio->rgo", x, weight) + bias), atol=1e-4)
    np.testing.assert_array_equal(y, z)


@seeded
@given(INPUTS, WIDTHS, ROWS)
def test_a_layer_across_neighbours_is_a_convolution(inputs, width, rows):
    from torch.nn import functional

    (weight, bias), weights, layer = packed(a=(1, 3 * inputs, width))
    x, y = random(rows, inputs), np.empty(rows * width, np.float32)
    across(weights, layer, flat(functional.pad(x, (0, 0, 1, 1))), rows, y)
    taps = weight.view(3, inputs, width).permute(2, 1, 0)
    np.testing.assert_allclose(
        y, flat(functional.conv1d(x.T, taps, bias[0], padding=1).T), atol=1e-4
    )


@seeded
@given(INPUTS, WIDTHS, ROWS)
def test_a_gru_is_torchs(inputs, width, rows):
    from binloc_ros.training.gru import torchs_gru

    tensors, weights, *pair = packed(a=(1, inputs, 3 * width), b=(1, width, 3 * width))
    x, state = random(3, rows, inputs), np.zeros(rows * width, np.float32)
    for step in x:
        gru(weights, *pair, flat(step), rows, state, np.empty(6 * len(state), np.float32))
    expected = torchs_gru(x, x.new_zeros(rows, width), *(tensor[0] for tensor in tensors))
    np.testing.assert_allclose(state, flat(expected[-1]), atol=1e-3)


@seeded
@given(INPUTS, ROWS)
def test_pooling_gives_the_mean_and_the_maximum(width, rows):
    x, y = random(rows, width), np.empty(2 * width, np.float32)
    pool(flat(x), rows, width, y)
    np.testing.assert_allclose(y, [*x.mean(0), *x.amax(0)], atol=1e-5)


def assert_same_with_gradients(ours, theirs, *inputs):
    import torch

    inputs = [tensor.requires_grad_() for tensor in inputs]
    results = []
    for function in ours, theirs:
        output = function(*inputs)
        results.append([output, *torch.autograd.grad(output, inputs, random(*output.shape))])
    torch.testing.assert_close(*results, atol=2e-3, rtol=2e-3)


def test_the_fused_gru_learns_as_torchs_does():
    from binloc_ros.training import gru

    tensors, *_ = packed(a=(1, 7, 48), b=(1, 16, 48))
    weights = (tensor[0] for tensor in tensors)
    assert_same_with_gradients(gru.gru, gru.torchs_gru, random(5, 3, 7), random(3, 16), *weights)


def test_the_fast_layer_across_angles_learns_as_torchs_layers_do():
    import torch

    from binloc_ros.training.network.across import across

    def ours(x, weight):
        y, pooled = across(x, weight)
        return torch.cat([y.view(len(x), -1), pooled], 1)

    def theirs(x, weight):
        y = torch.conv1d(x.mT, weight.view(3, 4, -1).permute(2, 1, 0), padding=1).mT
        return torch.cat([y.flatten(1), x.mean(1), x.amax(1)], 1)

    assert_same_with_gradients(ours, theirs, random(3, 6, 4), random(12, 5))
