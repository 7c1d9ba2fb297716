from dataclasses import replace

import numpy as np
import pytest

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.head import lag
from binloc_ros.core.hearing.votes import LATERALS
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.training.heads import SPEED_OF_SOUND, sphere_head, stretch
from binloc_ros.training.network.examples import Examples
from binloc_ros.training.network.population import ONE_HEAD, Population
from binloc_ros.training.network.sounds import Sounds


@pytest.fixture(scope="module")
def sounds():
    return Sounds(demo_speech("reader"))


def itd_s(head, azimuth_deg):
    left, right = head.at(np.radians([azimuth_deg]))[0]
    return lag(left, right) / 16000


def test_a_sphere_delays_the_far_ear_as_woodworth_says():
    angle = np.radians(45)
    expected = 0.09 / SPEED_OF_SOUND * (angle + np.sin(angle))
    assert itd_s(sphere_head(0.18), 45) == pytest.approx(expected, rel=0.06)


def test_microphones_in_free_air_differ_in_time_alone():
    head = sphere_head(0.18, shadow=0)
    assert itd_s(head, 30) == pytest.approx(0.09 / SPEED_OF_SOUND, abs=1e-5)
    np.testing.assert_allclose((head.at(AZIMUTHS) ** 2).sum(-1), 1, atol=0.02)


def test_half_a_head_has_half_the_delay():
    head = sphere_head(0.18)
    half = replace(head, responses=stretch(head.responses, 0.5))
    assert itd_s(half, 40) == pytest.approx(itd_s(head, 40) / 2, rel=0.06)


def test_the_answers_lie_where_the_bins_vote(sounds):
    examples = Examples(Population([demo_head()], ONE_HEAD), sounds, np.random.default_rng(0))
    batch = examples.batch(100, 60)
    talkers = batch.talkers.sum(2)
    alone = np.isclose(talkers.sum(-1), 1)
    voted = batch.votes[..., ::4].sum(-1).argmax(-1)
    error = np.abs(LATERALS[voted] - talkers @ LATERALS)[alone]
    assert np.degrees(np.median(error)) < 10


@pytest.mark.torch
def test_training_learns_and_one_seed_gives_one_model(sounds):
    from binloc_ros.training.network.fit import train

    first, second = (
        train([demo_head()], [], sounds, steps=2, seed=3, progress=lambda _: None) for _ in "12"
    )
    for name, weight in first.weights.items():
        np.testing.assert_array_equal(weight, second.weights[name])
        assert np.isfinite(weight).all()
    assert first.weights["band_bias"].any(), "it starts at zero, and is furthest from the loss"
