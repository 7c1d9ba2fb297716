"""What the localiser says about each 10 ms frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTHS
from binloc_ros.core.hearing.traits import Traits

SAMPLE_RATE = 16_000
"""Every model hears at this rate, in Hz."""
FRAME_SAMPLES = 320
HOP_SAMPLES = 160
HOP_S = HOP_SAMPLES / SAMPLE_RATE
HOP_NS = 10**9 * HOP_SAMPLES // SAMPLE_RATE


@dataclass(slots=True, eq=False)
class Frames:
    """Azimuth posteriors in the head's frame, one row for every 10 ms."""

    stamp_ns: np.ndarray
    """int64 [frames]: the middle of each 20 ms window."""
    probability: np.ndarray
    """float32 [frames, 72]: where speech comes from. Rows sum to 1."""
    activity: np.ndarray
    """float32 [frames]: the probability that anybody speaks."""
    count: np.ndarray
    """float32 [frames]: how many are expected to speak at once."""
    power: np.ndarray
    """float32 [frames]: the mean square of both ears' samples in the last hop, or 0 if unknown."""
    doubt: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))
    """float32 [frames]: the relative standard deviation of the sines of all lateral angles, for
    want of knowing the head. It is near 0 on a known head, and up to about 1 on a new one."""
    echo: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))
    """float32 [frames]: 1 while the robot's own voice is in the room and is cancelled, or 0."""
    traits: Traits = Traits()
    """How the model that made these frames errs."""

    def __post_init__(self) -> None:
        if not len(self.doubt):
            self.doubt = np.zeros(len(self.stamp_ns), np.float32)
        if not len(self.echo):
            self.echo = np.zeros(len(self.stamp_ns), np.float32)

    @property
    def azimuth(self) -> np.ndarray:
        """[72]: each column's direction from the nose, in radians."""
        return AZIMUTHS

    @property
    def intensity(self) -> np.ndarray:
        """[frames, 72]: the expected number of speaking talkers in each direction."""
        return self.probability * self.count[:, None]

    def __len__(self) -> int:
        return len(self.stamp_ns)

    def __getitem__(self, rows: slice | np.ndarray) -> "Frames":
        columns = self.activity[rows], self.count[rows], self.power[rows], self.doubt[rows]
        stamp_ns, probability = self.stamp_ns[rows], self.probability[rows]
        return Frames(stamp_ns, probability, *columns, self.echo[rows], self.traits)

    @staticmethod
    def join(parts: Sequence["Frames"]) -> "Frames":
        """All the rows of `parts`, in order."""
        none = np.empty(0, np.float32)
        return Frames(
            np.concatenate([none.astype(np.int64), *(part.stamp_ns for part in parts)]),
            np.concatenate([none.reshape(0, AZIMUTH_COUNT), *(part.probability for part in parts)]),
            np.concatenate([none, *(part.activity for part in parts)]),
            np.concatenate([none, *(part.count for part in parts)]),
            np.concatenate([none, *(part.power for part in parts)]),
            np.concatenate([none, *(part.doubt for part in parts)]),
            np.concatenate([none, *(part.echo for part in parts)]),
            next((part.traits for part in parts if len(part)), Traits()),
        )


NO_FRAMES = Frames.join([])
