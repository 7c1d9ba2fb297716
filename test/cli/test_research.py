"""Folders of recordings, other tools' formats, scores, and the call for a notebook."""

import csv
import os
import re
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile

import binloc_ros

ROOT = Path(__file__).parents[2]
FORMATS = {"table": "txt", "json": "jsonl", "csv": "csv", "rttm": "rttm", "audacity": "txt"}
LOGS = "--head-angles", "{folder}/{stem}.csv"


@pytest.fixture
def folder(take, tmp_path, monkeypatch):
    """Two good recordings with their logs, a silent one, and a broken one that comes first."""
    monkeypatch.chdir(tmp_path)
    Path("takes").mkdir()
    for name in ("=sum(1)", "my take"):
        Path(f"takes/{name}.wav").symlink_to(take / "audio.wav")
    soundfile.write("takes/quiet.flac", np.random.default_rng(0).normal(0, 1e-3, (16000, 2)), 16000)
    Path("takes/0.wav").write_text("not audio")
    for path in list(Path("takes").iterdir()):
        path.with_suffix(".csv").symlink_to(take / "head_angles.csv")
    return Path("takes")


def result_of(binloc, take, out, form):
    log = "--head-angles", take / "head_angles.csv"
    assert binloc("track", take / "audio.wav", *log, "--format", form, "--out", out).status == 0
    return out / f"audio.{FORMATS[form]}"


def test_a_folder_is_tracked_past_a_bad_file_into_a_result_for_each(binloc, folder):
    outcome = binloc("track", folder, *LOGS, "--format", "rttm", "--out", "out")
    assert outcome.status == 1
    assert re.search(r"takes/0\.wav.*\n(.*\n)*binloc: 1 of 4 recordings failed\n$", outcome.err)
    results = {path.name: path.read_text() for path in Path("out").glob("[!.]*")}
    assert outcome.out.splitlines() == [f"out/{name}" for name in sorted(results)]
    assert sorted(results) == ["=sum(1).rttm", "my take.rttm", "quiet.rttm"]
    assert results["my take.rttm"] == results["=sum(1).rttm"].replace("=sum(1)", "my_take") != ""

    Path("all.rttm").write_text(
        "".join(results.values()) + "SPEAKER quiet 1 0 1 <NA> <NA> ada <NA> <NA>\n"
    )
    *each, total = binloc("score", "out", "--truth", "all.rttm", "--json").records
    assert {x["recording"]: x["der"] for x in each} == {"=sum(1)": 0, "my_take": 0, "quiet": 1}
    assert total["der"] == pytest.approx(1 / total["speech_s"], abs=1e-5)


def test_several_recordings_share_one_csv_whose_names_stay_text(binloc, folder, monkeypatch):
    monkeypatch.chdir(folder)
    outcome = binloc("track", ".", *LOGS, "--format", "csv", "--plot", "../{name}.svg")
    rows = list(csv.DictReader(outcome.out.splitlines()))
    assert [row["file"] for row in rows] == ["./=sum(1).wav"] * 2 + ["my take.wav"] * 2
    assert float(rows[0]["azimuth_deg"]) == pytest.approx(-140, abs=8)
    assert len(list(Path("..").glob("*.svg"))) == 3


def test_a_warning_in_a_batch_names_its_recording(binloc, folder, caplog):
    Path("takes/quiet.csv").unlink()
    Path("takes/quiet.csv").write_text("time_s,head_deg\n0,-1.2\n1,1.3")
    outcome = binloc("track", "takes/quiet.flac", "absent.wav", *LOGS, "--json")
    assert outcome.out.startswith('{"file": "takes/quiet.flac", "time_s"')
    assert "takes/quiet.flac: the head" in caplog.text and "absent.wav" in outcome.err


def test_only_a_recordings_own_earlier_result_is_replaced(binloc, folder):
    words = "track", "takes/quiet.flac", "--format", "csv", "--out"
    assert "will not replace" in binloc(*words, "takes").err
    assert Path("takes/quiet.csv").is_symlink()
    assert [binloc(*words, "out").status for _ in range(2)] == [0, 0]
    os.link("takes/quiet.flac", "quiet.flac")
    assert "it is the result of track" in binloc("track", "quiet.flac", *words[2:], "out").err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("track takes --head-angles takes/0.csv", "each recording needs its own --head-angles"),
        ("track takes --plot all.png", "each recording needs its own --plot"),
        ("track takes --format audacity", "add --out"),
        ("track takes --format csv --json", "either"),
        ("track takes --model absent.npz", "absent.npz"),
        ("track takes --out takes/0.wav", "cannot write"),
        ("track empty", "no audio files and no bags"),
        ("score names.csv --truth bearings.csv", "the truth has only bearings"),
        ("score names.csv --truth nobody.rttm", "nobody speaks"),
        ("score names.csv --truth absent.rttm", "absent.rttm"),
        ("score names.csv --truth two.csv", "the result is for names, but the truth is for a, b"),
        ("score takes/quiet.flac --truth names.csv", "not UTF-8 text"),
        ("score names.csv --truth names.csv --collar nan", "--collar"),
    ],
)
def test_what_cannot_work_is_refused_once(binloc, folder, words, cause):
    Path("empty").mkdir()
    Path("nobody.rttm").touch()
    Path("names.csv").write_text("start_s,end_s,talker\n0,1,ada")
    Path("two.csv").write_text("file,start_s,end_s,talker\na,0,1,ada\nb,0,1,ada")
    Path("bearings.csv").write_text("start_s,end_s,azimuth_deg\n0,1,30")
    status, out, err = binloc(*words.split())
    assert (status, out, err.count("\n")) == (1, "", 1) and cause in err


