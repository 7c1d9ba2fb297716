"""`binloc demo`: the whole loop on the simulated head, with no ROS and no hardware."""

import argparse
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from binloc_ros.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        default=Path("out/demo"),
        help="where to write the picture and the audio (default: %(default)s)",
    )
    parser.add_argument(
        "--fast", action="store_true", help="do not slow down to real time on a terminal"
    )
    common.add_model_argument(parser)
    common.add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from binloc_ros.api import Pipeline
    from binloc_ros.display.compass import Compass
    from binloc_ros.display.lines import state_json
    from binloc_ros.display.plot import Timeline
    from binloc_ros.io.outputs import check_output
    from binloc_ros.io.scene import load_scene
    from binloc_ros.io.simulated import save_files
    from binloc_ros.sim.loop import closed_loop, turning_for
    from binloc_ros.sim.simulation import Block, Simulation

    picture = args.plot or args.out / "demo.png"
    check_output(picture, "picture")
    scene = load_scene("demo")
    Simulation(scene).step()  # A first run compiles this while another core compiles the tracker.
    pipeline = Pipeline(args.model, turning=turning_for(scene.neck, "face"))
    timeline = Timeline(0)
    places = ", ".join(f"{talker.azimuth_deg:g}" for talker in scene.talkers)
    print(f"People will speak from {places} degrees. The robot is not told.", file=sys.stderr)

    def watched() -> Iterator[Block]:
        with Compass(quiet=args.json) as compass:
            began_ns = None
            for block, update in closed_loop(Simulation(scene), pipeline):
                began_ns = began_ns or time.monotonic_ns()
                if compass.is_live and not args.fast:
                    time.sleep(max(began_ns + block.stamp_ns - time.monotonic_ns(), 0) / 1e9)
                for state in update.states:
                    compass.show(state)
                    if args.json:
                        print(state_json(state))
                timeline.add_frames(update.frames)
                timeline.add_states(update.states)
                timeline.add_truth(block.truth)
                yield block

    paths = save_files(args.out, scene, watched())
    timeline.save(picture, from_above=True)
    print(f"Wrote {picture}, and {paths['audio']} for headphones.", file=sys.stderr)
