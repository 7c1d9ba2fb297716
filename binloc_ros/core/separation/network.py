"""The separator's layers, and their compiled forward pass for one talker.

A first pass guesses a mask from each band's cues, its neighbours' and a memory of the whole
spectrum. The mask teaches the beams. A second pass, with a memory for each band, then weighs the
ears and the beams. It does so for the frame before, and so has heard 20 ms beyond it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from binloc_ros.core.kernels import aligned_zeros, kernel, subroutine
from binloc_ros.core.network import layers
from binloc_ros.core.network.layers import INPUTS, ONE, OUTPUTS, Layers
from binloc_ros.core.separation import beams, cues
from binloc_ros.core.separation.cells import BAND_CELLS, BANDS, BINS, CELLS, from_bands

SHARED = 16
"""How many values each band tells the whole spectrum, and is told."""
AT_REST = np.array([0.5, 0, 0.5, 0, 0], np.float32)
"""The weights of the signals, before the network's changes and its gate."""


class Widths(NamedTuple):
    """The units in each layer: multiples of 16."""

    band: int = 48
    scene: int = 128
    refine: int = 48
    memory: int = 48
    decide: int = 64

    @staticmethod
    def of(weights: Mapping[str, np.ndarray]) -> "Widths":
        """Those that these weights have."""
        band, scene, refine, decide = (
            weights[f"{name}_bias"].shape[-1] for name in ("band", "summary", "refine", "decide")
        )
        return Widths(band, scene, refine, weights["memory_state_weight"].shape[1], decide)

    def layers(self) -> dict[str, tuple[int, int, int]]:
        """The groups, inputs and outputs of each layer."""
        band, scene, refine, memory, decide = self
        return {
            "band": (BANDS, cues.BAND_CUES, band),
            "squeeze": (1, band, SHARED),
            "summary": (1, BANDS * SHARED, scene),
            "scene_input": (1, scene, 3 * scene),
            "scene_state": (1, scene, 3 * scene),
            "context": (1, scene, BANDS * SHARED),
            "neighbours": (1, 3 * (band + SHARED), band),
            "mask": (1, band, 2 * BAND_CELLS),  # The mask, and the gate's share of it.
            "refine": (1, band + beams.BAND_CUES, refine),
            "memory_input": (1, refine, 3 * memory),
            "memory_state": (1, memory, 3 * memory),
            "decide": (1, refine + 2 * memory, decide),
            "weigh": (1, decide, (1 + beams.WEIGHTS) * BAND_CELLS),
        }


@dataclass(frozen=True, eq=False)
class SeparatorModel:
    """The weights. They know no head: the cues are measured against the localiser's."""

    kind: ClassVar[str] = "separator"

    weights: Mapping[str, np.ndarray]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "SeparatorModel":
        """The inverse of `to_arrays`."""
        return cls(layers.checked(arrays, layers.weight_shapes(Widths.of(arrays).layers())))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The parameters, as a model file holds them."""
        return dict(self.weights)

    @cached_property
    def packed(self) -> Layers:
        """One copy serves all talkers, so that it stays in the processor's cache."""
        return Layers(self.weights, list(Widths().layers()))


(
    _BAND, _SQUEEZE, _SUMMARY, _SCENE_INPUT, _SCENE_STATE, _CONTEXT, _NEIGHBOURS, _MASK,
    _REFINE, _MEMORY_INPUT, _MEMORY_STATE, _DECIDE, _WEIGH,
) = range(len(Widths().layers()))  # fmt: skip
_SCENE, _MEMORY, _LAST, _GATES, _PADDED, _FIRST, _SECOND, _THIRD, _SPARE = range(9)
"""Rows of working memory. The first four are remembered. `_PADDED` has an empty band at either end,
so that every band has two neighbours. `_SPARE` runs on over several."""


