"""Samples from PCM bytes, and from the audio messages of the common ROS drivers.

Messages are read by their field names, so those of rclpy and of a bag reader both serve.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import AudioBlock, Event, RobotAudio
from binloc_ros.core.hearing.settings import checked_rate
from binloc_ros.io.audio import ear_channels

AUDIO_TYPES = (
    "audio_common_msgs/msg/AudioDataStamped",
    "audio_common_msgs/msg/AudioStamped",
    "audio_utils_msgs/msg/AudioFrame",
    "audio_common_msgs/msg/AudioData",
)
"""The message types that `AudioDecoder` reads, the most useful first."""

_GSTREAMER_NAME = re.compile(r"([SU])(8)|([SU])(16|24|24_32|32)([LB])E|(F)(32|64)([LB])E")
_AUDIO_UTILS_NAMES = {"float": "F32LE", "double": "F64LE"} | {
    f"{word}_{depth}": letter + name
    for word, letter in (("signed", "S"), ("unsigned", "U"))
    for depth, name in (
        (8, "8"), (16, "16LE"), (24, "24LE"), ("padded_24", "24_32LE"), (32, "32LE"),
    )
}  # fmt: skip
_PORTAUDIO_FORMATS = {
    1: ("float32_data", "<f4", "F32LE"),
    2: ("int32_data", "<i4", "S32LE"),
    4: ("int24_data", "<i4", "S24_32LE"),
    8: ("int16_data", "<i2", "S16LE"),
    16: ("int8_data", "i1", "S8"),
    32: ("uint8_data", "u1", "U8"),
}
_PCM_CODINGS = {"wave", "wav", "pcm", "raw", ""}
_LARGEST_FLOAT = float(np.finfo(np.float32).max)
_STEADY_MESSAGES = 8
_HOLD_NS = 10**9
_HELD_MESSAGES = 128
_BEHIND_NS, _AHEAD_NS = 2 * 10**9, 100 * 10**9


@dataclass(frozen=True)
class PcmFormat:
    """The layout of interleaved samples."""

    sample_format: str
    """GStreamer's name for it, such as S16LE, S24_32LE or F32LE."""
    channels: int
    sample_rate: int

    def __post_init__(self) -> None:
        if not _GSTREAMER_NAME.fullmatch(self.sample_format):
            raise BinlocError(
                f"unknown sample format {self.sample_format!r}; expected one like S16LE or F32LE"
            )
        if self.channels < 1:
            raise BinlocError("the audio is said to have no channels")
        checked_rate(self.sample_rate)

    @property
    def frame_bytes(self) -> int:
        """The size of one sample from every channel."""
        return self._layout[2] * self.channels

    def duration_ns(self, size: int) -> int:
        """How long `size` bytes last."""
        return size * 10**9 // (self.frame_bytes * self.sample_rate)

    def decode(self, data: bytes) -> np.ndarray:
        """float32 [samples, channels], with full scale at 1, from whole frames."""
        kind, bits, width, order = self._layout
        if kind == "F":
            samples = np.frombuffer(data, f"{order}f{width}").reshape(-1, self.channels)
            if width == 8:
                samples = samples.clip(-_LARGEST_FLOAT, _LARGEST_FLOAT)
            return samples.astype(np.float32)
        if kind == "S" and bits in (8, 16, 32):
            integers = np.frombuffer(data, f"{order}i{width}").reshape(-1, self.channels)
            return integers.astype(np.float32) * np.float32(2.0 ** (1 - bits))
        if width == 3:
            octets = np.frombuffer(data, np.uint8).reshape(-1, 3).astype(np.uint32)
            words = octets @ np.array([1, 1 << 8, 1 << 16], np.uint32)[:: 1 if order == "<" else -1]
        else:
            words = np.frombuffer(data, f"{order}u{width}").astype(np.uint32)
        words <<= np.uint32(32 - bits)
        if kind == "U":
            words ^= np.uint32(1 << 31)
        samples = words.view(np.int32).astype(np.float32) * np.float32(2.0**-31)
        return samples.reshape(-1, self.channels)

    @cached_property
    def _layout(self) -> tuple[str, int, int, str]:
        """S, U or F; the bits in use; the bytes stored; the byte order."""
        bits = [int(number) for number in re.findall(r"\d+", self.sample_format)]
        order = ">" if self.sample_format.endswith("BE") else "<"
        return self.sample_format[0], bits[0], bits[-1] // 8, order


_pcm_format = lru_cache(16)(PcmFormat)


@dataclass(frozen=True)
class AudioPacket:
    """Both ears, from one message or one block of a device."""

    stamp_ns: int
    """The time of the first sample, or 0 if the sender gave none."""
    samples: np.ndarray
    """float32 [n, 2], left ear first."""
    sample_rate: int
    reference: np.ndarray | None = None
    """float32 [n]: what the robot played, if that is another channel of the same device."""

    @property
    def duration_ns(self) -> int:
        return len(self.samples) * 10**9 // self.sample_rate

    def events(self, stamp_ns: int) -> Iterator[Event]:
        """What to feed a pipeline, under this stamp. The ears come last."""
        if self.reference is not None:
            yield RobotAudio(stamp_ns, self.reference, self.sample_rate)
        yield AudioBlock(stamp_ns, self.samples)

    def is_on_clock(self, now_ns: int) -> bool:
        """Whether what the robot plays is stamped by the clock that reads `now_ns` as it comes."""
        earliest_ns = now_ns - _BEHIND_NS - self.duration_ns
        return self.stamp_ns != 0 and earliest_ns < self.stamp_ns < now_ns + _AHEAD_NS


