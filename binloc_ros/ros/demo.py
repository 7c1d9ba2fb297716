"""The ROS demo: the real graph under /binloc on the simulated head, with a live compass.

python -m binloc_ros.ros.demo [--out DIR]
"""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from binloc_ros.ros.main import run, with_hearing

if TYPE_CHECKING:
    from binloc_ros.ros.node import BinlocNode


def main() -> None:
    """Play the demo scene once, and draw what the graph's topics said."""
    parser = argparse.ArgumentParser(description="The ROS 2 graph on a simulated head.")
    parser.add_argument("--out", metavar="DIR", type=Path, default=Path("out/demo"))
    parser.add_argument("--model", default="default", help="default, gmm or a model file")
    parser.add_argument("--scene", default="demo", help="demo or a scene file")
    args = parser.parse_args()
    print("Starting ROS 2 nodes under /binloc.", file=sys.stderr)
    run(lambda: _build(args), ["--ros-args", "-r", "__ns:=/binloc"])


def _build(args: argparse.Namespace) -> list["BinlocNode"]:
    from rclpy.parameter import Parameter

    from binloc_ros.io.outputs import check_output
    from binloc_ros.io.scene import load_scene
    from binloc_ros.ros.simulated_head import SimulatedHeadNode
    from binloc_ros.ros.tracker import TrackerNode
    from binloc_ros.ros.viewer import ViewerNode
    from binloc_ros.sim.loop import turning_for

    check_output(picture := args.out / "demo.png", "picture")
    turning = turning_for(load_scene(args.scene).neck, "face")
    values = {"scene": args.scene, "model": args.model, "loop": False}
    values |= {"publish_audio": True, "separate": True}
    values |= {name: value for name, value, _ in turning.described()}
    overrides = [Parameter(name, value=value) for name, value in values.items()]
    head = SimulatedHeadNode(alone=False, parameter_overrides=overrides)
    nodes = with_hearing(head, parameter_overrides=overrides)
    places = ", ".join(f"{talker.azimuth_deg:g}" for talker in head.scene.talkers)
    print(f"People will speak from {places} degrees. The robot is not told.", file=sys.stderr)
    tracker = next(node for node in nodes if isinstance(node, TrackerNode))
    return [*nodes, ViewerNode(head, tracker, picture)]


if __name__ == "__main__":
    main()