class Forward:
    """The network's memory of one talker."""

    def __init__(self, model: SeparatorModel) -> None:
        self._layers, widths = model.packed, Widths.of(model.weights)
        row = BANDS * max(cues.BAND_CUES, widths.band + beams.BAND_CUES, 3 * max(widths[2:]))
        self._memories = (
            aligned_zeros(1, cues.MEMORY),
            aligned_zeros(1, beams.MEMORY),
            aligned_zeros((2, cues.SIGNALS, 2, BINS)),
            aligned_zeros((_SPARE + 2, max(row, 3 * widths.scene) + 16)),
        )

    def push(self, spectra: np.ndarray, table: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """The talker's spectra, complex [frames, BINS + 1], each for the frame before.

        `spectra` are from `stft.analyse`, and `table` from `steering_table`. `angles` [frames, 2]
        are the lateral angles of the talker and of their rival, or `NO_RIVAL`.
        """
        out = np.zeros((len(spectra), BINS + 1), complex)
        weights, shapes = self._layers.weights, self._layers.shapes
        _forward(weights, shapes, *self._memories, spectra, table, angles, out)
        return out


@kernel
def _forward(
    weights: np.ndarray, shapes: np.ndarray, of_cues: np.ndarray, of_beams: np.ndarray,
    signals: np.ndarray, work: np.ndarray, spectra: np.ndarray, table: np.ndarray,
    angles: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    heard, learnt, first = of_cues[0], of_beams[0], work[_FIRST]
    band, stride = shapes[_BAND, OUTPUTS], shapes[_REFINE, INPUTS]
    for frame in range(len(spectra)):
        now, before = signals[heard.frames % 2], signals[1 - heard.frames % 2]
        target, rival = angles[frame, 0], angles[frame, 1]
        cues.describe(heard, spectra[frame], table, target, rival, now, first)
        mask = work[_SECOND, :CELLS].reshape(1, CELLS)
        _guess(weights, shapes, work, mask)
        beams.steer(learnt, mask, heard.near, target, now, first[band:], stride)
        _weigh(weights, shapes, work)
        spectrum = work[_SECOND, : 2 * BINS].reshape(2, BINS)
        beams.combine(learnt, first, before, spectrum)
        for k in range(BINS):
            out[frame, k] = complex(spectrum[0, k], spectrum[1, k])


@subroutine
def _guess(weights: np.ndarray, shapes: np.ndarray, work: np.ndarray, mask: np.ndarray) -> None:
    """The `mask` [1, CELLS], from the cues in `_FIRST`, whose place each band's units then take."""
    bands, width = np.intp(BANDS), shapes[_BAND, OUTPUTS]
    first, second, third, padded = work[_FIRST], work[_SECOND], work[_THIRD], work[_PADDED]
    layers.linear(weights, shapes[_BAND], first, ONE, second)
    layers.rectify(second, bands * width)
    layers.linear(weights, shapes[_SQUEEZE], second, bands, first)
    layers.rectify(first, bands * SHARED)
    layers.linear(weights, shapes[_SUMMARY], first, ONE, third)
    on_input, on_state = shapes[_SCENE_INPUT], shapes[_SCENE_STATE]
    layers.gru(weights, on_input, on_state, third, ONE, work[_SCENE], work[_SPARE:].reshape(-1))
    layers.linear(weights, shapes[_CONTEXT], work[_SCENE], ONE, first)

    wide = width + SHARED
    layers.place(second, bands, width, padded[wide:], wide)
    layers.place(first, bands, np.intp(SHARED), padded[wide + width :], wide)
    layers.across(weights, shapes[_NEIGHBOURS], padded, bands, first)
    layers.rectify(first, bands * width)
    layers.add(second, ONE, bands * width, first)
    layers.place(second, bands, width, first, shapes[_REFINE, INPUTS])

    layers.linear(weights, shapes[_MASK], second, bands, third)
    from_bands(third, shapes[_MASK, OUTPUTS], mask)
    for cell in range(CELLS):
        mask[0, cell] = layers.sigmoid(mask[0, cell])


@subroutine
def _weigh(weights: np.ndarray, shapes: np.ndarray, work: np.ndarray) -> None:
    """From each band's units and the beams' cues in `_FIRST`, the last frame's weights there."""
    bands, stride = np.intp(BANDS), shapes[_DECIDE, INPUTS]
    width, memory = shapes[_REFINE, OUTPUTS], shapes[_MEMORY_STATE, INPUTS]
    first, second, last, spare = work[_FIRST], work[_SECOND], work[_LAST], work[_SPARE:].reshape(-1)
    layers.linear(weights, shapes[_REFINE], first, bands, second)
    layers.rectify(second, bands * width)
    layers.place(work[_MEMORY], bands, memory, last[width:], stride)
    on_input, on_state = shapes[_MEMORY_INPUT], shapes[_MEMORY_STATE]
    layers.gru(weights, on_input, on_state, second, bands, work[_MEMORY], spare)
    layers.place(work[_MEMORY], bands, memory, last[width + memory :], stride)
    layers.linear(weights, shapes[_DECIDE], last, bands, first)
    layers.rectify(first, bands * shapes[_DECIDE, OUTPUTS])
    layers.place(second, bands, width, last, stride)

    layers.linear(weights, shapes[_WEIGH], first, bands, second)
    for band in range(BANDS):
        said, gates = second[band * shapes[_WEIGH, OUTPUTS] :], work[_GATES, band * BAND_CELLS :]
        out = first[band * beams.WEIGHTS * BAND_CELLS :]
        for cell in range(BAND_CELLS):
            gate = layers.sigmoid(said[cell] + gates[cell])
            gates[cell] = work[_THIRD, (2 * band + 1) * BAND_CELLS + cell]
            for signal in range(beams.WEIGHTS):
                change = said[(1 + signal) * BAND_CELLS + cell]
                out[signal * BAND_CELLS + cell] = gate * (AT_REST[signal] + change)
