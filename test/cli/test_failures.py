"""Whatever goes wrong, there is one plain message, an exit status, and no half-written file."""

import os
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import soundfile

BINLOC = [sys.executable, "-m", "binloc_ros"]


def assert_refused(outcome, *words):
    assert outcome.status != 0
    assert outcome.out == ""
    (message,) = outcome.err.splitlines()
    assert message.startswith("binloc: ")
    assert all(word in message for word in words), message


def test_a_second_run_loads_its_kernels_and_not_the_compiler(take):
    command = [sys.executable, "-X", "importtime", *BINLOC[1:], "track", take / "audio.wav"]
    first, second = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    assert first.stdout == second.stdout and second.returncode == 0
    assert "numba.core.dispatcher" in second.stderr
    assert "numba.np.arraymath" not in second.stderr and "binloc: compiling" not in second.stderr


@pytest.mark.parametrize("command", ["localise", "track"])
@pytest.mark.parametrize(
    ("channels", "cause"),
    [([[1], [0]], "mono"), ([[1, 1], [0, 0]], "copies"), ([[1, 0], [0, 0]], "right")],
    ids=["mono", "copied", "dead"],
)
def test_one_ear_gives_no_bearings(binloc, take, tmp_path, command, channels, cause):
    samples, rate = soundfile.read(take / "audio.wav")
    soundfile.write(tmp_path / "take.wav", samples @ channels, rate)
    assert_refused(binloc(command, tmp_path / "take.wav", "--json"), cause)


def test_an_ear_that_dies_later_is_a_warning_and_ends_the_bearings(binloc, take, tmp_path, caplog):
    samples, rate = soundfile.read(take / "audio.wav")
    one_ear = np.tile(samples * [1, 0], (2, 1))
    soundfile.write(tmp_path / "take.wav", np.concatenate([samples, samples, one_ear]), rate)
    records = binloc("localise", tmp_path / "take.wav", "--json").records
    assert any(record["azimuth_deg"] for record in records if record["end_s"] < 15)
    assert not any(record["azimuth_deg"] for record in records if record["start_s"] > 16)
    assert "right" in caplog.text


def test_an_inverted_ear_that_shows_only_after_a_silence_ends_the_bearings(binloc, take, tmp_path):
    samples, rate = soundfile.read(take / "audio.wav")
    inverted = np.tile(samples * [1, -1], (2, 1))
    soundfile.write(tmp_path / "take.wav", np.vstack([np.zeros((11 * rate, 2)), inverted]), rate)
    records = binloc("localise", tmp_path / "take.wav", "--json").records
    assert records[-1]["end_s"] > 25
    assert not any(record["azimuth_deg"] for record in records if record["start_s"] >= 15)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("localise absent.wav", "absent.wav"),
        ("track scene.yaml", "as audio"),
        ("track audio.wav --model truth.jsonl", "truth.jsonl"),
        ("track audio.wav --head-angles absent.csv", "absent.csv"),
        ("track audio.wav --joint pan", "not a bag"),
        ("track audio.wav --ignore=10,50", "is not FROM:TO"),
        ("track audio.wav --ignore=10:10", "a start and a different end"),
        ("track audio.wav --seats 10,left", "'left' is not a number"),
        ("track audio.wav --head-sigma -1", "from 0 to 180 degrees"),
        ("track audio.wav --head-sigma nan", "from 0 to 180 degrees"),
        ("track audio.wav --plot plot.doc", ".png"),
        ("localise audio.wav --chunk 0", "chunk"),
        ("localise audio.wav --talkers 0", "talkers"),
        ("localise audio.wav --channels 0,2", "channels 0 to 1"),
        ("simulate absent.yaml --out new", "absent.yaml"),
        ("simulate scene.yaml --out new --policy face", "follows a path"),
        ("simulate scene.yaml --out new --duration -1", "duration"),
        ("simulate scene.yaml --out new --seed -1", "seed"),
        ("simulate scene.yaml --out audio.wav", "cannot write"),
        ("simulate scene.yaml --out . --bag", "exists already"),
        ("locate audio.wav", "localise"),
    ],
)
def test_bad_arguments_are_named(binloc, take, monkeypatch, words, cause):
    monkeypatch.chdir(take)
    before = sorted(take.iterdir())
    assert_refused(binloc(*words.split()), cause)
    assert sorted(take.iterdir()) == before


def test_a_reader_that_leaves_early_causes_no_message(take):
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [*BINLOC, "track", take / "audio.wav", "--json"]
    finished = subprocess.run(command, stdout=write_end, stderr=subprocess.PIPE, timeout=120)
    os.close(write_end)
    assert finished.returncode == 141
    assert all(b"compiling" in line for line in finished.stderr.splitlines())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_traceback_and_no_partial_files(tmp_path, number):
    command = [*BINLOC, "demo", "--json", "--out", tmp_path / "new" / "demo"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A job that a script starts in the background passes on its deafness to Ctrl-C.
    listening = partial(signal.signal, number, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=listening, **pipes) as process:
        # The demo has more to print than a pipe holds, so it cannot finish before the signal.
        process.stdout.readline()
        process.send_signal(number)
        _, err = process.communicate(timeout=120)
    assert process.returncode == 128 + number
    assert b"Traceback" not in err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("redirect", "cause"), [(">&-", "closed"), (">/dev/full", "No space")])
def test_a_stdout_that_takes_nothing_is_one_message(take, redirect, cause):
    command = ["sh", "-c", f'exec "$@" {redirect}', "sh", *BINLOC, "track", take / "audio.wav"]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=120)
    (message,) = [line for line in finished.stderr.splitlines() if "compiling" not in line]
    assert finished.returncode == 1 and cause in message


def test_a_closed_stderr_does_not_spoil_the_results(take):
    command = ["sh", "-c", 'exec "$@" 2>&-', "sh", *BINLOC, "track", take / "audio.wav"]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert finished.stdout.split()[0] == "start_s"


@pytest.mark.parametrize("command", ["", "demo", "localise", "track", "listen", "simulate"])
def test_help_imports_nothing_slow(command):
    words = [sys.executable, "-X", "importtime", *BINLOC[1:], *command.split(), "--help"]
    finished = subprocess.run(words, capture_output=True, text=True, timeout=120, check=True)
    assert finished.stdout.startswith("usage: binloc")
    assert "numpy" not in finished.stderr
