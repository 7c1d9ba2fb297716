"""`binloc watch` on a real graph."""

import sys
from array import array

import numpy as np
import pytest
from audio_common_msgs.msg import AudioDataStamped
from browsing import address_in, some_speech, with_socket
from diagnostic_msgs.msg import DiagnosticArray
from launching import Run, launch
from made_up import state, talker
from ros_probe import Probe
from std_msgs.msg import String
from vision_msgs.msg import Detection3DArray

from binloc_ros.core.turn_event import TurnEvent
from binloc_ros.display.monitor import Monitor
from binloc_ros.display.turns import event_json
from binloc_ros.ros.detections import Detections, Placement
from binloc_ros.ros.diagnostics import Report
from binloc_ros.ros.graph_reader import GraphReader

WATCH = [sys.executable, "-m", "binloc_ros", "watch"]


@pytest.fixture
def monitor():
    return Monitor("/binloc")


@pytest.fixture
def until(probe, monitor):
    """Waits for a condition, while a reader feeds the monitor."""
    reader = GraphReader(probe.node, monitor)
    return lambda condition: probe.wait_until(condition, reader.check)


def detections(*arguments):
    return Detections().of(state(*arguments), Placement("base", 0, 0, 0, 1))


def test_it_tells_what_a_running_robot_hears_and_leaves_the_graph_as_it_is(probe, scene_file):
    options = {"namespace": "left", "scene": scene_file(50), "policy": "off", "separate": "true"}
    with (
        launch("sim.launch.xml", **options) as robot,
        Run([[*WATCH, "--namespace", "left/", "--web", "0"]]) as watch,
    ):
        for text in "Open http://localhost:", " s  talker 0 is", "Ears: left -", "policy is off":
            watch.wait_for_output(text)
        node = f"watch_{watch.processes[0].pid}", "/left"
        probe.wait_until(lambda: node in probe.node.get_node_names_and_namespaces())
        subscribed = probe.node.get_subscriber_names_and_types_by_node
        topics = {"/left/posterior", "/left/talkers", "/left/events", "/diagnostics"}
        probe.wait_until(lambda: dict(subscribed(*node)).keys() == topics)
        published = probe.node.get_publisher_names_and_types_by_node(*node)
        assert dict(published).keys() <= {"/parameter_events"}  # rclpy's own.
        url = address_in([watch.output])
        assert 1e-4 < with_socket(f"{url}/speech", some_speech).std() < 0.5
        robot.interrupt()
        watch.wait_for_output("Stale: no more talkers come from /left")
        watch.interrupt(within_s=30)


def test_a_wrong_namespace_is_told_the_right_one(monkeypatch):
    monkeypatch.setattr("binloc_ros.ros.graph_reader._SILENT_S", 0)
    with Probe("/head_1") as probe:  # No other test has left anything under these names.
        reader = GraphReader(probe.node, monitor := Monitor("/head_1"))
        probe.publisher(Detection3DArray, "/head_2/talkers")
        advice = "/head_1/talkers; try /head_2/talkers"
        probe.wait_until(lambda: advice in str(monitor.statuses.get("viewer")), reader.check)


def test_diagnostics_give_the_levels_and_a_lone_heads_angle(probe, monitor, until, monkeypatch):
    monkeypatch.setattr("binloc_ros.ros.graph_reader._SILENT_S", 1000)
    ears = Report(warnings={"": "clips"}, values={"left_dbfs": -30.0, "right_dbfs": -40.0})
    statuses = [
        Report(errors={"": "not ours"}).status("/other/capture", "/other"),
        ears.status("/binloc/localiser", "/binloc"),
        Report(values={"head_deg": 45.0}).status("/binloc/tracker", "/binloc"),
    ]
    probe.publisher(DiagnosticArray, "/diagnostics", subscribers=2).publish(
        DiagnosticArray(status=statuses)
    )
    assert until(lambda: monitor.levels_db) == (-30, -40)
    assert [x[:2] for x in monitor.statuses.values()] == [
        ("localiser", "warning"),
        ("tracker", "ok"),
    ]
    probe.publisher(Detection3DArray, "talkers", subscribers=1).publish(detections(1, 0))
    assert np.degrees(until(lambda: monitor.latest).state.head) == pytest.approx(45)
    monkeypatch.setattr("binloc_ros.ros.graph_reader._SILENT_S", 0)
    until(lambda: "stopped reporting" in monitor.statuses["localiser"].message)
    assert monitor.levels_db is None


def test_foreign_messages_are_refused_and_the_trackers_still_count(probe, monitor, until):
    events = probe.publisher(String, "events", subscribers=1)
    talkers = probe.publisher(Detection3DArray, "talkers", subscribers=1)
    talkers.publish(detections(1, 0, talker(float("nan"))))
    until(lambda: "talkers refused" in str(monitor.statuses))
    for text in event_json(TurnEvent("interruption", 0, 7, None, 0.0, 0)), "[]":
        events.publish(String(data=text))
    until(lambda: "events refused" in str(monitor.statuses))
    talkers.publish(detections(2, 0, talker(40)))
    assert until(lambda: monitor.latest).interrupters == [7]


def test_speech_is_subscribed_to_only_while_somebody_listens(probe, monitor, until):
    speaker, heard = probe.publisher(AudioDataStamped, "speaker/audio"), []
    until(lambda: monitor.separates)
    assert not probe.node.count_subscribers("/binloc/speaker/audio")
    monitor.listeners = (heard.append,)
    until(speaker.get_subscription_count)
    message = AudioDataStamped()
    message.audio.data = array("B", np.array([16384, -32768, 0], "<i2").tobytes())
    speaker.publish(message)
    assert until(lambda: heard)[0].tolist() == [0.5, -1, 0]
    monitor.listeners = ()
    until(lambda: not speaker.get_subscription_count())
