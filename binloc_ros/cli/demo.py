"""`binloc demo`: the whole loop on the simulated head, with no ROS and no hardware."""

import argparse
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from binloc_ros.cli import common, showing

if TYPE_CHECKING:
    from binloc_ros.api import Pipeline
    from binloc_ros.core.update import Update
    from binloc_ros.display.monitor import Monitor
    from binloc_ros.sim.scene import Scene
    from binloc_ros.sim.simulation import Block

Steps = Iterator[tuple["Block", "Update"]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        default=Path("out/demo"),
        help="where to write the picture and the audio (default: %(default)s)",
    )
    pace = parser.add_mutually_exclusive_group()
    pace.add_argument(
        "--fast", action="store_true", help="do not slow down to real time on a terminal"
    )
    showing.add_web_argument(pace, ", over and over until Ctrl-C")
    common.add_model_argument(parser)
    common.add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from binloc_ros.display.monitor import Monitor
    from binloc_ros.io.outputs import check_output
    from binloc_ros.io.scene import load_scene
    from binloc_ros.sim.loop import closed_loop
    from binloc_ros.sim.simulation import Simulation

    picture = args.plot or args.out / "demo.png"
    check_output(picture, "picture")
    scene, monitor = load_scene("demo"), Monitor("the demo")
    Simulation(scene).step()  # A first run compiles this while another core compiles the tracker.
    pipeline = _pipeline(args, scene)
    places = ", ".join(f"{talker.azimuth_deg:g}" for talker in scene.talkers)
    print(f"People will speak from {places} degrees. The robot is not told.", file=sys.stderr)

    with showing.serving(monitor, args.web) as server:
        if server is None:
            _save(args.out, picture, scene, _show(args, scene, pipeline, monitor))
            return
        # The page's scene has no end, so the files come first.
        _save(args.out, picture, scene, closed_loop(Simulation(scene), pipeline))
        print("It plays from when the page is opened, until Ctrl-C.", file=sys.stderr)
        with suppress(KeyboardInterrupt):
            server.visited.wait()
            for _ in _show(args, replace(scene, repeat=True), _pipeline(args, scene), monitor):
                pass


def _pipeline(args: argparse.Namespace, scene: "Scene") -> "Pipeline":
    from binloc_ros.api import Pipeline
    from binloc_ros.sim.loop import turning_for

    return Pipeline(args.model, turning=turning_for(scene.neck, "face"), separate=True)


def _show(
    args: argparse.Namespace, scene: "Scene", pipeline: "Pipeline", monitor: "Monitor"
) -> Steps:
    """Play the scene, in real time if anybody can be watching."""
    from binloc_ros.display.compass import Compass
    from binloc_ros.display.lines import state_json
    from binloc_ros.display.status import HEAD, Status
    from binloc_ros.sim.loop import closed_loop
    from binloc_ros.sim.simulation import Simulation

    monitor.separates = True
    controller, began_ns = pipeline.controller, None
    with Compass(monitor, quiet=args.json) as compass:
        is_paced = args.web is not None or (compass.is_live and not args.fast)
        for block, update in closed_loop(Simulation(scene), pipeline):
            began_ns = began_ns or time.monotonic_ns()
            if is_paced:
                time.sleep(max(began_ns + block.stamp_ns - time.monotonic_ns(), 0) / 1e9)
            monitor.truth = tuple(block.truth.azimuth[-1].tolist())
            monitor.follow(block.samples, update)
            monitor.report(Status(HEAD, "error" if controller.fault else "ok", controller.status))
            for state in update.states if args.json else ():
                print(state_json(state), flush=is_paced)
            yield block, update


def _save(folder: Path, picture: Path, scene: "Scene", steps: Steps) -> None:
    from binloc_ros.display.plot import Timeline
    from binloc_ros.io.simulated import save_files
    from binloc_ros.io.speech_files import save_demo_voices

    timeline, updates = Timeline(0), []

    def blocks() -> Iterable["Block"]:
        for block, update in steps:
            updates.append(update)
            timeline.add_frames(update.frames)
            timeline.add_states(update.states)
            timeline.add_truth(block.truth)
            yield block

    paths = save_files(folder, scene, blocks())
    timeline.save(picture, from_above=True)
    print(f"Wrote {picture}, and {paths['audio']} for headphones.", file=sys.stderr)
    print(save_demo_voices(folder, updates, scene.duration_s), file=sys.stderr)
