"""What cancelling the robot's voice adds to the front end, in ms of CPU per second of audio.

python benchmarks/own_voice.py
"""

import time

import numpy as np

from binloc_ros import Localiser, RobotAudio
from binloc_ros.evaluation.study import as_sentence
from binloc_ros.evaluation.tracking.own_voice_scenes import interrupted
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.simulation import Block, Simulation

REPEATS = 5


def cost(blocks: list[Block], references: list[np.ndarray | None], rate: int = 16_000) -> float:
    """Each run begins with a canceller that knows nothing. Each second counts at its quickest."""
    costs = []
    for _ in range(REPEATS):
        front_end = Localiser().front_end
        if references[0] is not None:
            front_end.play(RobotAudio(0, np.zeros(0), rate))
        times = [time.process_time()]
        for count, (block, reference) in enumerate(zip(blocks, references, strict=True), 1):
            if reference is not None:
                front_end.play(RobotAudio(block.stamp_ns, reference, rate))
            front_end.push(block.samples, block.stamp_ns)
            if count % 25 == 0:
                times.append(time.process_time())
        costs.append(np.diff(times))
    return 1e3 * np.min(costs, 0).mean()


def main() -> None:
    robot, visitor = ([as_sentence(x) for x in demo_speech(name)] for name in ("reader", "cards"))
    scene = interrupted(demo_head(), robot, 2 * visitor, 15, np.random.default_rng(0))
    blocks = list(Simulation(scene).blocks())[:-1]
    played = [block.reference for block in blocks]
    plain = cost(blocks, [None] * len(blocks))
    print(f"The front end with no reference: {plain:.2f}")
    for name, references, rate in (
        ("the robot plays", played, 16_000),
        ("the robot plays at 48 kHz", [x.repeat(3) for x in played], 48_000),
        ("the reference is silent", [0 * x for x in played], 16_000),
        ("the reference is unrelated", [x[::-1] for x in played[::-1]], 16_000),
    ):
        print(f"Added while {name}: {cost(blocks, references, rate) - plain:.2f}")


if __name__ == "__main__":
    main()
