"""What the robot played, from its own topic in a bag."""

import logging
from collections.abc import Iterator
from typing import Any

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.bags import choosing
from binloc_ros.io.bags.storage import Bag
from binloc_ros.io.events import RobotAudio
from binloc_ros.io.pcm import AudioDecoder

_log = logging.getLogger(__name__)


class ReferenceTopic:
    """One that cannot be read is left out with a warning, since the ears are of use without it."""

    def __init__(self, bag: Bag, topic: str) -> None:
        self._decoder, self._topic, self._has_warned = AudioDecoder(None), topic, False
        self.topics: list[str] = []
        """Those whose messages it takes."""
        try:
            info_topic = choosing.choose_audio_info(bag, topic, guess=False)
        except BinlocError as error:
            self._warn(error)
            return
        self.topics = [topic, info_topic] if info_topic else [topic]
        if info_topic:
            self._decoder.push_info(next(bag.messages([info_topic]))[2])

    def blocks(self, topic: str, message: Any, now_ns: int, start_ns: int) -> Iterator[RobotAudio]:
        """What a message holds. It was recorded `now_ns` after the ears' first stamp."""
        if topic != self._topic:
            self._decoder.push_info(message)
            return
        try:
            packets = self._decoder.push(message)
        except BinlocError as error:
            self._warn(error)
            return
        for packet in packets:
            is_stamped = packet.is_on_clock(start_ns + now_ns)
            stamp_ns = packet.stamp_ns - start_ns if is_stamped else now_ns
            yield RobotAudio(stamp_ns, packet.samples, packet.sample_rate)

    def _warn(self, error: BinlocError) -> None:
        if not self._has_warned:
            self._has_warned = True
            _log.warning("the robot's voice on %s is not cancelled: %s", self._topic, error)
