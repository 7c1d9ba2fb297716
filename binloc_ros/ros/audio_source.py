"""The base of nodes that make audio: a microphone, a simulated head, Gazebo."""

from collections.abc import Callable
from typing import Any

import numpy as np

from binloc_ros.core.settings import Settings
from binloc_ros.io.pcm import AudioPacket
from binloc_ros.ros.audio_output import AudioOutput
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.settings import HeadSettings, SourceSettings

_INFO_PERIOD_NS = 10**9


class AudioSource(BinlocNode):
    """Hands audio to the nodes in its process. If it is alone, or asked to, it publishes it."""

    def __init__(
        self,
        name: str,
        groups: tuple[type[Settings], ...] | None = None,
        alone: bool = True,
        **options: Any,
    ) -> None:
        """`groups` must include `HeadSettings` and `SourceSettings`."""
        super().__init__(name, groups, **options)
        self.listeners: list[Callable[[AudioPacket], None]] = []
        self._is_public = alone or self.settings[SourceSettings].publish_audio
        self._ears = _Output(self, "audio") if self._is_public else None
        self._reference: _Output | None = None

    def expect_reference(self) -> None:
        """Packets will hold what the robot plays, which is published along with the ears."""
        self._reference = _Output(self, "robot_audio") if self._is_public else None

    def emit(self, packet: AudioPacket) -> None:
        """Pass on one block."""
        for listener in self.listeners:
            listener(packet)
        if self._reference and packet.reference is not None:
            self._reference.publish(packet, packet.reference[:, None])
        if self._ears:
            self._ears.publish(packet, packet.samples)


class _Output:
    """A topic of audio that describes itself every second."""

    def __init__(self, node: BinlocNode, name: str) -> None:
        self._frame = node.settings[HeadSettings].head_frame
        self._output = AudioOutput(node, name, "F32LE")
        self._described_ns: int | None = None

    def publish(self, packet: AudioPacket, samples: np.ndarray) -> None:
        # Repeated, for subscribers that do not ask for latched messages.
        if (
            self._described_ns is None
            or abs(packet.stamp_ns - self._described_ns) > _INFO_PERIOD_NS
        ):
            self._described_ns = packet.stamp_ns
            self._output.describe(samples.shape[1], packet.sample_rate)
        if self._output.is_wanted:
            data = samples.astype("<f4", copy=False).tobytes()
            self._output.send(packet.stamp_ns, self._frame, data)
