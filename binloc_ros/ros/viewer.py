"""The demo's window on the graph: a compass while it runs, and a picture and voices at the end."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from binloc_ros.core.update import Update
from binloc_ros.display.compass import Compass
from binloc_ros.display.monitor import Monitor
from binloc_ros.display.plot import Timeline
from binloc_ros.io.speech_files import save_demo_voices
from binloc_ros.ros.graph_reader import CHECK_S, GraphReader
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.simulated_head import SimulatedHeadNode
from binloc_ros.ros.tracker import TrackerNode
from binloc_ros.sim.simulation import Block


class ViewerNode(BinlocNode):
    """Learns all that it shows from topics, but for `head`'s truth and `tracker`'s speech."""

    def __init__(self, head: SimulatedHeadNode, tracker: TrackerNode, picture: Path) -> None:
        super().__init__("viewer", ())
        self._head, self._picture = head, picture
        self._timeline, self._screen = Timeline(), ExitStack()
        monitor = Monitor(self.get_namespace())
        monitor.watchers += (lambda moment: self._timeline.add_states([moment.state]),)
        self._compass = Compass(monitor)
        self._updates: list[Update] = []
        self._origin_ns = 0
        tracker.watchers.append(self._updates.append)
        head.watchers.append(self._add_truth)
        self.every(CHECK_S, GraphReader(self, monitor, self._timeline.add_frames).check)

    def start(self) -> None:
        self._screen.enter_context(self._compass)

    def stop(self) -> None:
        self._screen.close()
        if self._head.finished:
            self._timeline.save(self._picture, from_above=True)
            print(f"Wrote {self._picture}.", file=sys.stderr)
            heard = self._updates, self._head.scene.duration_s, self._origin_ns
            print(save_demo_voices(self._picture.parent, *heard), file=sys.stderr)

    def _add_truth(self, block: Block, origin_ns: int) -> None:
        self._origin_ns = self._origin_ns or origin_ns
        self._timeline.add_truth(replace(block.truth, stamp_ns=block.truth.stamp_ns + origin_ns))
