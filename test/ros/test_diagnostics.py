"""Whenever there is no output, the diagnostics and the log say why."""

import itertools
import time
from dataclasses import replace

import numpy as np
from audio_common_msgs.msg import AudioDataStamped
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import qos_profile_sensor_data
from ros_probe import Driver, Probe, frames_of, reach, values
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Bool, Float64, String

from binloc_ros import EarSettings
from binloc_ros.io.models import load_model, save_model
from binloc_ros.ros.audio_output import LATCHED
from binloc_ros.ros.localiser import LocaliserNode
from binloc_ros.ros.main import with_hearing
from binloc_ros.ros.tracker import ears_of


def test_each_cause_of_silence_is_named_within_three_reports_and_logged_once(probe, capfd):
    causes = {
        "/unheard/localiser": "nothing publishes /unheard/audio; try /",
        "/mistyped/localiser": "/mistyped/audio is a std_msgs/msg/String",
        "/stalled/localiser": "/stalled/audio has a publisher",
        "/robot/localiser": "cannot hear /robot/posterior, as their QoS do not match",
        "/robot/tracker": "the joint 'head_yaw' on /robot/joint_states, which has: pan",
        "/robot/head_controller": "expects a std_msgs/msg/Float64 on /robot/head_command",
    }
    nodes = [LocaliserNode(**probe.options(namespace=x)) for x in ("/unheard", "/stalled")]
    nodes += with_hearing(None, **probe.options(namespace="/robot"))
    probe.publisher(AudioDataStamped, "/stalled/audio")
    probe.subscribe(PointCloud2, "/robot/posterior", LATCHED)
    driver = Driver(probe, "/robot", qos=qos_profile_sensor_data)
    noise = np.random.default_rng(0).normal(0, 0.01, (640, 2)).astype(np.float32)
    started_ns, sent = time.time_ns(), []

    def drive():
        stamp_ns = started_ns + len(sent) * 40_000_000
        driver.send_joints(stamp_ns, pan=0)
        sent.append(driver.send_bytes(stamp_ns, noise.tobytes()))

    # Fast DDS allows a topic only one type in each context.
    with Probe() as other:
        other.publisher(String, "/mistyped/audio")
        other.subscribe(Float64, "/robot/head_command")
        nodes.append(LocaliserNode(**probe.options(namespace="/mistyped")))
        probe.wait_until(lambda: probe.node.count_subscribers("/robot/head_command"))
        probe.wait_until(lambda: probe.node.count_publishers("/mistyped/audio"))
        probe.host(*nodes)
        probe.wait_until(lambda: all(len(probe.reports[x]) >= 4 for x in causes), drive)

    log = capfd.readouterr().err
    for name, cause in causes.items():
        statuses = [x for x in probe.reports[name][:3] if cause in x.message]
        assert statuses and statuses[0].level != DiagnosticStatus.OK, name
        assert log.count(cause) == 1, cause


def test_wiring_faults_show_in_the_diagnostics(probe, speech_from):
    speech = speech_from(30, seconds=4.0)
    hiss = np.random.default_rng(0).normal(0, 1e-3, speech.shape)
    faults = {
        "/dead": ("right ear is dead", speech * [1, 0]),
        "/copied": ("copies of one mono signal", speech[:, [0, 0]]),
        "/noisy_copy": ("copies of one mono signal", speech[:, [0]] * [1, 0.5] + hiss),
        "/clipped": ("Clipping", (8 * speech).clip(-1, 1)),
        "/healthy": ("localising", speech),
    }
    probe.host(*(LocaliserNode(**probe.options(namespace=name)) for name in faults))
    for name, (_, samples) in faults.items():
        Driver(probe, name).send_bytes(10**9, samples.astype(np.float32).tobytes())
    probe.wait_until(
        lambda: all(
            any(text in status.message for status in probe.reports[f"{name}/localiser"])
            for name, (text, _) in faults.items()
        )
    )


def test_an_inverted_ear_gives_no_bearings_once_it_is_found(probe, speech_from):
    posteriors = probe.subscribe(PointCloud2, "posterior")
    probe.host(LocaliserNode(**probe.options()))
    driver, data = Driver(probe), (speech_from(30, seconds=4.0) * np.float32([1, -1])).tobytes()
    driver.send_bytes(10**9, data)
    status = probe.wait_for_report("localiser", "inverted", level=DiagnosticStatus.ERROR)
    assert values(status)["set ears.invert_right to"] == "true"
    driver.send_bytes(5 * 10**9, data)
    probe.wait_until(lambda: reach(posteriors, 9 * 10**9))
    heard = frames_of(posteriors)
    assert not heard.count[heard.stamp_ns >= 5 * 10**9].any()


def test_a_healthy_graph_says_why_it_is_quiet(probe):
    probe.host(*with_hearing(None, **probe.options(joint="none")))
    driver, rng, stamps = Driver(probe), np.random.default_rng(0), iter(range(1, 10**6))

    def hiss():
        noise = rng.normal(0, 0.001, (640, 2)).astype(np.float32)
        driver.send_bytes(next(stamps) * 40_000_000, noise.tobytes())

    probe.wait_for_report("tracker", "nobody is speaking", hiss, DiagnosticStatus.OK)
    probe.wait_for_report("head_controller", "the head is fixed", hiss, DiagnosticStatus.OK)


def test_the_robot_listens_again_when_whoever_said_that_it_speaks_is_gone(probe, speech_from):
    probe.host(*with_hearing(None, **probe.options(joint="none")))
    driver, numbers = Driver(probe), itertools.count()
    blocks = speech_from(30, seconds=4.0).reshape(-1, 3200, 2)

    def talk():
        number = next(numbers)
        driver.send_bytes(10**9 + number * 200_000_000, blocks[number % len(blocks)].tobytes())

    voice = probe.publisher(Bool, "robot_speaking", subscribers=1)

    def talk_with_the_robot():
        voice.publish(Bool(data=True))
        talk()

    status = probe.wait_for_report("tracker", "while the robot speaks", talk_with_the_robot)
    assert values(status)["talkers"] == "0"
    probe.node.destroy_publisher(voice)
    status = probe.wait_for_report("tracker", "robot_speaking went away")
    assert status.level == DiagnosticStatus.WARN
    reports = probe.reports["/binloc/tracker"]
    probe.wait_until(lambda: values(reports[-1])["talkers"] == "1", talk)


def test_a_false_overrides_a_calibration_but_a_template_full_of_zeros_does_not(probe, tmp_path):
    calibrated, path = EarSettings(swap=True, right_gain_db=6), tmp_path / "robot.npz"
    save_model(path, replace(load_model(), ears=calibrated))
    template = {f"ears.{name}": value for name, value, _ in EarSettings().described()}
    overridden, templated = (
        LocaliserNode(**probe.options(namespace=name, model=str(path), **ears))
        for name, ears in (("/one", {"ears.swap": False}), ("/other", template))
    )
    probe.host(overridden, templated)
    assert ears_of(overridden) == EarSettings(right_gain_db=6)
    assert ears_of(templated) == calibrated
