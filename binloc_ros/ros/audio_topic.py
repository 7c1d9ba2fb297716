"""A topic of audio, in whichever of the known types it is published, and its description."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from rclpy.qos import DurabilityPolicy
from rclpy.subscription import Subscription

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.pcm import AUDIO_TYPES, AudioDecoder
from binloc_ros.ros.audio_output import LATCHED
from binloc_ros.ros.diagnostics import type_name
from binloc_ros.ros.node import BinlocNode

_INFO_TYPE = "audio_common_msgs/msg/AudioInfo"


class AudioTopic:
    """Calls back with the messages on `name`, and gives `decoder` those on `name`_info."""

    def __init__(
        self,
        node: BinlocNode,
        name: str,
        decoder: AudioDecoder,
        callback: Callable[[Any], None],
        polled: bool = False,
    ) -> None:
        if (usual := usual_type()) is None:
            raise BinlocError(
                "reading audio from a topic needs audio_common_msgs or audio_utils_msgs"
            )
        self._node, self._name, self._decoder = node, name, decoder
        self._callback, self._polled = callback, polled
        self.subscription = node.subscribe(usual, name, callback, polled)
        self.missing_type = ""
        """What to say if the publisher's type is not installed."""
        self._info: Subscription | None = None
        self._latched_info: Subscription | None = None
        info_type = _installed(_INFO_TYPE)
        if info_type and hasattr(info_type, "coding_format"):
            self._info = node.subscribe(info_type, f"{name}_info", decoder.push_info, polled)

    def poll(self) -> None:
        """Take the messages that are waiting."""
        for subscription in filter(None, (self._info, self.subscription)):
            self._node.poll(subscription)

    def discover(self) -> None:
        """Follow the publisher's type, and fetch its AudioInfo if that is latched."""
        node, topic, info = self._node, self.subscription.topic_name, self._info
        offered = {item.topic_type for item in node.get_publishers_info_by_topic(topic)}
        name = next((name for name in AUDIO_TYPES if name in offered), None)
        self.missing_type = ""
        if name and type_name(self.subscription.msg_type) not in offered:
            if message_type := _installed(name):
                node.destroy_subscription(self.subscription)
                self.subscription = node.subscribe(
                    message_type, self._name, self._callback, self._polled
                )
            else:
                self.missing_type = f"{topic} is a {name}, which is not installed"
        # Asking for a latched message would not match a publisher that has none.
        if info and not self._latched_info:
            describers = node.get_publishers_info_by_topic(info.topic_name)
            if any(
                x.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for x in describers
            ):
                self._latched_info = node.create_subscription(
                    info.msg_type, f"{self._name}_info", self._decoder.push_info, LATCHED
                )


def usual_type() -> type | None:
    """The most useful type of audio message that is installed."""
    return next(filter(None, map(_installed, AUDIO_TYPES)), None)


def _installed(name: str) -> type | None:
    """A message type by its name. Two packages are called audio_common_msgs, with other types."""
    package, _, message = name.split("/")
    try:
        return getattr(import_module(f"{package}.msg"), message, None)
    except ImportError:
        return None
