"""Audio for a node: handed over by a source in its process, or read from any driver's topic."""

import time
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

from rclpy.qos import DurabilityPolicy
from rclpy.subscription import Subscription

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.pcm import AUDIO_TYPES, AudioDecoder, AudioPacket, PcmFormat, UndescribedError
from binloc_ros.io.sample_clock import SampleClock
from binloc_ros.ros.audio_source import LATCHED, AudioSource
from binloc_ros.ros.diagnostics import Gaps, Pulse, Report, type_name, why_silent
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.settings import AudioTopicSettings

_INFO_TYPE = "audio_common_msgs/msg/AudioInfo"
_DISCOVERY_PERIOD_S = 0.1
_ALONE_NS = 10**9
_INFO_PATIENCE_S = 6.0
"""ros-drivers' audio_capture describes its audio every 5 s."""


class AudioInput:
    """Calls back with stamped packets, and knows why there are none."""

    def __init__(
        self,
        node: BinlocNode,
        source: AudioSource | None,
        callback: Callable[[AudioPacket], None],
    ) -> None:
        self._callback = callback
        self._pulse, self._gaps = Pulse(), Gaps()
        self._topic = None if source else _AudioTopic(node, self._push)
        if source:
            source.listeners.append(self._push)

    def report(self, report: Report) -> None:
        """Add the rate, the losses, and the reason for any silence."""
        report.values["rate_hz"] = self._pulse.rate_hz()
        self._gaps.report(report, "audio")
        if self._topic:
            self._topic.report(report)
        elif self._pulse.silent:
            report.waiting = "no audio from the source in this process"

    def _push(self, packet: AudioPacket) -> None:
        self._pulse.beat()
        self._gaps.push(packet.stamp_ns, packet.duration_ns)
        self._callback(packet)


class _AudioTopic:
    """Subscribes to `audio` with whichever of the known types it is published as."""

    def __init__(self, node: BinlocNode, callback: Callable[[AudioPacket], None]) -> None:
        self._node, self._callback = node, callback
        self._settings = settings = node.settings[AudioTopicSettings]
        assumed = None
        if settings.audio_format:
            assumed = PcmFormat(
                settings.audio_format, settings.audio_channel_count, settings.audio_rate
            )
        self._decoder = AudioDecoder(settings.audio_channels, assumed)
        self._clock, self._pulse = SampleClock(), Pulse()
        self._refusal = self._missing_type = ""
        self._unstamped = False
        self._first_at: float | None = None
        self._awaits_info = False
        self._rivals = _Rivals(node)

        usual = next(filter(None, map(_installed, AUDIO_TYPES)), None)
        if usual is None:
            raise BinlocError(
                "reading audio from a topic needs audio_common_msgs or audio_utils_msgs"
            )
        self._audio = node.subscribe(usual, "audio", self._receive)
        self._latched_info: Subscription | None = None
        self._info_type = _installed(_INFO_TYPE)
        if self._info_type and hasattr(self._info_type, "coding_format"):
            self._info = node.subscribe(self._info_type, "audio_info", self._decoder.push_info)
        else:
            self._info_type = None
        self._discovery = node.every(_DISCOVERY_PERIOD_S, self._discover)

    def report(self, report: Report) -> None:
        if self._pulse.silent:
            self._discovery.reset()
            cause = self._missing_type or why_silent(self._node, self._audio, AUDIO_TYPES)
            report.errors[cause] = f"no audio: {cause}"
        elif self._rivals.names:
            report.errors["rivals"] = (
                f"audio refused: {self._audio.topic_name} has more than one publisher "
                f"({', '.join(self._rivals.names)}); stop one, or give it another topic"
            )
        elif self._refusal:
            report.errors[self._refusal] = f"audio refused: {self._refusal}"
        elif self._awaits_info and not self._decoder.format:
            report.waiting = "no AudioInfo yet, which some drivers send only every 5 s"
        elif self._unstamped:
            report.warnings["unstamped"] = (
                "the audio has zero stamps, so it is stamped as it arrives; binloc check "
                "measures the delay, and restamp:=true accepts this"
            )
        self._refusal = ""

    def _discover(self) -> None:
        """Follow the publisher's type, and fetch its AudioInfo if that is latched."""
        node = self._node
        offered = {
            item.topic_type for item in node.get_publishers_info_by_topic(self._audio.topic_name)
        }
        name = next((name for name in AUDIO_TYPES if name in offered), None)
        self._missing_type = ""
        if name and type_name(self._audio.msg_type) not in offered:
            if message_type := _installed(name):
                node.destroy_subscription(self._audio)
                self._audio = node.subscribe(message_type, "audio", self._receive)
            else:
                self._missing_type = f"{self._audio.topic_name} is a {name}, which is not installed"
        # Asking for a latched message would not match a publisher that has none.
        if self._info_type and not self._latched_info:
            describers = node.get_publishers_info_by_topic(self._info.topic_name)
            if any(
                x.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for x in describers
            ):
                self._latched_info = node.create_subscription(
                    self._info_type, "audio_info", self._decoder.push_info, LATCHED
                )
        if self._decoder.format and self._pulse.age_s < _DISCOVERY_PERIOD_S:
            self._discovery.cancel()

    def _receive(self, message: Any) -> None:
        self._pulse.beat()
        self._first_at = self._first_at or time.monotonic()
        try:
            for packet in self._decoder.push(message):
                self._unstamped = packet.stamp_ns == 0 and not self._settings.restamp
                if self._unstamped or self._settings.restamp:
                    stamp_ns = self._clock.stamp(self._node.now_ns(), packet.duration_ns)
                    packet = replace(packet, stamp_ns=stamp_ns)
                if not self._rivals.interleave(packet, self._audio.topic_name):
                    self._callback(packet)
        except UndescribedError as error:
            self._awaits_info = True
            if time.monotonic() - self._first_at > _INFO_PATIENCE_S:
                self._refusal = str(error)
        except BinlocError as error:
            self._refusal = str(error)


class _Rivals:
    """Finds two streams on one topic.

    Messages do not name their publisher, and the graph lists a killed one for 20 s more. So it is
    asked only when blocks keep beginning well before the last has ended, as every other then does.
    """

    def __init__(self, node: BinlocNode) -> None:
        self._node = node
        self.names: list[str] = []
        self._end_ns, self._since_overlap_ns = 0, _ALONE_NS

    def interleave(self, packet: AudioPacket, topic: str) -> bool:
        """Whether this block is among another publisher's."""
        self._since_overlap_ns += packet.duration_ns
        overlaps = self._end_ns - packet.stamp_ns > 0.4 * packet.duration_ns
        if self._since_overlap_ns > max(_ALONE_NS, 2 * packet.duration_ns):
            self.names = []  # A single overlap is one stream that follows another.
        elif overlaps:
            publishers = self._node.get_publishers_info_by_topic(topic)
            self.names = sorted(x.node_name for x in publishers) if len(publishers) > 1 else []
        if overlaps:
            self._since_overlap_ns = 0
        self._end_ns = packet.stamp_ns + packet.duration_ns
        return bool(self.names)


def _installed(name: str) -> type | None:
    """A message type by its name. Two packages are called audio_common_msgs, with other types."""
    package, _, message = name.split("/")
    try:
        return getattr(import_module(f"{package}.msg"), message, None)
    except ImportError:
        return None