def test_every_format_of_a_result_has_the_same_diarisation_error(binloc, take, tmp_path):
    scores = {}
    for form in FORMATS:
        result = result_of(binloc, take, tmp_path / form, form)
        (scores[form],) = binloc("score", result, "--truth", take / "truth.jsonl", "--json").records
    assert 0 < scores["json"]["der"] < 0.3
    assert [x["der"] for x in scores.values()] == pytest.approx(
        [scores["json"]["der"]] * 5, abs=0.005
    )
    assert "f1" not in scores["rttm"]
    (itself,) = binloc(
        "score", take / "truth.jsonl", "--truth", take / "truth.jsonl", "--json"
    ).records
    assert (itself["mean_error_deg"], itself["f1"], itself["der"]) == (0, 1, 0)


def test_bearings_are_scored_and_a_mirrored_convention_is_pointed_out(binloc, tmp_path, caplog):
    result, truth = tmp_path / "chunks.jsonl", tmp_path / "truth.csv"
    result.write_text('{"start_s": 0, "end_s": 2, "azimuth_deg": [34, -130]}')
    truth.write_text("start_s,end_s,azimuth_deg\n0,2,30\n0,2,-50")
    assert re.search(r"F1 within 10 degrees +0.500", binloc("score", result, "--truth", truth).out)
    (lateral,) = binloc("score", result, "--truth", truth, "--lateral", "--json").records
    assert (lateral["mean_error_deg"], lateral["f1"], caplog.text) == (2, 1, "")
    truth.write_text("start_s,end_s,azimuth_deg\n0,2,330\n0,2,130")
    assert binloc("score", result, "--truth", truth, "--json").records[0]["f1"] == 0
    assert "left must be positive" in caplog.text


@pytest.mark.pyannote
@pytest.mark.filterwarnings("ignore:'uem' was approximated")
def test_pyannote_reads_the_rttm_and_gives_the_same_error(binloc, take, tmp_path):
    from pyannote.database.util import load_rttm
    from pyannote.metrics.diarization import DiarizationErrorRate

    result, truth = result_of(binloc, take, tmp_path, "rttm"), tmp_path / "truth.rttm"
    lines = "0.2 2.7 <NA> <NA> ada", "2.5 1 <NA> <NA> bo", "4.1 3.4 <NA> <NA> ada"
    truth.write_text("".join(f"SPEAKER audio 1 {line} <NA> <NA>\n" for line in lines))
    theirs = DiarizationErrorRate(collar=0.25)(
        load_rttm(truth)["audio"], load_rttm(result)["audio"]
    )
    (ours,) = binloc("score", result, "--truth", truth, "--collar", 0.25, "--json").records
    assert 0.2 < ours["der"] == pytest.approx(theirs, abs=1e-6)


def test_the_call_for_a_notebook_gives_what_the_command_does(binloc, take):
    log = take / "head_angles.csv"
    result = binloc_ros.track(take / "audio.wav", head_angles=log)
    records = binloc("track", take / "audio.wav", "--head-angles", log, "--json").records
    assert result.time_s == pytest.approx([record["time_s"] for record in records], abs=1e-3)
    assert result.current.tolist() == [
        -1 if x["current"] is None else x["current"] for x in records
    ]
    assert result.speaking.shape == (len(records), len(result.ids))
    for row, record in enumerate(records):
        columns = np.flatnonzero(~np.isnan(result.azimuth_deg[row]))
        for column, talker in zip(columns, record["talkers"], strict=True):
            assert result.azimuth_deg[row, column] == pytest.approx(talker["azimuth_deg"], abs=0.06)
            assert result.speaking[row, column] == talker["speaking"]
            assert np.isnan(result.mirror_deg[row, column]) != talker["side_open"]
    assert [turn.talker for turn in result.turns] == result.ids.tolist()
    assert result._repr_png_().startswith(b"\x89PNG")


def test_a_recording_with_nobody_in_it_has_empty_arrays(folder):
    result = binloc_ros.track("takes/quiet.flac")
    assert (result.azimuth_deg.shape[1], result.turns) == (0, [])


def test_the_version_is_the_packages(binloc):
    version = ElementTree.parse(ROOT / "package.xml").findtext("version")
    assert binloc("--version") == (0, f"binloc {version}\n", "")
    assert binloc_ros.__version__ == version


def test_the_manuals_examples_run(binloc, take, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(take, "demo", ignore=shutil.ignore_patterns("bag"))
    page = (ROOT / "docs/research.md").read_text(encoding="utf-8")
    commands = re.findall(r"^binloc ((?:track|score) .*)", page, re.MULTILINE)
    assert [binloc(*shlex.split(command)).status for command in commands] == [0, 0, 0]
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert Path("tracks.png").exists()
