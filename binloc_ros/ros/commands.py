"""Head commands, in the forms that ros2_control's controllers and plain servo drivers take."""

from collections.abc import Callable

from rclpy.duration import Duration
from std_msgs.msg import Float64, Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.turning.neck import HeadCommand, NeckDriver
from binloc_ros.core.turning.settings import NO_JOINT
from binloc_ros.ros.joints import JointInput
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.settings import CommandSettings

COMMAND_TYPES = {"trajectory": JointTrajectory, "array": Float64MultiArray, "float": Float64}
_PERIOD_S = 0.02
_DELIVERY = Duration(nanoseconds=300_000_000)


class CommandOutput:
    """Publishes a neck driver's commands on `head_command`, and follows each move to its end.

    A bare position says nothing of speed, so it is sent as a ramp of small steps. A trajectory
    has one point and a zero stamp, so joint_trajectory_controller drops the last one for it at
    once. That controller refuses an empty trajectory, so a hold is such a point too.
    """

    def __init__(
        self,
        node: BinlocNode,
        joints: JointInput,
        driver: NeckDriver,
        watch: Callable[[int], HeadCommand | None],
    ) -> None:
        """`watch` stands for the driver's own, and is called with or without audio."""
        settings = node.settings[CommandSettings]
        self._node, self._joints, self._driver, self._watch = node, joints, driver, watch
        self._names = list(settings.command_joints or (joints.joint,))
        if joints.joint not in (*self._names, NO_JOINT):
            raise BinlocError(f"command_joints must include the joint {joints.joint!r}")
        if settings.command_type == "float" and len(self._names) > 1:
            raise BinlocError("command_type float moves one joint; use array for command_joints")
        self._others = [name for name in self._names if name != joints.joint]
        joints.watch(self._others)
        self._publisher = node.advertise(COMMAND_TYPES[settings.command_type], "head_command", 10)
        self._ramps = settings.command_type != "trajectory"
        self._held: dict[str, float] = {}
        """Where the other joints were when the turn began."""
        self._timer = node.every(_PERIOD_S, self.follow)
        self._timer.cancel()
        self._followed_ns = self.count = 0

    @property
    def topic(self) -> str:
        return self._publisher.topic_name

    @property
    def connected(self) -> bool:
        """Whether anything listens."""
        return self._publisher.get_subscription_count() > 0

    def veto(self) -> str:
        """Why no command can be sent, if none can."""
        if not self.connected:
            return f"nothing subscribes to {self.topic}"
        if unknown := [name for name in self._others if self._joints.position(name) is None]:
            return f"joint states lack {', '.join(unknown)}"
        if jumping := [name for name in self._joints.jumping if name in self._others]:
            return f"the readings of {', '.join(jumping)} jump"
        return ""

    def send(self, command: HeadCommand | None) -> None:
        """Pass on whatever the driver gave, while the other joints hold still."""
        if command is None:
            return
        self._node.get_logger().debug(f"commanding the neck {command.reason}")
        self.count += 1
        if self._driver.turning:
            self._held = {name: self._joints.last_position(name) for name in self._others}
            self._followed_ns = self._node.now_ns()
            self._timer.reset()
        if not self._ramps:
            point = JointTrajectoryPoint(
                positions=self._positions(command.angle),
                time_from_start=Duration(nanoseconds=round(command.duration_s * 1e9)).to_msg(),
            )
            self._publisher.publish(JointTrajectory(joint_names=self._names, points=[point]))

    def follow(self) -> None:
        """Read the neck; hold it if it may not go on, or else send the ramp's next step."""
        self._joints.catch_up()
        self.send(self._watch(self._joints.now_ns()))
        last_ns, self._followed_ns = self._followed_ns, self._node.now_ns()
        elapsed_s = (self._followed_ns - last_ns) / 1e9
        if self._ramps and elapsed_s > 0 and (angle := self._driver.ramp(elapsed_s)) is not None:
            data = angle if self._publisher.msg_type is Float64 else self._positions(angle)
            self._publisher.publish(self._publisher.msg_type(data=data))
        if not self._driver.moving:
            self._timer.cancel()

    def stop(self) -> None:
        """Hold the neck, and see that delivered before the process ends."""
        if self._driver.moving:
            self._joints.catch_up()
            self.send(self._driver.watch(self._joints.now_ns()) or self._driver.stop())
            self._publisher.wait_for_all_acked(_DELIVERY)

    def _positions(self, angle: float) -> list[float]:
        return [self._held.get(name, angle) for name in self._names]
