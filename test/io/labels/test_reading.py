"""Label files, as people and their tools save them."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binloc_ros import BinlocError
from binloc_ros.io.labels import read_labels

TURNS = [(0.5, 2.25, "ada"), (2.0, 4.0, "bo")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("labels") / "labels.txt"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_labels(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "start_s,end_s,talker,azimuth_deg\n0.5,2.25,ada,30.5\n2,4,bo,-40",
        "\ufeffsep=;\r\nStart (s);End (s);Speaker;Bearing (°);\r\n"
        "0,5;2,25;Ada;30,5°;\r\n2;4;BO ;320;",
        "Meeting 3\n\nName\tAzimuth\tStart time\tEnd time\tNotes\n"
        "ada\t30.5\t.5\t2.25\tok\n\nbo\t-40\t2\t4",
        "id,speaker_id,onset_ms,duration,doa_rad\n1,ada,500,1750,0.53233\n2,bo,2000,2000,-0.69813",
        "from,to,who,head_deg,source_azimuth_deg\n0.5,2.25,ada,0,30.5\n4,5,,0,\n2,4,bo,9,-40\nEnd,",
    ],
)
def test_ordinary_tables_read_alike(read, text):
    (labels,) = read(text).values()
    assert labels.turns == TURNS
    assert labels.bearings[:, :2].tolist() == [list(turn[:2]) for turn in TURNS]
    assert np.degrees(labels.bearings[:, 2]) % 360 == pytest.approx([30.5, 320], abs=0.01)


@pytest.mark.parametrize(
    "text",
    [
        "SPEAKER a 1 0.5 1.75 <NA> <NA> ada <NA> <NA>\nSPEAKER a 1 2 2 <NA> <NA> bo <NA> <NA>",
        ";; by Ada\r\nSPKR-INFO a 1 <NA> <NA> <NA> unknown ada <NA>\r\n\r\n"
        "SPEAKER\ta\t1\t0,5\t1,75\t<NA>\t<NA>\tada\t<NA>\r\n SPEAKER a 1  2 2 <NA> <NA> bo 0.9",
        "0.500000\t2.250000\tada\n\\\t100.000000\t900.000000\n2,000000\t4,000000\tbo\n",
        "start,end,speaker\n0.5,2.25,ada\n2,4,bo",
    ],
)
def test_turns_without_bearings_read_alike(read, text):
    assert list(read(text).values()) == [(TURNS, None, None)]


def test_frames_join_into_turns_in_a_table_as_in_truth_jsonl(read):
    moments = [(step / 25, 10 < step <= 20 or step > 22) for step in range(30)]
    talkers = [[{"name": "ada", "azimuth_deg": 30, "speaking": on}] for _, on in moments]
    lines = (json.dumps({"time_s": t / 25, "talkers": each}) for t, each in enumerate(talkers))
    texts = [
        "\n".join(lines),
        "time_s,name,azimuth_deg\n" + "".join(f"{t},ada,30\n" for t, on in moments[::-1] if on),
        "time_s,name,azimuth_deg,speaking\n" + "".join(f"{t},ada,30,{on}\n" for t, on in moments),
    ]
    for text in texts:
        (labels,) = read(text).values()
        assert labels.turns == [(0.4, 0.8, "ada"), (0.88, 1.16, "ada")]
        assert labels.labelled is None


def test_sparse_moments_say_nothing_of_the_time_between_them(read):
    (labels,) = read("time_s,azimuth_deg\n2.5,30\n4,\n6,-40").values()
    assert labels.labelled.tolist() == [[2.46, 2.5], [3.96, 4], [5.96, 6]]
    assert labels.turns is None and len(labels.bearings) == 2


def test_recordings_are_named_as_track_names_them(read):
    files = "C:\\takes\\first one.WAV", "a/audio.wav", "b/audio.wav", "2024.01.05"
    text = "File name,start_s,end_s,talker\n" + "".join(f"{file},0,1,1\n" for file in files)
    assert list(read(text)) == ["first_one", "a_audio", "b_audio", "2024.01.05"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,30", "no line names its columns"),
        ("0.5\t1.5\t30", "no line names its columns"),
        ("start,end,azimuth\n0,1,0.5", "'azimuth' is ambiguous"),
        ("start,end,azimuth_deg\n500,2250,30", "'start' is ambiguous"),
        ("start_s,end_s,azimuth_rad\n0,1,30", "line 2 has an azimuth of more than a full turn"),
        ("start_s,end_s,azimuth_deg,bearing_rad,doa\n0,1,30,1,\n2,1,30,1,", "line 3 ends before"),
        ("start_s,end_s,bearing_deg,doa_deg\n0,1,30,1", "could each be"),
        ("start_s,end_s,azimuth_deg\n#N/A,1,30", "line 2 has no start_s"),
        ("start_s,end_s,azimuth_deg\n0,,30", "line 2 has no end_s"),
        ("start_s,end_s,azimuth_deg\n1:05,1:09,30", "give seconds"),
        ("start_s,end_s,azimuth_deg\n1700000000,1700000001,30", "not timed from the first sample"),
        ("start_s,end_s,talker,azimuth_deg\n0,1,ada,30\n2,3,,30", "line 3 has no name"),
        ("start_s,end_s,talker,azimuth_deg\n0,1,ada,30\n2,3,bo,", "line 3 has no azimuth"),
        ("SPEAKER a 1 0 1 <NA> <NA> Ada Byron <NA> <NA>", "names have no spaces"),
        ("SPEAKER a 1 0 -1 <NA> <NA> ada <NA> <NA>", "line 1: '-1' is not a time"),
        ('{"time_s": 0, "talkers": []}\n{"time_s": 0.04, "talk', "line 2 is not one object"),
        ('{"time_s": NaN, "talkers": []}', "line 1: nan"),
        ('{"time_s": 1, "talkers": []}\n{"time_s": 0, "talkers": []}', "keep one run"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(BinlocError, match=cause):
        read(text)


def test_other_encodings_keep_names_apart_or_are_refused(read):
    text = "start_s,end_s,talker\n0,1,Zoë\n1,2,Zoé"
    assert len({turn.name for turn in read(text, "cp1252")["labels"].turns}) == 2
    with pytest.raises(BinlocError, match="UTF-8"):
        read(text, "utf-16")


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.sampled_from(["start_s,end_s,talker,azimuth_deg\n", "time_s,azimuth_deg,file\n", '{"', ""]),
    st.lists(
        st.sampled_from([*'019.,,;-"\n\n\t #}', "nan", "1,2,3", "SPEAKER <NA> "]), max_size=25
    ),
)
def test_any_text_gives_sound_labels_or_a_message(read, start, pieces):
    try:
        recordings = read(start + "".join(pieces))
    except BinlocError as error:
        assert "labels.txt" in str(error)
    else:
        for labels in recordings.values():
            assert np.isfinite(labels.span_s or 0).all()
