"""The monitor pairs frames with states, and puts diagnostics into words."""

import numpy as np
import pytest
from made_up import frames_from_ahead, state, talker

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.frames import HOP_NS
from binloc_ros.core.turn_event import TurnEvent
from binloc_ros.core.update import Update
from binloc_ros.display.monitor import Monitor
from binloc_ros.display.status import Status


def test_frames_wait_for_their_state_and_are_turned_into_the_fixed_frame():
    monitor = Monitor("test")
    monitor.add_frames(frames_from_ahead(np.arange(1, 13) * HOP_NS))
    for step, head_deg in (1, 0), (2, 45), (3, -90):
        monitor.add_state(state(step, head_deg))
        assert len(monitor.latest.rows) == 4
        assert np.degrees(AZIMUTHS[monitor.latest.intensity().argmax()]) == pytest.approx(head_deg)
    monitor.add_state(state(4, 0))
    assert not monitor.latest.intensity().any()


def test_time_runs_on_when_a_bag_starts_again():
    monitor, times = Monitor("test"), []
    monitor.watchers += (lambda moment: times.append((moment.time_s, len(moment.rows))),)
    for step in 1000, 1025, 1, 26:
        monitor.add_frames(frames_from_ahead((4 * step + np.arange(2)) * HOP_NS))
        monitor.add_state(state(step, 0))
    assert times == [(0, 1), (1, 2), (1, 1), (2, 2)]


def test_an_update_gives_the_levels_the_faults_and_the_interruptions():
    monitor, tone = Monitor("test"), np.sin(np.arange(640) * np.pi / 8)[:, None] * 2**0.5
    events = [TurnEvent(kind, 0, 7, None, 0.0, 0) for kind in ("turn_started", "interruption")]
    update = Update(states=[state(0, 0, talker(40))], events=events)
    update.findings = (Finding("dead", "The right ear is dead.", fatal=True),)
    monitor.follow(tone * [0.1, 0.001] + 0.5, update)
    assert monitor.levels_db == pytest.approx((-20, -60))
    assert monitor.statuses["localiser"][1:3] == ("error", "The right ear is dead.")
    assert [line for _, line in monitor.story] == [
        "talker 7 is at 40 degrees",
        "talker 7 interrupts the robot",
    ]


def test_diagnostics_that_are_new_to_the_viewer_are_put_into_words_too():
    values = [("tail_length_ms", "4.0"), ("lost_blocks", "3"), ("set ears.mount_deg to", "5")]
    status = Status("wheel_noise", "ok", "fine", values)
    assert status.title == "Wheel noise"
    assert status.details == [("tail length", "4.0 ms"), ("lost blocks", "3"), values[2]]
