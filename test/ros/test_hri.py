"""ROS4HRI, as a person manager and a recogniser see it."""

import sys

import numpy as np
import pytest
from audio_common_msgs.msg import AudioData
from geometry_msgs.msg import TransformStamped, Vector3
from ideal_ears import hear, times
from launching import launch
from rclpy.qos import DurabilityPolicy, QoSProfile
from ros_probe import near
from sensor_msgs.msg import JointState, PointCloud2
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray

from binloc_ros import BinlocError
from binloc_ros.core.face_matches import face_probabilities
from binloc_ros.core.speech import Speech
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.ros.detections import from_detections
from binloc_ros.ros.messages import to_cloud, to_header, to_quaternion
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.tracker import TrackerNode

NECK = np.radians(20)


def link(parent, child, stamp_ns=0, x=0.0, y=0.0, yaw=0.0):
    message = TransformStamped(header=to_header(stamp_ns, parent), child_frame_id=child)
    message.transform.translation = Vector3(x=float(x), y=float(y))
    message.transform.rotation = to_quaternion(yaw)
    return message


class Room:
    """A tracker whose head is turned to the left, and a camera that looks backward."""

    def __init__(self, probe, camera_on="skull"):
        from hri_msgs.msg import IdsList, IdsMatch

        self._probe, self._now_ns = probe, 10**12
        probe.host(TrackerNode(**probe.options(hri=True)))
        self.tracked = probe.subscribe(IdsList, "/humans/voices/tracked")
        self.matches = probe.subscribe(IdsMatch, "/humans/candidate_matches")
        self.talkers = probe.subscribe(Detection3DArray, "talkers")
        self._faces = probe.publisher(IdsList, "/humans/faces/tracked", subscribers=1)
        self._posterior = probe.publisher(PointCloud2, "posterior", subscribers=1)
        self._joints = probe.publisher(JointState, "joint_states", subscribers=1)
        self._tf = probe.publisher(TFMessage, "/tf", subscribers=1)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        camera = link(camera_on, "camera", yaw=np.pi - NECK * (camera_on == "skull"))
        static = probe.publisher(TFMessage, "/tf_static", latched, subscribers=1)
        static.publish(TFMessage(transforms=[camera, link("skull", "head", y=0.01)]))

    def hear(self, *degrees, **faces):
        """A fifth of a second, with faces at these degrees of the fixed frame, or with no frame."""
        frames = hear(times(0.2), [(each, 0, 1) for each in degrees], NECK)
        frames.stamp_ns += self._now_ns
        self._now_ns += 200_000_000
        links = [link("base_link", "skull", self._now_ns, yaw=NECK)]
        for name, at in faces.items():
            if at is not None:
                x, y = -2 * np.cos(np.radians(at)), -2 * np.sin(np.radians(at))
                links.append(link("camera", f"face_{name}", self._now_ns, x, y))
        self._tf.publish(TFMessage(transforms=links))
        self._faces.publish(self._faces.msg_type(ids=list(faces)))
        header = to_header(self._now_ns, "")
        self._joints.publish(JointState(header=header, name=["head_yaw"], position=[NECK]))
        self._posterior.publish(to_cloud(frames, "head"))
        self._probe.settle()

    def confidence(self, face):
        return next((x.confidence for x in reversed(self.matches) if x.id2 == face), None)


@pytest.mark.hri
def test_a_talker_is_a_tracked_voice_with_a_frame_until_the_audio_stops(probe):
    room, frames = Room(probe), probe.subscribe(TFMessage, "/tf")
    probe.wait_until(lambda: room.tracked and room.tracked[-1].ids, lambda: room.hear(60))
    assert room.tracked[-1].ids == ["binloc_0"]
    speaking = probe.subscribe(Bool, "/humans/voices/binloc_0/is_speaking")
    probe.wait_until(lambda: speaking and speaking[-1].data, lambda: room.hear(60))
    probe.wait_until(lambda: not speaking[-1].data, room.hear)

    *_, voice = (x for tf in frames for x in tf.transforms if x.child_frame_id == "voice_binloc_0")
    point = voice.transform.translation
    assert voice.header.frame_id == "base_link"
    assert any(near(np.arctan2(point.y, point.x), side) for side in (60, 160))
    assert not any(name.endswith("/audio") for name, _ in probe.node.get_topic_names_and_types())
    probe.wait_until(lambda: not room.tracked[-1].ids)
    probe.wait_until(lambda: not probe.node.count_publishers("/humans/voices/binloc_0/is_speaking"))


