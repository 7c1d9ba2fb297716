"""Where a frame is in another, from the newest transforms on /tf and /tf_static.

tf2_ros' listener would wake the hearing's executor for every transform that the robot publishes.
This reads them only when it is asked.
"""

from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseArray, TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation
from tf2_msgs.msg import TFMessage

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.messages import to_header
from binloc_ros.ros.node import DEPTH, BinlocNode

_FRESH_NS = 10**9
_STATIC = QoSProfile(depth=DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Transforms:
    """Each frame's link to its parent. One that moves counts for a second."""

    def __init__(self, node: BinlocNode) -> None:
        self._node = node
        self._static: dict[str, TransformStamped] = {}
        self._moving: dict[str, TransformStamped] = {}
        node.create_subscription(TFMessage, "/tf_static", lambda x: _keep(self._static, x), _STATIC)
        self._tf = node.subscribe(
            TFMessage, "/tf", lambda x: _keep(self._moving, x), polled=True, depth=DEPTH
        )

    def take(self, now_ns: int) -> None:
        """Read the transforms that have come, and drop those that are stale."""
        self._node.poll(self._tf)
        links = self._moving.items()
        self._moving = {name: x for name, x in links if abs(now_ns - stamp_of(x)) <= _FRESH_NS}

    def locate(self, frame: str, among: Sequence[str]) -> PoseArray:
        """The origin of a moving frame, in that of `among` which the fewest moving links lead to.

        So a camera on the head is read from the head, and one on the base from the base.
        """
        if frame not in self._moving:
            raise BinlocError(f"/tf has no {frame} from within a second of the audio")
        up, paths = self._ancestors(frame), {}
        for target in among:
            down = self._ancestors(target)
            if up[-1] == down[-1]:
                paths[target] = [x for x in up if x not in down], [x for x in down if x not in up]
        if not paths:
            raise BinlocError(f"TF does not join {frame} to {' or '.join(dict.fromkeys(among))}")
        target = min(paths, key=lambda x: len(self._moving.keys() & {*paths[x][0], *paths[x][1]}))
        point, (up, down) = np.zeros(3), paths[target]
        for turn, shift in map(self._motion, up):
            point = turn.apply(point) + shift
        for turn, shift in map(self._motion, reversed(down)):
            point = turn.apply(point - shift, inverse=True)
        x, y, z = point.tolist()
        header = to_header(stamp_of(self._moving[frame]), target)
        return PoseArray(header=header, poses=[Pose(position=Point(x=x, y=y, z=z))])

    def _link(self, frame: str) -> TransformStamped | None:
        return self._moving.get(frame) or self._static.get(frame)

    def _ancestors(self, frame: str) -> list[str]:
        """From the frame itself to the root of its tree."""
        chain = [frame]
        while link := self._link(chain[-1]):
            if (parent := link.header.frame_id.lstrip("/")) in chain:
                raise BinlocError(f"TF has a loop through {parent}")
            chain.append(parent)
        return chain

    def _motion(self, frame: str) -> tuple[Rotation, np.ndarray]:
        transform = (self._moving.get(frame) or self._static[frame]).transform
        q, t = transform.rotation, transform.translation
        numbers = np.array([q.x, q.y, q.z, q.w, t.x, t.y, t.z])
        if not (np.isfinite(numbers).all() and np.linalg.norm(numbers[:4]) > 0.5):
            raise BinlocError(f"the transform of {frame} holds NaN, or no rotation")
        return Rotation.from_quat(numbers[:4]), numbers[4:]


def _keep(links: dict[str, TransformStamped], message: TFMessage) -> None:
    links.update((link.child_frame_id.lstrip("/"), link) for link in message.transforms)
