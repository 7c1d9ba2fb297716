"""What the network first hears of each cell: how well it fits the target, and how well a rival.

Every cue is a ratio, and is measured against what the head is expected to do. So neither the level
of the input nor the size of the head matters.
"""

import math

import numpy as np

from binloc_ros.core.kernels import Record, subroutine
from binloc_ros.core.separation.cells import (
    BAND_CELLS,
    BINS,
    CELLS,
    contrast,
    pool,
    root,
    to_bands,
)
from binloc_ros.core.separation.steering import NO_RIVAL, row_of

NEAR, ALIGNED, MVDR, WIENER, FAR, SIGNALS = range(6)
"""The spectra of one frame: the near ear; the far ear, delayed so that the target's phase is the
same in both; two beams; and the far ear as it is."""

_SHAPE, _NOVELTY, _ONSET = 0, 1, 2  # Level against other cells, the last second and the last 50 ms.
_TARGET, _RIVAL = 3, 7  # Four each: see `_fit`.
_SMOOTHED = 11  # The target's first three, over 60 ms.
_ADVANCE = 14  # The cosine and sine of how far the near ear's phase has moved since the last frame.
_CUE_COUNT = 16
BAND_CUES = _CUE_COUNT * BAND_CELLS

_NEAR_POWER, _FAR_POWER, _CROSS, _RIVAL_CROSS, _LAGGED, _PRODUCTS = 0, 1, 2, 4, 6, 8
_RECENT_RATE, _USUAL_RATE, _SMOOTHING_RATE = 0.4, 0.02, 0.3
_DYNAMIC_RANGE, _SILENCE = 1e-7, 1e-16
_CHANGE_EARS = math.radians(15.0)
"""The near ear stays so until the target is this far to the other side, as when they are faced."""
_ALTERNATING = np.resize(np.array([1, -1], np.float32), BINS)
"""The phase that a tone in the middle of each bin gains in half a frame."""

MEMORY = np.dtype(
    [  # As fields of one record, the compiler knows that these never overlap.
        ("ears", "f4", (2, 2, BINS)),
        ("earlier", "f4", (2, BINS)),
        ("aligned", "f4", (2, BINS)),
        ("steering", "f4", (2, 3, BINS)),  # The target's and the rival's.
        ("bins", "f4", (_PRODUCTS, BINS)),
        ("cells", "f4", (_PRODUCTS, CELLS)),
        ("smoothed", "f4", (_RIVAL_CROSS, CELLS)),
        ("levels", "f4", (4, CELLS)),  # Now, in the frame before, recently and usually.
        ("cues", "f4", (_CUE_COUNT, CELLS)),
        ("frames", "i8"),
        ("near", "i8"),  # 0 is the left ear.
        ("spare", "i8", 6),  # To the end of a cache line.
    ]
)


@subroutine
def describe(
    memory: Record, ears: np.ndarray, table: np.ndarray, target: float, rival: float,
    signals: np.ndarray, cues: np.ndarray,
) -> None:  # fmt: skip
    """From a frame's `ears` [2, 2, BINS] and two lateral angles, `cues` [BANDS * BAND_CUES].

    The ears go into `signals` [SIGNALS, 2, BINS].
    """
    if not memory.frames or abs(target) > _CHANGE_EARS:
        memory.near = target < 0
    near = memory.near
    for part in range(2):
        for k in range(BINS):
            memory.earlier[part, k] = memory.ears[0, part, k] * _ALTERNATING[k]
    for part in range(2):
        for k in range(BINS):
            memory.ears[0, part, k] = signals[NEAR, part, k] = ears[near, part, k]
        for k in range(BINS):
            memory.ears[1, part, k] = signals[FAR, part, k] = ears[1 - near, part, k]
    for who, row in enumerate((row_of(target), row_of(rival))):
        for part in range(3):
            for k in range(BINS):
                memory.steering[who, part, k] = table[near, row, part, k]
    _multiply(memory)
    for part in range(2):
        for k in range(BINS):
            signals[ALIGNED, part, k] = memory.aligned[part, k]
    _compare_levels(memory)
    _compare_ears(memory, np.float32(rival < NO_RIVAL))
    to_bands(memory.cues, cues, BAND_CUES)
    memory.frames += 1


@subroutine
def _multiply(memory: Record) -> None:
    """Each cell's powers, and its products of one ear with the other and with the frame before."""
    bins, steering, total = memory.bins, memory.steering, np.float32(0)
    for k in range(BINS):
        a, b = memory.ears[0, 0, k], memory.ears[0, 1, k]
        c, d = memory.ears[1, 0, k], memory.ears[1, 1, k]
        bins[_NEAR_POWER, k], bins[_FAR_POWER, k] = a * a + b * b, c * c + d * d
        total += a * a + b * b + c * c + d * d
        real, imag = a * c + b * d, b * c - a * d
        for who in range(2):
            bins[_CROSS + 2 * who, k] = real * steering[who, 0, k] + imag * steering[who, 1, k]
            bins[_CROSS + 2 * who + 1, k] = imag * steering[who, 0, k] - real * steering[who, 1, k]
        memory.aligned[0, k] = c * steering[0, 0, k] - d * steering[0, 1, k]
        memory.aligned[1, k] = d * steering[0, 0, k] + c * steering[0, 1, k]
        bins[_LAGGED, k] = a * memory.earlier[0, k] + b * memory.earlier[1, k]
        bins[_LAGGED + 1, k] = b * memory.earlier[0, k] - a * memory.earlier[1, k]
    pool(bins, memory.cells)
    floor = np.float32(total * _DYNAMIC_RANGE / BINS + _SILENCE)
    for power in range(2):
        for cell in range(CELLS):
            memory.cells[power, cell] += floor


