"""A simulated motor behind real ROS topics, in simulated time, for a node that commands it."""

import numpy as np
from ros_probe import Driver
from rosgraph_msgs.msg import Clock
from vision_msgs.msg import Detection3DArray

from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.ros.commands import COMMAND_TYPES
from binloc_ros.ros.detections import Detections, Placement
from binloc_ros.ros.messages import to_header
from binloc_ros.sim.motion import Motor
from binloc_ros.sim.scene import Neck

STEP_NS = 40_000_000


class Bench:
    """Time passes only in `step`, so a busy machine makes no reading stale. Angles are degrees."""

    def __init__(self, probe, command_type="trajectory", start=0, zero=0, talker=70):
        """The joint reads `zero` when the neck is straight."""
        self.probe, self._zero, self._talker = probe, zero, np.radians(talker)
        self.now_ns, self.angle, self.held = 1000 * 10**9, start, False
        self.commands = []
        """The goal, the duration or None, and the reading when it came."""
        self._motor = Motor(Neck(start_deg=start, limit_deg=180, latency_s=0))
        probe.node.create_subscription(
            COMMAND_TYPES[command_type], "head_command", self._obey, 1000
        )
        self._clock = probe.publisher(Clock, "/clock")
        self._talkers = probe.publisher(Detection3DArray, "talkers")
        self.driver = None

    def host(self, node_class, **parameters):
        (node,) = self.probe.host(node_class(**self.probe.options(use_sim_time=True, **parameters)))
        self.connect(audio=node.get_name() == "sweep")
        return node

    def connect(self, audio=False):
        self.driver, self._audio = Driver(self.probe, info=audio), audio
        self.probe.wait_until(self.driver.joints.get_subscription_count)
        self.probe.wait_until(self._clock.get_subscription_count)

    @property
    def goals(self):
        return np.array([goal for goal, _, _ in self.commands])

    def step(self, count=1, joints=True, heard=True, **others):
        for _ in range(count):
            self.now_ns += STEP_NS
            if not self.held:
                self.angle = np.degrees(self._motor.advance(4)[-1])
            self.publish(joints, heard, **others)

    def publish(self, joints=True, heard=True, **others):
        """How things stand, without any time passing."""
        self._clock.publish(Clock(clock=to_header(self.now_ns, "").stamp))
        if joints:
            reading = np.radians(self._zero + self.angle)
            self.driver.send_joints(self.now_ns, head_yaw=reading, **others)
        if heard and self._audio:
            self.driver.send_bytes(self.now_ns - STEP_NS, bytes(640 * 8))
        elif heard:
            talker = Talker(0, self._talker, 0.05, True, 1.0, False, np.pi - self._talker, 1.0)
            state = TrackState(self.now_ns, np.radians(self.angle), 0, (talker,))
            self._talkers.publish(Detections().of(state, Placement("base_link", 0, 0, 0, 1.5)))
        self.probe.settle()

    def until(self, condition, **options):
        return self.probe.wait_until(condition, lambda: self.step(**options))

    def _obey(self, message):
        if hasattr(message, "points"):
            (point,) = message.points
            angle = point.positions[message.joint_names.index("head_yaw")]
            duration_s = point.time_from_start.sec + point.time_from_start.nanosec / 1e9
        else:
            angle, duration_s = np.ravel(message.data)[0], None
        self.commands.append((np.degrees(angle), duration_s, self._zero + self.angle))
        self._motor.command(angle - np.radians(self._zero), duration_s or 0.0)
