"""A robot that speaks from its chest, a little late and a little distorted."""

from functools import cache
from typing import NamedTuple

import numpy as np

from binloc_ros.core.angles import lateral
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.loudspeaker import Loudspeaker
from binloc_ros.sim.scene import Neck, Noise, Room, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation

VISITOR_DEG, VISITOR_S = 50, 4.0


class Take(NamedTuple):
    ears: np.ndarray
    reference: np.ndarray


def scene(delay_s=0.12, visitor=True, robot=True, turn=False):
    """For 7 s the robot reads, 15 dB over a visitor who begins at `VISITOR_S`."""
    said = Talker("visitor", (Utterance(demo_speech("cards")[4], VISITOR_S),), VISITOR_DEG)
    read = Talker("robot", (Utterance(demo_speech("reader")[0], 0.3),), -10, 0.3, -15)
    return Scene(
        demo_head(),
        (said,) * visitor,
        (Noise(level_db=-55),),
        read if robot else None,
        Loudspeaker("base", delay_s, 15),
        Room(),
        Neck(path=((2, 0), (2.4, 50), (4.5, 50), (5, -20)) * turn),
        duration_s=7,
    )


@cache
def take(**options):
    blocks = list(Simulation(scene(**options)).blocks(16000))
    reference = [x.samples[:, 0] * 0 if x.reference is None else x.reference for x in blocks]
    return Take(np.concatenate([x.samples for x in blocks]), np.concatenate(reference))


def assert_only_the_visitor_is_heard(heard):
    """`heard` holds the time and the azimuth of each report of a talker who speaks."""
    time_s, azimuth = np.transpose(heard)
    assert VISITOR_S < time_s.min() < VISITOR_S + 0.7 and len(time_s) > 40
    assert np.abs(np.degrees(lateral(azimuth)) - VISITOR_DEG).max() < 15
