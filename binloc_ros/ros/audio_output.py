"""An audio topic and its `AudioInfo`, in ros-drivers' messages."""

from array import array

from rclpy.qos import DurabilityPolicy, QoSProfile

from binloc_ros.core.errors import BinlocError
from binloc_ros.ros.messages import to_header
from binloc_ros.ros.node import BinlocNode

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class AudioOutput:
    """Publishes `topic` and `<topic>_info`, in a `sample_format` such as S16LE."""

    def __init__(self, node: BinlocNode, topic: str, sample_format: str) -> None:
        try:
            from audio_common_msgs.msg import AudioDataStamped, AudioInfo
        except ImportError:
            raise BinlocError(
                "publishing audio needs AudioDataStamped, from ros-drivers' audio_common_msgs"
            ) from None
        self._format = sample_format
        self._info = node.advertise(AudioInfo, f"{topic}_info", LATCHED)
        self._audio = node.advertise(AudioDataStamped, topic)
        self.topic: str = self._audio.topic_name

    @property
    def is_wanted(self) -> bool:
        """Whether anybody subscribes."""
        return bool(self._audio.get_subscription_count())

    def describe(self, channels: int, sample_rate: int) -> None:
        """Publish the format."""
        self._info.publish(
            self._info.msg_type(
                channels=channels,
                sample_rate=sample_rate,
                sample_format=self._format,
                bitrate=int(self._format[1:3]) * channels * sample_rate,
                coding_format="wave",
            )
        )

    def send(self, stamp_ns: int, frame: str, data: bytes) -> None:
        """Publish interleaved samples, the first of which has this stamp."""
        message = self._audio.msg_type(header=to_header(stamp_ns, frame))
        message.audio.data = array("B", data)
        self._audio.publish(message)
