"""What a node says about itself once a second, and how it finds out why a topic is silent."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSCompatibility, qos_check_compatible
from rclpy.subscription import Subscription

from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.ros.settings import parameter_name

_SILENT_S = 1.5
_LOSS_SHOWN_S = 5.0


@dataclass
class Report:
    """One node's state. Problems are filed by kind, so that each is logged only when it begins."""

    summary: str = "working"
    """What to say when nothing is wrong; it explains any lack of output."""
    errors: dict[str, str] = field(default_factory=dict)
    warnings: dict[str, str] = field(default_factory=dict)
    waiting: str = ""
    """A lack of input whose cause another node in this process reports."""
    values: dict[str, float | str] = field(default_factory=dict)

    def add(self, findings: Iterable[Finding]) -> None:
        """File the pipeline's findings, with the parameters that cure them."""
        for finding in findings:
            (self.errors if finding.fatal else self.warnings)[finding.code] = finding.message
            for name, value in finding.fix.items():
                self.values[f"set {parameter_name(EarSettings, name)} to"] = str(value).lower()

    def status(self, name: str, hardware: str) -> DiagnosticStatus:
        """This report as a message."""
        problems = [*self.errors.values(), *self.warnings.values(), self.waiting]
        level = DiagnosticStatus.WARN if any(problems) else DiagnosticStatus.OK
        return DiagnosticStatus(
            level=DiagnosticStatus.ERROR if self.errors else level,
            name=name,
            hardware_id=hardware,
            message="; ".join(filter(None, problems)) or self.summary,
            values=[
                KeyValue(key=key, value=f"{value:.1f}" if isinstance(value, float) else str(value))
                for key, value in self.values.items()
            ],
        )


class Pulse:
    """Counts the arrivals on one input."""

    def __init__(self) -> None:
        self.count = 0
        self._heard_at = self._measured_at = time.monotonic()
        self._measured_count = 0

    def beat(self) -> None:
        """Note an arrival."""
        self.count += 1
        self._heard_at = time.monotonic()

    @property
    def age_s(self) -> float:
        """The time since the last arrival, or since the start."""
        return time.monotonic() - self._heard_at

    @property
    def silent(self) -> bool:
        return self.age_s > _SILENT_S

    def rate_hz(self) -> float:
        """Arrivals per second since this was last asked."""
        now = time.monotonic()
        rate = (self.count - self._measured_count) / max(now - self._measured_at, 1e-3)
        self._measured_at, self._measured_count = now, self.count
        return rate


class Gaps:
    """Counts the blocks that are missing from a stream, by its stamps."""

    def __init__(self) -> None:
        self.lost = 0
        self._expected_ns: int | None = None
        self._lost_at = -_LOSS_SHOWN_S

    def push(self, stamp_ns: int, duration_ns: int) -> None:
        """Note a block."""
        if self._expected_ns is not None and duration_ns:
            gap_ns = stamp_ns - self._expected_ns
            if gap_ns > max(0.7 * duration_ns, 5e6):
                self.lost += round(gap_ns / duration_ns)
                self._lost_at = time.monotonic()
        self._expected_ns = stamp_ns + duration_ns

    def report(self, report: Report, what: str) -> None:
        """Add the count, and a warning while it is growing."""
        report.values["lost_blocks"] = self.lost
        if self.lost and time.monotonic() - self._lost_at < _LOSS_SHOWN_S:
            report.warnings["lost"] = (
                f"lost {self.lost} blocks of {what}, to the network or to overload"
            )


def why_silent(
    node: Node, subscription: Subscription, types: tuple[str, ...], suggest: bool = True
) -> str:
    """The reason that nothing arrives, as far as the ROS graph shows it."""
    topic = subscription.topic_name
    publishers = node.get_publishers_info_by_topic(topic)
    if not publishers and not suggest:
        return f"nothing publishes {topic}"
    if not publishers:
        others = [
            name
            for name, kinds in node.get_topic_names_and_types()
            if set(kinds) & set(types) and node.count_publishers(name)
            if not name.endswith("/speaker/audio")  # Our own output is nobody's input.
        ]
        likely = get_close_matches(topic, others, n=3, cutoff=0)
        return f"nothing publishes {topic}" + (f"; try {' or '.join(likely)}" if likely else "")
    if not any(publisher.topic_type in types for publisher in publishers):
        return f"{topic} is a {publishers[0].topic_type}, not a {types[0]}"
    return f"{topic} has a publisher, {publishers[0].node_name}, but no messages arrive"


def mismatches(node: Node, publisher: Publisher) -> Iterator[str]:
    """The reasons that any subscribers of this publisher's topic cannot hear it."""
    topic = publisher.topic_name
    if node.count_subscribers(topic) <= publisher.get_subscription_count():
        return
    ours = type_name(publisher.msg_type)
    for other in node.get_subscriptions_info_by_topic(topic):
        verdict, reason = qos_check_compatible(publisher.qos_profile, other.qos_profile)
        if other.topic_type != ours:
            yield f"{other.node_name} expects a {other.topic_type} on {topic}, not a {ours}"
        elif verdict == QoSCompatibility.ERROR:
            reason = reason.split(";")[0].removeprefix("ERROR: ")
            yield f"{other.node_name} cannot hear {topic}, as their QoS do not match: {reason}"


def type_name(message_type: type) -> str:
    """Such as sensor_msgs/msg/JointState."""
    return f"{message_type.__module__.split('.')[0]}/msg/{message_type.__name__}"
