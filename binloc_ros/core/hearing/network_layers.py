"""The network's layers, and their compiled forward pass.

Two paths meet. The scene path reads all the cues of a frame: it tells speech from noise, and front
from back. The angle path runs the same few weights at each lateral angle, on that angle's votes,
and remembers what it found there. Sharing those weights is what lets a small network keep several
talkers apart.

Each step covers two frames, so the recurrent layers remember from two frames back: even and odd
frames form two streams. That halves the cost of training.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from binloc_ros.core.hearing.dense import dense, pack
from binloc_ros.core.hearing.spectral_cues import BAND_INPUTS, BANDS
from binloc_ros.core.hearing.votes import LATERAL_COUNT, VOTES
from binloc_ros.core.kernels import Record, aligned_zeros, kernel, subroutine

STRIDE = 2
SCENE, UNITS, MEMORY, HINTS = 64, 32, 16, 2
"""Widths: the scene's memory; each angle's layers and memory; what the scene tells each angle."""
_PER_ANGLE = 80
"""Room for two values at each lateral angle, in whole panels."""

LAYERS = {  # groups, inputs, outputs
    "band": (BANDS, BAND_INPUTS, 32),
    "region": (5, 4 * 32, 64),
    "summary": (1, 5 * 64, SCENE + UNITS + _PER_ANGLE),
    "scene_input": (1, SCENE, 3 * SCENE),
    "scene_state": (1, SCENE, 3 * SCENE),
    "context": (1, SCENE, UNITS + _PER_ANGLE),
    "evidence": (1, VOTES + HINTS, UNITS),
    "neighbours": (1, 3 * UNITS, MEMORY),
    "rivals": (1, UNITS, MEMORY),
    "memory_input": (1, MEMORY, 3 * MEMORY),
    "memory_state": (1, MEMORY, 3 * MEMORY),
    "belief": (1, 3 * MEMORY, UNITS),
}
SHAPES: dict[str, tuple[int, ...]] = {
    **{f"{name}_weight": shape for name, shape in LAYERS.items()},
    **{f"{name}_bias": shape[::2] for name, shape in LAYERS.items()},
    "places": (2, LATERAL_COUNT, UNITS),
    "verdict": (2, 3 * UNITS),
}
"""Every array of weights. `places` lets the shared layers know which angle they are at."""

_SIZES = [groups * (inputs + 1) * outputs for groups, inputs, outputs in LAYERS.values()]
_LAYOUT = np.column_stack([np.cumsum([0, *_SIZES[:-1]]), list(LAYERS.values())])
(
    _BAND, _REGION, _SUMMARY, _SCENE_INPUT, _SCENE_STATE, _CONTEXT,
    _EVIDENCE, _NEIGHBOURS, _RIVALS, _MEMORY_INPUT, _MEMORY_STATE, _BELIEF,
) = _LAYOUT.astype(np.intp)  # fmt: skip
MOST_FRAMES = 128
_BATCH = 8
_WIDEST = int(_BAND[1] * _BAND[3])
_ONE = np.intp(1)
"""For a plain 1, numba would compile `dense` once more."""

_WORK = np.dtype(
    [  # `memory` and `units` have an empty angle at either end, so that all have two neighbours.
        ("scene", "f4", (STRIDE, SCENE)),
        ("memory", "f4", (STRIDE, (LATERAL_COUNT + 2) * MEMORY)),
        ("units", "f4", (LATERAL_COUNT + 2) * UNITS),
        ("summary", "f4", MOST_FRAMES * _SUMMARY[3]),  # The scene before its memory, and after.
        ("context", "f4", MOST_FRAMES * _CONTEXT[3]),
        ("first", "f4", _BATCH * _WIDEST),
        ("second", "f4", _BATCH * _WIDEST),
        ("third", "f4", LATERAL_COUNT * 3 * MEMORY),
        ("mean", "f4", UNITS),
        ("rivals", "f4", MEMORY),
    ]
)


class Layers:
    """The weights as the kernels read them, and their memory of one stream."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        layers = [pack(arrays[f"{name}_weight"], arrays[f"{name}_bias"]) for name in LAYERS]
        self._weights = np.concatenate(layers, out=aligned_zeros(sum(_SIZES)))
        self._places, self._verdict = arrays["places"].reshape(2, -1), arrays["verdict"]
        self._work = aligned_zeros(1, _WORK)
        self.reset()

    def reset(self) -> None:
        """Forget all frames so far."""
        self._work["scene"] = self._work["memory"] = 0
        self._heard = 0

    def push(self, bands: np.ndarray, votes: np.ndarray) -> np.ndarray:
        """Logits [frames, 2, LATERAL_COUNT] of "a talker is here" and of "in front"."""
        assert len(votes) <= MOST_FRAMES
        logits = np.empty((len(votes), 2, LATERAL_COUNT), np.float32)
        _scene_path(self._weights, self._work, self._heard, bands.ravel())
        _angle_path(
            self._weights, self._work, self._heard, self._places, self._verdict, votes, logits
        )
        self._heard += len(logits)
        return logits


