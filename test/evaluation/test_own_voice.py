"""The protocol of the robot's own voice, on the demo's head and speech."""

import numpy as np

from binloc_ros.evaluation.study import as_sentence
from binloc_ros.evaluation.tracking import own_voice, own_voice_scenes
from binloc_ros.io.models import load_model
from binloc_ros.sim.bundled import demo_head, demo_speech

ROBOT, VISITOR = ([as_sentence(x) for x in demo_speech(voice)] for voice in ("reader", "orders"))


def test_a_visitor_is_announced_though_the_reference_drifts_and_comes_in_bursts():
    scene = own_voice_scenes.interrupted(demo_head(), ROBOT, VISITOR, 15, np.random.default_rng(0))
    scores = own_voice.score(scene, load_model(), seed=1)
    assert scores.heard.all() and np.median(scores.announced_s) < 0.6
    assert scores.imagined.mean() < 0.02 and not len(scores.false_alarms)


def test_a_word_is_heard_as_the_robot_stops():
    scene = own_voice_scenes.questioned(demo_head(), ROBOT, 4, 15, np.random.default_rng(0))
    assert own_voice.score(scene, load_model(), seed=0).heard.mean() >= 0.75
