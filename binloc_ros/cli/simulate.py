"""`binloc simulate`: a scene file to audio, head angles and truth."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from binloc_ros.cli import common
from binloc_ros.core.turning.settings import TurnSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", metavar="SCENE", help="a YAML file, or demo")
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="where to write")
    parser.add_argument("--bag", action="store_true", help="write a ROS 2 bag, not WAV and CSV")
    parser.add_argument(
        "--duration", metavar="S", type=float, help="cut the scene short, or let it go on"
    )
    common.add_settings(parser, TurnSettings(policy="off"), only=["policy"])
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="of the noise and room")
    common.add_model_argument(parser)
    common.add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from binloc_ros.core.errors import BinlocError
    from binloc_ros.display.plot import Timeline
    from binloc_ros.io.scene import read_scene
    from binloc_ros.io.simulated import save_bag, save_files
    from binloc_ros.sim.loop import closed_loop, turning_for
    from binloc_ros.sim.scene import MAX_DURATION_S
    from binloc_ros.sim.simulation import BLOCK_SAMPLES, Block, Simulation

    scene, sources = read_scene(args.scene)
    duration_s = scene.duration_s if args.duration is None else args.duration
    if not 0.01 <= duration_s <= MAX_DURATION_S:
        raise BinlocError(f"the duration must be from 0.01 to {MAX_DURATION_S:g} s")
    if args.policy != "off" and scene.neck.path:
        raise BinlocError("the neck in this scene follows a path, so no --policy can move it")
    simulation = Simulation(scene, args.seed)
    timeline = Timeline(0)

    def heard() -> Iterator[Block]:
        from binloc_ros.api import Pipeline

        pipeline = Pipeline(args.model, turning=turning_for(scene.neck, args.policy))
        for block, update in closed_loop(simulation, pipeline, duration_s=duration_s):
            if args.plot:
                timeline.add_frames(update.frames)
                timeline.add_states(update.states)
                timeline.add_truth(block.truth)
            yield block

    def rendered() -> Iterator[Block]:
        # Long blocks render twice as fast, but a bag gets one base yaw and voice flag from each.
        reads_often = args.bag and (scene.base_path or scene.robot_voice)
        unheard = simulation.blocks(BLOCK_SAMPLES * (1 if reads_often else 5), duration_s)
        with common.progress("Rendering", duration_s) as show:
            for block in heard() if args.policy != "off" or args.plot else unheard:
                show(block.stamp_ns / 1e9)
                yield block

    paths = (save_bag if args.bag else save_files)(args.out, scene, rendered(), sources)
    if args.plot:
        timeline.save(args.plot, Path(args.scene).name)
        paths["plot"] = args.plot
    names = {name: str(path) for name, path in paths.items()}
    print(json.dumps(names) if args.json else "\n".join(names.values()))
