"""A base that drives through a scene."""

import numpy as np
import pytest

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import BasePose
from binloc_ros.sim.bundled import demo_head
from binloc_ros.sim.loop import events_of
from binloc_ros.sim.scene import Room, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation

HISS = (Utterance(np.random.default_rng(0).standard_normal(4000)),)


def samples(*talkers, **options):
    scene = Scene(demo_head(), talkers, duration_s=0.3, **options)
    return np.concatenate([block.samples for block in Simulation(scene).blocks()])


def test_a_head_that_has_driven_hears_what_one_placed_there_does():
    driven = samples(
        Talker(speech=HISS, azimuth_deg=0, distance_m=1),
        room=Room(head_position_m=(2, 3, 1.2)),
        base_path=((0, 0, 1, -2),),
    )
    placed = samples(
        Talker(speech=HISS, azimuth_deg=90, distance_m=2), room=Room(head_position_m=(3, 1, 1.2))
    )
    np.testing.assert_allclose(driven, placed, atol=1e-4)


def test_the_robots_own_voice_drives_with_it():
    voice = Talker(speech=HISS, azimuth_deg=20, distance_m=0.3)
    driving = samples(robot_voice=voice, base_path=((0, 0, 1, 1), (1, 0, 2, 1)))
    np.testing.assert_allclose(driving, samples(robot_voice=voice), atol=1e-4)


def test_odometry_and_the_true_bearing_follow_the_path():
    talker = Talker(speech=HISS, azimuth_deg=90, distance_m=1)
    scene = Scene(demo_head(), (talker,), base_path=((0, 0, 0, 0), (0.2, 30, 1, 0)))
    *_, last = Simulation(scene).blocks()
    (pose,) = (event for event in events_of(scene, last) if isinstance(event, BasePose))
    assert pose[1:] == pytest.approx((np.radians(30), 1, 0))
    assert np.degrees(last.truth.azimuth[-1]) == pytest.approx(135)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (((0, 0), (1, 0, 1, 1)), "every point"),
        (((0, 0, 9, 0),), "leaves"),
        (((0, 0, 1),), "2 or 4"),
    ],
)
def test_an_impossible_drive_is_refused(path, cause):
    with pytest.raises(BinlocError, match=cause):
        Scene(demo_head(), room=Room(), base_path=path)
