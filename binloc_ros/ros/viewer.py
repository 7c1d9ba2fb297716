"""The demo's window on the graph: a compass while it runs, and a picture at the end."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from sensor_msgs.msg import JointState, PointCloud2
from vision_msgs.msg import Detection3DArray

from binloc_ros.display.compass import Compass
from binloc_ros.display.plot import Timeline
from binloc_ros.ros.detections import from_detections
from binloc_ros.ros.messages import from_cloud
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.simulated_head import SimulatedHeadNode
from binloc_ros.sim.simulation import Block


class ViewerNode(BinlocNode):
    """Learns all that it shows from topics, but for the truth that `head` tells it."""

    def __init__(self, head: SimulatedHeadNode, picture: Path) -> None:
        super().__init__("viewer", ())
        self._head, self._picture = head, picture
        self._timeline, self._compass, self._screen = Timeline(), Compass(), ExitStack()
        self._neck = 0.0
        head.watchers.append(self._add_truth)
        self._joint_states = self.subscribe(JointState, "joint_states", self._note_neck, True)
        self.subscribe(PointCloud2, "posterior", lambda x: self._timeline.add_frames(from_cloud(x)))
        self.subscribe(Detection3DArray, "talkers", self._show)

    def start(self) -> None:
        self._screen.enter_context(self._compass)

    def stop(self) -> None:
        self._screen.close()
        if self._head.finished:
            self._timeline.save(self._picture, from_above=True)
            print(f"Wrote {self._picture}.", file=sys.stderr)

    def _add_truth(self, block: Block, origin_ns: int) -> None:
        self._timeline.add_truth(replace(block.truth, stamp_ns=block.truth.stamp_ns + origin_ns))

    def _note_neck(self, message: JointState) -> None:
        self._neck = message.position[0]

    def _show(self, message: Detection3DArray) -> None:
        self.poll(self._joint_states)
        state = from_detections(message)
        if not state.talkers:
            state = state._replace(head=self._neck)
        self._timeline.add_states([state])
        self._compass.show(state)
