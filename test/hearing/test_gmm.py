"""The paper's localiser: its equations, and what the shipped model hears."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.mixture import GaussianMixture

from binloc_ros.core.angles import AZIMUTHS, lateral
from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing.cues import CueExtractor
from binloc_ros.core.hearing.gmm import LIKELIHOOD_FLOOR, GmmModel
from binloc_ros.core.hearing.localiser import Localiser
from binloc_ros.io.models import load_model
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise

TRAINED = load_model("gmm")
MODEL = TRAINED.model


def talker(azimuth_deg, utterance=0):
    speech = demo_speech()[utterance][:32000]
    return spatialise(demo_head(), speech / speech.std(), np.radians(azimuth_deg))


def directions(ears, talkers):
    frames = Localiser(TRAINED).push(ears)
    return np.degrees(MODEL.directions(frames, np.zeros(len(frames)), talkers))


@pytest.mark.parametrize("cue_count", [1, 2])
def test_the_posterior_is_the_product_of_scikit_learns_likelihoods(cue_count):
    model = GmmModel(MODEL.weights, MODEL.means[..., :cue_count], MODEL.variances[..., :cue_count])
    cues = CueExtractor().push(talker(40)[:3200] + talker(-110, 1)[:3200])
    log_likelihood = np.zeros((20, 72))
    for band, azimuth in np.ndindex(32, 72):
        mixture = GaussianMixture(16, covariance_type="diag")
        mixture.weights_ = model.weights[band, azimuth].astype(float)
        mixture.means_ = model.means[band, azimuth].astype(float)
        mixture.precisions_cholesky_ = model.variances[band, azimuth].astype(float) ** -0.5
        score = mixture.score_samples(cues.features[:, band, :cue_count].astype(float))
        log_likelihood[:, azimuth] += np.log(np.exp(score) + LIKELIHOOD_FLOOR)
    assert model.frame_posterior(cues) == pytest.approx(softmax(log_likelihood, 1), abs=1e-3)


@pytest.mark.parametrize("azimuth_deg", [-55, -20, 10, 45])
def test_the_lateral_angle_is_found_through_another_kemar_with_left_positive(azimuth_deg):
    found = lateral(np.radians(directions(talker(azimuth_deg), 1)))
    assert np.degrees(found) == pytest.approx([azimuth_deg], abs=5.5)


@pytest.mark.parametrize("talkers", [2, None])
def test_two_talkers_at_once_are_both_found(talkers):
    found = directions(talker(-30) + talker(40, 1), talkers)
    assert np.sort(found) == pytest.approx([-30, 40], abs=5.5)


def test_level_changes_neither_posterior_nor_activity():
    loud, quiet = (Localiser(TRAINED).push(talker(25) * gain) for gain in (2.0**14, 2.0**-14))
    assert quiet.probability[2:] == pytest.approx(loud.probability[2:], abs=1e-3)
    assert quiet.activity == pytest.approx(loud.activity, abs=1e-3)


def test_digital_silence_favours_no_direction_and_holds_no_talker():
    frames = Localiser(TRAINED).push(np.zeros((8000, 2)))
    assert frames.probability == pytest.approx(1 / 72)
    assert not frames.activity.any()


@pytest.mark.parametrize("talkers", [1, None])
def test_a_steady_fan_is_no_talker_but_speech_over_it_is(talkers):
    fan = spatialise(demo_head(), 0.05 * np.random.default_rng(0).standard_normal(32000), -1.0)
    assert len(directions(fan, talkers)) == 0
    assert len(directions(fan + talker(30), talkers)) >= 1


def test_a_noise_that_starts_is_ignored_within_two_seconds():
    noise = np.random.default_rng(0).standard_normal((64000, 2))
    noise[:8000] *= 0.01
    assert Localiser(TRAINED).push(noise).activity[250:].max() < 0.1


def test_a_chunk_that_holds_only_the_end_of_a_word_has_a_direction():
    fading = np.random.default_rng(0).standard_normal(8000) * np.geomspace(1, 1e-3, 8000)
    assert directions(spatialise(demo_head(), fading, np.radians(20), hiss=1e-4), 1) == (
        pytest.approx([20], abs=5.5)
    )


def test_more_peaks_above_theta_than_talkers_ask_for_a_turn():
    def frames(phantom):
        row = np.select(
            [np.isclose(AZIMUTHS, np.radians(a)) for a in (30, 150)], [1 - phantom, phantom]
        )
        return Frames(np.zeros(1, int), row[None], *np.ones((3, 1)))

    assert MODEL.is_ambiguous(frames(0.06), 1)
    assert not MODEL.is_ambiguous(frames(0.06), 2)
    assert not MODEL.is_ambiguous(frames(0.04), 1)
    assert not MODEL.is_ambiguous(Frames.join([]), 1)


@pytest.mark.parametrize(
    "damage",
    [
        {"weights": MODEL.weights[:-1]},
        {"means": MODEL.means[..., :1]},
        {"variances": 0 * MODEL.variances},
        {"weights": -MODEL.weights},
        {"means": np.nan * MODEL.means},
    ],
)
def test_parameters_that_are_no_mixtures_are_refused(damage):
    with pytest.raises(ValueError, match="mixtures"):
        GmmModel.from_arrays(MODEL.to_arrays() | damage)
