"""What all the nodes share: parameters, quality of service and diagnostics."""

from collections.abc import Callable, Sequence
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.executors import Executor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from rclpy.timer import Timer

from binloc_ros.core.settings import Settings
from binloc_ros.ros.diagnostics import Report, mismatches
from binloc_ros.ros.messages import set_header
from binloc_ros.ros.parameters import Parameters, check_agreement
from binloc_ros.ros.settings import NODES

DEPTH = 100


class _Polled(MutuallyExclusiveCallbackGroup):
    """What the executor neither waits for nor runs."""

    def can_execute(self, entity: Any) -> bool:
        return False


class BinlocNode(Node):
    """Publishes reliably, subscribes best-effort, and says once a second how it is doing.

    Waking rclpy's executor costs far more than taking a message. So fast inputs, such as joint
    states and /clock, are polled: they queue up in the middleware until `poll` is called.
    """

    def __init__(
        self, name: str, groups: tuple[type[Settings], ...] | None = None, **options: Any
    ) -> None:
        """`groups` become parameters; `options` are those of `rclpy.node.Node`."""
        super().__init__(name, **options)
        self.settings = Parameters(self, NODES[name] if groups is None else groups)
        self.finished = False
        """Set when the node's job is done, which ends its process."""
        self._polled = _Polled()
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._clock_inputs = list(self.subscriptions)  # /clock, under use_sim_time.
        for subscription in self._clock_inputs:
            subscription.callback_group = self._polled
        self._outputs: list[Publisher] = []
        self._logged: set[str] = set()
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.every(1.0, self._diagnose)

    def start(self) -> None:
        """Called when every node in the process is ready, just before they spin."""

    def stop(self) -> None:
        """Called when the spinning is over, whatever ended it."""

    def report(self, report: Report) -> None:
        """Fill in this second's diagnostics."""

    def now_ns(self) -> int:
        """The ROS time."""
        for subscription in self._clock_inputs:
            self.poll(subscription)
        return self.get_clock().now().nanoseconds

    def every(self, period_s: float, callback: Callable[[], None]) -> Timer:
        """A timer that keeps going when simulated time does not."""
        return self.create_timer(period_s, callback, clock=self._steady_clock)

    def advertise(self, message_type: type, topic: str, qos: QoSProfile | int = DEPTH) -> Publisher:
        """A reliable publisher, whose mismatched subscribers are diagnosed."""
        self._outputs.append(self.create_publisher(message_type, topic, qos))
        return self._outputs[-1]

    def subscribe(
        self,
        message_type: type,
        topic: str,
        callback: Callable[[Any], None],
        polled: bool = False,
        depth: int | None = None,
    ) -> Subscription:
        """A subscription that any publisher matches, and that drops its oldest when it is full."""
        depth = depth or (20 * DEPTH if polled else DEPTH)
        qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        group = self._polled if polled else None
        return self.create_subscription(message_type, topic, callback, qos, callback_group=group)

    def poll(self, subscription: Subscription) -> None:
        """Run the callback on the messages that are waiting."""
        callback: Callable[..., Any] = subscription.callback
        with subscription.handle:
            for _ in range(subscription.qos_profile.depth):
                taken = subscription.handle.take_message(subscription.msg_type, False)
                if taken is None:
                    return
                callback(taken[0])

    def _diagnose(self) -> None:
        report = Report()
        self.report(report)
        for publisher in self._outputs:
            report.warnings.update((text, text) for text in mismatches(self, publisher))
        for kind in report.errors.keys() - self._logged:
            self.get_logger().error(report.errors[kind])
        for kind in report.warnings.keys() - self._logged:
            self.get_logger().warning(report.warnings[kind])
        problems = {*report.errors, *report.warnings}
        if self._logged and not problems and not report.waiting:
            self.get_logger().info(f"recovered: {report.summary}")
        self._logged = problems

        message = DiagnosticArray(
            status=[report.status(self.get_fully_qualified_name(), self.get_namespace())]
        )
        set_header(message.header, self.now_ns(), "")
        self._diagnostics.publish(message)


def start_nodes(nodes: Sequence[BinlocNode], executor: Executor) -> None:
    """Set going the nodes of one process, given in the order that data flows through them."""
    check_agreement([node.settings for node in nodes])
    for node in reversed(nodes):
        node.start()
    for node in nodes:
        executor.add_node(node)
        for event in node.waitables:  # QoS warnings: costly to wait for, and diagnosed anyway.
            event.callback_group = _Polled()
        for timer in node.timers:  # Time spent compiling is not silence to be reported.
            if not timer.is_canceled():
                timer.reset()
