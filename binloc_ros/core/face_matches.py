"""Which of the faces that a camera tracks a talker's voice comes from."""

import math
from collections.abc import Sequence

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.tracking.talkers import Talker

_FACE_SIGMA = math.radians(5.0)
"""For the camera's calibration, and for what moved between its picture and the sound."""
_UNSEEN_ODDS = 2.0
"""That the talker is out of sight, against their being any one face, before directions count."""


def face_probabilities(talker: Talker, faces: Sequence[float]) -> np.ndarray:
    """[faces]: the probability that the talker is each, given their azimuths in the fixed frame.

    What the sum lacks of 1 is the probability that the talker is none of them.
    """
    sigma = math.hypot(talker.sigma, _FACE_SIGMA)
    apart = wrap(np.subtract.outer(np.asarray(faces), [talker.azimuth, talker.mirror]))
    densities = np.exp(-0.5 * (apart / sigma) ** 2) / (sigma * math.sqrt(2 * math.pi))
    likelihood = densities @ [talker.side_probability, 1 - talker.side_probability]
    return likelihood / (likelihood.sum() + _UNSEEN_ODDS / (2 * math.pi))
