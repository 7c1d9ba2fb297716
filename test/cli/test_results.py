"""What the commands print and draw."""

import json
import os

import numpy as np
import pytest
import soundfile
from matplotlib.image import imread

from binloc_ros.evaluation.separation.scores import sdr_db
from binloc_ros.io.scene import load_scene
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise


def with_log(take):
    return take / "audio.wav", "--head-angles", take / "head_angles.csv"


def speaker_at(records, time_s):
    record = min(records, key=lambda record: abs(record["time_s"] - time_s))
    return next(talker for talker in record["talkers"] if talker["id"] == record["current"])


def is_a_picture(path):
    pixels = imread(path)[..., :3]
    return pixels.shape[1] > 1000 and (np.ptp(pixels, axis=-1) > 0.5).sum() > 100


def test_localise_gives_a_line_per_chunk_and_nothing_where_nobody_speaks(binloc, take):
    records = binloc("localise", *with_log(take), "--json", "--chunk", 1, "--talkers", 1).records
    assert [list(record) for record in records] == [["start_s", "end_s", "azimuth_deg"]] * 8
    assert [record["start_s"] for record in records] == list(range(8))
    assert records[-1]["end_s"] == pytest.approx(soundfile.info(take / "audio.wav").duration)
    assert records[1]["azimuth_deg"] == pytest.approx([-140], abs=8)
    assert records[3]["azimuth_deg"] == []


def test_localise_finds_two_talkers_in_chosen_channels_at_another_rate(binloc, tmp_path):
    first, second = (demo_speech()[index][:40_000] for index in (0, 9))
    ears = spatialise(demo_head(), first, 0.7) + spatialise(demo_head(), second, -0.35)
    channels = np.zeros((120_000, 6))
    channels[:, [4, 2]] = ears.repeat(3, axis=0) / 4
    soundfile.write(tmp_path / "six.flac", channels, 48_000)
    options = "--channels", "4,2", "--talkers", 2, "--chunk", 2.5, "--json"
    (record,) = binloc("localise", tmp_path / "six.flac", *options).records
    assert sorted(np.sin(np.radians(record["azimuth_deg"]))) == pytest.approx(
        [-0.34, 0.64], abs=0.1
    )


@pytest.mark.data
def test_localise_finds_both_talkers_that_dietz_rendered(binloc, data):
    file = data / "as_published" / "amt_rendered_two_speakers.flac"
    (record,) = binloc("localise", file, "--talkers", 2, "--chunk", 3, "--json").records
    assert sorted(record["azimuth_deg"]) == pytest.approx([-30, 30], abs=7)


def test_track_follows_both_talkers_in_the_fixed_frame(binloc, take):
    records = binloc("track", *with_log(take), "--json").records
    times = [record["time_s"] for record in records]
    assert times[0] <= 0.04 and times[-1] > 7.6 and np.diff(times).max() < 0.0401
    assert list(records[0]) == ["time_s", "head_deg", "current", "talkers"]
    assert (records[0]["current"], records[0]["talkers"]) == (None, [])
    assert records[-1]["head_deg"] == pytest.approx(40, abs=1)
    behind, left = speaker_at(records, 2.6), speaker_at(records, 6.5)
    assert list(behind) == ["id", "azimuth_deg", "sigma_deg", "speaking", "side_open", "position"]
    assert behind["azimuth_deg"] == pytest.approx(-140, abs=8)
    assert left["id"] != behind["id"]
    sides = left["azimuth_deg"], left.get("mirror_deg", np.inf)
    assert min(abs(side - 70) for side in sides) < 8


def test_a_bag_gives_what_its_files_give(binloc, take):
    files = binloc("track", *with_log(take), "--json").records
    bag = binloc("track", take / "bag", "--json").records
    assert [record["time_s"] for record in bag] == [record["time_s"] for record in files]
    assert speaker_at(bag, 2.6) == pytest.approx(speaker_at(files, 2.6), abs=1)


def test_a_log_with_only_the_corners_of_the_path_is_enough(binloc, take, tmp_path):
    (tmp_path / "log.csv").write_text("time_s,head_deg\n0,0\n1,0\n1.5,40\n8,40\n")
    outcome = binloc("track", take / "audio.wav", "--head-angles", tmp_path / "log.csv", "--json")
    assert speaker_at(outcome.records, 2.6)["azimuth_deg"] == pytest.approx(-140, abs=8)


