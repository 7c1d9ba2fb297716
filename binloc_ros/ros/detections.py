"""Tracked talkers, to and from ROS messages."""

import math
from typing import NamedTuple

from geometry_msgs.msg import Pose, TransformStamped, Vector3
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.tracking.talkers import Position, Talker, TrackState, in_xy
from binloc_ros.io.orientation import yaw_of
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.messages import set_header, to_header, to_quaternion

_RESULTS = ("speaking", "mirror", "head", "range_unknown", "side_open", "current", "voice")
_VOICE = "voice_"
_SIZE_M = 0.3
_RANGE_SIGMA = 1.0
"""While the range is unknown, its standard deviation is as large as the nominal range itself."""
_HEIGHT_SIGMA = 0.5


class Placement(NamedTuple):
    """Where to draw directions: at a nominal range from the head."""

    frame: str
    x: float
    y: float
    z: float
    range_m: float

    def put(self, pose: Pose, azimuth: float, share: float = 1.0) -> None:
        """Move a pose to a share of the range in this direction, with x pointing outward."""
        point, turn, distance = pose.position, pose.orientation, share * self.range_m
        point.x = self.x + distance * math.cos(azimuth)
        point.y = self.y + distance * math.sin(azimuth)
        point.z, turn.z, turn.w = self.z, math.sin(azimuth / 2), math.cos(azimuth / 2)

    def put_talker(self, pose: Pose, talker: Talker) -> None:
        """At their position, if that is known, and otherwise at the nominal range."""
        self.put(pose, talker.azimuth)
        if talker.position:
            pose.position.x, pose.position.y = talker.position.x, talker.position.y


class Detections:
    """Fills in the same message each time, since making one costs more than tracking does."""

    def __init__(self) -> None:
        self._message = Detection3DArray()
        self._slots: list[_Slot] = []

    def of(self, state: TrackState, place: Placement) -> Detection3DArray:
        """A detection for each talker; docs/reference.md explains its results."""
        message = self._message
        set_header(message.header, state.stamp_ns, place.frame)
        self._slots += [_Slot(message.header) for _ in state.talkers[len(self._slots) :]]
        message.detections = [
            slot.of(talker, state, place)
            for slot, talker in zip(self._slots, state.talkers, strict=False)
        ]
        return message


class _Slot:
    """One talker's detection, and every result that it may have."""

    def __init__(self, header: Header) -> None:
        self._detection = Detection3D(header=header)
        self._detection.bbox.size = Vector3(x=_SIZE_M, y=_SIZE_M, z=_SIZE_M)
        self._results = [ObjectHypothesisWithPose() for _ in _RESULTS]
        for result, name in zip(self._results, _RESULTS, strict=True):
            result.hypothesis.class_id = name
            if name not in ("mirror", "head"):
                result.pose.pose = self._detection.bbox.center

    def of(self, talker: Talker, state: TrackState, place: Placement) -> Detection3D:
        first, mirror, head, ranging, side_open, current, voice = self._results
        detection = self._detection
        place.put_talker(detection.bbox.center, talker)
        place.put(mirror.pose.pose, talker.mirror)
        place.put(head.pose.pose, state.head, share=0.0)
        first.hypothesis.class_id = "speaking" if talker.speaking else "silent"
        first.hypothesis.score = float(talker.score)
        first.pose.covariance[:] = _covariance(talker, place.range_m)
        mirror.hypothesis.score = 1 - float(talker.side_probability)
        ranging.hypothesis.class_id = "range_known" if talker.position else "range_unknown"
        flags = [side_open] * talker.side_open + [current] * (talker.id == state.current)
        if talker.voice is not None:
            voice.hypothesis.class_id = f"{_VOICE}{talker.voice}"
            flags.append(voice)
        detection.id, detection.results = str(talker.id), [first, mirror, head, ranging, *flags]
        return detection


def from_detections(message: Detection3DArray) -> TrackState:
    """The inverse of `Detections.of`. With no talkers, the head's direction is given as 0."""
    head, current, talkers = 0.0, None, []
    for detection in message.detections:
        results = {result.hypothesis.class_id: result for result in detection.results}
        if not (detection.id.isdecimal() and {"mirror", "head"} <= results.keys()):
            raise BinlocError("these detections are not from the tracker")
        first, mirror = detection.results[0], results["mirror"]
        head = yaw_of(results["head"].pose.pose.orientation)
        voices = (name.removeprefix(_VOICE) for name in results if name.startswith(_VOICE))
        talkers.append(
            Talker(
                id=int(detection.id),
                azimuth=yaw_of(first.pose.pose.orientation),
                sigma=math.sqrt(abs(first.pose.covariance[35])),
                speaking="speaking" in results,
                score=first.hypothesis.score,
                side_open="side_open" in results,
                mirror=yaw_of(mirror.pose.pose.orientation),
                side_probability=1 - mirror.hypothesis.score,
                voice=next((int(voice) for voice in voices if voice.isdecimal()), None),
                position=_position(first, results["head"]) if "range_known" in results else None,
            )
        )
        if "current" in results:
            current = talkers[-1].id
    return TrackState(stamp_of(message), head, current, tuple(talkers))


def to_voice_frames(state: TrackState, place: Placement, prefix: str) -> TFMessage:
    """A frame at each talker, whose x axis points the way that their sound came."""
    message, pose = TFMessage(), Pose()
    for talker in state.talkers:
        place.put_talker(pose, talker)
        point = pose.position
        voice = TransformStamped(
            header=to_header(state.stamp_ns, place.frame), child_frame_id=f"{prefix}{talker.id}"
        )
        voice.transform.translation = Vector3(x=point.x, y=point.y, z=point.z)
        voice.transform.rotation = to_quaternion(talker.azimuth + math.pi)
        message.transforms.append(voice)
    return message


def _covariance(talker: Talker, range_m: float) -> list[float]:
    """Of x, y, z, roll, pitch and yaw. With no range, a long, thin ellipse along the bearing."""
    if talker.position:
        range_m, level = talker.position.range_m, talker.position.covariance
    else:
        level = in_xy(talker.azimuth, (_RANGE_SIGMA * range_m) ** 2, (talker.sigma * range_m) ** 2)
    covariance = [0.0] * 36
    covariance[0:2], covariance[6:8] = level
    covariance[14] = (_HEIGHT_SIGMA * range_m) ** 2
    covariance[35] = float(talker.sigma) ** 2
    return covariance


def _position(talker: ObjectHypothesisWithPose, head: ObjectHypothesisWithPose) -> Position:
    at, origin = talker.pose.pose.position, head.pose.pose.position
    xx, xy, yy = (float(talker.pose.covariance[index]) for index in (0, 1, 7))
    return Position(at.x, at.y, math.hypot(at.x - origin.x, at.y - origin.y), ((xx, xy), (xy, yy)))
