"""The neck, the base and the robot's voice, for a localiser that has a process to itself."""

from collections.abc import Callable

from nav_msgs.msg import Odometry

from binloc_ros.core.events import BasePose, Event, HeadAngles, RobotSpeaking
from binloc_ros.io.orientation import yaw_of
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.joints import OTHER_CLOCK_NS, JointInput
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.robot_speaking import RobotSpeakingInput


class BodyInput:
    """Reads the tracker's topics, and leaves it to the tracker to say what is wrong with them."""

    def __init__(self, node: BinlocNode, feel: Callable[[Event], None]) -> None:
        self._node, self._feel = node, feel
        self._audio_ns = 0
        self._joints = JointInput(node)
        self._joints.listeners.append(lambda *readings: feel(HeadAngles(*readings)))
        self._odometry = node.subscribe(Odometry, "odom", self._follow_base, polled=True)
        self._voice = RobotSpeakingInput(node, lambda x: feel(RobotSpeaking(self._audio_ns, x)))

    def take(self, audio_ns: int) -> None:
        """Pass on what has come since the last audio."""
        self._audio_ns = audio_ns
        self._joints.take(audio_ns)
        self._node.poll(self._odometry)
        self._voice.take()

    def _follow_base(self, message: Odometry) -> None:
        if abs((stamp_ns := stamp_of(message)) - self._audio_ns) < OTHER_CLOCK_NS:
            self._feel(BasePose(stamp_ns, yaw_of(message.pose.pose.orientation)))
