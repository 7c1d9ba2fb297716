"""`binloc listen` on a real PulseAudio device, and the compass on a real terminal."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import numpy as np
import pytest
from browsing import address_in, some_speech, with_socket
from pulse import Pulse

from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise

BINLOC = [sys.executable, "-m", "binloc_ros"]
SPEECH = spatialise(demo_head(), np.concatenate(demo_speech()), np.radians(-35)) / 2


@contextmanager
def listening(*words):
    with Pulse() as pulse:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [*BINLOC, "listen", *words]
        with subprocess.Popen(command, env=os.environ | pulse.env, **pipes) as process:
            try:
                yield pulse, process
            finally:
                process.kill()


@pytest.mark.pulseaudio
def test_a_live_talker_is_found_and_ctrl_c_draws_the_plot(tmp_path):
    options = "--device", "pulse", "--json", "--duration", "40", "--plot", tmp_path / "plot.png"
    with listening(*options) as (pulse, process):
        first = json.loads(process.stdout.readline())
        pulse.play(SPEECH)
        heard = (talker for line in process.stdout for talker in json.loads(line)["talkers"])
        bearings = [next(heard)["azimuth_deg"] for _ in range(25)]
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=60)
    assert first["time_s"] < 0.1
    assert np.sin(np.radians(bearings[-1])) == pytest.approx(np.sin(np.radians(-35)), abs=0.1)
    assert process.returncode == 0, err
    assert (tmp_path / "plot.png").exists()


@pytest.mark.pulseaudio
def test_with_separate_the_page_is_sent_the_live_speakers_speech():
    with listening("--device", "pulse", "--web", "0", "--separate") as (pulse, process):
        url = address_in(process.stderr)
        pulse.play(SPEECH)
        speech = with_socket(f"{url}/speech", some_speech)
    assert 0.01 < speech.std() / SPEECH.std() < 10


def test_speech_is_not_separated_for_nobody(binloc):
    status, _, err = binloc("listen", "--separate")
    assert status == 1 and "needs --web" in err


@pytest.mark.pulseaudio
def test_a_missing_device_is_refused_with_the_list_of_devices():
    with listening("--device", "no such thing") as (_, process):
        out, err = process.communicate(timeout=60)
    assert (process.returncode, out) == (1, "")
    assert "no such thing" in err and "'pulse'" in err and "PipeWire" in err


def test_on_a_terminal_the_compass_is_drawn_and_the_cursor_comes_back(tmp_path):
    ours, theirs = pty.openpty()
    terminal = {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8", "COLUMNS": "80"}
    command = [*BINLOC, "demo", "--fast", "--out", tmp_path]
    screen = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | terminal) as demo:
        os.close(theirs)
        with suppress(OSError):  # How Linux says that the other end has closed.
            while chunk := os.read(ours, 65536):
                screen += chunk
    os.close(ours)
    assert demo.returncode == 0
    hide, show = b"\x1b[?25l", b"\x1b[?25h"
    assert 0 <= screen.rindex(hide) < screen.index("180°".encode()) < screen.rindex(show)
    assert b"the head faces talker" in screen
