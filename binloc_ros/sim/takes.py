"""A whole scene, recorded for `check` or `calibrate`."""

import numpy as np

from binloc_ros.core.checks.take import Take
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.sim.scene import Scene
from binloc_ros.sim.simulation import Simulation


def simulated_take(scene: Scene, seed: int = 0) -> Take:
    """What the microphones and the encoder give over a scene that does not repeat."""
    blocks = list(Simulation(scene, seed).blocks(SAMPLE_RATE))
    return Take(
        np.concatenate([block.samples for block in blocks]),
        SAMPLE_RATE,
        np.concatenate([block.neck_stamp_ns for block in blocks]) / 1e9,
        np.concatenate([block.neck for block in blocks]),
    )
