"""The comparison is fair only if the peers work."""

import runpy
from pathlib import Path

import numpy as np

from binloc_ros.evaluation.mixtures import FRONTAL, Condition
from binloc_ros.evaluation.study import as_sentence
from binloc_ros.sim.bundled import demo_head, demo_speech


def test_every_peer_finds_a_lone_talker_with_the_spacing_it_is_given():
    peers = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/peers.py"))
    condition = Condition(demo_head(), 1, FRONTAL)
    assert 0.16 < peers["effective_spacing"](condition) < 0.23

    sentences = [as_sentence(speech)[:16000] for speech in demo_speech()[:3]]
    heard = peers["hear"](condition, 6, sentences, [], np.random.default_rng(0))
    assert len(heard) == 3
    for answers in heard.values():
        errors = [abs(estimated[0] - true[0]) for _, true, estimated in answers]
        assert np.degrees(np.median(errors)) < 4
