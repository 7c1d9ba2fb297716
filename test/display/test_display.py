"""The lines and the timeline say what the tracker said."""

import json

import numpy as np
import pytest
from made_up import frames_from_ahead, state, talker

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.frames import HOP_NS
from binloc_ros.display.lines import state_json
from binloc_ros.display.plot import Timeline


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
