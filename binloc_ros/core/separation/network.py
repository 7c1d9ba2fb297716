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
from binloc_ros.core.separation import beams, cues, stft
from binloc_ros.core.separation.cells import BAND_CELLS, BANDS, BINS, CELLS, HOP, from_bands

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
_SCENE, _MEMORY, _LAST, _GATES, _PADDED, _UNITS, _CONTEXTS, _FIRST, _SECOND, _THIRD, _SPARE = range(
    11
)
"""Rows of working memory. The first four are remembered. `_PADDED` has an empty band at either end,
so that every band has two neighbours. `_SPARE` runs on over the next."""
_BATCH = 2
"""Frames for which the large layers are read from memory only once."""
_KEPT = _BATCH + 1


class Forward:
    """The network's memory of one talker."""

    def __init__(self, model: SeparatorModel) -> None:
        self._layers, widths = model.packed, Widths.of(model.weights)
        per_band = max(_BATCH * cues.BAND_CUES, 3 * max(widths.band, *widths[2:]))
        self._frames, self._signals = (
            aligned_zeros(1, stft.MEMORY),
            aligned_zeros((_KEPT, cues.SIGNALS, 2, BINS)),
        )
        self._memories = (
            self._frames,
            aligned_zeros(1, cues.MEMORY),
            aligned_zeros(1, beams.MEMORY),
            self._signals,
            np.zeros(_BATCH, np.intp),
            aligned_zeros((_SPARE + 2, max(BANDS * per_band, 3 * widths.scene) + 16)),
        )

    def push(self, samples: np.ndarray, table: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """The talker's audio [frames, HOP]: for each frame, the block before the two it covers.

        `samples` is [HOP * (frames + 1), 2], and `table` is from `steering_table`. `angles`
        [frames, 2] are the lateral angles of the talker and of their rival, or `NO_RIVAL`.
        """
        out = np.empty((len(angles), HOP), np.float32)
        weights, shapes = self._layers.weights, self._layers.shapes
        _forward(weights, shapes, *self._memories, samples, table, angles, out)
        return out

    def fade_out(self) -> np.ndarray:
        """One more block [HOP]. What is pushed after it need not follow on."""
        tail = self._frames["tail"][0].copy()
        self._frames["tail"] = self._signals[:] = 0
        return tail


@kernel
def _forward(
    weights: np.ndarray, shapes: np.ndarray, of_frames: np.ndarray, of_cues: np.ndarray,
    of_beams: np.ndarray, signals: np.ndarray, near: np.ndarray, work: np.ndarray,
    samples: np.ndarray, table: np.ndarray, angles: np.ndarray, out: np.ndarray,
) -> None:  # fmt: skip
    frames, heard, learnt, first = of_frames[0], of_cues[0], of_beams[0], work[_FIRST]
    band, stride = shapes[_BAND, OUTPUTS], shapes[_REFINE, INPUTS]
    mask = work[_SECOND, :CELLS].reshape(1, CELLS)
    for start in range(0, len(out), _BATCH):
        count, done = min(len(out) - start, _BATCH), heard.frames
        for i in range(count):
            stft.analyse(frames, samples[(start + i) * HOP :])
            (target, rival), now = angles[start + i], signals[(done + i) % _KEPT]
            inputs = first[i * BANDS * cues.BAND_CUES :]
            cues.describe(heard, frames.ears, table, target, rival, now, inputs)
            near[i] = heard.near
        _listen(weights, shapes, work, count)
        for i in range(count):
            now, before = signals[(done + i) % _KEPT], signals[(done + i + _BATCH) % _KEPT]
            _guess(weights, shapes, work, i, mask)
            beams.steer(learnt, mask, near[i], angles[start + i, 0], now, first[band:], stride)
            _weigh(weights, shapes, work)
            beams.combine(learnt, first, before, frames.voice[0])
            stft.synthesise(frames, out[start + i])


@subroutine
def _listen(weights: np.ndarray, shapes: np.ndarray, work: np.ndarray, frames: int) -> None:
    """From some frames' cues in `_FIRST`: each band's units, and what the whole spectrum says."""
    first, second, width = work[_FIRST], work[_SECOND], shapes[_SUMMARY, OUTPUTS]
    layers.linear(weights, shapes[_BAND], first, frames, work[_UNITS])
    layers.rectify(work[_UNITS], frames * BANDS * shapes[_BAND, OUTPUTS])
    layers.linear(weights, shapes[_SQUEEZE], work[_UNITS], frames * BANDS, first)
    layers.rectify(first, frames * BANDS * SHARED)
    layers.linear(weights, shapes[_SUMMARY], first, frames, second)
    on_input, on_state, spare = (
        shapes[_SCENE_INPUT],
        shapes[_SCENE_STATE],
        work[_SPARE:].reshape(-1),
    )
    for frame in range(frames):
        layers.gru(weights, on_input, on_state, second[frame * width :], ONE, work[_SCENE], spare)
        layers.copy(work[_SCENE], width, first[frame * width :])
    layers.linear(weights, shapes[_CONTEXT], first, frames, work[_CONTEXTS])


@subroutine
def _guess(
    weights: np.ndarray, shapes: np.ndarray, work: np.ndarray, frame: int, mask: np.ndarray
) -> None:
    """A frame's `mask` [1, CELLS]. Each band's units go to `_FIRST`, and its gates to `_THIRD`."""
    bands, width = np.intp(BANDS), shapes[_BAND, OUTPUTS]
    first, third, padded, wide = work[_FIRST], work[_THIRD], work[_PADDED], width + SHARED
    units, context = (
        work[_UNITS, frame * bands * width :],
        work[_CONTEXTS, frame * bands * SHARED :],
    )
    layers.place(units, bands, width, padded[wide:], wide)
    layers.place(context, bands, np.intp(SHARED), padded[wide + width :], wide)
    layers.across(weights, shapes[_NEIGHBOURS], padded, bands, first)
    layers.rectify(first, bands * width)
    layers.add(units, ONE, bands * width, first)
    layers.place(units, bands, width, first, shapes[_REFINE, INPUTS])

    layers.linear(weights, shapes[_MASK], units, bands, third)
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
