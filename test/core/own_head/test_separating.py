from dataclasses import replace
from functools import cache

import numpy as np

from binloc_ros import Pipeline, TurnSettings
from binloc_ros.core.separation.separator import Separator
from binloc_ros.evaluation.separation import scenes
from binloc_ros.evaluation.separation.scores import record, sdr_db, streams_of
from binloc_ros.sim.bundled import demo_speech
from binloc_ros.sim.scene import Room
from binloc_ros.training.heads import sphere_head

LAST = slice(-3 * 16000, None)


def two_at_a_bare_pair(pipeline):
    voices = np.concatenate(demo_speech()[:5]), np.concatenate(demo_speech()[8:])
    said = [np.resize(voice, 9 * 16000) for voice in voices]
    scene = scenes.placed(sphere_head(0.08, shadow=0), said, (45, -35), np.random.default_rng(0))
    return record(replace(scene, room=Room(t60_s=0.3)), pipeline)


def separating():
    return Pipeline(separate=True, turning=TurnSettings("off"))


@cache
def learnt():
    return two_at_a_bare_pair(separating())


def gain_db(take):
    def best(dry, signals):
        return max(sdr_db(dry[LAST], signal[LAST]) for signal in signals)

    return np.mean([best(dry, take.streams) - best(dry, take.ears) for dry in take.dry])


def test_a_bare_pair_separates_once_it_has_learnt_its_spacing(monkeypatch):
    with_its_own_table = gain_db(learnt())
    monkeypatch.setattr(Separator, "expect", lambda *_: None)
    assert with_its_own_table > max(3, gain_db(two_at_a_bare_pair(separating())) + 1)


def test_the_separator_takes_up_a_table_at_the_same_moment_in_one_long_block():
    ears, pipeline = learnt().ears.T, separating()
    pipeline.push(ears)
    pipeline.reset()
    pipeline.push_head(np.array([0, 10**10]), np.zeros(2))
    speech = pipeline.push(ears).speech + pipeline.flush().speech
    np.testing.assert_allclose(streams_of(speech, len(ears)), learnt().streams, atol=1e-5)
