"""Stands in for ros_gz_bridge, on the same configuration file, for four pairs of types."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

import yaml
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from gz.msgs11 import clock_pb2, double_pb2, model_pb2, pose_v_pb2
from gz.transport14 import Node as GazeboNode
from gz.transport14 import SubscribeOptions
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Header
from tf2_msgs.msg import TFMessage

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.settings import Settings, setting
from binloc_ros.ros.diagnostics import Pulse, Report
from binloc_ros.ros.node import BinlocNode

_MAX_RATE_HZ = 120
"""Gazebo sends its clock and joint states at every step, usually a thousand times a second."""


@dataclass(frozen=True)
class BridgeSettings(Settings):
    """What to carry across."""

    config_file: str = setting("", "A list of topics, in the YAML format of ros_gz_bridge")


class GazeboBridgeNode(BinlocNode):
    """Publishes from Gazebo's own thread, so that ROS's executor is woken only by commands."""

    def __init__(self) -> None:
        super().__init__("gazebo_bridge", (BridgeSettings,))
        self._gazebo = GazeboNode()
        self._pulse = Pulse()
        self._lock, self._running = Lock(), False
        path = self.settings[BridgeSettings].config_file
        try:
            for entry in yaml.safe_load(Path(path).read_bytes()):
                self._carry(entry["ros_topic_name"], entry["gz_topic_name"], entry["gz_type_name"])
        except (OSError, yaml.YAMLError, KeyError, TypeError) as error:
            raise BinlocError(f"cannot use the config_file {path!r}: {error!r}") from None

    def report(self, report: Report) -> None:
        report.values["rate_hz"] = self._pulse.rate_hz()
        if self._pulse.silent:
            report.waiting = "nothing comes from Gazebo"

    def start(self) -> None:
        self._running = True

    def stop(self) -> None:
        with self._lock:
            self._running = False
        for topic in self._gazebo.subscribed_topics():
            self._gazebo.unsubscribe(topic)

    def _carry(self, ros_topic: str, gazebo_topic: str, gazebo_type: str) -> None:
        if gazebo_type == "gz.msgs.Double":
            commands = self._gazebo.advertise(gazebo_topic, double_pb2.Double)
            self.subscribe(
                Float64,
                ros_topic,
                lambda value: commands.publish(double_pb2.Double(data=value.data)),
            )
            return
        if gazebo_type not in _TO_ROS:
            raise BinlocError(f"only ros_gz_bridge can carry a {gazebo_type}")
        source_type, ros_type, convert = _TO_ROS[gazebo_type]
        publisher = self.advertise(ros_type, ros_topic)

        def forward(message: Any) -> None:
            self._pulse.beat()
            with self._lock:
                if self._running:
                    publisher.publish(convert(message))

        options = SubscribeOptions()
        options.msgs_per_sec = _MAX_RATE_HZ
        self._gazebo.subscribe(source_type, gazebo_topic, forward, options)


def _time(stamp: Any) -> Time:
    return Time(sec=stamp.sec, nanosec=stamp.nsec)


def _joint_state(model: Any) -> JointState:
    return JointState(
        header=Header(stamp=_time(model.header.stamp)),
        name=[joint.name for joint in model.joint],
        position=[joint.axis1.position for joint in model.joint],
        velocity=[joint.axis1.velocity for joint in model.joint],
    )


def _transform(pose: Any) -> TransformStamped:
    frames = {item.key: item.value[0] for item in pose.header.data if item.value}
    p, q = pose.position, pose.orientation
    return TransformStamped(
        header=Header(stamp=_time(pose.header.stamp), frame_id=frames.get("frame_id", "")),
        child_frame_id=frames.get("child_frame_id", ""),
        transform=Transform(
            translation=Vector3(x=p.x, y=p.y, z=p.z),
            rotation=Quaternion(x=q.x, y=q.y, z=q.z, w=q.w),
        ),
    )


_TO_ROS: dict[str, tuple[type, type, Callable[[Any], Any]]] = {
    "gz.msgs.Clock": (clock_pb2.Clock, Clock, lambda clock: Clock(clock=_time(clock.sim))),
    "gz.msgs.Model": (model_pb2.Model, JointState, _joint_state),
    "gz.msgs.Pose_V": (
        pose_v_pb2.Pose_V,
        TFMessage,
        lambda poses: TFMessage(transforms=[_transform(pose) for pose in poses.pose]),
    ),
}
