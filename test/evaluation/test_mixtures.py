"""The scenes are what the protocols say they are."""

from dataclasses import replace

import numpy as np
import pytest

from binloc_ros.core.angles import AZIMUTHS, wrap
from binloc_ros.evaluation.mixtures import FRONTAL, Condition, covers, trials
from binloc_ros.evaluation.study import Study, as_sentence
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise

SENTENCES = [as_sentence(speech)[:20000] for speech in demo_speech()[:5]]
NOISE = np.random.default_rng(0).standard_normal(30000, np.float32)


def scenes(talkers, azimuths=FRONTAL, snr_db=None, head=None, sentences=SENTENCES, mixtures=1):
    condition = Condition(head or demo_head(), talkers, azimuths, snr_db)
    return list(trials(condition, mixtures, sentences, [NOISE], np.random.default_rng(1)))


@pytest.mark.parametrize("azimuths", [FRONTAL, AZIMUTHS])
def test_talkers_stand_ten_degrees_apart_or_more_and_turns_stay_within_thirty(azimuths):
    found = scenes(3, azimuths, mixtures=40)
    places = np.array([trial.azimuth for trial in found])
    assert len(found) == 80
    assert np.isin(places, azimuths).all()
    assert np.degrees(np.abs(wrap(places - np.roll(places, 1, 1)))).min() == pytest.approx(10)
    turns = np.degrees(np.abs([trial.random_turn for trial in found]))
    assert [turns.min(), turns.max()] == pytest.approx([5, 30])


def test_a_turn_moves_the_talker_the_other_way_in_the_second_half_with_all_its_echoes():
    responses = np.pad(demo_head().responses, ((0, 0), (0, 0), (0, 6000)))
    room = replace(demo_head(), responses=responses + 0.5 * np.roll(responses, 6000, -1))
    trial = scenes(1, head=room, sentences=SENTENCES[:1])[1]
    expected = spatialise(room, SENTENCES[0], trial.azimuth[0] - np.radians(20))[12000:16000]
    turned = trial.turned(np.radians(20))
    assert np.array_equal(turned[:4000], trial.still[:4000])
    assert np.std(turned[4000:] - expected) < 0.01 * expected.std()


@pytest.mark.parametrize("snr_db", [0, 20])
def test_noise_is_at_the_stated_ratio_and_differs_between_the_ears(snr_db):
    clean, noisy = (np.vstack([t.still for t in scenes(2, snr_db=snr)]) for snr in (None, snr_db))
    assert 20 * np.log10(clean.std() / np.std(noisy - clean)) == pytest.approx(snr_db, abs=0.1)
    assert abs(np.corrcoef((noisy - clean).T)[0, 1]) < 0.3


def test_a_scene_with_no_talker_is_noise_and_not_silence():
    trial = scenes(0, snr_db=30)[0]
    assert len(trial.azimuth) == 0
    assert trial.still.std() > 0


def test_a_frontal_half_circle_does_not_cover_the_rear():
    ring = demo_head().ring()
    front = replace(ring, azimuth=ring.azimuth[np.abs(ring.azimuth) < 1.58])
    assert covers(ring)
    assert covers(front, np.radians([-90, 0, 90]))
    assert not covers(front, np.radians([95]))


def test_a_sentence_loses_its_silent_ends_but_not_its_pauses():
    word, quiet = NOISE[:3200], 1e-3 * NOISE[:1600]
    sentence = as_sentence(np.concatenate([quiet, word, quiet, word, quiet]))
    assert len(sentence) == 8000
    assert sentence.std() == pytest.approx(1, abs=0.01)
    assert len(as_sentence(np.tile(NOISE, 4))) == 48000


def test_scenes_depend_on_the_seed_and_their_labels_alone():
    draws = [
        Study(seed=seed).rng(label, 2).random()
        for seed, label in zip((0, 0, 0, 1), "aaba", strict=True)
    ]
    assert draws[0] == draws[1]
    assert len(set(draws)) == 3
