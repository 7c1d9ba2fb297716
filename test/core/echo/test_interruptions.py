"""Who counts as interrupting."""

from dataclasses import replace

import numpy as np
import pytest
import talking_robot

from binloc_ros import Pipeline
from binloc_ros.core.echo.interruptions import Interruptions
from binloc_ros.core.frames import Frames
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.core.turns import Turns
from binloc_ros.sim.bundled import demo_speech
from binloc_ros.sim.loop import closed_loop
from binloc_ros.sim.scene import Utterance
from binloc_ros.sim.simulation import Simulation


def announced(robot, visitor, has_floor=True):
    """When, given a mark for each 200 ms in which either speaks."""
    interruptions, turns, events = Interruptions(), Turns(), []
    for step in range(5 * len(robot)):
        plays, speaks = (marks[step // 5] == "#" for marks in (robot, visitor))
        stamp_ns, ones = (step + 1) * 40_000_000, np.ones(1, np.float32)
        frames = Frames(
            np.array([stamp_ns]), np.zeros((1, 72)), ones, ones, ones, echo=plays * ones
        )
        talker = Talker(7, 0.5, 0.1, speaks, float(speaks), False, 2.6, 1.0)
        states = [TrackState(stamp_ns, 0.0, 7 if has_floor else None, (talker,))]
        interruptions.hear(frames)
        events += interruptions.push(states, turns.push(states))
    return [event.stamp_ns / 1e9 for event in events if event.kind == "interruption"]


def test_a_turn_during_the_robots_is_announced_once_and_at_once():
    assert announced("####.#######", "..###.##....") == [0.44]


def test_each_new_turn_is_announced():
    assert announced("############", ".#......##..") == [0.24, 1.64]


def test_an_answer_is_no_interruption():
    assert announced("####......", "....####..") == []


def test_someone_whom_the_robot_cuts_short_may_finish_but_not_go_on():
    assert announced("...#######", "#####.....") == []
    assert announced("...#######", "##########") == [1.24]


def test_someone_who_cannot_have_the_floor_does_not_interrupt():
    assert announced("########", "..####..", has_floor=False) == []


@pytest.mark.parametrize("separate", [False, True])
def test_where_words_are_wanted_the_head_turns_only_once_the_robot_has_stopped(separate):
    visit = talking_robot.scene()
    said = Utterance(np.tile(demo_speech("cards")[4], 2), talking_robot.VISITOR_S)
    visit = replace(visit, talkers=(replace(visit.talkers[0], speech=(said,)),), duration_s=10)
    played = closed_loop(Simulation(visit), Pipeline(separate=separate))
    turned_s = next(block.stamp_ns / 1e9 for block, update in played if update.command)
    assert (turned_s > visit.robot_voice.speech[0].end_s) == separate
