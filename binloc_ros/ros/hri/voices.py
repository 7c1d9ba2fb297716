"""/humans/voices: who is tracked, whether they speak, their audio and their frames."""

from array import array
from collections import Counter, deque
from collections.abc import Iterable

from audio_common_msgs.msg import AudioData
from hri_msgs.msg import IdsList
from rclpy.publisher import Publisher
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from binloc_ros.core.speech import Speech
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.ros.audio_output import LATCHED
from binloc_ros.ros.detections import Placement, to_voice_frames
from binloc_ros.ros.messages import to_header
from binloc_ros.ros.node import DEPTH, BinlocNode

_BACKLOG_NS = 2 * 10**9


class Voice:
    """One voice's topics. Subscribers come only once it is listed, so they get what they missed."""

    def __init__(self, node: BinlocNode, id: str, talker: Talker) -> None:
        self.id, self.talker, self.person = id, talker, talker.voice
        self._node, self._topic = node, f"/humans/voices/{id}"
        self._flag = node.create_publisher(Bool, f"{self._topic}/is_speaking", LATCHED)
        self._told: tuple[bool, int] | None = None
        self._audio: Publisher | None = None
        self._backlog: deque[Speech] = deque()

    def follow(self, talker: Talker, now_ns: int) -> None:
        """Take in the newest state of this voice's talker."""
        self.talker = talker
        self.person = self.person if talker.voice is None else talker.voice
        if (news := (talker.speaking, self._flag.get_subscription_count())) != self._told:
            self._told = news
            self._flag.publish(Bool(data=bool(talker.speaking)))
        while self._backlog and abs(now_ns - self._backlog[0].stamp_ns) > _BACKLOG_NS:
            self._backlog.popleft()
        self._send_audio()

    def hear(self, speech: Speech) -> None:
        """Publish a piece of its audio, or keep it a short while for the first subscriber."""
        topic = f"{self._topic}/audio"
        self._audio = self._audio or self._node.create_publisher(AudioData, topic, DEPTH)
        self._backlog.append(speech)
        self._send_audio()

    def close(self) -> None:
        """Remove its topics."""
        if self.talker.speaking:
            self._flag.publish(Bool(data=False))
        for publisher in filter(None, (self._flag, self._audio)):
            self._node.destroy_publisher(publisher)

    def _send_audio(self) -> None:
        if self._backlog and self._audio and self._audio.get_subscription_count():
            data = b"".join(speech.pcm() for speech in self._backlog)
            self._backlog.clear()
            self._audio.publish(AudioData(data=array("B", data)))


class Voices:
    """A voice for each talker who has spoken, until they go or somebody else takes their place."""

    def __init__(self, node: BinlocNode) -> None:
        self._node = node
        # An id is part of a topic's name, so it cannot start with a digit.
        self._prefix = node.get_namespace().strip("/").replace("/", "_") or "binloc"
        self._tracked = node.advertise(IdsList, "/humans/voices/tracked", LATCHED)
        self._tf = node.advertise(TFMessage, "/tf")
        self._uses: Counter[int] = Counter()
        self.by_talker: dict[int, Voice] = {}

    def follow(self, state: TrackState) -> bool:
        """Whether this state changes who is tracked."""
        before, self.by_talker, changed = self.by_talker, {}, False
        for talker in state.talkers:
            voice = before.get(talker.id)
            if voice and len({voice.person, talker.voice} - {None}) < 2:
                del before[talker.id]
            elif talker.speaking:
                voice, changed = Voice(self._node, self._new_id(talker.id), talker), True
            else:
                continue
            voice.follow(talker, state.stamp_ns)
            self.by_talker[talker.id] = voice
        for voice in before.values():
            voice.close()
        return changed or bool(before)

    def hear(self, speech: Iterable[Speech]) -> None:
        """Pass each piece on to its voice."""
        for piece in speech:
            if piece.id in self.by_talker:
                self.by_talker[piece.id].hear(piece)

    def publish(self, stamp_ns: int, place: Placement) -> None:
        """Their frames, and the list of them."""
        voices = self.by_talker.values()
        if voices and self._tf.get_subscription_count():
            state = TrackState(stamp_ns, 0.0, None, tuple(voice.talker for voice in voices))
            frames = to_voice_frames(state, place, "")
            for frame, voice in zip(frames.transforms, voices, strict=True):
                frame.child_frame_id = f"voice_{voice.id}"
            self._tf.publish(frames)
        ids = [voice.id for voice in voices]
        self._tracked.publish(IdsList(header=to_header(stamp_ns, place.frame), ids=ids))

    def _new_id(self, talker: int) -> str:
        self._uses[talker] += 1
        again = f"_{self._uses[talker]}" if self._uses[talker] > 1 else ""
        return f"{self._prefix}_{talker}{again}"
