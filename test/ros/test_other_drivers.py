"""Audio from other people's drivers, over real rclpy."""

import itertools
import os
import sys
import sysconfig
import time
from array import array
from pathlib import Path

import numpy as np
import pytest
from audio_common_msgs.msg import AudioData, AudioInfo
from diagnostic_msgs.msg import DiagnosticStatus
from launching import Run, node_command
from rclpy.qos import qos_profile_sensor_data
from ros_probe import Driver, Probe, frames_of, lateral_deg, reach
from sensor_msgs.msg import PointCloud2

from binloc_ros import Localiser
from binloc_ros.ros.audio_output import LATCHED
from binloc_ros.ros.localiser import LocaliserNode
from binloc_ros.ros.messages import to_header

START_NS = 1000 * 10**9
ENCODERS = {
    "S16LE": lambda x: (x * 2**15).astype("<i2"),
    "S24LE": lambda x: (x * 2**31).astype("<i4")[..., None].view(np.uint8)[..., 1:],
    "S32BE": lambda x: (x * 2**31).astype(">i4"),
    "F32LE": lambda x: x.astype("<f4"),
}


def listen(probe, **parameters):
    posteriors = probe.subscribe(PointCloud2, "posterior")
    probe.host(LocaliserNode(**probe.options(**parameters)))
    return posteriors


