"""Headings from ROS quaternions, read by field name as in `pcm`."""

import math
from typing import Any


def yaw_of(q: Any) -> float:
    """The heading of a quaternion with fields x, y, z and w, in radians."""
    return math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
