"""The fit sees the filter that the tracker runs, and mends a number that is wrong."""

import numpy as np
import pytest

from binloc_ros import Tracker
from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.evaluation.study import as_sentence
from binloc_ros.evaluation.tracking import scenes
from binloc_ros.evaluation.tracking.fitting.replay import prepare
from binloc_ros.evaluation.tracking.fitting.search import Numbers, search
from binloc_ros.evaluation.tracking.fitting.takes import hear
from binloc_ros.io.models import load_model
from binloc_ros.sim.bundled import demo_head, demo_speech


@pytest.fixture(scope="module")
def take():
    sentences = [as_sentence(each) for each in demo_speech()]
    scene = scenes.conversation(demo_head(), sentences, 8.0, np.random.default_rng(0))
    return hear("conversation", scene, "resolve", load_model(), 0)


def test_a_replay_gives_the_trackers_own_talkers(take):
    tracker = Tracker()
    tracker.push_head(take.truth.stamp_ns, take.truth.head)
    last = (tracker.push(take.frames) + tracker.flush())[-1]
    azimuth = prepare(take).track(Parameters(), take.frames.traits).azimuth[-1]
    assert np.sort(azimuth[np.isfinite(azimuth)]) == pytest.approx(
        sorted(talker.azimuth for talker in last.talkers)
    )


def test_the_search_brings_an_absurd_offset_back(take):
    start = Numbers(Parameters(), Traits(offset=0.5))
    found = search([prepare(take)], start, ["offset"], 3.0, print)
    assert found.traits.offset < 0.1
    assert found.model == start.model
