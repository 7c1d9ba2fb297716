"""Tracked talkers, to and from ROS messages."""

import math
from typing import NamedTuple

from geometry_msgs.msg import Point, Pose, PoseStamped, TransformStamped, Vector3
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.io.orientation import yaw_of
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.messages import to_header, to_quaternion

_SIZE_M = 0.3
_RANGE_SIGMA = 1.0
"""Range is not measured, so its standard deviation is as large as the nominal range itself."""
_HEIGHT_SIGMA = 0.5


class Placement(NamedTuple):
    """Where to draw directions: at a nominal range from the head."""

    frame: str
    x: float
    y: float
    z: float
    range_m: float

    def point(self, azimuth: float, share: float = 1.0) -> Point:
        """The point in this direction, at a share of the range."""
        distance = share * self.range_m
        x, y = self.x + distance * math.cos(azimuth), self.y + distance * math.sin(azimuth)
        return Point(x=x, y=y, z=self.z)

    def pose(self, azimuth: float, share: float = 1.0) -> Pose:
        """That point, with its x axis pointing away from the head."""
        return Pose(position=self.point(azimuth, share), orientation=to_quaternion(azimuth))


def to_detections(state: TrackState, place: Placement) -> Detection3DArray:
    """A detection for each talker; docs/reference.md explains its results."""
    header = to_header(state.stamp_ns, place.frame)
    message = Detection3DArray(header=header)
    head = place.pose(state.head, share=0.0)
    for talker in state.talkers:
        pose = place.pose(talker.azimuth)
        results = [
            _result("speaking" if talker.speaking else "silent", talker.score, pose),
            _result("mirror", 1 - talker.side_probability, place.pose(talker.mirror)),
            _result("head", 0.0, head),
        ]
        results[0].pose.covariance = _covariance(talker, place.range_m)
        if talker.side_open:
            results.append(_result("side_open", 0.0, pose))
        if talker.id == state.current:
            results.append(_result("current", 0.0, pose))
        detection = Detection3D(header=header, id=str(talker.id), results=results)
        detection.bbox.center = pose
        detection.bbox.size = Vector3(x=_SIZE_M, y=_SIZE_M, z=_SIZE_M)
        message.detections.append(detection)
    return message


def from_detections(message: Detection3DArray) -> TrackState:
    """The inverse of `to_detections`. With no talkers, the head's direction is given as 0."""
    head, current, talkers = 0.0, None, []
    for detection in message.detections:
        results = {result.hypothesis.class_id: result for result in detection.results}
        if not (detection.id.isdecimal() and {"mirror", "head"} <= results.keys()):
            raise BinlocError("these detections are not from the tracker")
        first, mirror = detection.results[0], results["mirror"]
        head = yaw_of(results["head"].pose.pose.orientation)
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
            )
        )
        if "current" in results:
            current = talkers[-1].id
    return TrackState(stamp_of(message), head, current, tuple(talkers))


def to_speaker(stamp_ns: int, speaker: Talker, place: Placement) -> PoseStamped:
    """The talker who holds the floor. The pose's yaw is their azimuth."""
    return PoseStamped(header=to_header(stamp_ns, place.frame), pose=place.pose(speaker.azimuth))


def to_voice_frames(state: TrackState, place: Placement, prefix: str) -> TFMessage:
    """A frame at each talker, whose x axis points the way that their sound came."""
    message = TFMessage()
    for talker in state.talkers:
        point = place.point(talker.azimuth)
        voice = TransformStamped(
            header=to_header(state.stamp_ns, place.frame), child_frame_id=f"{prefix}{talker.id}"
        )
        voice.transform.translation = Vector3(x=point.x, y=point.y, z=point.z)
        voice.transform.rotation = to_quaternion(talker.azimuth + math.pi)
        message.transforms.append(voice)
    return message


def _result(class_id: str, score: float, pose: Pose) -> ObjectHypothesisWithPose:
    result = ObjectHypothesisWithPose()
    result.hypothesis.class_id, result.hypothesis.score = class_id, float(score)
    result.pose.pose = pose
    return result


def _covariance(talker: Talker, range_m: float) -> list[float]:
    """Of x, y, z, roll, pitch and yaw: a long, thin ellipse along the bearing."""
    along, across = (_RANGE_SIGMA * range_m) ** 2, float(talker.sigma * range_m) ** 2
    cos, sin = math.cos(talker.azimuth), math.sin(talker.azimuth)
    covariance = [0.0] * 36
    covariance[0] = along * cos**2 + across * sin**2
    covariance[7] = along * sin**2 + across * cos**2
    covariance[1] = covariance[6] = (along - across) * cos * sin
    covariance[14] = (_HEIGHT_SIGMA * range_m) ** 2
    covariance[35] = float(talker.sigma) ** 2
    return covariance
