"""Whether the model hears the talker where they are known to stand."""

from collections.abc import Iterator

import numpy as np

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.frames import Frames

_TOLERANCE = 0.25
"""In the sine of the angle from the median plane: 14 degrees ahead, and 18 at 45."""
_FEWEST_FRAMES = 50


def bearing_fault(frames: Frames, expected: np.ndarray) -> Iterator[Finding]:
    """`expected` [frames] is the talker's azimuth from the nose. Front and back count alike."""
    speech = frames.activity > 0.5
    if speech.sum() < _FEWEST_FRAMES:
        return
    wanted = np.sin(expected[speech])
    error = np.sin(AZIMUTHS[frames.probability[speech].argmax(1)]) - wanted
    if abs(np.median(error)) < _TOLERANCE:
        return
    true, heard = np.median(wanted), np.median(wanted) + np.median(error)
    if 0 <= heard * true < true**2:
        cause = "the ears are closer together than the model expects, as on a small head"
    else:
        cause = "one ear is delayed, the head is mounted askew, or it is wider than a person's"
    true_deg, heard_deg = np.degrees(np.arcsin(np.clip([true, heard], -1, 1)))
    yield Finding(
        "bearing",
        f"The talker is heard at {heard_deg:.0f} degrees from the nose, not at {true_deg:.0f}. "
        f"If they stood there, most likely {cause}. The robot learns the size of its head as it "
        "listens, and binloc calibrate mends all of these.",
    )
