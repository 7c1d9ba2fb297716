"""Head commands, in the forms that ros2_control's controllers and plain servo drivers take."""

from builtin_interfaces.msg import Duration
from std_msgs.msg import Float64, Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from binloc_ros.core.angles import wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.turning.settings import NO_JOINT
from binloc_ros.ros.joints import JointInput
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.settings import CommandSettings

COMMAND_TYPES = {"trajectory": JointTrajectory, "array": Float64MultiArray, "float": Float64}
_RAMP_PERIOD_S = 0.02


class CommandOutput:
    """Publishes `head_command`.

    A bare position says nothing of speed, so it is sent as a ramp of small steps.
    """

    def __init__(self, node: BinlocNode, joints: JointInput) -> None:
        settings = node.settings[CommandSettings]
        self._node, self._joints = node, joints
        self._names = list(settings.command_joints or (joints.joint,))
        if joints.joint not in (*self._names, NO_JOINT):
            raise BinlocError(f"command_joints must include the joint {joints.joint!r}")
        if settings.command_type == "float" and len(self._names) > 1:
            raise BinlocError("command_type float moves one joint; use array for command_joints")
        self._publisher = node.advertise(COMMAND_TYPES[settings.command_type], "head_command", 10)
        self._ramp = node.every(_RAMP_PERIOD_S, self._step)
        self._ramp.cancel()
        self.count = 0

    @property
    def topic(self) -> str:
        return self._publisher.topic_name

    @property
    def connected(self) -> bool:
        """Whether anything listens."""
        return self._publisher.get_subscription_count() > 0

    @property
    def unknown_joints(self) -> list[str]:
        """The controller's joints whose position is not known, and so cannot be held."""
        return [name for name in self._names if self._joints.position(name) is None]

    def send(self, angle: float, duration_s: float) -> None:
        """Turn the neck to `angle` over `duration_s`, while the other joints hold still."""
        start = [self._joints.position(name) for name in self._names]
        self._start = [position for position in start if position is not None]
        if len(self._start) < len(start):
            return
        yaw = self._names.index(self._joints.joint)
        self._target = list(self._start)
        self._start[yaw], self._target[yaw] = wrap(self._start[yaw]), float(angle)
        self._start_ns, self._duration_ns = self._node.now_ns(), max(round(duration_s * 1e9), 1)
        self.count += 1
        if self._publisher.msg_type is JointTrajectory:
            sec, nanosec = divmod(self._duration_ns, 10**9)
            point = JointTrajectoryPoint(
                positions=self._target, time_from_start=Duration(sec=sec, nanosec=nanosec)
            )
            self._publisher.publish(JointTrajectory(joint_names=self._names, points=[point]))
        else:
            self._ramp.reset()

    def stop(self) -> None:
        """Send no more of a ramp."""
        self._ramp.cancel()

    def _step(self) -> None:
        share = min((self._node.now_ns() - self._start_ns) / self._duration_ns, 1.0)
        if not 0 <= share < 1 or self.unknown_joints:
            self.stop()
        if share < 0 or self.unknown_joints:
            return
        positions = [a + share * (b - a) for a, b in zip(self._start, self._target, strict=True)]
        data = positions[0] if self._publisher.msg_type is Float64 else positions
        self._publisher.publish(self._publisher.msg_type(data=data))
