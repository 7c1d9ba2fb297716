"""The compass, the words and the timeline say what the tracker said."""

import json
from math import radians

import numpy as np
import pytest
from rich.console import Console

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.frames import HOP_NS, Frames
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.display.compass import Compass
from binloc_ros.display.lines import state_json
from binloc_ros.display.plot import Timeline


def talker(degrees, id=7, side_open=False):
    return Talker(id, radians(degrees), 0.03, True, 1.0, side_open, radians(180 - degrees), 0.6)


def state(step, head_deg, *talkers):
    return TrackState(
        step * 4 * HOP_NS, radians(head_deg), talkers[0].id if talkers else None, talkers
    )


def frames_from_ahead(stamp_ns):
    ones = np.ones(len(stamp_ns), np.float32)
    return Frames(stamp_ns, ones[:, None] * np.isclose(AZIMUTHS, 0), ones, ones, ones)


@pytest.mark.parametrize(
    ("degrees", "row", "column"), [(0, 1, 19), (90, 8, 5), (180, 15, 19), (-90, 8, 33)]
)
def test_the_compass_has_ahead_at_the_top_and_left_on_the_left(degrees, row, column):
    compass, console = Compass(quiet=True), Console(width=80, color_system=None)
    compass.show(state(0, 0, talker(degrees)))
    with console.capture() as screen:
        console.print(compass.render())
    lines = screen.get().splitlines()
    assert lines[row][column] == "7"
    assert len(lines) < 24


def test_off_a_terminal_the_compass_tells_the_story_in_lines(capsys):
    states = [state(0, 0), state(1, 0, talker(40, side_open=True))]
    states += [state(step, min(10 * step, 140), talker(140)) for step in range(2, 20)]
    with Compass() as compass:
        for each in [*states, state(20, 140)]:
            compass.show(each)
    assert [line.split(" s  ")[1] for line in capsys.readouterr().out.splitlines()] == [
        "talker 7 is heard at 40 or 140 degrees: in front or behind?",
        "talker 7 is at 140 degrees",
        "the head faces talker 7",
        "talker 7 is forgotten",
    ]


def test_an_open_side_names_the_other_direction():
    record = json.loads(state_json(state(31, 372, talker(-41.5, side_open=True))))
    assert (record["time_s"], record["head_deg"], record["current"]) == (1.24, 12.0, 7)
    assert record["talkers"][0]["side_open"] is True
    assert record["talkers"][0]["mirror_deg"] == -138.5


def test_a_long_run_fits_the_timeline_and_is_drawn_in_the_fixed_frame():
    timeline = Timeline()
    for second in range(0, 600, 10):
        timeline.add_frames(frames_from_ahead((second * 100 + np.arange(1000)) * HOP_NS))
        timeline.add_states(state(second * 25 + step, 45) for step in range(0, 250, 10))
    intensity = timeline.intensity()
    assert 2048 <= len(intensity) <= 4096 and len(timeline.states) <= 4096
    assert np.degrees(AZIMUTHS[intensity.argmax(1)]) == pytest.approx(45)
    assert timeline.time_s([len(intensity) - 1]) == pytest.approx([600], abs=1)


def test_a_run_in_which_nothing_was_heard_can_still_be_drawn(tmp_path):
    Timeline().save(tmp_path / "plot.png", from_above=True)
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
