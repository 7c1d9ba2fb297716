"""The head controller alone: talkers are given, and the neck is a line of arithmetic."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binloc_ros.core.angles import lateral, mirror
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.core.turning.controller import HeadController
from binloc_ros.core.turning.settings import TurnSettings

STEP_NS = 40_000_000


def talker(degrees, side_open=False, speaking=True):
    azimuth = float(np.radians(degrees))
    return Talker(0, azimuth, 0.05, speaking, 1.0, side_open, mirror(azimuth), 0.5)


def drive(controller, heard, seconds, obeys=1.0, reads_until_s=np.inf, base=0.0, start=0.0):
    """The turns by their time. `heard(time_s, neck)` is the talker; `obeys` scales the motor."""
    commands, neck, target = {}, start, start
    for step in range(round(seconds * 25)):
        time_s = step / 25
        neck += np.clip(target - neck, -0.1, 0.1)
        if time_s <= reads_until_s:
            controller.push_head(step * STEP_NS, neck)
        speaker = heard(time_s, neck)
        state = TrackState(step * STEP_NS, base + neck, speaker.id, (speaker,))
        if command := controller.push(state):
            target = obeys * command.angle
            if controller.driver.turning:
                commands[time_s] = command
    return commands


def first_turn(heard, **settings):
    commands = drive(HeadController(TurnSettings(**settings)), lambda *_: heard, 0.2)
    return np.degrees(commands[min(commands)].angle)


@pytest.mark.parametrize("degrees", [0, 30, -55, 140, 180])
def test_resolve_makes_a_small_turn_that_tells_the_sides_apart(degrees):
    heard = talker(degrees, side_open=True)
    turn = np.radians(first_turn(heard))
    assert abs(turn) <= np.radians(30)
    assert abs(lateral(heard.azimuth - turn) - lateral(heard.mirror - turn)) >= np.radians(20)


def test_resolve_turns_away_from_a_limit():
    assert first_turn(talker(20, side_open=True), max_angle_deg=2) < -8
    assert first_turn(talker(20, side_open=True), min_angle_deg=-2) > 8


@pytest.mark.parametrize(("other_deg", "askance_deg"), [(-140, 8), (-137, 8), (55, 0), (150, 0)])
def test_face_keeps_a_talker_out_of_the_mirror_image_of_one_opposite(other_deg, askance_deg):
    controller = HeadController(TurnSettings("face"))
    controller.push_head(0, 0.0)
    talkers = talker(40), talker(other_deg, speaking=False)._replace(id=1)
    command = controller.push(TrackState(0, 0.0, 0, talkers))
    assert abs(np.degrees(command.angle) - 40) == pytest.approx(askance_deg, abs=0.1)


def test_random_turns_either_way_by_up_to_30_degrees():
    turns = [first_turn(talker(20, side_open=True), policy="random", seed=k) for k in range(40)]
    assert -30 <= min(turns) < -20
    assert 20 < max(turns) <= 30


@pytest.mark.parametrize(
    ("policy", "heard"),
    [
        ("off", talker(40, side_open=True)),
        ("resolve", talker(40)),
        ("random", talker(40)),
        ("face", talker(6)),
        ("face", talker(40, side_open=True, speaking=False)),
    ],
)
def test_no_turn_is_made_without_a_reason(policy, heard):
    controller = HeadController(TurnSettings(policy))
    assert not drive(controller, lambda *_: heard, 2)
    assert not controller.fault


def test_face_allows_for_the_base():
    controller = HeadController(TurnSettings("face"))
    (command,) = drive(controller, lambda *_: talker(-160), 3, base=np.radians(170)).values()
    assert np.degrees(command.angle) == pytest.approx(30)


def test_face_stays_at_one_limit_for_a_talker_who_sways_straight_behind():
    controller = HeadController(TurnSettings("face"))
    assert len(drive(controller, lambda time_s, _: talker(180 + 8 * np.sin(time_s)), 20)) == 1


def test_a_side_that_will_not_settle_is_given_up():
    def unsettled(_, neck):
        return talker(30 + np.degrees(neck), True)._replace(mirror=neck + np.radians(150))

    assert len(drive(HeadController(), unsettled, 30)) == 3


def test_a_sound_that_is_a_stranger_after_every_turn_stops_the_turning():
    def stranger(time_s, neck):
        return talker(np.degrees(neck), True)._replace(id=int(5 * time_s), mirror=neck + np.pi)

    controller = HeadController()
    commands = drive(controller, stranger, 30)
    assert len(commands) == 4
    assert controller.fault
    assert "robot_speaking" in controller.status


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.sampled_from(["resolve", "face", "random"]),
    st.floats(-170, 100),
    st.floats(5, 70),
    st.floats(20, 500),
    st.integers(0, 1000),
)
def test_commands_keep_to_the_limits_and_wait_for_the_neck(policy, lowest, span, speed, seed):
    rng = np.random.default_rng(seed)
    turning = TurnSettings(policy, lowest, lowest + span, speed)

    def anybody(*_):
        return talker(rng.uniform(-180, 180), rng.random() < 0.5)

    neck, free_s = np.radians(lowest), 0
    for time_s, command in drive(HeadController(turning), anybody, 8, start=neck).items():
        assert lowest - 1e-6 <= np.degrees(command.angle) <= lowest + span + 1e-6
        assert np.degrees(abs(command.angle - neck)) <= speed * command.duration_s + 1e-6
        assert time_s >= free_s - 1e-6
        neck, free_s = command.angle, time_s + command.duration_s + turning.settle_s


def alternating(time_s, _):
    return talker(50 if time_s % 4 < 2 else -50)


def test_no_commands_follow_once_joint_states_stop():
    controller = HeadController(TurnSettings("face"))
    assert list(drive(controller, alternating, 10, reads_until_s=3.5)) == [0, 2]
    assert controller.fault
    assert "stale" in controller.status


def test_no_command_is_sent_before_the_first_joint_state():
    controller = HeadController(TurnSettings("face"))
    assert not drive(controller, alternating, 2, reads_until_s=-1)
    assert controller.fault


@pytest.mark.parametrize("obeys", [0, -1], ids=["stuck", "reversed"])
def test_a_neck_that_does_not_follow_is_left_alone_until_the_retry(obeys):
    controller = HeadController(TurnSettings("face", retry_s=20))
    assert len(drive(controller, alternating, 20, obeys)) == 1
    assert controller.fault
    assert "did not follow" in controller.status
    assert len(drive(HeadController(TurnSettings("face", retry_s=10)), alternating, 20, obeys)) == 2


def test_limits_must_leave_room_to_turn():
    with pytest.raises(BinlocError, match="min_angle_deg"):
        TurnSettings(min_angle_deg=10, max_angle_deg=-10)


@pytest.mark.parametrize(
    ("policy", "degrees", "turn"), [("face", 70, 0), ("face", -130, -70), ("resolve", 70, 40)]
)
def test_the_base_is_asked_for_what_the_neck_will_not_do(policy, degrees, turn):
    controller = HeadController(TurnSettings(policy))
    controller.push_head(0, np.radians(10))
    state = TrackState(0, np.radians(30), 0, (talker(degrees),))
    assert np.degrees(controller.base_turn(state)) == pytest.approx(turn)
    assert controller.base_turn(state._replace(current=None)) == 0


def test_face_looks_at_a_silent_holder_of_the_floor():
    assert first_turn(talker(40, speaking=False), policy="face") == pytest.approx(40)
