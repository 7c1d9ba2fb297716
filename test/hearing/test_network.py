from dataclasses import replace

import numpy as np
import pytest

from binloc_ros import Localiser
from binloc_ros.core.angles import AZIMUTHS, lateral, wrap
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.hearing.network import NetworkModel
from binloc_ros.core.hearing.network_layers import Widths
from binloc_ros.core.hearing.spectra import Spectra
from binloc_ros.core.hearing.spectral_cues import BAND_BINS, BAND_INPUTS, BANDS, SpectralCues
from binloc_ros.io.archives import models_dir
from binloc_ros.io.audio import resample
from binloc_ros.io.models import load_model
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise
from binloc_ros.training.heads import sphere_head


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


@pytest.mark.torch
@pytest.mark.parametrize("widths", [Widths(), Widths(16, 32, 48, 16, 64, 80)])
def test_compiled_network_agrees_with_torch_at_any_width(network, widths):
    import torch

    from binloc_ros.training.network.architecture import Network, initial_weights
    from binloc_ros.training.network.examples import as_tensors

    rng, samples = np.random.default_rng(0), talking(40, -110)
    weights = {
        name: weight + np.float32(0.06) * rng.standard_normal(weight.shape, np.float32)
        for name, weight in initial_weights(widths, rng).items()
    }
    cues = SpectralCues(network.expected, familiar=True).push(Spectra().push(samples))
    expected, *_ = Network(weights)(
        *(torch.tensor(part.copy())[:, None] for part in as_tensors(cues))
    )
    logits = replace(network, weights=weights).listener().logits(samples)
    assert logits.std(0).mean() > 0.05
    np.testing.assert_allclose(logits, expected[:, 0].detach(), atol=0.005)


def test_a_steady_note_is_told_from_a_glide_and_from_noise(network):
    def steadiness(mono):
        samples = spatialise(demo_head(), mono, 0.5)
        cues = SpectralCues(network.expected, familiar=True).push(Spectra().push(samples))
        return cues.bands.reshape(-1, BANDS, BAND_INPUTS // BAND_BINS, BAND_BINS)[-1, 2, -2:, 3]

    time = np.arange(-4000, 0) / 16000
    note, rising, falling = (
        steadiness(np.sin(2 * np.pi * (1000 * time + slope * time**2))) for slope in (0, 250, -250)
    )
    assert note[0] > rising[0] > steadiness(np.random.default_rng(0).standard_normal(4000))[0]
    assert rising[1] > abs(note[1]) + 0.5 and falling[1] < -0.5


def test_later_audio_does_not_change_earlier_frames(network):
    samples = talking(40)
    changed = np.vstack([samples[:16000], talking(-70)[16000:]])
    first, second = (network.listener().logits(each) for each in (samples, changed))
    np.testing.assert_array_equal(first[:50], second[:50])
    assert not np.allclose(first[50], second[50])


@pytest.mark.parametrize("hops", [1, 3, 4, 17])
def test_block_size_does_not_change_the_posterior(network, hops):
    samples, listener = np.tile(talking(40, -110), (2, 1)), network.listener()
    blocks = np.split(samples, range(160 * hops, len(samples), 160 * hops))
    streamed = np.concatenate([listener.push(block)[0] for block in blocks])
    np.testing.assert_array_equal(streamed, network.listener().push(samples)[0])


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
