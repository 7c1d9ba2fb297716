"""What a filter is given every 40 ms."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT
from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing.traits import Traits

STEP_FRAMES = 4


@dataclass(slots=True)
class Step:
    """What was heard: four rows of `Frames`."""

    probability: np.ndarray
    activity: np.ndarray
    count: np.ndarray
    power: np.ndarray
    doubt: float = 0.0
    """That of the last row."""
    traits: Traits = Traits()

    @staticmethod
    def of(frames: Frames) -> "Step":
        """A copy of exactly one step's frames."""
        return Step(
            frames.probability.astype(np.float32, "C"),
            frames.activity.astype(np.float32),
            frames.count.astype(np.float32),
            frames.power.astype(np.float32),
            frames.doubt.item(-1),
            frames.traits,
        )

    @staticmethod
    def blank() -> "Step":
        """Silence, to be filled in."""
        return Step(
            np.zeros((STEP_FRAMES, AZIMUTH_COUNT), np.float32),
            np.zeros(STEP_FRAMES, np.float32),
            np.zeros(STEP_FRAMES, np.float32),
            np.zeros(STEP_FRAMES, np.float32),
        )


class Pose(NamedTuple):
    """The robot during one step of the tracker."""

    stamp_ns: int
    dt: float
    """Seconds since the step before."""
    base: float
    neck: float
    precision: float
    """The inverse of the variance of `neck`: infinite if it is exact, 0 if there is no reading."""
    muted: bool = False
    """Whether the robot's own voice covers the step."""
    sources: tuple[bool, bool] = (False, False)
    """Whether the neck, and whether the base, has ever been read."""
    position: complex = 0j
    """Where the base has carried the head, as x + iy in metres."""
