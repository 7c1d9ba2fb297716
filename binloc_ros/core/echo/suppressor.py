"""A small recurrent network turns down the bands that hold more echo than anything else.

Both ears get the same gain, so the cues between them stay. It also says whether anybody but the
robot speaks, since the localiser would find a talker in even a faint remnant of speech.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from binloc_ros.core.echo.cues import BANDS, CUE_COUNT, EDGES, WINDOW
from binloc_ros.core.fft import BINS, PAIR, STEP, inverse, read_half
from binloc_ros.core.kernels import Record, subroutine
from binloc_ros.core.network.layers import ONE, across, gru, linear, rectify, sigmoid, weight_shapes

LOCAL, STATE, OUTPUTS = 16, 48, 32
"""Widths: of each band's own layer, of the GRU, and of the gains and the presence with spares."""
LAYERS = {
    "local": (1, 3 * CUE_COUNT, LOCAL),
    "gather": (1, BANDS * LOCAL, STATE),
    "memory_input": (1, STATE, 3 * STATE),
    "memory_state": (1, STATE, 3 * STATE),
    "out": (1, BANDS * LOCAL + STATE, OUTPUTS),
}

_BAND = np.interp(np.arange(BINS), (EDGES[:-1] + EDGES[1:] - 1) / 2, np.arange(BANDS))
_BELOW = np.minimum(_BAND, BANDS - 2).astype(np.uint8)
_SHARE_ABOVE = (_BAND - _BELOW).astype(np.float32)

SUPPRESSOR = np.dtype(
    [
        ("hidden", "f4", BANDS * LOCAL + STATE),  # Each band's, then the GRU's.
        ("gathered", "f4", STATE),
        ("spare", "f4", 6 * STATE),
        ("outputs", "f4", OUTPUTS),
        ("unwanted", *PAIR),
        ("halves", "f4", (2, STEP)),
        ("held", "f4", (2, STEP)),  # The last step, less its first frame's unwanted part.
    ]
)


@dataclass(frozen=True, eq=False)
class SuppressorModel:
    """The network's weights."""

    kind: ClassVar[str] = "suppressor"

    weights: Mapping[str, np.ndarray]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "SuppressorModel":
        """The inverse of `to_arrays`."""
        shapes = weight_shapes(LAYERS)
        return cls({name: arrays[name].reshape(shape) for name, shape in shapes.items()})

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The parameters, as a model file holds them."""
        return dict(self.weights)


@subroutine
def judge(suppressor: Record, weights: np.ndarray, layers: np.ndarray, cues: np.ndarray) -> float:
    """The probability that a visitor speaks. `outputs` keeps the root of each band's gain."""
    hidden, gathered, outputs = suppressor.hidden[:], suppressor.gathered[:], suppressor.outputs[:]
    across(weights, layers[0], cues, np.intp(BANDS), hidden)
    rectify(hidden, np.intp(BANDS * LOCAL))
    linear(weights, layers[1], hidden, ONE, gathered)
    rectify(gathered, np.intp(STATE))
    gru(weights, layers[2], layers[3], gathered, ONE, hidden[BANDS * LOCAL :], suppressor.spare[:])
    linear(weights, layers[4], hidden, ONE, outputs)
    for unit in range(OUTPUTS):
        outputs[unit] = sigmoid(outputs[unit])
    return outputs[BANDS]


@subroutine
def suppress(suppressor: Record, cues: Record, fft: Record, out: np.ndarray) -> None:
    """`out` [STEP, 2] gets the step before the latest, which the latest frame completes."""
    gains, unwanted, halves = suppressor.outputs, suppressor.unwanted, suppressor.halves
    for k in range(BINS):
        below = gains[_BELOW[k]]
        root = below + _SHARE_ABOVE[k] * (gains[_BELOW[k] + np.uint8(1)] - below)
        halves[0, k] = 1 - root * root
    for ear in range(2):
        for row in range(2):
            for k in range(BINS):
                unwanted[ear, row, k] = halves[0, k] * cues.error[ear, row, k]
    inverse(fft, unwanted)
    read_half(fft, np.intp(0), halves)
    for n in range(STEP):
        for ear in range(2):
            out[n, ear] = suppressor.held[ear, n] - WINDOW[n] * halves[ear, n]
    read_half(fft, np.intp(1), halves)
    for ear in range(2):
        for n in range(STEP):
            suppressor.held[ear, n] = cues.last_error[ear, n] - WINDOW[STEP + n] * halves[ear, n]
