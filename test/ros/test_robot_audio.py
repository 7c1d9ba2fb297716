"""The robot's own voice, on real rclpy."""

import itertools
import json
from array import array

import numpy as np
import pytest
from audio_common_msgs.msg import AudioData, AudioDataStamped, AudioInfo
from diagnostic_msgs.msg import DiagnosticStatus
from launching import launch
from pulse import Pulse
from ros_probe import Driver, values
from std_msgs.msg import Bool, String
from talking_robot import VISITOR_S, take

from binloc_ros.ros.localiser import LocaliserNode
from binloc_ros.ros.main import with_hearing
from binloc_ros.ros.messages import to_header

START_NS, BLOCK, BLOCK_NS = 1000 * 10**9, 3200, 200_000_000


def play(probe, driver, samples, before=lambda stamp_ns, first: None):
    """The localiser's status after these samples. `before` is called for each block."""
    numbers = itertools.count()

    def send():
        first = (number := next(numbers)) * BLOCK
        before(START_NS + number * BLOCK_NS, first)
        block = samples[first : first + BLOCK] if first < len(samples) else samples[:BLOCK]
        driver.send_bytes(START_NS + number * BLOCK_NS, block.tobytes())

    for _ in range(len(samples) // BLOCK):
        send()
    return probe.wait_for_report("localiser")


def interruptions(events):
    return [
        x for x in map(json.loads, (event.data for event in events)) if "interruption" in x.values()
    ]


def assert_cancelled(probe, events, status, delay_ms):
    (event,) = probe.wait_until(lambda: interruptions(events))
    assert VISITOR_S < event["start_s"] - START_NS / 1e9 < VISITOR_S + 0.7
    assert float(values(status)["echo_delay_ms"]) == pytest.approx(delay_ms, abs=5)
    assert float(values(status)["echo_removed_db"]) > 15


def test_an_interruption_is_announced_with_the_reference_on_its_topic(probe):
    events, (ears, reference) = probe.subscribe(String, "events"), take()
    probe.host(*with_hearing(None, **probe.options(joint="none")))
    driver, played = Driver(probe), probe.publisher(AudioDataStamped, "robot_audio", subscribers=1)
    info = probe.publisher(AudioInfo, "robot_audio_info", subscribers=1)
    info.publish(AudioInfo(channels=1, sample_rate=32000, sample_format="S16LE"))
    probe.publisher(Bool, "robot_speaking", subscribers=1).publish(Bool(data=True))

    def tell(stamp_ns, first):
        message = AudioDataStamped(header=to_header(stamp_ns, ""))
        data = (reference[first : first + BLOCK].repeat(2) * 2**15).astype("<i2").tobytes()
        message.audio.data = array("B", data)
        played.publish(message)

    assert_cancelled(probe, events, play(probe, driver, ears, tell), 120)
    probe.node.destroy_publisher(played)
    probe.wait_for_report("localiser", "the publisher of /binloc/robot_audio is gone")


def test_a_whole_utterance_with_no_stamp_and_no_info_is_cancelled(probe):
    events, (ears, reference) = probe.subscribe(String, "events"), take()
    probe.host(*with_hearing(None, **probe.options(joint="none", robot_audio_format="F32LE")))
    driver, played = Driver(probe), probe.publisher(AudioDataStamped, "robot_audio", subscribers=1)

    def tell(_, first):
        for start in range(BLOCK, len(reference), BLOCK) if first == BLOCK else ():
            data = array("B", reference[start : start + BLOCK].tobytes())
            played.publish(AudioDataStamped(audio=AudioData(data=data)))

    assert_cancelled(probe, events, play(probe, driver, ears, tell), 120)


def test_the_reference_may_be_a_channel_of_the_audio_topic(probe):
    events = probe.subscribe(String, "events")
    probe.host(*with_hearing(None, **probe.options(joint="none", reference_channel=2)))
    (driver := Driver(probe)).describe(channels=3)
    assert_cancelled(probe, events, play(probe, driver, np.column_stack(take())), 120)


@pytest.mark.parametrize(
    ("remapping", "parameters", "cause", "level"),
    [
        ([], {}, "nothing publishes /binloc/robot_audio", DiagnosticStatus.OK),
        (["robot_audio:=/tts"], {}, "nothing publishes /tts", DiagnosticStatus.WARN),
        ([], {"reference_channel": 2}, "no channel 2", DiagnosticStatus.WARN),
    ],
)
def test_a_missing_reference_is_a_warning_only_if_one_was_asked_for(
    probe, remapping, parameters, cause, level
):
    probe.host(LocaliserNode(**probe.options(*remapping, **parameters)))
    driver, numbers = Driver(probe), itertools.count()

    def hear():
        driver.send_bytes(START_NS + next(numbers) * BLOCK_NS, take().ears[:BLOCK].tobytes())

    reports = probe.reports["/binloc/localiser"]
    probe.wait_until(lambda: reports and "left_dbfs" in values(reports[-1]), hear)
    assert cause in values(reports[-1])["reference"] and reports[-1].level == level


@pytest.mark.pulseaudio
def test_a_devices_reference_channel_is_cancelled_and_published_for_recording(probe):
    played, (ears, reference) = probe.subscribe(AudioDataStamped, "robot_audio"), take()
    arguments = {
        "device": "pulse",
        "joint": "none",
        "reference_channel": "5",
        "publish_audio": "true",
    }
    with Pulse(channels=6) as pulse, launch("robot.launch.xml", env=pulse.env, **arguments) as run:
        reports = probe.reports["/binloc/localiser"]
        probe.wait_until(lambda: reports and values(reports[-1])["reference"] == "silent")
        pulse.play(0.5 * np.column_stack([ears, ears, ears[:, 0], reference]))
        probe.wait_until(lambda: "echo_delay_ms" in values(reports[-1]) and played)
        assert float(values(reports[-1])["echo_delay_ms"]) == pytest.approx(120, abs=5)
        run.interrupt()
