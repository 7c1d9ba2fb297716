"""One sweep teaches the model a head, and a bad sweep teaches it nothing."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from takes import SHAKE, SWEEP, as_input, record

from binloc_ros import BinlocError, EarSettings, Localiser
from binloc_ros.cli.main import main
from binloc_ros.core.angles import lateral
from binloc_ros.io.audio import write_audio
from binloc_ros.io.bags import write_bag
from binloc_ros.io.events import AudioBlock, HeadAngles, Recording
from binloc_ros.io.models import load_model, save_model
from binloc_ros.sim.bundled import demo_speech
from binloc_ros.sim.render import spatialise
from binloc_ros.training.calibration.calibrate import calibrate
from binloc_ros.training.heads import sphere_head

MODEL = load_model()
FAULTS = {"mount_deg": 10, "right_gain_db": -6, "right_delay_s": 100e-6, "invert_right": True}
SMALL_HEAD = sphere_head(0.07)


def sweep(azimuth=0, neck=SWEEP, **options):
    return record(azimuth, neck, 24, **options)


@pytest.fixture(scope="module")
def faulty():
    return sweep(**FAULTS)


@pytest.fixture(scope="module")
def mended(faulty):
    return calibrate(faulty, MODEL, source=0.0)


@pytest.fixture(scope="module")
def small():
    return calibrate(sweep(15, head=SMALL_HEAD), MODEL)


def lateral_error_deg(model, head, azimuth_deg):
    azimuth = np.radians(azimuth_deg)
    frames = Localiser(model).push(spatialise(head, demo_speech()[1][:24000], azimuth))
    (heard,) = model.model.directions(frames, np.zeros(len(frames)), 1)
    return np.degrees(abs(lateral(heard) - lateral(azimuth)))


def test_gain_delay_polarity_mounting_and_size_are_recovered(mended):
    ears = mended.best.model.ears
    assert ears.invert_right
    assert ears.right_gain_db == pytest.approx(6, abs=1)
    assert ears.right_delay_s == pytest.approx(-100e-6, abs=35e-6)
    assert ears.mount_deg == pytest.approx(10, abs=4)
    assert mended.geometry.width_m == pytest.approx(0.18, abs=0.015)
    assert mended.candidates[0].score.accuracy < 0.4 < 0.75 < mended.best.score.accuracy


def test_a_healthy_head_gets_no_delay_and_hardly_any_other_correction():
    ears = calibrate(sweep(-20), MODEL, np.radians(-20)).ears
    assert ears.right_delay_s == 0 and abs(ears.right_gain_db) < 1 and abs(ears.mount_deg) < 2


def test_the_talkers_direction_is_estimated_if_it_is_not_given(small):
    assert np.degrees(small.source) == pytest.approx(15, abs=3)
    assert small.ears.mount_deg == 0
    assert small.geometry.width_m == pytest.approx(0.07, abs=0.015)


def test_a_small_head_hears_all_round_once_calibrated(small):
    assert lateral_error_deg(MODEL, SMALL_HEAD, 50) > 15
    for azimuth_deg in (-140, -60, -20, 50, 125, 170):
        assert lateral_error_deg(small.best.model, SMALL_HEAD, azimuth_deg) < 8
    assert lateral_error_deg(small.best.model, SMALL_HEAD, 90) < 20


def test_a_head_with_no_pinnae_leaves_front_and_back_open(small):
    frames = Localiser(small.best.model).push(spatialise(SMALL_HEAD, demo_speech()[1], 0.5))
    ahead = np.cos(frames.azimuth).round(3)
    front, rear = (frames.intensity[:, side * ahead > 0].sum() for side in (1, -1))
    assert front == pytest.approx(rear, rel=0.01)


def test_a_calibrated_model_still_ignores_noise(small):
    noise = np.random.default_rng(0).normal(size=48000).astype(np.float32)
    frames = Localiser(small.best.model).push(spatialise(SMALL_HEAD, noise, 0.5))
    assert frames.activity[30:].mean() < 0.1


def test_two_microphones_in_the_open_can_be_calibrated():
    bare = sphere_head(0.14, shadow=0)
    model = calibrate(sweep(head=bare), MODEL, 0.0).best.model
    assert max(lateral_error_deg(model, bare, azimuth) for azimuth in (-50, 30, 140)) < 8


def test_late_readings_are_allowed_for_and_reported_but_not_stored(faulty, mended, caplog):
    result = calibrate(replace(faulty, neck_time_s=faulty.neck_time_s + 0.3), MODEL, 0.0)
    assert "latency_s" in caplog.text and result.ears.latency_s == 0
    assert result.ears.mount_deg == pytest.approx(mended.ears.mount_deg, abs=1)


def test_a_reversed_encoder_is_refused_until_it_is_declared(faulty, mended):
    take = replace(faulty, neck=-faulty.neck)
    with pytest.raises(BinlocError, match=r"--swap.*--reverse-neck"):
        calibrate(take, MODEL, 0.0)
    ears = calibrate(take, replace(MODEL, ears=EarSettings(reverse_neck=True)), 0.0).ears
    assert ears == replace(mended.ears, reverse_neck=True)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: record(0, SHAKE), "too short"),
        (lambda: sweep(neck=((0, -20), (24, 20))), "too narrow"),
        (lambda: sweep(noise_db=-25), "too noisy"),
        (lambda: sweep(dead_ear="left"), "dead"),
        (lambda: sweep(clip_db=-22), "Clipping"),
        (lambda: sweep(drift_ppm=30), "own clock"),
        (lambda: sweep(85), "middle of the sweep"),
        (lambda: sweep(walk=((0, -70), (7, 70), (13, -70), (24, 70))), "does not follow"),
        (lambda: replace(sweep(), neck=np.empty(0)), "needs head angles"),
    ],
)
def test_a_sweep_that_would_give_a_wrong_model_is_refused(make, cause):
    with pytest.raises(BinlocError, match=cause):
        calibrate(make(), MODEL)


def test_the_command_takes_a_bag_and_its_model_mends_the_bearings(faulty, tmp_path, capsys):
    readings = HeadAngles((faulty.neck_time_s * 1e9).astype(np.int64), faulty.neck)
    blocks = [AudioBlock(n * 10**9, block) for n, block in enumerate(np.split(faulty.samples, 24))]
    write_bag(tmp_path / "sweep", Recording(16000, iter([readings, *blocks])))
    model = str(tmp_path / "robot.npz")
    assert main(["calibrate", str(tmp_path / "sweep"), "--source-azimuth=0", "--out", model]) == 0
    assert "before" in capsys.readouterr().out
    assert (tmp_path / "robot.png").read_bytes().startswith(b"\x89PNG")

    words = as_input(record(-35, ((1, 0), (2, -30)), 5, **FAULTS), tmp_path)
    assert main(["track", *words, "--model", model, "--json"]) == 0
    last = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert [talker["azimuth_deg"] for talker in last["talkers"]] == [pytest.approx(-35, abs=4)]


def test_a_good_model_is_never_replaced_by_a_worse_one(small, tmp_path, capsys):
    out = tmp_path / "robot.npz"
    save_model(out, small.best.model)
    before = out.stat().st_ino
    words = [*as_input(small.sweep.take, tmp_path), "--out", str(out), "--json"]
    assert main(["calibrate", *words, "--model", "gmm"]) == 0
    summary = json.loads(capsys.readouterr().out)
    errors = {name: row["mean_error_deg"] for name, row in summary["held_back"].items()}
    assert min(errors, key=errors.get) == summary["chosen"] == "existing file"
    assert out.stat().st_ino == before


def test_a_fitted_mounting_angle_is_not_lost_to_a_sweep_that_cannot_fit_one(faulty, mended):
    with pytest.raises(BinlocError, match="--source-azimuth"):
        calibrate(faulty, MODEL, incumbent=mended.best.model)


def test_a_file_that_is_not_a_model_is_never_overwritten(tmp_path, capsys):
    np.savez(tmp_path / "results.npz", results=[1, 2])
    write_audio(tmp_path / "a.wav", np.zeros((100, 2)))
    assert main(["calibrate", str(tmp_path / "a.wav"), "--out", str(tmp_path / "results.npz")]) == 1
    assert "will not replace" in capsys.readouterr().err


def test_the_page_for_a_new_head_leads_to_a_tracked_talker(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs" / "new_head.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for scene, name in re.findall(r"```yaml\n(# (\S+).*?)```", page, re.DOTALL):
        Path(name).write_text(scene)
    (commands,) = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    assert [main(line.split()[1:]) for line in commands.splitlines()] == [0, 1, 0, 0, 0]
    printed = capsys.readouterr().out
    assert "Check again with: --swap --invert-right --right-gain" in printed
    (talker,) = json.loads(printed.splitlines()[-1])["talkers"]
    assert talker["azimuth_deg"] == pytest.approx(45, abs=4)


def test_ear_spacing_in_centimetres_is_refused_with_the_unit(tmp_path, capsys):
    try:
        status = main(["train", "--ear-spacing", "18", "--out", str(tmp_path / "a.npz")])
    except SystemExit as refusal:
        status = refusal.code
    assert status and re.search(r"0\.25 m|metres", capsys.readouterr().err)
