"""Audio for a node: handed over by a source in its process, or read from any driver's topic."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.pcm import AUDIO_TYPES, AudioDecoder, AudioPacket, PcmFormat, UndescribedError
from binloc_ros.io.sample_clock import SampleClock
from binloc_ros.ros.audio_source import AudioSource
from binloc_ros.ros.audio_topic import AudioTopic
from binloc_ros.ros.diagnostics import Gaps, Pulse, Report, why_silent
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.settings import AudioTopicSettings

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
        self._topic = None if source else _EarsTopic(node, self._push)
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


class _EarsTopic:
    """The ears, from `audio`."""

    def __init__(self, node: BinlocNode, callback: Callable[[AudioPacket], None]) -> None:
        self._node, self._callback = node, callback
        self._settings = settings = node.settings[AudioTopicSettings]
        assumed = None
        if settings.audio_format:
            assumed = PcmFormat(
                settings.audio_format, settings.audio_channel_count, settings.audio_rate
            )
        self._decoder = AudioDecoder(settings.audio_channels, assumed, settings.reference_channel)
        self._clock, self._pulse = SampleClock(), Pulse()
        self._refusal = ""
        self._unstamped = False
        self._first_at: float | None = None
        self._awaits_info = False
        self._rivals = _Rivals(node)

        self._topic = AudioTopic(node, "audio", self._decoder, self._receive)
        self._discovery = node.every(_DISCOVERY_PERIOD_S, self._discover)

    def report(self, report: Report) -> None:
        if self._pulse.silent:
            self._discovery.reset()
            topic = self._topic
            cause = topic.missing_type or why_silent(self._node, topic.subscription, AUDIO_TYPES)
            report.errors[cause] = f"no audio: {cause}"
        elif self._rivals.names:
            report.errors["rivals"] = (
                f"audio refused: {self._topic.subscription.topic_name} has more than one publisher "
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
        self._topic.discover()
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
                if not self._rivals.interleave(packet, self._topic.subscription.topic_name):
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