def stamp_of(message: Any) -> int:
    """The stamp in a message's header in nanoseconds, or 0 if it has no header."""
    if not hasattr(message, "header"):
        return 0
    return int(message.header.stamp.sec) * 10**9 + int(message.header.stamp.nanosec)


class UndescribedError(BinlocError):
    """Audio has come, but not its `AudioInfo`, which a live driver may yet send."""


class AudioDecoder:
    """Turns one topic's messages into packets, and refuses what would decode as garbage.

    audio_common describes its bytes on a second topic, which may lag behind them. So messages
    are held back, for up to a second, before the first description and when their size changes.
    """

    def __init__(
        self,
        channels: tuple[int, ...] | None = (0, 1),
        assumed: PcmFormat | None = None,
        reference: int = -1,
    ):
        """`channels` holds the left and the right ear; `assumed` serves until an `AudioInfo`.

        With None the topic is what the robot plays: its packets have all its channels, and its
        messages may change size freely. `reference` is the channel for that, if the audio has it.
        """
        self._channels, self._reference = channels, reference
        self.format = assumed
        self._refusal = ""
        self._held: deque[tuple[int, bytes]] = deque(maxlen=_HELD_MESSAGES)
        self._in_doubt = False
        self._size = self._same_size = self._distrust = 0

    def push_info(self, info: Any) -> None:
        """Take an `audio_common_msgs/AudioInfo`. If it cannot be used, `push` says why."""
        earlier, self.format, self._refusal, self._in_doubt = self.format, None, "", False
        try:
            if info.coding_format.lower() not in _PCM_CODINGS:
                raise BinlocError(
                    f"the audio is coded as {info.coding_format!r}, which blurs the differences "
                    "between the ears; have the driver send PCM (format:=wave channels:=2)"
                )
            self.format = _pcm_format(
                info.sample_format.upper(), int(info.channels), int(info.sample_rate)
            )
        except BinlocError as error:
            self._refusal = str(error)
        if earlier not in (None, self.format) or self._refusal:
            self._held.clear()
            self._same_size = 0

    def push(self, message: Any) -> list[AudioPacket]:
        """The packets that a message of one of `AUDIO_TYPES` makes ready: usually its own."""
        stamp_ns = stamp_of(message)
        if hasattr(message, "sampling_frequency"):
            name = _AUDIO_UTILS_NAMES.get(message.format, message.format)
            self.format = _pcm_format(name, message.channel_count, message.sampling_frequency)
            data = bytes(message.data)
            if stamp_ns:  # audio_utils stamps the end of a block, and the others its start.
                stamp_ns -= self.format.duration_ns(len(data))
            return [self._packet(stamp_ns, data, self.format)]
        audio = getattr(message, "audio", message)
        if hasattr(audio, "audio_data"):
            if audio.info.format not in _PORTAUDIO_FORMATS:
                raise BinlocError(f"unknown PortAudio sample format {audio.info.format}")
            field, dtype, name = _PORTAUDIO_FORMATS[audio.info.format]
            self.format = _pcm_format(name, audio.info.channels, audio.info.rate)
            data = np.asarray(getattr(audio.audio_data, field), dtype).tobytes()
            return [self._packet(stamp_ns, data, self.format)]
        return self._push_described(stamp_ns, bytes(audio.data))

    def _push_described(self, stamp_ns: int, data: bytes) -> list[AudioPacket]:
        if self._refusal:
            raise BinlocError(self._refusal)
        if len(data) != self._size:
            is_steady = self._channels is not None and self._same_size >= _STEADY_MESSAGES
            self._in_doubt |= is_steady and stamp_ns != 0
            self._size, self._same_size = len(data), 0
        self._same_size += 1
        if self.format is None:
            reason = "no AudioInfo has said what format the audio is in"
            self._hold(stamp_ns, data, UndescribedError(reason))
            return []
        if self._in_doubt and not self._stamps_confirm(self.format, stamp_ns):
            self._hold(stamp_ns, data, BinlocError("the audio no longer fits its AudioInfo"))
            return []
        ready, self._in_doubt = [*self._held, (stamp_ns, data)], False
        self._held.clear()
        return [self._packet(stamp, payload, self.format) for stamp, payload in ready]

    def _hold(self, stamp_ns: int, data: bytes, error: BinlocError) -> None:
        self._held.append((stamp_ns, data))
        if stamp_ns == 0 or abs(stamp_ns - self._held[0][0]) > _HOLD_NS:
            self._held.popleft()
            raise error
        if len(self._held) == _HELD_MESSAGES:
            raise error

    def _stamps_confirm(self, pcm: PcmFormat, stamp_ns: int) -> bool:
        """Whether the held bytes last as long as their stamps say."""
        if len(self._held) < 2:
            return False
        duration_ns = pcm.duration_ns(sum(len(data) for _, data in self._held))
        return 0.85 * duration_ns <= stamp_ns - self._held[0][0] <= 1.2 * duration_ns

    def _packet(self, stamp_ns: int, data: bytes, pcm: PcmFormat) -> AudioPacket:
        ears = ear_channels(pcm.channels, self._channels, "the audio") if self._channels else None
        # After a ragged message the next few may begin inside a frame, which would mix the ears.
        ragged = len(data) % pcm.frame_bytes
        self._distrust = _STEADY_MESSAGES if ragged else max(self._distrust - 1, 0)
        if self._distrust:
            raise BinlocError(
                f"audio messages do not hold whole frames of {pcm.channels} x {pcm.sample_format}"
            )
        samples = pcm.decode(data)
        reference = samples[:, self._reference] if 0 <= self._reference < pcm.channels else None
        if ears and (pcm.channels > 2 or ears[0]):
            samples = samples.take(ears, axis=1)
        return AudioPacket(stamp_ns, samples, pcm.sample_rate, reference)
