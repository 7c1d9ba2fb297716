"""`binloc check`, and what the other commands do with the same faults."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from pulse import Pulse
from takes import SHAKE, as_input, record

from binloc_ros import EarSettings
from binloc_ros.cli.main import main
from binloc_ros.io.audio import write_audio
from binloc_ros.io.models import load_model, save_model


def test_a_healthy_recording_passes_and_says_what_it_could_not_show(tmp_path, capsys, caplog):
    assert main(["check", as_input(record(), tmp_path)[0]]) == 0
    assert capsys.readouterr().out == "No fault found.\n"
    assert "could not check the neck's sign" in caplog.text


def test_the_options_that_it_prints_mend_the_faults(tmp_path, capsys):
    take = record(45, SHAKE, swap_ears=True, right_gain_db=6, reading_delay_s=0.15)
    words = [*as_input(take, tmp_path), "--source-azimuth", "45"]
    assert main(["check", *words]) == 1
    options = capsys.readouterr().out.split("Check again with:")[1].split()
    assert main(["check", *words, *options]) == 0


def test_an_option_can_undo_a_calibrated_models_correction(tmp_path, capsys):
    ears = EarSettings(swap=True, right_gain_db=9)
    save_model(model := tmp_path / "robot.npz", replace(load_model(), ears=ears))
    words = [
        *as_input(record(45), tmp_path),
        "--source-azimuth=45",
        f"--model={model}",
    ]
    assert main(["check", *words]) == 1
    assert "--no-swap" in capsys.readouterr().out
    assert main(["check", *words, "--no-swap", "--right-gain=0"]) == 0


@pytest.mark.pulseaudio
def test_live_microphones_are_checked():
    command = [sys.executable, "-m", "binloc_ros", "check", "--device=pulse", "--duration=5"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    samples = np.tile(record(20, invert_right=True).samples, (15, 1))
    with Pulse() as pulse:
        pulse.play(samples)
        check = subprocess.run(command, env=os.environ | pulse.env, timeout=120, **pipes)
    assert check.returncode == 1 and "--invert-right" in check.stdout


@pytest.mark.data
def test_a_real_robots_recording_at_full_scale_brings_a_word_on_clipping(data, caplog):
    main(["check", str(data / "as_published" / "turtlebot_24414Hz_clipped.wav")])
    assert "full scale" in caplog.text


def test_json_gives_a_line_for_each_finding(tmp_path, capsys):
    main(["check", "--json", *as_input(record(invert_right=True), tmp_path)])
    (finding,) = map(json.loads, capsys.readouterr().out.splitlines())
    assert (finding["code"], finding["fix"]) == ("inverted", {"invert_right": True})


@pytest.mark.parametrize("command", ["localise", "track"])
@pytest.mark.parametrize(
    ("mix", "cause"),
    [
        ([1, 0], "is mono"),
        ([[1, 1], [0, 0]], "copies"),
        ([[1, 0], [0, 0]], "dead"),
        ([[1, 0], [0, -1]], "invert_right"),
    ],
)
def test_one_ear_or_an_inverted_one_gives_no_bearings_and_a_message(
    tmp_path, capsys, command, mix, cause
):
    write_audio(tmp_path / "a.wav", record(30, duration_s=3).samples @ mix)
    assert main([command, str(tmp_path / "a.wav"), "--json"]) == 1
    out, error = capsys.readouterr()
    assert not out and cause in error
