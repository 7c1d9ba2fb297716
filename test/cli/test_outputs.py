"""No command destroys an input or a file that it did not make, and each can be run again."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from matplotlib.figure import Figure

from binloc_ros import BinlocError
from binloc_ros.io.models import load_model, save_model
from binloc_ros.io.outputs import LIST_NAME, check_folder, check_output, output_folder
from binloc_ros.io.pictures import save_picture

SCENE = "{duration_s: 0.4, talkers: [{azimuth_deg: 40, speech: [{sound: cards_1}]}]}"


@pytest.fixture(autouse=True)
def scenes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.yaml").write_text(SCENE)
    Path("b.yaml").write_text(SCENE.replace("40", "-40"))


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def works(binloc):
    def works(line):
        outcome = binloc(*line.split())
        assert outcome.status == 0, outcome.err

    return works


@pytest.fixture
def refused(binloc):
    def refused(line, cause):
        before = everything()
        status, out, err = binloc(*line.split())
        assert (status, out) == (1, "") and cause in err.splitlines()[-1], err
        assert everything() == before

    return refused


def test_a_scene_can_be_edited_and_rendered_again_even_after_its_folder_has_moved(works):
    works("simulate a.yaml --out take --plot take.png")
    shutil.move("take", "moved")
    Path("a.yaml").write_text(SCENE.replace("0.4", "0.8"))
    works("simulate ./a.yaml --out moved --plot take.png --seed 1")
    assert soundfile.info("moved/audio.wav").duration == 0.8


@pytest.mark.parametrize("second", ["b.yaml", "b.yaml --bag", "demo"])
def test_a_second_scene_does_not_replace_the_first(works, refused, second):
    works("simulate a.yaml --out take")
    refused(f"simulate {second} --out take", "the result of the scene ../a.yaml")


def test_files_and_a_bag_share_a_truth_only_if_it_describes_both(works, refused):
    works("simulate a.yaml --out take")
    refused("simulate a.yaml --out take --bag --duration 0.2", "describes take/audio.wav")
    works("simulate a.yaml --out take --bag")
    refused("simulate a.yaml --out take --duration 0.2", "describes take/bag")


@pytest.mark.parametrize("command", ["simulate a.yaml", "demo"])
@pytest.mark.parametrize("name", ["audio.wav", "head_angles.csv", "truth.jsonl"])
def test_a_users_file_with_an_outputs_name_is_kept(refused, command, name):
    Path(name).write_text("recorded with care")
    refused(f"{command} --out .", f"{name}: binloc has no record")


def test_an_output_that_the_user_has_changed_is_kept(works, refused):
    works("simulate a.yaml --out take")
    Path("take/head_angles.csv").write_text("time_s,head_deg\n0,5\n")
    refused("simulate a.yaml --out take", "has changed")


def test_a_scene_does_not_replace_its_own_sound(works, refused):
    works("simulate a.yaml --out .")
    Path("a.yaml").write_text(SCENE.replace("cards_1", "audio.wav"))
    refused("simulate a.yaml --out .", "audio.wav: it is an input")


def test_a_damaged_list_is_named(works, refused):
    works("simulate a.yaml --out take")
    Path("take", LIST_NAME).write_text('{"audio.wav": 1}')
    refused("simulate a.yaml --out take", f"{LIST_NAME}: it is damaged")


def test_a_file_that_appears_during_the_work_is_kept():
    with pytest.raises(BinlocError, match="no record"), output_folder(Path(), "a job") as drafts:
        for name in ("first", "second"):
            (drafts / name).write_text("ours")
        Path("second").write_text("theirs")
    assert sorted(map(str, everything())) == ["a.yaml", "b.yaml", "second"]
    assert Path("second").read_text() == "theirs"


def test_a_folder_can_be_checked_long_before_it_is_written():
    check_folder(Path("new/results"), "a job", ["a.yaml"])
    with pytest.raises(BinlocError, match="no record"):
        check_folder(Path(), "a job", ["a.yaml"])
    assert sorted(map(str, everything())) == ["a.yaml", "b.yaml"]


@pytest.mark.parametrize("option", ["", "--bag"])
def test_a_folder_may_have_a_name_that_is_not_utf_8(works, option):
    folder = os.fsdecode("café".encode("latin-1"))
    works(f"simulate a.yaml --out {folder} {option}")
    works(f"track {folder}/{'bag' if option else 'audio.wav'}")


@pytest.mark.parametrize("name", ["plot.png", "plot.svg", "plot.pdf"])
def test_a_plot_replaces_our_picture_and_nobody_elses(works, refused, name):
    works(f"simulate a.yaml --out take --plot {name}")
    first = Path(name).read_bytes()
    works(f"track take/audio.wav --plot {name}")
    assert Path(name).read_bytes() != first
    Figure().savefig(name)
    refused(f"track take/audio.wav --plot {name}", "not a picture that binloc made")
    with pytest.raises(BinlocError, match="not a picture"):
        save_picture(Figure(), name)


def test_a_plot_that_cannot_be_written_is_refused_before_the_work(refused):
    refused("simulate a.yaml --out take --plot a.yaml/plot.png", "cannot write")


def test_the_demo_keeps_a_picture_that_is_not_its_own(refused):
    Figure().savefig("demo.png")
    refused("demo --out .", "demo.png: it is not a picture that binloc made")


def test_calibrate_keeps_a_photo_of_the_robot_and_the_model_that_it_starts_from(refused):
    Figure().savefig("robot.png")
    refused("calibrate sweep --out robot.npz", "robot.png: it is not a picture")
    save_model("first.npz", load_model("gmm"))
    refused("calibrate sweep --model first.npz --out first.npz", "it is an input")


def test_a_model_replaces_only_a_model_that_is_not_an_input():
    save_model("robot.npz", load_model("gmm"))
    np.savez("results.npz", results=[1, 2])
    Path("link.npz").symlink_to("robot.npz")
    check_output("robot.npz", "model", ["default"])
    with pytest.raises(BinlocError, match="an input"):
        check_output("robot.npz", "model", ["link.npz"])
    for name in ("results.npz", "a.yaml", "."):
        with pytest.raises(BinlocError, match="not a model"):
            check_output(name, "model")
