from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

from binloc_ros import Localiser
from binloc_ros.core.angles import AZIMUTHS, lateral, wrap
from binloc_ros.core.hearing.dense import PANEL, dense, pack
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.hearing.network import NetworkModel
from binloc_ros.core.hearing.spectral_cues import SpectralCues
from binloc_ros.io.audio import resample
from binloc_ros.io.models import load_model, models_dir
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise
from binloc_ros.training.heads import sphere_head

compiled_dense = njit(dense)


@pytest.fixture(scope="module")
def network():
    return load_model("default").model


def talking(*azimuths_deg, head=None, seconds=2):
    ears = 0
    for speech, azimuth in zip(demo_speech("reader"), azimuths_deg, strict=False):
        ears += spatialise(head or demo_head(), speech[: 16000 * seconds], np.radians(azimuth))
    return np.ascontiguousarray(ears, np.float32)


def laterals_deg(model, samples, sample_rate=16000):
    frames = Localiser(TrainedModel(model), sample_rate).push(samples)
    return np.sort(np.degrees(lateral(model.directions(frames, np.zeros(len(frames)), None))))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 3), st.integers(1, 40), st.integers(1, 3), st.integers(0, 9))
def test_dense_layer_is_a_matrix_product(groups, inputs, panels, rows):
    rng = np.random.default_rng(0)
    weight = rng.standard_normal((groups, inputs, panels * PANEL), np.float32)
    bias = rng.standard_normal((groups, panels * PANEL), np.float32)
    x = rng.standard_normal((rows, groups, inputs), np.float32)
    y = np.empty((rows, *bias.shape), np.float32)
    shape = np.array([0, *weight.shape])
    compiled_dense(pack(weight, bias), shape, x.ravel(), groups * inputs, rows, y.ravel())
    np.testing.assert_allclose(y, np.einsum("rgi,gio->rgo", x, weight) + bias, atol=1e-4)


@pytest.mark.torch
@pytest.mark.parametrize("parity", [0, 1])
def test_compiled_network_agrees_with_torch(network, parity):
    import torch

    from binloc_ros.training.network.architecture import Network

    samples = talking(40, -110)
    bands, votes = SpectralCues(network.expected, familiar=True).push(samples)
    bands, votes = torch.tensor(bands[parity::2]), torch.tensor(votes[parity::2])
    expected, _ = Network(network.weights)(bands.transpose(0, 1)[:, :, None], votes[:, None])
    logits = network.listener().logits(samples)[parity::2]
    np.testing.assert_allclose(logits, expected[:, 0].detach(), atol=0.02)


def test_later_audio_does_not_change_earlier_frames(network):
    samples = talking(40)
    changed = np.vstack([samples[:16000], talking(-70)[16000:]])
    first, second = (network.listener().logits(each) for each in (samples, changed))
    np.testing.assert_array_equal(first[:100], second[:100])
    assert not np.allclose(first[100], second[100])


@pytest.mark.parametrize("hops", [1, 3, 4, 17])
def test_block_size_does_not_change_the_logits(network, hops):
    samples, listener = np.tile(talking(40, -110), (2, 1)), network.listener()
    blocks = np.split(samples, range(160 * hops, len(samples), 160 * hops))
    streamed = np.concatenate([listener.logits(block) for block in blocks])
    np.testing.assert_array_equal(streamed, network.listener().logits(samples))


@pytest.mark.parametrize("gain", [1e-3, 1e4])
def test_level_does_not_change_what_is_heard(gain):
    usual, other = (Localiser().push(talking(40, -110) * by) for by in (1, gain))
    np.testing.assert_allclose(other.intensity, usual.intensity, atol=0.02)


@pytest.mark.parametrize("azimuths_deg", [(35,), (-50, 20), (-45, 175, 40)])
def test_talkers_are_counted_and_placed(network, azimuths_deg):
    true = np.sort(np.degrees(lateral(np.radians(azimuths_deg))))
    assert laterals_deg(network, talking(*azimuths_deg)) == pytest.approx(true, abs=5)


def test_telephone_band_speech_is_placed_as_well(network):
    narrow = resample(talking(-50, 20).T, 32000).T  # Half as many samples: 8 kHz.
    assert laterals_deg(network, narrow, 8000) == pytest.approx([-50, 20], abs=5)


@pytest.mark.parametrize("sound", ["silence", "hiss", "hum"])
def test_nobody_is_heard_in_what_is_not_speech(network, sound):
    time = np.arange(48000) / 16000
    mono = {
        "silence": 0 * time,
        "hiss": np.random.default_rng(0).standard_normal(len(time)),
        "hum": sum(np.sin(2 * np.pi * 100 * n * time) / n for n in range(1, 30)),
    }[sound]
    assert len(laterals_deg(network, spatialise(demo_head(), mono, np.radians(40)))) == 0


@pytest.mark.parametrize("ear_spacing", [0.06, 0.12, 0.25])
def test_a_head_of_any_size_needs_only_its_cues_and_leaves_the_side_open(network, ear_spacing):
    head = sphere_head(ear_spacing)
    model, samples = network.for_head(head), talking(35, head=head)
    assert laterals_deg(model, samples) == pytest.approx([35], abs=5)
    frames = Localiser(TrainedModel(model)).push(samples)
    ahead = np.cos(AZIMUTHS)
    assert frames.intensity[:, ahead > 0.01].sum() == pytest.approx(
        frames.intensity[:, ahead < -0.01].sum(), rel=1e-3
    )
    assert model.is_ambiguous(frames, 1)


@pytest.mark.parametrize("azimuth_deg", [30, 150, -170])
@pytest.mark.parametrize("turn_deg", [-22, 13])
def test_a_turn_alone_tells_front_from_back(network, azimuth_deg, turn_deg):
    model = replace(network, side_trust=0.0)
    before, after = talking(azimuth_deg, seconds=1), talking(azimuth_deg - turn_deg, seconds=1)
    frames = Localiser(TrainedModel(model)).push(np.vstack([before, after]))
    (found,) = model.directions(frames, np.radians(np.repeat([0, turn_deg], 100)), 1)
    assert abs(np.degrees(wrap(found - np.radians(azimuth_deg)))) < 5


def test_weights_of_the_wrong_shape_never_reach_the_kernels(network):
    arrays = network.to_arrays()
    with pytest.raises(ValueError, match="band_weight"):
        NetworkModel.from_arrays(arrays | {"band_weight": arrays["band_weight"][1:]})


def test_the_shipped_network_is_under_three_megabytes():
    assert (models_dir() / "default.npz").stat().st_size < 3e6