@pytest.mark.hri
@pytest.mark.parametrize("camera_on", ["skull", "base_link"])
def test_a_voice_is_matched_with_the_face_that_it_comes_from(probe, camera_on):
    room = Room(probe, camera_on)

    def until(condition, **faces):
        probe.wait_until(condition, lambda: room.hear(160, **faces))

    until(lambda: (room.confidence("ada") or 0) > 0.8, ada=160, bo=-150)
    until(lambda: not from_detections(room.talkers[-1]).speaker.side_open, ada=160, bo=-150)
    match = room.matches[-1]
    assert (match.id1, match.id1_type, match.id2_type) == ("binloc_0", match.VOICE, match.FACE)
    assert room.confidence("bo") is None

    until(lambda: room.confidence("ada") == 0 and room.confidence("bo"), ada=-150, bo=160)
    until(lambda: room.confidence("bo") == 0, ada=-150)


@pytest.mark.hri
def test_a_face_without_a_frame_is_diagnosed(probe):
    room = Room(probe)
    probe.wait_for_report("tracker", "/tf has no face_ada", lambda: room.hear(60, ada=None))


@pytest.mark.hri
def test_a_separated_voice_has_its_own_audio(probe, scene_file):
    from hri_msgs.msg import IdsList

    tracked = probe.subscribe(IdsList, "/humans/voices/tracked")
    with launch("sim.launch.xml", scene=scene_file(50), separate="true", hri="true"):
        voice, *_ = probe.wait_until(lambda: tracked and tracked[-1].ids)
        audio = probe.subscribe(AudioData, f"/humans/voices/{voice}/audio")
        probe.wait_until(lambda: sum(len(message.data) for message in audio) > 32_000)
    samples = np.concatenate([np.frombuffer(message.data, "<i2") for message in audio])
    assert -50 < 20 * np.log10(samples.std() / 32768) < -15


def talker(degrees=30, voice=None, side_probability=1.0):
    azimuth = np.radians(degrees)
    return Talker(
        3, azimuth, 0.05, True, 1.0, False, np.pi - azimuth, side_probability, voice=voice
    )


@pytest.mark.hri
def test_a_late_recogniser_gets_the_first_words_and_a_newcomer_gets_another_id(probe):
    from binloc_ros.ros.hri.voices import Voices

    (node,) = probe.host(BinlocNode("voices", (), **probe.options()))
    voices = Voices(node)

    def follow(voice=None):
        voices.follow(TrackState(3 * 10**9, 0.0, 3, (talker(voice=voice),)))
        return voices.by_talker[3].id

    follow()
    for second, level in enumerate([0.1, 0.25, -1.0]):
        voices.hear([Speech(3, second * 10**9, np.full(2, level, np.float32))])
    follow()
    audio = probe.subscribe(AudioData, "/humans/voices/binloc_3/audio")
    probe.wait_until(lambda: audio, follow)
    assert np.frombuffer(audio[0].data, "<i2") == pytest.approx([8192] * 2 + [-32767] * 2, abs=1)
    assert [follow(voice) for voice in (5, None, 5, 6)] == ["binloc_3"] * 3 + ["binloc_3_2"]


def test_faces_share_a_voice_that_could_be_either():
    assert face_probabilities(talker(), np.radians([33, 90])) == pytest.approx([0.9, 0], abs=0.05)
    assert face_probabilities(talker(), np.radians([27, 33])).max() < 0.5
    assert face_probabilities(talker(side_probability=0.5), np.radians([30, 150])).max() < 0.5


def test_without_hri_msgs_the_node_says_what_to_install(probe, monkeypatch):
    monkeypatch.setitem(sys.modules, "hri_msgs", None)
    for name in [name for name in sys.modules if name.startswith("binloc_ros.ros.hri")]:
        monkeypatch.delitem(sys.modules, name)
    with pytest.raises(BinlocError, match="hri_msgs is not installed"):
        TrackerNode(**probe.options(hri=True))
