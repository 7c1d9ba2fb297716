"""A bag as a `Recording`."""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.audio import ear_channels
from binloc_ros.io.bags import choosing, types
from binloc_ros.io.bags.batching import Batcher
from binloc_ros.io.bags.clocks import Clocks
from binloc_ros.io.bags.joint_states import JointReader
from binloc_ros.io.bags.robot_audio import ReferenceTopic
from binloc_ros.io.bags.storage import Bag
from binloc_ros.io.events import BasePose, Event, HeadAngles, Recording, RobotAudio, RobotSpeaking
from binloc_ros.io.head_coverage import are_not_radians, where_head_is_known
from binloc_ros.io.microphone_settings import NO_CHANNEL
from binloc_ros.io.orientation import yaw_of
from binloc_ros.io.pcm import AudioDecoder, AudioPacket, stamp_of
from binloc_ros.io.sample_clock import SampleClock

_log = logging.getLogger(__name__)


def read_bag(
    path: str | Path,
    channels: Sequence[int] | None = None,
    audio_topic: str | None = None,
    joint_topic: str | None = None,
    joint: str | None = None,
    odom_topic: str | None = None,
    reference_channel: int | None = None,
    reference_topic: str | None = None,
) -> Recording:
    """The ears and the neck in a bag, with stamps that count from the first audio sample.

    Topics and the joint are found where there is only one choice. `odom`, `robot_audio` and
    `robot_speaking` are read if they are in the audio's namespace.
    """
    if reference_channel is not None and reference_topic is not None:
        raise BinlocError("give either the reference's channel or its topic")
    with ExitStack() as cleanup:
        bag = cleanup.enter_context(closing(Bag(path)))
        with bag.reading():
            audio_topic = choosing.choose_audio(bag, audio_topic, reference_topic)
            audio = _Audio(bag, audio_topic, channels, reference_channel)
            played = None
            if reference_channel is None:
                topic = choosing.choose_reference(bag, audio_topic, reference_topic)
                played = ReferenceTopic(bag, topic) if topic else None
            neck = choosing.choose_joint(bag, joint_topic, joint)
            odom_topic = choosing.choose_odometry(bag, audio.topic, odom_topic)
        cleanup.pop_all()
    events = _events(bag, audio, neck, odom_topic, played)
    if neck:
        source = f"the joint {neck[1]} in {bag.path}"
        events = where_head_is_known(_in_radians(events, source), audio.sample_rate, source)
    return Recording(audio.sample_rate, events, bag.duration_s)


class _Audio:
    """One audio topic, with its description."""

    def __init__(
        self, bag: Bag, topic: str, channels: Sequence[int] | None, reference: int | None
    ) -> None:
        self.topic, self.info_topic = topic, choosing.choose_audio_info(bag, topic)
        self.name = f"{topic} in {bag.path}"
        self._ears = (0, 1) if channels is None else tuple(channels)
        self._reference = NO_CHANNEL if reference is None else reference
        self._info = next(bag.messages([self.info_topic]))[2] if self.info_topic else None

        self._rewind()
        _, recorded_ns, message = next(bag.messages([topic]))
        first = self.blocks(recorded_ns, message, check_rate=False)[0]
        assert self._decoder.format
        count = self._decoder.format.channels
        self._ears = tuple(ear_channels(count, channels, self.name, reference))
        self.sample_rate = self._decoder.format.sample_rate
        self.start_ns = first.stamp_ns
        self.first_lag_ns = self.lag_ns(recorded_ns, first)
        self._rewind()

    def _rewind(self) -> None:
        self._decoder = AudioDecoder(self._ears, reference=self._reference)
        self._clock = SampleClock()
        if self._info:
            self.describe(self._info)

    def lag_ns(self, recorded_ns: int, block: AudioPacket) -> int:
        """How far the recorder's clock is ahead of the audio's."""
        return recorded_ns - block.stamp_ns - block.duration_ns

    def describe(self, info: Any) -> None:
        self._decoder.push_info(info)

    def blocks(self, recorded_ns: int, message: Any, check_rate: bool = True) -> list[AudioPacket]:
        """The samples in a message. Those with no stamp are timed by when they were recorded."""
        try:
            packets = self._decoder.push(message)
        except BinlocError as error:
            raise BinlocError(f"{self.name}: {error}") from error
        if check_rate and any(packet.sample_rate != self.sample_rate for packet in packets):
            raise BinlocError(f"{self.name} changes its sample rate part of the way through")
        return [item if item.stamp_ns else self._stamped(recorded_ns, item) for item in packets]

    def _stamped(self, recorded_ns: int, packet: AudioPacket) -> AudioPacket:
        return replace(packet, stamp_ns=self._clock.stamp(recorded_ns, packet.duration_ns))


def _events(
    bag: Bag,
    audio: _Audio,
    neck: tuple[str, str] | None,
    odom_topic: str | None,
    played: ReferenceTopic | None,
) -> Iterator[Event]:
    joint_topic, joint = neck or (None, "")
    speaking_topic = choosing.choose_beside(bag, audio.topic, "robot_speaking", types.BOOL)
    topics = [audio.topic, audio.info_topic, joint_topic, odom_topic, speaking_topic]
    topics += played.topics if played else []
    batcher = Batcher(audio.sample_rate)
    clocks = Clocks(audio.name, audio.start_ns, audio.first_lag_ns)
    neck_reader, has_warned = JointReader(joint), False

    with closing(bag), bag.reading():
        for topic, recorded_ns, message in bag.messages(list(filter(None, topics)), joint_topic):
            if topic == joint_topic:
                if reading := neck_reader.read(message):
                    batcher.push_head(clocks.reading(topic, recorded_ns, reading[0]), reading[1])
            elif topic == audio.topic:
                for block in audio.blocks(recorded_ns, message):
                    lag_ns = audio.lag_ns(recorded_ns, block)
                    stamp_ns = clocks.audio(recorded_ns, block.stamp_ns, lag_ns)
                    if block.reference is not None:
                        batcher.push(RobotAudio(stamp_ns, block.reference, block.sample_rate))
                    batcher.push_audio(stamp_ns, block.samples)
            elif topic == audio.info_topic:
                audio.describe(message)
            elif played and topic in played.topics:
                now_ns = clocks.reading(topic, recorded_ns, 0)
                for sound in played.blocks(topic, message, now_ns, audio.start_ns):
                    batcher.push(sound)
            elif topic == odom_topic:
                yaw = yaw_of(message.pose.pose.orientation)
                if math.isnan(yaw) and not has_warned:
                    has_warned = True
                    _log.warning("%s has NaN for its heading; the base counts as still", topic)
                stamp_ns = clocks.reading(topic, recorded_ns, stamp_of(message))
                at = message.pose.pose.position
                batcher.push(BasePose(stamp_ns, yaw, at.x, at.y))
            else:
                stamp_ns = clocks.reading(topic, recorded_ns, 0)
                batcher.push(RobotSpeaking(stamp_ns, bool(message.data)))
            if batcher.ready:
                yield from batcher.take()
    batcher.flush()
    yield from batcher.take()


def _in_radians(events: Iterator[Event], source: str) -> Iterator[Event]:
    for event in events:
        if isinstance(event, HeadAngles) and are_not_radians(*event):
            raise BinlocError(
                f"{source} reaches {np.nanmax(np.abs(event.angle)):g}, too fast for radians. "
                "Publish radians, as JointState asks, or give the angles with --head-angles"
            )
        yield event
