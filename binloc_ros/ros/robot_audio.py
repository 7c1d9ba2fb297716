"""What the robot plays, for the localiser: a channel beside the ears, or a topic of its own."""

from collections.abc import Iterator

from binloc_ros.core.echo.status import EchoStatus
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import RobotAudio
from binloc_ros.io.microphone_settings import NO_CHANNEL
from binloc_ros.io.pcm import AUDIO_TYPES, AudioDecoder, AudioPacket, PcmFormat
from binloc_ros.ros.audio_topic import AudioTopic, usual_type
from binloc_ros.ros.diagnostics import Pulse, Report, why_silent
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.settings import AudioTopicSettings, RobotAudioSettings

_TOPIC = "robot_audio"
_NOT_CANCELLED = "the robot's voice is not cancelled"
_STALE_S = 0.5
"""When the ears have stopped for so long, a message that waits can no longer be timed."""


class RobotAudioInput:
    """The topic is polled with each block of the ears, unless that has its own reference."""

    def __init__(self, node: BinlocNode) -> None:
        self._node, settings = node, node.settings[RobotAudioSettings]
        assumed = None
        if name := settings.robot_audio_format:
            assumed = PcmFormat(name, settings.robot_audio_channel_count, settings.robot_audio_rate)
        self._decoder, self._ears = AudioDecoder(None, assumed), Pulse()
        self._packets: list[AudioPacket] = []
        self._refusal = ""
        self._topic = None
        if usual_type():
            self._topic = AudioTopic(node, _TOPIC, self._decoder, self._receive, polled=True)

    def take(self, ears: AudioPacket) -> Iterator[RobotAudio]:
        """What is to be fed before this block of the ears."""
        if ears.reference is not None:
            yield RobotAudio(ears.stamp_ns, ears.reference, ears.sample_rate)
        elif self._topic:
            is_fresh = self._ears.count and self._ears.age_s < _STALE_S
            self._ears.beat()
            self._topic.poll()
            packets, self._packets = self._packets, []
            for packet in packets:
                if packet.is_on_clock(ears.stamp_ns):
                    yield RobotAudio(packet.stamp_ns, packet.samples, packet.sample_rate)
                elif is_fresh:
                    yield RobotAudio(None, packet.samples, packet.sample_rate)

    def report(self, report: Report, status: EchoStatus | None) -> None:
        """Add how well the robot's voice is cancelled, or why it is not."""
        if self._topic:
            self._topic.discover()
        if refusal := self._refusal or (self._topic.missing_type if self._topic else ""):
            report.warnings["reference"] = f"{_NOT_CANCELLED}: {refusal}"
        self._refusal = ""
        if status is None:
            report.values["reference"] = f"missing: {refusal or self._why_missing(report)}"
            return
        report.values["reference"] = status.state
        if self._topic and self._ears.count:
            topic = self._topic.subscription.topic_name
            if not self._node.count_publishers(topic):
                report.values["reference"] = f"missing: nothing publishes {topic}"
                report.warnings["reference"] = f"{_NOT_CANCELLED}: the publisher of {topic} is gone"
        delay_ms = None if status.delay_s is None else 1e3 * status.delay_s
        names = "echo_delay_ms", "echo_removed_db", "reference_drift_ppm"
        figures = zip(names, (delay_ms, status.removed_db, status.drift_ppm), strict=True)
        report.values.update((name, value) for name, value in figures if value is not None)

    def _why_missing(self, report: Report) -> str:
        """It is a fault only if a reference was asked for: many robots never speak."""
        node, channel = self._node, self._node.settings[AudioTopicSettings].reference_channel
        cause = "audio_common_msgs is not installed"
        if self._topic:
            cause = why_silent(node, self._topic.subscription, AUDIO_TYPES, suggest=False)
        is_named = node.resolve_topic_name(_TOPIC) != node.resolve_topic_name(
            _TOPIC, only_expand=True
        )
        if channel != NO_CHANNEL and self._ears.count:
            cause = f"the audio has no channel {channel}, and {cause}"
        elif not is_named or node.count_publishers(node.resolve_topic_name(_TOPIC)):
            return cause
        report.warnings["reference"] = f"{_NOT_CANCELLED}: {cause}"
        return cause

    def _receive(self, message: object) -> None:
        try:
            self._packets += self._decoder.push(message)
        except BinlocError as error:
            self._refusal = f"{_TOPIC} is refused, as {error}"
