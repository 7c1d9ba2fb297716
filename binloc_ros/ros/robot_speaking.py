"""The robot's word that it speaks, which holds only while whoever gave it is there."""

from collections.abc import Callable

from std_msgs.msg import Bool

from binloc_ros.ros.diagnostics import Report
from binloc_ros.ros.node import BinlocNode


class RobotSpeakingInput:
    """Calls back with each message's value, and with False when a publisher has left it true."""

    def __init__(self, node: BinlocNode, callback: Callable[[bool], None]) -> None:
        self._node, self._callback = node, callback
        self.speaking = self._abandoned = False
        self._witnesses: set[bytes] = set()
        self._subscription = node.subscribe(Bool, "robot_speaking", self._receive, polled=True)

    def take(self) -> None:
        """Pass on the messages that are waiting."""
        self._node.poll(self._subscription)

    def report(self, report: Report) -> None:
        """Messages do not name their publisher, so the loss of any counts."""
        if self.speaking:
            present = self._publishers()
            if not present or self._witnesses - present:
                self.speaking, self._abandoned = False, True
                self._callback(False)
            self._witnesses = present
        if self._abandoned:
            report.warnings["abandoned"] = (
                f"listening again, as the publisher of {self._subscription.topic_name} went away "
                "and left it true"
            )

    def _receive(self, message: Bool) -> None:
        if message.data and not self.speaking:
            self._witnesses = self._publishers()
        self.speaking, self._abandoned = message.data, False
        self._callback(message.data)

    def _publishers(self) -> set[bytes]:
        publishers = self._node.get_publishers_info_by_topic(self._subscription.topic_name)
        return {bytes(publisher.endpoint_gid) for publisher in publishers}
