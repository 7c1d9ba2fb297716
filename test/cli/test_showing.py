"""--web on the commands, and `watch` where there is no ROS."""

import signal
import subprocess
import sys
from operator import itemgetter

import pytest
from browsing import address_in, moments_until, some_speech, with_socket


def test_the_demo_writes_its_files_and_plays_to_the_page_from_the_start(tmp_path):
    command = [sys.executable, "-m", "binloc_ros", "demo", "--web", "0", "--out", tmp_path]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as demo:
        try:
            url = address_in(demo.stderr)
            moments = with_socket(f"{url}/live", lambda x: moments_until(x, itemgetter("talkers")))
            speech = with_socket(f"{url}/speech", some_speech)
            demo.send_signal(signal.SIGINT)
            assert demo.wait(60) == 0 and "Traceback" not in demo.stderr.read()
        finally:
            demo.kill()
    assert moments[0]["time_s"] == 0 and not moments[0]["talkers"]
    (talker, *_) = moments[-1]["talkers"]
    assert pytest.approx(135, abs=15) in (talker["azimuth_deg"], talker["mirror_deg"])
    assert 1e-4 < speech.std() < 0.2
    assert (tmp_path / "demo.png").exists() and (tmp_path / "audio.wav").exists()


def test_without_ros_watch_says_what_to_source(binloc, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    monkeypatch.delitem(sys.modules, "binloc_ros.ros.watch", raising=False)
    status, out, err = binloc("watch")
    assert (status, out, err.count("\n")) == (1, "", 1) and "install/setup.bash" in err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("watch --namespace my-robot", "not a ROS namespace"),
        ("watch --web 70000", "not a port"),
        ("listen --web 0.0.0.0:80", "not a port"),
        ("demo --web --fast", "not allowed with"),
    ],
)
def test_a_mistake_in_the_arguments_is_named(binloc, words, cause):
    status, _, err = binloc(*words.split())
    assert status == 2 and cause in err
