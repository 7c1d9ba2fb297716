"""Stamps, headings and posteriors, to and from ROS messages."""

import math
from array import array

import numpy as np
from geometry_msgs.msg import Quaternion
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTHS
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import Frames
from binloc_ros.io.pcm import stamp_of

_FLOATS = ("x", "y", "z", "probability", "activity", "count")
_RELEASED_POINT = np.dtype([*((name, "<f4") for name in _FLOATS), ("offset_ns", "<u4")])
"""That of bags which were recorded by version 0.2."""
_BY_ROW = ("activity", "count", "power", "doubt", "echo")
_POINT = np.dtype([*_RELEASED_POINT.descr, *((name, "<f4") for name in _BY_ROW[2:])])
_FIELDS = [
    PointField(
        name=name,
        offset=4 * index,
        datatype=PointField.UINT32 if name == "offset_ns" else PointField.FLOAT32,
        count=1,
    )
    for index, name in enumerate(_POINT.names or ())
]
_RING = np.zeros((1, AZIMUTH_COUNT), _POINT)
_RING["x"], _RING["y"] = np.cos(AZIMUTHS), np.sin(AZIMUTHS)


def set_header(header: Header, stamp_ns: int, frame: str) -> None:
    """Fill in the header of data from this moment. ROS has no time before zero."""
    header.stamp.sec, header.stamp.nanosec = divmod(max(int(stamp_ns), 0), 10**9)
    header.frame_id = frame


def to_header(stamp_ns: int, frame: str) -> Header:
    """A new header."""
    set_header(header := Header(), stamp_ns, frame)
    return header


def to_quaternion(yaw: float) -> Quaternion:
    """A rotation about the vertical."""
    return Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))


def to_cloud(frames: Frames, frame: str) -> PointCloud2:
    """Up to four seconds of frames: a row for each, and in it a unit ring of 72 points."""
    first_ns = max(int(frames.stamp_ns[0]), 0)
    points = _RING.repeat(len(frames), axis=0)
    points["probability"] = frames.probability
    for name in _BY_ROW:
        points[name] = getattr(frames, name)[:, None]
    points["offset_ns"] = np.maximum(frames.stamp_ns[:, None] - first_ns, 0)
    cloud = PointCloud2(
        height=len(frames),
        width=AZIMUTH_COUNT,
        fields=_FIELDS,
        point_step=_POINT.itemsize,
        row_step=_POINT.itemsize * AZIMUTH_COUNT,
        data=array("B", points.tobytes()),
        is_dense=True,
    )
    set_header(cloud.header, first_ns, frame)
    return cloud


def from_cloud(cloud: PointCloud2) -> Frames:
    """The inverse of `to_cloud`."""
    names = tuple(item.name for item in cloud.fields)
    point = _POINT if "power" in names else _RELEASED_POINT
    size = cloud.height * AZIMUTH_COUNT * point.itemsize
    if names != point.names or not 0 < len(cloud.data) == size:
        raise BinlocError(f"a point cloud with the fields {', '.join(names)} is not a posterior")
    points = np.frombuffer(cloud.data, point).reshape(cloud.height, AZIMUTH_COUNT)
    rows = points[:, 0]
    columns = [points["probability"].copy()]
    columns += [rows[n].copy() if n in names else np.zeros(len(rows), np.float32) for n in _BY_ROW]
    if not math.isfinite(sum(column.sum() for column in columns)):
        raise BinlocError("a posterior holds NaN or infinity")
    stamp_ns = stamp_of(cloud) + rows["offset_ns"].astype(np.int64)
    return Frames(stamp_ns, *columns)  # type: ignore[arg-type]