def test_an_ignored_sector_is_tracked_but_never_has_the_floor(binloc, take):
    records = binloc("track", *with_log(take), "--json", "--ignore=-10:-5,40:100").records
    assert len(records[-1]["talkers"]) == 2
    assert {record["current"] for record in records} == {None, 0}


@pytest.mark.parametrize("seats", [["--seats", "-140,0,70"], ["--seats=-140,0,70"]])
def test_seats_may_be_negative_and_are_numbered_as_given(binloc, take, seats):
    records = binloc("track", *with_log(take), *seats, "--json").records
    assert (speaker_at(records, 2.6)["id"], speaker_at(records, 6.5)["id"]) == (0, 2)


def test_the_table_has_a_row_for_each_stretch_of_speech(binloc, take):
    heading, *rows = binloc("track", *with_log(take)).out.splitlines()
    assert heading.split() == ["start_s", "end_s", "talker", "azimuth_deg", "sigma_deg"]
    spans = np.array([row.split()[:2] for row in rows], float)
    assert spans == pytest.approx(np.array([[0.2, 2.8], [4.1, 7.2]]), abs=0.5)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("command", ["localise", "track"])
def test_a_plot_is_drawn_whatever_the_file_is_called(binloc, take, tmp_path, command):
    odd = tmp_path / ("$\\nonsense{$ [bold] 会议 " + os.fsdecode("café.wav".encode("latin-1")))
    odd.symlink_to(take / "audio.wav")
    assert binloc(command, odd, "--plot", tmp_path / "new" / "plot.png").status == 0
    assert is_a_picture(tmp_path / "new" / "plot.png")


def test_simulate_writes_the_truth_beside_the_audio(take):
    records = [json.loads(line) for line in (take / "truth.jsonl").read_text().splitlines()]
    assert records[50] == {
        "time_s": 2.0,
        "head_deg": 40.0,
        "talkers": [
            {"name": "behind", "azimuth_deg": -140.0, "speaking": True},
            {"name": "left", "azimuth_deg": 70.0, "speaking": False},
        ],
    }


def test_simulate_lets_a_policy_turn_the_head(binloc, tmp_path):
    options = "--policy", "face", "--duration", 5, "--json", "--plot", tmp_path / "plot.png"
    (paths,) = binloc("simulate", "demo", "--out", tmp_path, *options).records
    assert soundfile.info(paths["audio"]).duration == 5
    assert np.loadtxt(paths["head_angles"], delimiter=",", skiprows=1)[-1, 1] > 120
    assert is_a_picture(paths["plot"])


def test_the_demo_finds_and_faces_every_talker(binloc, tmp_path):
    records = binloc("demo", "--out", tmp_path, "--json").records
    first = next(record["talkers"][0] for record in records if record["talkers"])
    assert first["side_open"]
    moments = {5.0: 135, 8.9: 35, 11.4: -85, 19.0: 135}
    for time_s, azimuth in moments.items():
        assert speaker_at(records, time_s)["azimuth_deg"] == pytest.approx(azimuth, abs=10)
        assert records[round(time_s * 25)]["head_deg"] == pytest.approx(azimuth, abs=15)
    assert speaker_at(records, 19.0)["id"] == speaker_at(records, 5.0)["id"]
    assert len(records[-1]["talkers"]) == 3
    assert soundfile.info(tmp_path / "audio.wav").duration == 24
    assert is_a_picture(tmp_path / "demo.png")

    # At the end two talk at once, and each is in a file of their own.
    at_once = slice(20 * 16_000, None)
    heard = [soundfile.read(tmp_path / f"talker_{id}.wav")[0][at_once] for id in (1, 2)]
    ears = soundfile.read(tmp_path / "audio.wav")[0][at_once].T
    for talker, own in zip(load_scene("demo").talkers[1:], heard, strict=True):
        said = talker.speech[-1]
        dry = np.pad(said.sound, (round(said.start_s * 16_000), 24 * 16_000))[: 24 * 16_000][
            at_once
        ]
        assert sdr_db(dry, own) > max(sdr_db(dry, ear) for ear in ears) + 3
