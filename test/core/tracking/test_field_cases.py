"""Trouble from the field, through the simulated head, the default model and the whole loop."""

from dataclasses import replace

import numpy as np
import pytest
from ideal_ears import degrees_off, state_at

from binloc_ros import Pipeline
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.evaluation.tracking.scores import play
from binloc_ros.io.models import load_model
from binloc_ros.io.sofa import read_sofa
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.scene import Faults, Neck, Noise, Room, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation

RATE = 16_000
ROOM_NOISE = Noise("pink", level_db=-52)


def says(name, degrees, *spans, **options):
    """A talker who reads aloud in each (start_s, end_s)."""
    text = np.concatenate(demo_speech("reader"))
    speech = tuple(
        Utterance(np.resize(text, round((end_s - start_s) * RATE)), start_s)
        for start_s, end_s in spans
    )
    return Talker(name, speech, degrees, **options)


def room_with(*talkers, **options):
    options = {"room": Room(t60_s=0.3), "noises": (ROOM_NOISE,), **options}
    return Scene(demo_head(), talkers, **options)


def run(scene, policy="resolve", model="default", samples=640, **tracking):
    pipeline = Pipeline(model, tracker=TrackerSettings(**tracking), turning=TurnSettings(policy))
    return play(scene, pipeline, samples=samples)


def between(result, start_s, end_s):
    return [state for state in result.states if start_s <= state.stamp_ns / 1e9 < end_s]


@pytest.mark.parametrize("model", ["default", "gmm"])
def test_a_talker_behind_is_resolved_by_one_turn(model):
    result = run(room_with(says("A", 150, (0.5, 4))), model=model)
    assert result.ids == {0}
    assert len(result.commands) == 1
    assert not result.states[-1].speaker.side_open
    assert degrees_off(result.states[-1].speaker.azimuth, 150) < 7


def test_a_fan_and_a_servo_on_the_robot_are_no_talkers():
    fan = Noise("pink", "head", 120, level_db=-42)
    servo = Noise("hum", "head", -30, level_db=-32, while_turning=True)
    neck = Neck(path=((2, 0), (2.5, 50), (3.5, 50), (4.5, -40), (7.5, -40), (7.8, -10)))
    result = run(room_with(says("A", 20, (6, 10)), noises=(fan, servo), neck=neck), "off")
    assert not any(state.talkers for state in between(result, 0, 6))
    assert result.ids == {0}
    assert degrees_off(result.states[-1].speaker.azimuth, 20) < 7


def test_a_track_stops_speaking_at_once_stays_put_and_ends_at_the_timeout():
    neck = Neck(path=((1.2, 0), (1.4, 20)))
    result = run(room_with(says("A", 40, (0.5, 3)), neck=neck, duration_s=63), "off", samples=RATE)
    silent = [state.talkers[0] for state in between(result, 3.7, 32.5)]
    assert not any(talker.speaking for talker in silent)
    assert np.degrees(np.ptp([talker.azimuth for talker in silent])) < 1
    assert not any(state.talkers for state in between(result, 33.7, 63))


def test_level_and_a_dc_offset_do_not_change_the_tracks():
    def tracks(level_db, dc_offset):
        scene = room_with(
            says("A", 30, (0.5, 3), level_db=level_db),
            says("B", -140, (3.5, 6), level_db=level_db),
            noises=(replace(ROOM_NOISE, level_db=level_db - 22),),
            microphone_noise_db=level_db - 50,
            neck=Neck(path=((1.5, 0), (1.7, 20), (4.5, 20), (4.7, 0))),
            faults=Faults(dc_offset=dc_offset),
        )
        result = run(scene, "off")
        return result.current(), np.degrees([each.azimuth for each in result.states[-1].talkers])

    loud_current, loud_azimuths = tracks(-20, 0)
    assert loud_azimuths == pytest.approx([30, -140], abs=7)
    for current, azimuths in (tracks(-60, 0), tracks(-60, 0.05)):
        assert np.mean(current == loud_current) > 0.98
        assert azimuths == pytest.approx(loud_azimuths, abs=1)