@subroutine
def _compare_levels(memory: Record) -> None:
    f32, cells, cues, levels = np.float32, memory.cells, memory.cues, memory.levels
    recent_rate = f32(max(_RECENT_RATE, 1 / (memory.frames + 1)))
    usual_rate, overall = f32(max(_USUAL_RATE, 1 / (memory.frames + 1))), f32(0)
    for cell in range(CELLS):
        levels[1, cell] = levels[0, cell]
        levels[0, cell] = level = root(cells[_NEAR_POWER, cell] + cells[_FAR_POWER, cell])
        levels[2, cell] += recent_rate * (level - levels[2, cell])
        levels[3, cell] += usual_rate * (level - levels[3, cell])
        overall += levels[3, cell] * f32(1 / CELLS)
    for cell in range(CELLS):
        level = levels[0, cell]
        cues[_SHAPE, cell] = f32(0.7) * contrast(level, overall)
        cues[_NOVELTY, cell] = contrast(level, levels[3, cell])
        cues[_ONSET, cell] = f32(2) * contrast(level, levels[2, cell])
        both = level * levels[1, cell]
        scale = f32(2) / (both * both + f32(_SILENCE))
        cues[_ADVANCE, cell] = scale * cells[_LAGGED, cell]
        cues[_ADVANCE + 1, cell] = scale * cells[_LAGGED + 1, cell]


@subroutine
def _compare_ears(memory: Record, has_rival: float) -> None:
    f32, cells, cues, smoothed = np.float32, memory.cells, memory.cues, memory.smoothed
    for cell in range(CELLS):
        near, far = cells[_NEAR_POWER, cell], cells[_FAR_POWER, cell]
        cross, expected = (
            (cells[_CROSS, cell], cells[_CROSS + 1, cell]),
            memory.steering[0, 2, cell],
        )
        cos, sin, level, left = _fit(near, far, cross, expected)
        cues[_TARGET, cell], cues[_TARGET + 1, cell] = cos, sin
        cues[_TARGET + 2, cell], cues[_TARGET + 3, cell] = level, left
    for cell in range(CELLS):
        near, far = cells[_NEAR_POWER, cell], cells[_FAR_POWER, cell]
        cross = cells[_RIVAL_CROSS, cell], cells[_RIVAL_CROSS + 1, cell]
        cos, sin, level, left = _fit(near, far, cross, memory.steering[1, 2, cell])
        cues[_RIVAL, cell], cues[_RIVAL + 1, cell] = cos, sin
        cues[_RIVAL + 2, cell], cues[_RIVAL + 3, cell] = has_rival * level, has_rival * left
    for row in range(_RIVAL_CROSS):
        for cell in range(CELLS):  # The constant keeps silence from decaying into slow denormals.
            step = cells[row, cell] + f32(1e-24) - smoothed[row, cell]
            smoothed[row, cell] += f32(_SMOOTHING_RATE) * step
    for cell in range(CELLS):
        near, far = smoothed[_NEAR_POWER, cell], smoothed[_FAR_POWER, cell]
        cross = smoothed[_CROSS, cell], smoothed[_CROSS + 1, cell]
        cos, sin, level, _ = _fit(near, far, cross, memory.steering[0, 2, cell])
        cues[_SMOOTHED, cell], cues[_SMOOTHED + 1, cell] = cos, sin
        cues[_SMOOTHED + 2, cell] = level


@subroutine
def _fit(
    near: np.float32, far: np.float32, cross: tuple[np.float32, np.float32], expected: np.float32
) -> tuple[np.float32, np.float32, np.float32, np.float32]:
    """Against a source: the phase's cosine and sine, the level, and what a null on it leaves.

    `cross` is already turned by the source's phase, and `expected` is its contrast of levels.
    """
    f32, one, other = np.float32, np.sqrt(near), np.sqrt(far)
    scale = f32(1) / (one * other)
    level = f32(1.5) * (contrast(np.sqrt(one), np.sqrt(other)) - expected)
    on_near, on_far = (
        (f32(3) - expected) * (f32(3) - expected),
        (f32(3) + expected) * (f32(3) + expected),
    )
    left = on_near * on_near * near + on_far * on_far * far - f32(2) * on_near * on_far * cross[0]
    left /= (on_near * on_near + on_far * on_far) * (near + far)
    return cross[0] * scale, cross[1] * scale, level, f32(4) * root(max(left, f32(0))) - f32(2.4)