def send(driver, samples, start_ns=START_NS, name="F32LE", size=640, rate=16000):
    """Returns the stamp at which the next block would begin."""
    for first in range(0, len(samples), size):
        data = ENCODERS[name](samples[first : first + size]).tobytes()
        driver.send_bytes(start_ns + first * 10**9 // rate, data)
    return start_ns + len(samples) * 10**9 // rate


def bearing(probe, posteriors, until_ns):
    probe.wait_until(lambda: reach(posteriors, until_ns))
    return lateral_deg(posteriors)


@pytest.mark.parametrize("name", ENCODERS)
def test_ears_on_two_of_six_channels_give_the_same_bearing_in_any_format(probe, speech_from, name):
    samples = np.tile(speech_from(-60), 3)
    samples[:, [2, 4]] = speech_from(30)
    posteriors = listen(probe, audio_channels=[2, 4])
    driver = Driver(probe, qos=qos_profile_sensor_data)
    driver.describe(name, channels=6)
    end_ns = send(driver, samples, name=name)
    assert bearing(probe, posteriors, end_ns) == pytest.approx(30, abs=6)


@pytest.mark.parametrize("size", [100, 640, 25600])
def test_the_posterior_topic_carries_what_the_library_computes(probe, speech_from, size):
    posteriors = listen(probe)
    end_ns = send(Driver(probe), speech_from(30), size=size)
    probe.wait_until(lambda: reach(posteriors, end_ns))
    heard, expected = frames_of(posteriors), Localiser().push(speech_from(30), START_NS)
    assert len(heard) > len(expected) - 4
    assert min(cloud.height for cloud in posteriors) >= 4
    expected = expected[: len(heard)]
    np.testing.assert_array_equal(heard.stamp_ns, expected.stamp_ns)
    np.testing.assert_allclose(heard.intensity, expected.intensity, atol=1e-4)
    np.testing.assert_allclose(heard.activity, expected.activity, atol=1e-4)


def test_mp3_half_frames_and_undescribed_audio_are_refused_with_the_cause(probe, speech_from):
    causes = {"/mp3": "coded as 'mp3'", "/ragged": "whole frames", "/undescribed": "no AudioInfo"}
    causes["/mono"] = "mono"
    probe.host(*(LocaliserNode(**probe.options(namespace=name)) for name in causes))
    posteriors = [probe.subscribe(PointCloud2, f"{name}/posterior") for name in causes]
    drivers = {name: Driver(probe, name, info=name != "/undescribed") for name in causes}
    drivers["/mp3"].describe("S16LE", coding="mp3")
    drivers["/mono"].describe(channels=1)
    data = speech_from(30)[:640].tobytes()

    def keep_sending():
        for name, driver in drivers.items():
            driver.send_bytes(time.time_ns(), data[:-4] if name == "/ragged" else data)

    def latest(name):
        return "".join(x.message for x in probe.reports[f"{name}/localiser"][-1:])

    probe.wait_until(lambda: all(text in latest(x) for x, text in causes.items()), keep_sending)
    assert not any(posteriors)


def test_audio_that_comes_just_before_its_info_is_not_lost(probe, speech_from):
    posteriors, samples = listen(probe), speech_from(30)
    driver = Driver(probe, info=False)
    probe.wait_until(driver.audio.get_subscription_count)
    next_ns = send(driver, samples[:6400], name="S16LE")
    assert not posteriors
    driver.describe("S16LE")
    end_ns = send(driver, samples[6400:], next_ns, "S16LE")
    assert bearing(probe, posteriors, end_ns) == pytest.approx(30, abs=6)
    assert frames_of(posteriors).stamp_ns[0] == START_NS


def test_an_info_that_comes_every_5_s_is_waited_for_before_its_lack_is_an_error(probe):
    listen(probe)
    driver, began = Driver(probe, info=False), time.monotonic()

    def keep_sending():
        driver.send_bytes(time.time_ns(), bytes(2560))

    probe.wait_for_report("localiser", "no AudioInfo", keep_sending, DiagnosticStatus.ERROR)
    assert time.monotonic() - began > 5


@pytest.mark.parametrize("offset_ms", [0, 13, 3_600_000])
def test_two_publishers_are_named_and_neither_is_heard_until_one_stops(
    probe, speech_from, offset_ms
):
    posteriors, ours, other = listen(probe), Driver(probe), Driver(probe)
    block, stamps = speech_from(30)[8000:8640].tobytes(), itertools.count(START_NS, 40_000_000)

    def both():
        stamp_ns = next(stamps)
        ours.send_bytes(stamp_ns, block)
        other.send_bytes(stamp_ns + offset_ms * 10**6, block)

    status = probe.wait_for_report("localiser", "more than one publisher", both)
    assert status.level == DiagnosticStatus.ERROR and probe.node.get_name() in status.message
    assert len(posteriors) <= 4  # Those before the second overlap.
    end_ns = send(ours, speech_from(-40, seconds=3.2), next(stamps))
    probe.wait_until(lambda: len(posteriors) > 50 and reach(posteriors, end_ns))
    assert lateral_deg(posteriors[4:]) == pytest.approx(-40, abs=6)


def test_an_info_latched_before_the_node_started_is_found(probe, speech_from):
    info = AudioInfo(channels=2, sample_rate=16000, sample_format="S16LE", coding_format="wave")
    probe.publisher(AudioInfo, "audio_info", LATCHED).publish(info)
    posteriors, driver = listen(probe), Driver(probe, info=False)
    probe.wait_until(lambda: posteriors, lambda: send(driver, speech_from(30), name="S16LE"))
    assert lateral_deg(posteriors) == pytest.approx(30, abs=6)


def test_parameters_can_stand_in_for_an_absent_info(probe, speech_from):
    posteriors, driver = listen(probe, audio_format="S16LE"), Driver(probe, info=False)
    probe.wait_until(driver.audio.get_subscription_count)
    end_ns = send(driver, speech_from(30), name="S16LE")
    assert bearing(probe, posteriors, end_ns) == pytest.approx(30, abs=6)


def test_a_change_of_format_gives_no_bearings_until_it_is_described(probe, speech_from):
    posteriors, driver = listen(probe), Driver(probe)
    next_ns = send(driver, speech_from(30))
    probe.wait_until(lambda: reach(posteriors, next_ns))
    posteriors.clear()
    faster = np.repeat(speech_from(-40), 3, axis=0)
    next_ns = send(driver, faster, next_ns, "S16LE", 1920, 48000)
    assert not posteriors
    driver.describe("S16LE", sample_rate=48000)
    end_ns = send(driver, faster, next_ns, "S16LE", 1920, 48000)
    assert bearing(probe, posteriors, end_ns) == pytest.approx(-40, abs=6)


def test_a_change_of_block_size_loses_nothing(probe, speech_from):
    posteriors, driver = listen(probe), Driver(probe)
    end_ns = send(driver, speech_from(30), send(driver, speech_from(30)), size=1280)
    probe.wait_until(lambda: reach(posteriors, end_ns))
    assert np.diff(frames_of(posteriors).stamp_ns).tolist() == [10_000_000] * 319


def test_unstamped_audio_is_stamped_on_arrival_and_diagnosed(probe, speech_from):
    posteriors = listen(probe)
    driver = Driver(probe)
    block = speech_from(30)[:640].tobytes()
    began_ns = time.time_ns()
    probe.wait_for_report("localiser", "zero stamps", lambda: driver.send_bytes(0, block))
    probe.wait_until(lambda: posteriors)
    assert began_ns - 10**9 < frames_of(posteriors).stamp_ns[0] < time.time_ns()


@pytest.mark.other_audio
def test_audio_utils_frames_are_heard(probe, speech_from):
    from audio_utils_msgs.msg import AudioFrame

    posteriors = listen(probe)
    frame = AudioFrame(format="signed_16", channel_count=2, sampling_frequency=16000)
    frame.data = array("B", ENCODERS["S16LE"](speech_from(30)).tobytes())
    frame.header = to_header(START_NS, "head")
    with Probe() as driver:  # Fast DDS allows a topic only one type in each context.
        audio = driver.publisher(AudioFrame, "audio")
        probe.wait_until(lambda: posteriors, lambda: audio.publish(frame))
    assert lateral_deg(posteriors) == pytest.approx(30, abs=6)


def test_audio_data_without_a_header_is_heard(probe, speech_from):
    posteriors = listen(probe, audio_format="F32LE")
    message = AudioData(data=array("B", speech_from(30).tobytes()))
    with Probe() as driver:
        audio = driver.publisher(AudioData, "audio")
        probe.wait_until(lambda: posteriors, lambda: audio.publish(message))
    assert lateral_deg(posteriors) == pytest.approx(30, abs=6)


TYPED_DRIVER = """
import sys, time, numpy, rclpy
from audio_common_msgs.msg import AudioStamped
rclpy.init()
node = rclpy.create_node("driver")
audio = node.create_publisher(AudioStamped, "/binloc/audio", rclpy.qos.qos_profile_sensor_data)
message = AudioStamped()
info = message.audio.info
info.format, info.channels, info.rate, info.chunk = 8, 2, 16000, 512
while True:
    for block in numpy.load(sys.argv[1]).reshape(-1, 1024):
        message.header.stamp = node.get_clock().now().to_msg()
        message.audio.audio_data.int16_data = block.tolist()
        time.sleep(0.032)
        audio.publish(message)
"""


@pytest.mark.other_audio
def test_the_other_audio_common_with_typed_arrays_is_heard(probe, speech_from, tmp_path):
    np.save(tmp_path / "speech.npy", ENCODERS["S16LE"](speech_from(30)))
    prefix = Path(sys.prefix, "typed_audio")
    packages = sysconfig.get_path("purelib", vars={"base": prefix})
    overlay = {
        "PYTHONPATH": f"{packages}:{os.environ.get('PYTHONPATH', '')}",
        "LD_LIBRARY_PATH": f"{prefix}/lib:{os.environ.get('LD_LIBRARY_PATH', '')}",
    }
    driver = [sys.executable, "-c", TYPED_DRIVER, tmp_path / "speech.npy"]
    posteriors = probe.subscribe(PointCloud2, "posterior")
    with Run([driver, node_command("localiser_node")], overlay):
        probe.wait_until(lambda: frames_of(posteriors).count.sum() > 40)
    assert lateral_deg(posteriors) == pytest.approx(30, abs=6)