def test_a_word_of_300_ms_is_reported():
    speech = demo_speech("cards")[0]
    loudest = np.convolve(speech**2, np.ones(4800), "valid").argmax()
    word = Utterance(speech[loudest : loudest + 4800], 1.0)
    result = run(room_with(Talker("A", (word,), -35), duration_s=2), "off")
    (talker,) = result.states[-1].talkers
    assert min(degrees_off(talker.azimuth, -35), degrees_off(talker.mirror, -35)) < 7


def test_claps_are_no_talker():
    burst = np.random.default_rng(0).standard_normal(1600) * np.exp(-np.arange(1600) / 130)
    claps = tuple(Utterance(burst, start_s) for start_s in (1, 2, 2.4, 2.8))
    result = run(room_with(Talker("hands", claps, 50, level_db=-22), duration_s=4))
    assert not result.ids
    assert not result.commands


@pytest.mark.parametrize("gap_s", [1, 5, 20])
def test_a_talker_who_returns_keeps_their_id(gap_s):
    again_s = 3 + gap_s
    a, b = says("A", 35, (0.5, 3), (again_s, again_s + 2)), says("B", -50, (3.1, min(again_s, 6)))
    result = run(room_with(a, b))
    assert state_at(result.states, 2.5).current == 0
    assert state_at(result.states, 3.9).current == 1
    assert result.states[-1].current == 0
    assert result.ids == {0, 1}


@pytest.mark.parametrize("second", [40, -20])
def test_a_talker_30_degrees_from_the_last_gets_a_new_id(second):
    result = run(room_with(says("A", 10, (0.5, 3)), says("B", second, (3, 6))))
    first, other = result.states[-1].talkers
    assert result.states[-1].current == other.id == 1
    assert degrees_off(other.azimuth, second) < 7
    assert all(degrees_off(state.talkers[0].azimuth, 10) < 7 for state in between(result, 2.5, 7))
    assert not first.speaking


def test_a_wall_half_a_metre_away_makes_no_second_talker():
    room = Room((6, 5, 2.8), 0.5, (2.5, 0.5, 1.2))
    result = run(room_with(says("A", 40, (0.5, 10), level_db=-15), room=room))
    assert result.ids == {0}
    assert degrees_off(result.states[-1].speaker.azimuth, 40) < 10


@pytest.mark.parametrize("policy", ["off", "resolve"])
@pytest.mark.parametrize("degrees", [90, -90])
def test_a_talker_on_the_ear_axis_is_one_steady_track(degrees, policy):
    result = run(room_with(says("A", degrees, (0.5, 8))), policy)
    assert result.ids == {0}
    assert len(result.commands) <= 1
    assert max(degrees_off(s.talkers[0].azimuth, degrees) for s in between(result, 2, 9)) < 15


@pytest.mark.parametrize("start", [120, 30], ids=["behind", "across the ear axis"])
def test_a_walker_is_one_steady_track(start):
    walker = says("A", 0, (0.5, 6.5), path=((2, start), (6.5, start + 135)))
    result = run(room_with(walker))
    assert result.ids == {0}
    assert np.degrees(result.speaker_errors()[150:]).mean() < 6


@pytest.mark.parametrize("start", [-40, 100])
def test_a_walker_at_60_degrees_a_second_keeps_their_id(start):
    result = run(room_with(says("A", 0, (0.5, 6), path=((1.5, start), (6, start + 270)))))
    assert result.ids == {0}


@pytest.mark.parametrize("degrees", [0, 180])
def test_a_talker_in_the_median_plane_of_a_still_head_is_steady_with_the_side_open(degrees):
    result = run(room_with(says("A", degrees, (0.5, 10))), "off", samples=RATE)
    talkers = [state.talkers[0] for state in between(result, 1.5, 10)]
    assert all(talker.side_open for talker in talkers)
    assert np.count_nonzero(np.diff([abs(talker.azimuth) > 1 for talker in talkers])) <= 1


@pytest.mark.parametrize("model", ["default", "calibrated"])
def test_two_people_opposite_each_other_both_get_their_turns(model):
    if model == "calibrated":  # It cannot tell front from back.
        model = TrainedModel(load_model().model.for_head(demo_head()))
    front = says("A", 10, (0.5, 3), (6.5, 9), (12.5, 15))
    result = run(room_with(front, says("B", -170, (3.5, 6), (9.5, 12), (15.5, 18))), "face", model)
    for time_s, degrees in (11.8, -170), (14.8, 10), (17.8, -170):
        assert degrees_off(state_at(result.states, time_s).speaker.azimuth, degrees) < 15
    assert len(result.ids) == 2


