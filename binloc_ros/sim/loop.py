"""The simulated head wired to the pipeline, as a robot's would be."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from binloc_ros.sim.simulation import BLOCK_SAMPLES, Block, Simulation

if TYPE_CHECKING:
    from binloc_ros.core.pipeline import Pipeline, Update


def closed_loop(
    simulation: Simulation, pipeline: "Pipeline", samples: int = BLOCK_SAMPLES
) -> Iterator[tuple[Block, "Update"]]:
    """Play the scene to `pipeline`, and let its commands move the neck."""
    scene = simulation.scene
    for block in simulation.blocks(samples):
        pipeline.push_head(block.neck_stamp_ns, block.neck)
        if scene.base_path:
            pipeline.push_base(int(block.truth.stamp_ns[-1]), float(block.base[-1]))
        if scene.robot_voice:
            pipeline.push_robot_speaking(block.stamp_ns, block.robot_speaking)
        update = pipeline.push(block.samples, block.stamp_ns)
        if update.command:
            simulation.command(update.command.angle, update.command.duration_s)
        yield block, update
