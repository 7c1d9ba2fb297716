"""The simulated head wired to the pipeline, as a robot's would be."""

from collections.abc import Iterator

from binloc_ros.core.events import (
    AudioBlock,
    BasePose,
    Event,
    HeadAngles,
    RobotAudio,
    RobotSpeaking,
)
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.core.turning.settings import TurnSettings
from binloc_ros.core.update import Update
from binloc_ros.sim.scene import Neck, Scene
from binloc_ros.sim.simulation import BLOCK_SAMPLES, Block, Simulation


def turning_for(neck: Neck, policy: str) -> TurnSettings:
    """Settings that let the head controller use this neck's whole range."""
    limit = min(max(neck.limit_deg, 1.0), 180.0)
    return TurnSettings(policy, min_angle_deg=-limit, max_angle_deg=limit)


def events_of(scene: Scene, block: Block) -> Iterator[Event]:
    """What the robot senses in one block. The audio comes last."""
    yield HeadAngles(block.neck_stamp_ns, block.neck)
    if scene.base_path:
        at = complex(block.base_position[-1])
        yield BasePose(int(block.truth.stamp_ns[-1]), float(block.base[-1]), at.real, at.imag)
    if scene.robot_voice:
        yield RobotSpeaking(block.stamp_ns, block.robot_speaking)
    if block.reference is not None:
        yield RobotAudio(block.stamp_ns, block.reference, SAMPLE_RATE)
    yield AudioBlock(block.stamp_ns, block.samples)


def closed_loop(
    simulation: Simulation,
    pipeline: Pipeline,
    samples: int = BLOCK_SAMPLES,
    duration_s: float | None = None,
) -> Iterator[tuple[Block, Update]]:
    """Play the scene to `pipeline`, as `Simulation.blocks` does, and obey its head commands."""
    for block in simulation.blocks(samples, duration_s):
        *_, update = map(pipeline.feed, events_of(simulation.scene, block))
        if update.command:
            simulation.command(update.command.angle, update.command.duration_s)
        yield block, update
