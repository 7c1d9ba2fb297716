"""The people whom a camera sees, as bearings from the head."""

import math

from geometry_msgs.msg import PoseArray

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import Faces
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.detections import Placement
from binloc_ros.ros.settings import OutputSettings


def to_faces(
    message: PoseArray, head_frame: str, output: OutputSettings, place: Placement, base_yaw: float
) -> Faces:
    """From poses in the head's frame, in the base's, or in the one that talkers are placed in."""
    frame = message.header.frame_id
    origins = {
        output.fixed_frame: (*output.head_position_m[:2], base_yaw),
        place.frame: (place.x, place.y, 0.0),
        head_frame: (0.0, 0.0, 0.0),
    }
    if frame not in origins:
        raise BinlocError(f"they are in {frame!r}; transform them to {' or '.join(origins)}")
    x, y, yaw = origins[frame]
    azimuths = [
        yaw + math.atan2(pose.position.y - y, pose.position.x - x) for pose in message.poses
    ]
    return Faces(stamp_of(message), azimuths, from_nose=frame == head_frame)
