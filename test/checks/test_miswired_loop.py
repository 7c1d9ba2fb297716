"""A robot that is run before it is checked must still be safe."""

import numpy as np
import pytest

from binloc_ros import EarSettings, Pipeline
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.loop import closed_loop, turning_for
from binloc_ros.sim.scene import Faults, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation


def face(ears=None, **faults):
    """The true head angle, in degrees, while it tries for 20 s to face a talker at 40."""
    speech = Utterance(np.resize(np.concatenate(demo_speech()), 20 * 16000))
    scene = Scene(demo_head(), (Talker(speech=(speech,), azimuth_deg=40),), faults=Faults(**faults))
    pipeline = Pipeline(turning=turning_for(scene.neck, "face"), ears=ears)
    run = closed_loop(Simulation(scene), pipeline)
    return np.degrees(np.concatenate([block.truth.head for block, _ in run]))


@pytest.mark.parametrize("fault", ["swap_ears", "reverse_encoder"])
def test_a_miswired_head_comes_to_rest_after_a_few_turns(fault):
    head = face(**{fault: True})
    assert np.abs(np.diff(head)).sum() < 90 + 180  # To one end stop, and then the other.
    assert np.ptp(head[-800:]) < 1


def test_with_the_corrections_set_the_nose_faces_the_talker():
    head = face(EarSettings(swap=True, mount_deg=15), swap_ears=True, mount_deg=15)
    assert head[-1] + 15 == pytest.approx(40, abs=10)
