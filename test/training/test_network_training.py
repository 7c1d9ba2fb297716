from dataclasses import replace

import numpy as np
import pytest

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.head import lag
from binloc_ros.core.hearing.network_layers import Widths
from binloc_ros.core.hearing.votes import LATERALS
from binloc_ros.io.audio import write_audio
from binloc_ros.io.models import load_model
from binloc_ros.sim.bundled import SPEECH, demo_head, demo_speech
from binloc_ros.sim.render import spatialise
from binloc_ros.training.heads import SPEED_OF_SOUND, sphere_head, stretch
from binloc_ros.training.network.corpus import Corpus
from binloc_ros.training.network.examples import SHORT, Examples
from binloc_ros.training.network.population import ONE_HEAD, Population
from binloc_ros.training.network.sounds import Sounds
from binloc_ros.training.network.widening import widened


@pytest.fixture(scope="module")
def sounds():
    return Sounds(Corpus([SPEECH]), Corpus([]))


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
    batch = examples.batch(SHORT._replace(scenes=100))
    talkers = batch.talkers.sum(2)
    alone = np.isclose(talkers.sum(-1), 1)
    voted = batch.voters.sum(-1).argmax(-1)
    error = np.abs(LATERALS[voted] - talkers @ LATERALS)[alone]
    assert np.degrees(np.median(error)) < 10


def test_a_corpus_larger_than_its_memory_is_all_heard_in_time(tmp_path):
    for index in range(30):
        write_audio(tmp_path / f"{index}.wav", np.cos(np.arange(16000 + index)))
    corpus, rng = Corpus([tmp_path], held_s=4), np.random.default_rng(0)
    assert {len(corpus.draw(rng)) - 16000 for _ in range(200)} == set(range(30))


def test_a_corpus_of_silence_is_refused(tmp_path):
    write_audio(tmp_path / "nothing.wav", np.zeros(1000))
    with pytest.raises(BinlocError, match="silent"):
        Corpus([tmp_path]).draw(np.random.default_rng(0))


def test_wider_layers_give_the_same_answers():
    model, rng = load_model().model, np.random.default_rng(0)
    wider = Widths(*(width + 16 for width in Widths.of(model.weights)))
    fresh = {name: rng.normal(0, 0.1, shape) for name, shape in wider.shapes().items()}
    samples = spatialise(demo_head(), demo_speech()[0][:16000], 0.7)
    after = replace(model, weights=widened(model.weights, fresh)).listener().logits(samples)
    np.testing.assert_allclose(after, model.listener().logits(samples), atol=1e-3)


@pytest.mark.torch
def test_training_learns_and_one_seed_gives_one_model():
    from binloc_ros.training.network.train import train
    from binloc_ros.training.run import Run

    first, second = (
        train(None, Widths(*[16] * 6), [demo_head()], Sounds(Corpus([SPEECH]), Corpus([])), Run(2))
        for _ in "12"
    )
    for name, weight in first.weights.items():
        np.testing.assert_array_equal(weight, second.weights[name])
        assert np.isfinite(weight).all()
    assert first.weights["band_bias"].any(), "it starts at zero, and is furthest from the loss"
