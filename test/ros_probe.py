"""A real rclpy node from which tests watch the graph, feed it, and host the nodes under test."""

import itertools
import os
import time
from array import array
from collections import defaultdict

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from launching import PATIENCE_S
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState, PointCloud2
from trajectory_msgs.msg import JointTrajectory
from vision_msgs.msg import Detection3DArray

from binloc_ros.core.angles import AZIMUTHS, lateral, wrap
from binloc_ros.core.frames import Frames
from binloc_ros.ros.detections import from_detections
from binloc_ros.ros.messages import from_cloud, to_header
from binloc_ros.ros.node import start_nodes

# Children inherit these, so that tests hear neither a real robot nor each other.
os.environ["ROS_DOMAIN_ID"] = str(70 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 30)
os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
_NUMBERS = itertools.count()


class Probe:
    """A context manager. Relative topic names are under `namespace`."""

    def __init__(self, namespace="/binloc"):
        self.namespace = namespace
        self.context = rclpy.Context()
        rclpy.init(args=[], context=self.context)
        self.node = rclpy.create_node(
            f"probe_{os.getpid()}_{next(_NUMBERS)}",
            namespace=namespace,
            context=self.context,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor(context=self.context)
        self._executor.add_node(self.node)
        self.reports = defaultdict(list)
        """Every DiagnosticStatus so far, by its node's full name."""
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._file, 100)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            print(*(f"{name}: {x[-1].message}" for name, x in self.reports.items() if x), sep="\n")
        nodes = self._executor.get_nodes()
        for node in set(nodes) - {self.node}:
            node.stop()
        for node in nodes:
            node.destroy_node()
        self._executor.shutdown()
        self.context.try_shutdown()

    def options(self, *remappings, namespace=None, **parameters):
        """Keyword arguments for a node that this probe will host."""
        return {
            "context": self.context,
            "namespace": namespace or self.namespace,
            "cli_args": ["--ros-args", *itertools.chain(*(("-r", x) for x in remappings))],
            "parameter_overrides": [Parameter(name, value=x) for name, x in parameters.items()],
        }

    def host(self, *nodes):
        """Spin these nodes whenever the probe spins."""
        start_nodes(nodes, self._executor)
        return nodes

    def subscribe(self, message_type, topic, qos=1000):
        """A list that fills with the topic's messages."""
        messages = []
        self.node.create_subscription(message_type, topic, messages.append, qos)
        return messages

    def publisher(self, message_type, topic, qos=1000, subscribers=0):
        """A publisher, once it has this many subscribers."""
        publisher = self.node.create_publisher(message_type, topic, qos)
        self.wait_until(lambda: publisher.get_subscription_count() >= subscribers)
        return publisher

    def wait_until(self, condition, meanwhile=lambda: None, patience_s=PATIENCE_S):
        """Spin until `condition` gives something true, and return that."""
        deadline = time.monotonic() + patience_s
        while not (result := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            meanwhile()
            self._executor.spin_once(timeout_sec=0.02)
        return result

    def settle(self):
        """Run callbacks until none is ready."""
        idle_rounds = 0
        while idle_rounds < 2:
            try:
                handler, _, _ = self._executor.wait_for_ready_callbacks(timeout_sec=0)
            except TimeoutException:
                idle_rounds += 1
            else:
                handler()
                handler.result()
                idle_rounds = 0

    def wait_for_report(self, node, text="", meanwhile=lambda: None, level=None):
        """The first status of a node, from now on, whose message has this text."""
        reports = self.reports[node if node.startswith("/") else f"{self.namespace}/{node}"]
        first = len(reports)

        def found():
            matching = (x for x in reports[first:] if text in x.message)
            return next((x for x in matching if level in (None, x.level)), None)

        return self.wait_until(found, meanwhile)

    def wait_until_seen_by(self, *nodes):
        """Until these nodes know of every subscription that the probe has made so far.

        Discovery is in order, so they do once a newer subscription has heard from them.
        """
        unheard = {f"{self.namespace}/{node}" for node in nodes}
        unheard -= {node.get_fully_qualified_name() for node in self._executor.get_nodes()}

        def note(message):
            unheard.difference_update(status.name for status in message.status)

        newer = self.node.create_subscription(DiagnosticArray, "/diagnostics", note, 100)
        self.wait_until(lambda: not unheard)
        self.node.destroy_subscription(newer)

    def set_parameter(self, node, **parameter):
        """The result of `ros2 param set`."""
        client = self.node.create_client(SetParameters, f"{node}/set_parameters")
        self.wait_until(client.service_is_ready)
        self.wait_until_seen_by(node)  # Or else its reply could be lost.
        changes = [Parameter(name, value=x).to_parameter_msg() for name, x in parameter.items()]
        future = client.call_async(SetParameters.Request(parameters=changes))
        self.wait_until(future.done)
        return future.result().results[0]

    def _file(self, message):
        for status in message.status:
            self.reports[status.name].append(status)


class Driver:
    """Publishes audio and joint states as another robot's drivers would."""

    def __init__(self, probe, namespace="", info=True, qos=QoSProfile(depth=1000)):  # noqa: B008
        from audio_common_msgs.msg import AudioDataStamped, AudioInfo

        self._probe, prefix = probe, namespace and f"{namespace}/"
        self.audio = probe.publisher(AudioDataStamped, f"{prefix}audio", qos)
        self.info = probe.publisher(AudioInfo, f"{prefix}audio_info")
        self.joints = probe.publisher(JointState, f"{prefix}joint_states")
        if info:
            probe.wait_until(self.audio.get_subscription_count)
            probe.wait_until(self.info.get_subscription_count)
            self.describe()

    def describe(self, sample_format="F32LE", channels=2, sample_rate=16000, coding="wave"):
        self.info.publish(
            self.info.msg_type(
                channels=channels,
                sample_rate=sample_rate,
                sample_format=sample_format,
                coding_format=coding,
            )
        )
        self._probe.settle()

    def send_bytes(self, stamp_ns, data, settle=True):
        message = self.audio.msg_type(header=to_header(stamp_ns, "head"))
        message.audio.data = array("B", bytes(data))
        self.audio.publish(message)
        if settle:
            self._probe.settle()

    def send_joints(self, stamp_ns, **positions):
        self.joints.publish(
            JointState(
                header=to_header(stamp_ns, ""),
                name=list(positions),
                position=[float(x) for x in positions.values()],
            )
        )

    def play(self, block, origin_ns, audio=True, joints=True, settle=True, **other_joints):
        """One block of a simulation."""
        for stamp_ns, angle in zip(block.neck_stamp_ns, block.neck, strict=True) if joints else ():
            self.send_joints(origin_ns + stamp_ns, **other_joints, head_yaw=angle)
        if audio:
            self.send_bytes(origin_ns + block.stamp_ns, block.samples.tobytes(), settle)


def near(angle, degrees, within=12):
    return abs(np.degrees(wrap(angle - np.radians(degrees)))) < within


class Watch:
    def __init__(self, probe, namespace="/binloc"):
        self.posteriors = probe.subscribe(PointCloud2, f"{namespace}/posterior")
        self.talkers = probe.subscribe(Detection3DArray, f"{namespace}/talkers")
        self.joints = probe.subscribe(JointState, f"{namespace}/joint_states")
        self.commands = probe.subscribe(JointTrajectory, f"{namespace}/head_command")

    def faces(self, degrees, within=12):
        return bool(self.joints) and near(self.joints[-1].position[0], degrees, within)

    def settled_at(self, degrees):
        speaker = self.talkers and from_detections(self.talkers[-1]).speaker
        return speaker and not speaker.side_open and near(speaker.azimuth, degrees)


def values(status):
    """A diagnostic status's values, by key."""
    return {item.key: item.value for item in status.values}


def frames_of(clouds: list[PointCloud2]):
    return Frames.join([from_cloud(cloud) for cloud in clouds])


def reach(clouds, stamp_ns):
    """Whether these posteriors have come as far as the last message's worth before a stamp."""
    return bool(clouds) and frames_of(clouds[-1:]).stamp_ns[-1] >= stamp_ns - 50_000_000


def lateral_deg(clouds):
    """The angle from the median plane that these posteriors point to."""
    frames = frames_of(clouds)
    assert frames.count.sum() > 1, "nobody was heard"
    return float(np.degrees(lateral(AZIMUTHS[frames.intensity.sum(axis=0).argmax()])))
