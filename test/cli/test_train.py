import signal

import numpy as np
import pytest

from binloc_ros.core.angles import lateral
from binloc_ros.io.audio import write_audio
from binloc_ros.io.models import load_model
from binloc_ros.io.separator import load_separator
from binloc_ros.io.suppressor import load_suppressor
from binloc_ros.sim.bundled import SPEECH, demo_speech
from binloc_ros.sim.render import spatialise
from binloc_ros.training.heads import sphere_head

KEMAR = "/usr/share/libmysofa/default.sofa"


def test_an_ear_spacing_is_enough_for_a_small_head(binloc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    speech = demo_speech("reader")[0][:32000]
    write_audio("small.wav", spatialise(sphere_head(0.08), speech, np.radians(40)))
    assert binloc("train", "--ear-spacing", 0.08).status == 0
    (chunk,) = binloc(
        "localise", "small.wav", "--model", "head.npz", "--chunk", 2, "--json"
    ).records
    assert np.degrees(lateral(np.radians(chunk["azimuth_deg"]))) == pytest.approx([40], abs=7)


def test_an_ear_spacing_in_centimetres_is_refused_with_the_unit(binloc, tmp_path):
    outcome = binloc("train", "--ear-spacing", 18, "--out", tmp_path / "head.npz")
    assert outcome.status == 1
    assert "metres" in outcome.err and "0.18" in outcome.err
    assert not list(tmp_path.iterdir())


def test_a_model_is_replaced_only_when_it_is_named(binloc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "head.npz").write_text("calibrated with care")
    assert "--out" in binloc("train", "--ear-spacing", 0.1).err
    assert (tmp_path / "head.npz").read_text() == "calibrated with care"


@pytest.mark.torch
@pytest.mark.mysofa
def test_a_measured_head_changes_the_weights_and_is_recorded(binloc, tmp_path):
    out = tmp_path / "kemar.npz"
    assert binloc("train", "--sofa", KEMAR, "--steps", 2, "--out", out).status == 0
    adapted, shipped = load_model(out), load_model("default")
    change = adapted.model.weights["band_weight"] - shipped.model.weights["band_weight"]
    assert 0 < np.abs(change).max() < 0.01
    assert adapted.training["steps"] == 2


def test_a_recording_is_never_replaced_by_a_model(binloc, tmp_path):
    write_audio(recording := tmp_path / "recording.wav", np.ones(100))
    before = recording.read_bytes()
    assert "not a model" in binloc("train", "--ear-spacing", 0.1, "--out", recording).err
    assert recording.read_bytes() == before


@pytest.mark.torch
@pytest.mark.mysofa
def test_a_stopped_run_reports_and_goes_on_from_its_checkpoint(binloc, tmp_path, monkeypatch):
    from binloc_ros.cli import train as command
    from binloc_ros.training.network import train

    for name in "ab":
        (tmp_path / f"{name}.sofa").symlink_to(KEMAR)
    out, checkpoint = tmp_path / "new.npz", tmp_path / "new.checkpoint.npz"
    run = ["train", "--heads", tmp_path, "--leave-out", "b", "--speech", SPEECH, "--out", out]
    run += ["--steps", 3, "--widths", "16,16,16,16,16,32"]
    monkeypatch.setattr("binloc_ros.training.run.CHECKPOINT_STEPS", 2)
    monkeypatch.setattr(train, "_JUDGING_BATCHES", 2)
    monkeypatch.setattr(train, "_JUDGING_ROOMS", 2)
    with monkeypatch.context() as patch:
        patch.setattr(command, "_report", lambda *_: signal.default_int_handler(2, None))
        assert binloc(*run).status == 130
    assert load_model(checkpoint).training["steps"] == 2 and not out.exists()
    assert "--resume" in binloc(*run).err

    resumed = binloc(*run, "--resume")
    assert "Step 3: loss" in resumed.err and "Step 2" not in resumed.err
    assert load_model(out).model.weights["verdict"].shape == (2, 96)
    assert not checkpoint.exists()


@pytest.mark.mysofa
def test_the_papers_model_is_trained_on_a_measured_head(binloc, tmp_path):
    out = tmp_path / "clean.npz"
    assert binloc("train", "--sofa", KEMAR, "--variant", "clean", "--out", out).status == 0
    assert load_model(out).model.kind == "gmm"


@pytest.mark.torch
@pytest.mark.mysofa
def test_a_separator_is_trained_further_and_then_used(binloc, take, tmp_path):
    (tmp_path / "a.sofa").symlink_to(KEMAR)
    out = tmp_path / "mine.npz"
    run = ["--heads", tmp_path, "--speech", SPEECH, "--model", "default", "--steps", 2]
    assert binloc("train", "--separator", *run, "--out", out).status == 0
    change = load_separator(out).weights["band_weight"] - load_separator().weights["band_weight"]
    assert 0 < np.abs(change).max() < 0.01
    assert binloc("separate", take / "audio.wav", "--separator", out, "--out", tmp_path).status == 0
    assert "holds a separator model" in binloc("track", take / "audio.wav", "--model", out).err


@pytest.mark.torch
@pytest.mark.mysofa
def test_a_suppressor_is_trained_further(binloc, tmp_path):
    (tmp_path / "a.sofa").symlink_to(KEMAR)
    out = tmp_path / "mine.npz"
    run = ["--heads", tmp_path, "--speech", SPEECH, "--model", "default", "--steps", 2]
    assert binloc("train", "--suppressor", *run, "--out", out).status == 0
    change = load_suppressor(out).weights["out_weight"] - load_suppressor().weights["out_weight"]
    assert 0 < np.abs(change).max() < 0.01
