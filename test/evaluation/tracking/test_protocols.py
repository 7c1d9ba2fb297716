"""The tracking protocols in their quick form."""

import numpy as np
import pytest

from binloc_ros.evaluation.protocols import PROTOCOLS
from binloc_ros.evaluation.study import MissingDataError, Study
from binloc_ros.io.audio import write_audio
from binloc_ros.sim.bundled import SPEECH, demo_head


class BundledStudy(Study):
    @property
    def heads(self):
        return {"kemar": demo_head()}

    rooms = heads


@pytest.fixture
def study(tmp_path):
    write_audio(tmp_path / "hiss.wav", np.random.default_rng(0).uniform(-0.5, 0.5, 30_000))
    sources = {"speech_folder": SPEECH, "noise_folder": tmp_path, "sound_folder": tmp_path}
    return BundledStudy(model_names=["default"], quick=True, jobs=1, **sources)


def rows(study, protocol):
    return PROTOCOLS[protocol](study).tables[0].records()


def test_the_room_filter_bears_head_noise_that_the_papers_does_not(study, tmp_path):
    report = PROTOCOLS["meeting"](study)
    paper, room = report.tables[0].records()
    # The paper's 15%, and twice the standard deviation of one meeting as short as this.
    assert paper["0"] < 15 + 2 * 5
    assert room["0"] < 8
    assert room["50"] < paper["50"] / 2
    report.save(tmp_path, "meeting", {})
    assert len(list(tmp_path.glob("meeting_*.png"))) == 2


def test_every_policy_but_off_settles_a_newcomers_side(study):
    settled = {row["Policy"]: row["Side settled (%)"] for row in rows(study, "newcomer")}
    assert settled["resolve"] == settled["face"] == 100
    assert settled["off"] < settled["random"]


def test_a_conversation_an_overlap_and_a_walk_are_followed_and_noise_is_not(study):
    assert rows(study, "conversation")[0]["Speaker within 10 degrees (%)"] > 80
    assert rows(study, "overlap")[0]["All"] > 0.7
    assert rows(study, "walking")[0]["Mean error (degrees)"] < 10
    assert rows(study, "nobody")[0]["All"] == [0, 0]


def test_a_visitor_is_faced_over_a_television_and_so_is_a_soft_partner(study):
    visits, dialogues = (table.records()[0] for table in PROTOCOLS["television"](study).tables)
    assert visits["From 2 s after their first word (%)"] > 80
    assert dialogues["The softer one's turns that are faced (%)"] > 80


@pytest.mark.parametrize("protocol", ["meeting", "walking"])
def test_a_study_without_a_head_or_a_room_says_what_is_missing(protocol):
    with pytest.raises(MissingDataError, match="measured"):
        PROTOCOLS[protocol](Study(speech_folder=SPEECH))


@pytest.mark.data
def test_the_meeting_in_a_measured_room_is_diarised_as_well_as_ever(data):
    _, room = rows(Study(data, "dev", ["default"], quick=True, jobs=1), "meeting")
    assert room["0"] < 9
    assert room["50"] < 18


def test_the_protocols_of_a_home_find_their_talkers(study):
    assert rows(study, "sounds")[0]["That talker is found after (ms, median)"] < 1000
    assert rows(study, "wall")[0]["In the worst case"] > 85
    assert rows(study, "two-at-once")[0]["6 dB under"][0] == 100


def test_driving_past_a_faced_talker_gives_their_range(study):
    assert rows(study, "driving")[-1]["Within 25%"] == 100


def test_sigmas_cover_the_errors_and_settled_sides_are_right(study):
    report = PROTOCOLS["reliability"](study)
    (row,) = report.tables[0].records()
    assert row["Within two (%)"] > 90 and row["Median sigma (degrees)"] < 8
    assert row["Right once settled (%)"] > 95
    assert list(report.figures) == ["reliability"]