@kernel
def _scene_path(weights: np.ndarray, works: np.ndarray, heard: int, bands: np.ndarray) -> None:
    """Several frames at a time, so that the large layers are read from memory only once."""
    work, cues = works[0], _BAND[1] * _BAND[2]
    total = len(bands) // cues
    first, second, third = work.first[:], work.second[:], work.third[:]  # As `dense` takes them.
    for start in range(0, total, _BATCH):
        frames, now = min(total - start, _BATCH), work.summary[start * _SUMMARY[3] :]
        dense(weights, _BAND, bands[start * cues :], cues, frames, first)
        _rectify(first, frames * _WIDEST)
        dense(weights, _REGION, first, _REGION[1] * _REGION[2], frames, second)
        _rectify(second, frames * _SUMMARY[2])
        dense(weights, _SUMMARY, second, _SUMMARY[2], frames, now)
        dense(weights, _SCENE_INPUT, now, _SUMMARY[3], frames, first)
        for frame in range(frames):
            scene = work.scene[(heard + start + frame) % STRIDE]
            dense(weights, _SCENE_STATE, scene, _SCENE_STATE[2], _ONE, third)
            _remember(first[frame * 3 * SCENE :], third, scene, _SCENE_STATE[2])
            for unit in range(SCENE):
                second[frame * SCENE + unit] = scene[unit]
        dense(weights, _CONTEXT, second, _CONTEXT[2], frames, work.context[start * _CONTEXT[3] :])


@kernel
def _angle_path(
    weights: np.ndarray, works: np.ndarray, heard: int, places: np.ndarray, verdict: np.ndarray,
    votes: np.ndarray, logits: np.ndarray,
) -> None:  # fmt: skip
    """One frame at a time, with what the scene path has left in `works`."""
    work, angles, wide, narrow = works[0], votes.shape[1], _RIVALS[2], _RIVALS[3]
    inputs, from_input, from_state = work.first[:], work.second[:], work.third[:]
    units, mean, rivals = work.units[:], work.mean[:], work.rivals[:]
    for frame in range(len(logits)):
        now = work.summary[frame * _SUMMARY[3] + SCENE :]
        lately = work.context[frame * _CONTEXT[3] :]
        memory = work.memory[(heard + frame) % STRIDE]

        # What this frame says for each angle.
        for angle in range(LATERAL_COUNT):
            for unit in range(VOTES):
                inputs[angle * (VOTES + HINTS) + unit] = votes[frame, angle, unit]
            for unit in range(HINTS):
                inputs[angle * (VOTES + HINTS) + VOTES + unit] = now[UNITS + angle * HINTS + unit]
        dense(weights, _EVIDENCE, inputs, _EVIDENCE[2], angles, units[UNITS:])
        _activate(work, places[0], now)

        # Set it against the neighbours and against all the other angles, and remember it.
        dense(weights, _NEIGHBOURS, units, wide, angles, inputs)
        dense(weights, _RIVALS, mean, wide, _ONE, rivals)
        for angle in range(LATERAL_COUNT):
            for unit in range(MEMORY):
                inputs[angle * MEMORY + unit] += rivals[unit]
        dense(weights, _MEMORY_INPUT, inputs, narrow, angles, from_input)
        dense(weights, _MEMORY_STATE, memory[MEMORY:], narrow, angles, from_state)
        _remember(from_input, from_state, memory[MEMORY:-MEMORY], narrow)

        # Decide.
        dense(weights, _BELIEF, memory, narrow, angles, units[UNITS:])
        _activate(work, places[1], lately)
        for output in range(2):
            for angle in range(LATERAL_COUNT):
                total = lately[UNITS + output * LATERAL_COUNT + angle]
                for unit in range(3 * UNITS):
                    total += units[angle * UNITS + unit] * verdict[output, unit]
                logits[frame, output, angle] = total


@subroutine
def _rectify(values: np.ndarray, count: int) -> None:
    for i in range(count):
        values[i] = max(values[i], np.float32(0))


@subroutine
def _activate(work: Record, place: np.ndarray, shared: np.ndarray) -> None:
    """Add what is particular to each angle and what is common to all, rectify, and average."""
    units, mean = work.units[UNITS:], work.mean
    for unit in range(UNITS):
        mean[unit] = 0
    for angle in range(LATERAL_COUNT):
        for unit in range(UNITS):
            i = np.uintp(angle * UNITS + unit)
            units[i] = max(units[i] + place[i] + shared[unit], np.float32(0))
            mean[unit] += units[i] * np.float32(1 / LATERAL_COUNT)


@subroutine
def _remember(
    from_input: np.ndarray, from_state: np.ndarray, state: np.ndarray, width: int
) -> None:
    """A step of a GRU, as torch defines it, for as many rows of `width` as `state` holds."""
    half = np.float32(0.5)
    for row in range(len(state) // width):
        new, old = from_input[3 * row * width :], from_state[3 * row * width :]
        kept = state[row * width :]
        for unit in range(np.uintp(width)):
            update, candidate = unit + np.uintp(width), unit + np.uintp(2 * width)
            reset = half + half * _tanh(half * (new[unit] + old[unit]))
            keep = half + half * _tanh(half * (new[update] + old[update]))
            fresh = _tanh(new[candidate] + reset * old[candidate])
            kept[unit] = fresh + keep * (kept[unit] - fresh)


@subroutine
def _tanh(x: Any) -> Any:
    """Lambert's continued fraction, within 1e-4. Unlike the library's, it vectorises."""
    f32 = np.float32
    x = min(max(x, f32(-4.97)), f32(4.97))
    square = x * x
    above = f32(135135) + square * (f32(17325) + square * (f32(378) + square))
    below = f32(135135) + square * (f32(62370) + square * (f32(3150) + square * f32(28)))
    return x * above / below
