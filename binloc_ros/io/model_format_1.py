"""Networks in format 1."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from binloc_ros.core.hearing.network_layers import HINTS, Widths
from binloc_ros.core.hearing.votes import VOTES

_WIDTHS = Widths(band=32, region=64, scene=64, evidence=32, memory=16, belief=32)
_VOTES = 40
_DEFAULT_CHECKSUM = 2077781050
"""Of the weights that were shipped as `default`."""


def is_default_for_a_head(arrays: Mapping[str, np.ndarray], training: Mapping[str, Any]) -> bool:
    """Whether this is a copy of the shipped weights, kept only for a head's table and corrections.

    That is what `calibrate` and `train --ear-spacing` made.
    """
    layers = [arrays[name] for name in sorted(arrays) if name.endswith(("_weight", "_bias"))]
    is_copy = zlib.crc32(b"".join(layer.tobytes() for layer in layers)) == _DEFAULT_CHECKSUM
    return is_copy and ("calibration" in training or "heads" not in training)


def upgraded(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The same network in format 2. It ignores the cues and the paths that it never had."""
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
