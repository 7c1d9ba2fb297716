"""Networks in format 1, as today's layers: they ignore the cues and paths that they never had."""

from collections.abc import Mapping

import numpy as np

from binloc_ros.core.hearing.network_layers import HINTS, Widths
from binloc_ros.core.hearing.votes import VOTES

_WIDTHS = Widths(band=32, region=64, scene=64, evidence=32, memory=16, belief=32)
_VOTES = 40


def upgraded(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The arrays of a network in format 2, which gives the same answers."""
    old = dict(arrays)
    old["evidence_places"], old["belief_places"] = old.pop("places")
    for part in "weight", "bias":
        old[f"summary_{part}"], old[f"present_{part}"] = np.split(
            old[f"summary_{part}"], [_WIDTHS.scene], -1
        )
    old["evidence_weight"] = np.insert(old["evidence_weight"], [-HINTS] * (VOTES - _VOTES), 0, 1)
    for name, shape in _WIDTHS.shapes().items():
        if name.startswith("overview"):
            old[name] = np.zeros(shape, np.float32)
        old[name] = np.pad(old[name], [(0, n) for n in np.subtract(shape, old[name].shape)])
    return old
