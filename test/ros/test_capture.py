"""The capture node on a real PulseAudio device, through sounddevice."""

import sys
import time

import numpy as np
import pytest
from audio_common_msgs.msg import AudioDataStamped
from diagnostic_msgs.msg import DiagnosticStatus
from launching import Run, launch, node_command
from pulse import Pulse
from ros_probe import lateral_deg, reach, values
from sensor_msgs.msg import PointCloud2
from vision_msgs.msg import Detection3DArray

from binloc_ros.core.angles import lateral
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.detections import from_detections
from binloc_ros.ros.localiser import LocaliserNode

pytestmark = pytest.mark.pulseaudio


def hear(probe, pulse, posteriors, samples):
    """The bearing that comes of playing `samples` into the device."""
    posteriors.clear()
    probe.wait_until(lambda: posteriors)
    player = pulse.play(samples)
    probe.wait_until(lambda: player.poll() is not None)
    ended_ns = time.time_ns()
    probe.wait_until(lambda: reach(posteriors, ended_ns))
    return lateral_deg(posteriors)


def test_a_file_played_to_the_robot_gives_its_bearing_in_another_process(probe, speech_from):
    posteriors = probe.subscribe(PointCloud2, "posterior")
    talkers = probe.subscribe(Detection3DArray, "talkers")
    with (
        Pulse() as pulse,
        launch("robot.launch.xml", env=pulse.env, device="pulse", joint="none") as run,
    ):
        probe.wait_until(lambda: talkers)
        assert hear(probe, pulse, posteriors, speech_from(40)) == pytest.approx(40, abs=6)
        speaker = probe.wait_until(lambda: from_detections(talkers[-1]).speaker)
        assert np.degrees(lateral(speaker.azimuth)) == pytest.approx(40, abs=8)
        assert probe.node.count_publishers("/binloc/audio") == 0, "room audio is on the network"
        shown, reports = {"rate_hz", "lost_blocks", "latency_ms", "left_dbfs"}, probe.reports
        probe.wait_until(lambda: any(shown <= {*values(x)} for x in reports["/binloc/localiser"]))
        run.interrupt()


@pytest.mark.parametrize(
    ("sample_format", "rate"), [("s24le", 48000), ("s32le", 16000), ("float32le", 16000)]
)
def test_ears_on_two_of_a_devices_six_channels(probe, speech_from, sample_format, rate):
    samples = np.tile(speech_from(-60, 1.0), 3)
    samples[:, [2, 4]] = speech_from(30, 1.0)
    posteriors = probe.subscribe(PointCloud2, "posterior")
    probe.host(LocaliserNode(**probe.options()))
    capture = node_command(
        "capture_node", device="pulse", channels=[2, 4], channel_count=6, sample_rate=rate
    )
    with Pulse(sample_format, 6, rate) as pulse, Run([capture], pulse.env):
        samples = np.repeat(samples, rate // 16000, axis=0)
        assert hear(probe, pulse, posteriors, samples) == pytest.approx(30, abs=6)


def test_a_missing_device_is_an_error_that_lists_the_others():
    with (
        Pulse() as pulse,
        Run([node_command("capture_node", device="ReSpeaker")], pulse.env) as run,
    ):
        assert run.wait() == [1]
        (line,) = run.output.splitlines()
        assert "no input device matches 'ReSpeaker'" in line and "'pulse'" in line


def test_a_sound_server_that_is_frozen_from_the_start_is_an_error():
    script = (
        "from binloc_ros.io import microphone; microphone._OPEN_TIMEOUT_S = 1.5\n"
        "from binloc_ros.ros.main import capture; capture()"
    )
    with Pulse() as pulse:
        pulse.freeze()
        with Run([[sys.executable, "-c", script]], pulse.env) as run:
            assert run.wait() == [1]
            assert run.output == "error: the sound system does not answer\n"


def test_a_device_that_is_unplugged_or_frozen_is_reported_and_heard_again(probe, speech_from):
    posteriors = probe.subscribe(PointCloud2, "posterior")
    probe.host(LocaliserNode(**probe.options()))
    with Pulse() as pulse, launch("capture.launch.xml", env=pulse.env, device="pulse") as run:
        probe.wait_until(lambda: posteriors)
        pulse.unplug()
        assert probe.wait_for_report("capture", "lost the device").level == DiagnosticStatus.ERROR
        run.wait_for_output("lost the device")
        pulse.plug_in()
        assert hear(probe, pulse, posteriors, speech_from(30, 1.0)) == pytest.approx(30, abs=6)
        assert values(probe.wait_for_report("capture", "listening"))["reopened"] == "1"

        pulse.freeze()
        probe.wait_for_report("capture", "frozen")
        pulse.thaw()
        assert hear(probe, pulse, posteriors, speech_from(-50, 1.0)) == pytest.approx(-50, abs=6)

        pulse.freeze()
        probe.wait_for_report("capture", "frozen")
        run.interrupt()


def test_stamps_come_from_the_count_of_samples_and_keep_to_the_clock(probe):
    blocks = []
    probe.node.create_subscription(
        AudioDataStamped, "audio", lambda x: blocks.append((stamp_of(x), time.time_ns())), 100
    )
    with Pulse() as pulse, Run([node_command("capture_node", device="pulse")], pulse.env):
        probe.wait_until(lambda: len(blocks) >= 75)
    stamp_ms, arrival_ms = (np.array(blocks[25:]) - blocks[0][0]).T / 1e6
    assert np.median(np.abs(np.diff(stamp_ms) - 40)) < 0.1
    assert -10 < np.min(arrival_ms - stamp_ms - 40) < 10
