"""The voices' features and network, against scipy and torch."""

import numpy as np
import pytest
import torch
from scipy import signal

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.voices import features
from binloc_ros.core.voices.excerpts import Excerpts
from binloc_ros.core.voices.features import BANDS, HOP, band_power
from binloc_ros.core.voices.network import CONTEXT, VoiceModel, Widths
from binloc_ros.io.archives import models_dir, write_archive
from binloc_ros.io.voices import load_voice_model
from binloc_ros.sim.bundled import demo_speech
from binloc_ros.training.voices.architecture import Network, initial_weights
from binloc_ros.training.voices.teacher import targets


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def prints_of(*pieces):
    excerpts = Excerpts(load_voice_model())
    for piece in pieces:
        excerpts.push(piece)
    return np.array([each.embedding for each in excerpts.take()])


def test_band_power_is_that_of_scipys_spectra():
    samples, window = noise(9 * HOP), signal.windows.hann(2 * HOP + 2)[1:-1]
    spectra = signal.stft(samples, window=window, nperseg=2 * HOP, boundary=None)[2].T
    expected = np.abs(spectra * window.sum()) ** 2 @ features._BANK
    assert band_power(samples) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("widths", "frames"), [(Widths(), 22), (Widths(*[16] * len(Widths())), 8)])
def test_the_runner_embeds_as_torch_does(widths, frames):
    rng = np.random.default_rng(0)
    start = initial_weights(widths, rng)
    weights = {name: x + rng.normal(0, 0.02, x.shape).astype("f4") for name, x in start.items()}
    heard = noise(frames, BANDS)
    expected = Network(weights, noise(1, 1))(torch.from_numpy(heard[None]))[0].detach().numpy()
    assert VoiceModel(weights, noise(1, 1)).embed(heard) == pytest.approx(expected, abs=1e-3)


def test_the_embedding_of_a_stretch_is_the_mean_of_those_of_its_halves():
    embed, heard = load_voice_model().embed, noise(32 + CONTEXT, BANDS)
    halves = embed(heard[: 16 + CONTEXT]) + embed(heard[16:])
    assert halves / 2 == pytest.approx(embed(heard), abs=1e-3)


def test_neither_loudness_nor_the_size_of_the_pieces_changes_a_print():
    speech = demo_speech("reader")[1]
    whole = prints_of(speech)
    assert len(whole) > 4
    assert prints_of(*np.array_split(speech * np.float32(0.01), 37)) == pytest.approx(
        whole, abs=1e-2
    )


def test_silence_leaves_no_print():
    assert not len(prints_of(np.zeros(32_000, np.float32)))


def test_the_shipped_weights_take_under_2_mb_on_disk_and_in_memory():
    assert (models_dir() / "voices.npz").stat().st_size < 2e6
    assert sum(array.nbytes for array in load_voice_model().to_arrays().values()) < 2e6


def test_weights_that_do_not_fit_each_other_are_refused(tmp_path):
    arrays = load_voice_model().to_arrays()
    write_archive(tmp_path / "cut.npz", "voices", arrays | {"wide_weight": noise(1, 16, 16)})
    with pytest.raises(BinlocError, match="damaged"):
        load_voice_model(tmp_path / "cut.npz")
    with pytest.raises(BinlocError, match="holds a separator model"):
        load_voice_model(models_dir() / "separator.npz")


@pytest.mark.parametrize("width", [8, 16])
def test_a_teachers_targets_lie_together_where_it_hears_the_same(width):
    def teacher(excerpts):
        return torch.tensor(np.array([np.log(band_power(x).mean(0)) for x in excerpts]))

    reader, cards = demo_speech("reader")[0], demo_speech("cards")[0]
    first, second, again = targets(teacher, [reader, cards, reader], width).view(3, -1, width)
    assert torch.dist(first, again) < 0.01 * torch.dist(first, second)
