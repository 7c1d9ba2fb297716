import numpy as np
import pytest

from binloc_ros.core.angles import AZIMUTHS, wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.gmm import GmmModel
from binloc_ros.core.hearing.localiser import Localiser, TrainedModel
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise
from binloc_ros.training import gmm as training
from binloc_ros.training.gmm import VARIANTS, fit_gmm


def fit(variant, **options):
    return fit_gmm(demo_head(), demo_speech()[1:], variant, jobs=1, sentences=2, **options)


def error_deg(model, azimuth_deg, noise=0.0):
    ears = spatialise(demo_head(), demo_speech()[0][:16000], np.radians(azimuth_deg))
    ears += noise * ears.std() * np.random.default_rng(0).standard_normal(ears.shape)
    frames = Localiser(TrainedModel(GmmModel.from_arrays(model.to_arrays()))).push(ears)
    (found,) = model.directions(frames, np.zeros(len(frames)), 1)
    return abs(np.degrees(wrap(found - np.radians(azimuth_deg))))


def test_multi_conditional_training_finds_an_unheard_sentence_all_round_in_noise():
    done = []
    model = fit("mct-norm", progress=done.append)
    assert model.means.shape == (32, 72, 16, 2)
    assert model.weights.sum(-1) == pytest.approx(1, abs=1e-5)
    assert max(error_deg(model, azimuth, noise=0.3) for azimuth in (-150, -70, 20, 125)) < 5
    assert done == sorted(done)
    assert done[-1] == pytest.approx(1)


def test_the_clean_models_have_one_gaussian_on_the_heads_own_cues_and_follow_the_seed():
    clean, itd_only = fit("clean", seed=3), fit("clean-itd", seed=3)
    assert clean.means.shape == (32, 72, 1, 2)
    assert itd_only.means == pytest.approx(clean.means[..., :1], abs=1e-5)
    assert np.corrcoef(itd_only.means[5, :, 0, 0], np.sin(AZIMUTHS))[0, 1] > 0.98
    assert error_deg(clean, 35) < 5


def test_units_where_the_target_is_silent_or_under_the_noise_are_left_out():
    time = np.arange(training.SENTENCE_SAMPLES) / 16000
    rng = np.random.default_rng(0)
    target = (np.sin(2 * np.pi * 500 * time) + 0.001 * rng.standard_normal(len(time))) * (
        time < 0.5
    )
    target, noise = np.stack([target, target], 1)[None], rng.standard_normal((1, len(time), 2))
    units = [len(band) for band in training._training_features(target, noise, VARIANTS["mct"])]
    assert max(units) == pytest.approx(3 * 50, abs=12)  # Half a second, at all three SNRs.
    assert units[-1] == 0


@pytest.mark.parametrize(
    ("speech", "variant", "cause"),
    [
        ([np.zeros(16000)], "clean", "silent"),
        ([np.sin(np.arange(48000) * np.pi / 16)], "mct", "too little energy"),
        ([np.ones(16000)], "best", "one of clean-itd"),
    ],
)
def test_what_cannot_be_trained_on_is_refused_with_the_cause(speech, variant, cause):
    with pytest.raises(BinlocError, match=cause):
        fit_gmm(demo_head(), speech, variant, jobs=1, sentences=1)
