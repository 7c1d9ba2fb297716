import numpy as np
import pytest

from binloc_ros.core.angles import lateral
from binloc_ros.io.audio import write_audio
from binloc_ros.io.models import load_model
from binloc_ros.sim.bundled import demo_speech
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


@pytest.mark.mysofa
def test_the_papers_model_is_trained_on_a_measured_head(binloc, tmp_path):
    out = tmp_path / "clean.npz"
    assert binloc("train", "--sofa", KEMAR, "--variant", "clean", "--out", out).status == 0
    assert load_model(out).model.kind == "gmm"