@pytest.mark.data
def test_a_talker_high_above_the_ear_is_found_after_a_turn_or_covered_by_the_sigma(data):
    head = read_sofa(data / "train/heads/kemar_mit_normal_pinna.sofa")
    result = run(replace(room_with(says("A", 90, (0.5, 6), height_m=1.5)), head=head))
    talker = result.states[-1].speaker
    assert degrees_off(talker.azimuth, 90) < max(10, 2 * np.degrees(talker.sigma))


def test_the_robots_own_voice_makes_no_track_and_no_turn():
    voice = says("robot", 20, (0.5, 3), (3.8, 5), distance_m=0.3, level_db=-10)
    result = run(room_with(says("A", -40, (7, 9)), robot_voice=voice), "face")
    assert not any(state.talkers or state.head for state in between(result, 0, 7))
    assert result.ids == {0}


def test_the_head_faces_each_of_two_as_far_as_it_can_and_does_not_hunt():
    a, b = says("A", 30, (0.5, 4), (8, 12)), says("B", -135, (4, 8), (12, 16))
    result = run(room_with(a, b), "face")
    for end_s, facing in ((4, 30), (8, -80), (12, 30), (16, -80)):
        heads = np.degrees([state.head for state in between(result, end_s - 1, end_s)])
        assert heads == pytest.approx(facing, abs=10)
        assert np.ptp(heads) < 0.5
    assert len(result.commands) <= 6
    assert result.ids == {0, 1}


@pytest.mark.parametrize("under_db", [6, 12, 20])
def test_the_head_stays_with_a_visitor_while_a_television_talks(under_db):
    visitor = says("visitor", 35, (6, 10), (11, 14), (16, 21), level_db=-20)
    programme = Utterance(np.resize(np.concatenate(demo_speech("cards")), 21 * RATE))
    television = Talker("television", (programme,), -55, level_db=-20 - under_db)
    head = run(room_with(visitor, television), "face").truth.head[800:]
    assert np.mean(degrees_off(head, 35) < 15) > 0.95
    assert np.degrees(np.abs(np.diff(head)).sum()) < 60


def test_turns_of_500_degrees_a_second_make_no_second_talker():
    neck = Neck(path=((1.5, 0), (1.62, 60), (2.5, 60), (2.7, -40), (3.5, -40), (3.62, 20)))
    result = run(room_with(says("A", 15, (0.5, 5)), neck=neck), "off")
    assert result.ids == {0}
    assert max(degrees_off(s.talkers[0].azimuth, 15) for s in between(result, 2.2, 5)) < 10


@pytest.mark.parametrize("policy", ["resolve", "face"])
@pytest.mark.parametrize("fault", ["swap_ears", "reverse_encoder"])
def test_crossed_wires_never_make_the_head_run_away(fault, policy):
    result = run(room_with(says("A", 35, (0.5, 40)), faults=Faults(**{fault: True})), policy)
    # A side gets three tries, and each may be followed by one turn to face the talker.
    assert 1 <= len(result.commands) <= 2 * 3
    assert np.degrees(np.abs(result.truth.head)).max() <= 80.5
    assert np.degrees(np.ptp(result.truth.head[-2500:])) < 0.5


def test_a_head_that_is_mounted_askew_faces_the_talker_once_that_is_declared():
    scene = room_with(says("A", 50, (0.5, 5)), faults=Faults(mount_deg=25))
    result = play(scene, Pipeline(turning=TurnSettings("face"), ears=EarSettings(mount_deg=25)))
    assert degrees_off(result.states[-1].speaker.azimuth, 50) < 7
    assert degrees_off(result.truth.head[-1], 25) < 11


def test_a_neck_that_counts_to_the_right_is_read_and_commanded_that_way():
    pipeline = Pipeline(turning=TurnSettings("face"), ears=EarSettings(reverse_neck=True))
    simulation = Simulation(room_with(says("A", 50, (0.5, 5))))
    for block in simulation.blocks():
        pipeline.push_head(block.neck_stamp_ns, -block.neck)
        if command := pipeline.push(block.samples).command:
            simulation.command(-command.angle, command.duration_s)
    assert degrees_off(block.truth.head[-1], 50) < 11
