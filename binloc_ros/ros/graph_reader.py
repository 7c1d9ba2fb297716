"""Reads a running graph into a `Monitor`. It publishes nothing, and calls no service."""

import json
import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from vision_msgs.msg import Detection3DArray

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import SAMPLE_RATE, Frames
from binloc_ros.display.monitor import Monitor
from binloc_ros.display.status import HEARING, Level, Status
from binloc_ros.io.pcm import PcmFormat
from binloc_ros.ros.detections import from_detections
from binloc_ros.ros.diagnostics import type_name, why_silent
from binloc_ros.ros.messages import from_cloud

CHECK_S = 0.25
"""How often `GraphReader.check` is to be called."""

_QOS = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
"""No publisher waits for a best-effort subscriber."""
_LEVELS: dict[bytes, Level] = {DiagnosticStatus.OK: "ok", DiagnosticStatus.WARN: "warning"}
_SPEECH_TOPIC, _SPEECH = "speaker/audio", PcmFormat("S16LE", 1, SAMPLE_RATE)
_SILENT_S, _GONE_S = 4.0, 60.0


class GraphReader:
    """Follows the nodes in `node`'s namespace.

    It leaves `head_command` alone, since the head controller takes a subscriber for a motor.
    """

    def __init__(
        self, node: Node, monitor: Monitor, on_frames: Callable[[Frames], None] | None = None
    ) -> None:
        """Without `on_frames`, the posterior is not fetched."""
        self._node, self._monitor = node, monitor
        self._head = 0.0
        self._reports: dict[str, tuple[float, Status]] = {}
        self._refusal, self._refused_at = "", -math.inf
        self._speech: Subscription | None = None
        if on_frames:
            self._subscribe(PointCloud2, "posterior", lambda cloud: on_frames(from_cloud(cloud)))
        self._talkers = self._subscribe(Detection3DArray, "talkers", self._take_talkers)
        self._subscribe(String, "events", self._take_event)
        self._subscribe(DiagnosticArray, "/diagnostics", self._take_diagnostics)

    def check(self) -> None:
        """Notice what has stopped, and fetch speech only while somebody listens."""
        now, monitor, statuses = time.monotonic(), self._monitor, {}
        for part, (heard_at, status) in list(self._reports.items()):
            if now - heard_at > _GONE_S:
                del self._reports[part]
            elif now - heard_at > _SILENT_S:
                statuses[part] = Status(part, "error", "it has stopped reporting")
            else:
                statuses[part] = status
        if now - self._refused_at < _SILENT_S:
            statuses["viewer"] = Status("viewer", "error", self._refusal)
        elif monitor.age_s > _SILENT_S and "tracker" not in self._reports:
            cause = why_silent(self._node, self._talkers, (type_name(Detection3DArray),))
            advice = "Check --namespace and ROS_DOMAIN_ID"
            statuses["viewer"] = Status("viewer", "error", f"{cause}. {advice}")
        monitor.statuses = statuses
        monitor.levels_db = _numbers(statuses.get(HEARING), "left_dbfs", "right_dbfs")
        self._follow_listeners()

    def _follow_listeners(self) -> None:
        topic = self._node.resolve_topic_name(_SPEECH_TOPIC)
        self._monitor.separates = bool(self._node.count_publishers(topic))
        is_wanted = self._monitor.separates and self._monitor.listeners
        if is_wanted and not self._speech:
            try:
                from audio_common_msgs.msg import AudioDataStamped
            except ImportError:
                self._refuse("listening needs ros-drivers' audio_common_msgs on this host")
            else:
                self._speech = self._subscribe(AudioDataStamped, _SPEECH_TOPIC, self._take_speech)
        elif self._speech and not is_wanted:
            self._node.destroy_subscription(self._speech)
            self._speech = None

    def _subscribe(self, kind: type, topic: str, take: Callable[[Any], None]) -> Subscription:
        def receive(message: Any) -> None:
            try:
                take(message)
            except BinlocError as error:
                self._refuse(f"{topic} refused: {error}")

        return self._node.create_subscription(kind, topic, receive, _QOS)

    def _refuse(self, reason: str) -> None:
        self._refusal, self._refused_at = reason, time.monotonic()

    def _take_talkers(self, message: Detection3DArray) -> None:
        state = from_detections(message)
        numbers = (x.azimuth + x.mirror + x.sigma + x.score for x in state.talkers)
        if not math.isfinite(state.head + sum(numbers)):
            raise BinlocError("they hold NaN or infinity")
        if state.talkers:  # Only they carry the head's direction. Otherwise the diagnostics do.
            self._head = state.head
        self._monitor.add_state(state._replace(head=self._head))

    def _take_event(self, message: String) -> None:
        try:
            event = json.loads(message.data)
            if event["event"] == "interruption":
                self._monitor.add_interruption(int(event["id"]))
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            raise BinlocError("they are not from the tracker") from None

    def _take_diagnostics(self, message: DiagnosticArray) -> None:
        for item in message.status:
            if item.hardware_id == self._node.get_namespace():
                part, level = item.name.rpartition("/")[2], _LEVELS.get(item.level, "error")
                status = Status(part, level, item.message, [(x.key, x.value) for x in item.values])
                self._reports[part] = time.monotonic(), status
                if head_deg := _numbers(status, "head_deg"):
                    self._head = math.radians(*head_deg)

    def _take_speech(self, message: Any) -> None:
        if len(message.audio.data) % _SPEECH.frame_bytes:
            raise BinlocError("it is not S16LE")
        self._monitor.add_speech(_SPEECH.decode(message.audio.data)[:, 0])


def _numbers(status: Status | None, *keys: str) -> Any:
    """A tuple of these values, or None unless they are all there and finite."""
    values = dict(status.values if status else ())
    with suppress(KeyError, ValueError):
        numbers = tuple(float(values[key]) for key in keys)
        if math.isfinite(sum(numbers)):
            return numbers
    return None
