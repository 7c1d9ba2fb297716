"""Two beams that learn this head and this room from the network's first guess at a mask.

With x the two ears in a bin and m its mask, running sums of x x^H / |x| weighted by m^2, (1 - m)^2
and m give the covariances S of the target, N of the rest, and M. Then, with e the near ear,

    MVDR    w = N^-1 S e / trace(N^-1 S)        (Souden, Benesty and Affes)
    Wiener  w = R^-1 M e,  where R = 2 M + N - S is the plain sum

and each beam is w^H x. Being linear, they cancel a rival and leave the target undistorted.
"""

import math

import numpy as np

from binloc_ros.core.kernels import Record, subroutine
from binloc_ros.core.separation.cells import (
    BAND_CELLS,
    BINS,
    CELLS,
    contrast,
    from_bands,
    pool,
    root,
    spread,
    to_bands,
)
from binloc_ros.core.separation.cues import ALIGNED, FAR, MVDR, NEAR, WIENER

BAND_CUES = 8 * BAND_CELLS
WEIGHTS = 5
"""Of the near ear, the aligned far ear, the two beams, and the far ear turned by a right angle."""

_KEPT = math.exp(-0.02 / 2.0)
_OUTDATING = math.radians(8.0)
"""The sums fade in 2 s, and by as much when the target moves this far from the nose."""
_LOADING = 3e-4
_SILENCE = 1e-16
_FAINT = np.array([1e-14, 1e-14, 1e-17, 1e-17], np.float32)
"""A covariance that is always added, so that silence has an inverse and no slow denormals."""
_TARGET, _REST, _MASKED = range(3)

Matrix = tuple[np.float32, np.float32, np.float32, np.float32]
"""Hermitian, 2 by 2: the diagonal, and then the real and imaginary parts at the top right."""

MEMORY = np.dtype(
    [
        ("ears", "f4", (2, 2, BINS)),
        ("beams", "f4", (2, 2, BINS)),
        ("sums", "f4", (3, 4, BINS)),
        ("bins", "f4", (9, BINS)),
        ("cells", "f4", (9, CELLS)),
        ("cues", "f4", (8, CELLS)),
        ("target", "f8"),
        ("near", "i8"),
        ("spare", "i8", 6),  # To the end of a cache line.
    ]
)


@subroutine
def steer(
    memory: Record, mask: np.ndarray, near: int, target: float, signals: np.ndarray,
    cues: np.ndarray, stride: int,
) -> None:  # fmt: skip
    """Learn from a frame's `mask` [1, CELLS], and add the beams to its `signals`.

    `cues` gets `BAND_CUES` for each band, `stride` apart: what the beams make of each cell.
    """
    kept = _KEPT * math.exp(-abs(target - memory.target) / _OUTDATING) * (near == memory.near)
    memory.target, memory.near = target, near
    for part in range(2):
        for k in range(BINS):
            memory.ears[0, part, k] = signals[NEAR, part, k]
            memory.ears[1, part, k] = signals[FAR, part, k]
    spread(mask, memory.bins)
    _learn(memory, np.float32(kept))
    _form(memory)
    for part in range(2):
        for k in range(BINS):
            signals[MVDR, part, k] = memory.beams[0, part, k]
            signals[WIENER, part, k] = memory.beams[1, part, k]
    pool(memory.bins, memory.cells)
    _compare(memory)
    for cell in range(CELLS):
        memory.cues[7, cell] = np.float32(3) * mask[0, cell] - np.float32(1.5)
    to_bands(memory.cues, cues, stride)


@subroutine
def combine(memory: Record, weights: np.ndarray, signals: np.ndarray, out: np.ndarray) -> None:
    """The spectrum `out` [2, BINS]: the sum of `signals`, with `WEIGHTS` for each cell by band."""
    from_bands(weights, WEIGHTS * BAND_CELLS, memory.cells[:WEIGHTS])
    spread(memory.cells[:WEIGHTS], memory.bins)
    for part in range(2):
        turn = np.float32(2 * part - 1)
        for k in range(BINS):
            total = turn * memory.bins[WEIGHTS - 1, k] * signals[ALIGNED, 1 - part, k]
            for signal in range(WEIGHTS - 1):
                total += memory.bins[signal, k] * signals[signal, part, k]
            out[part, k] = total


@subroutine
def _learn(memory: Record, kept: np.float32) -> None:
    f32, sums = np.float32, memory.sums
    for k in range(BINS):
        now, mask = _outer(memory, k), memory.bins[0, k]
        scale = f32(1) / np.sqrt(now[0] + now[1] + f32(_SILENCE))
        on_target, on_rest = mask * mask * scale, (f32(1) - mask) * (f32(1) - mask) * scale
        for i in range(4):
            sums[_TARGET, i, k] = kept * sums[_TARGET, i, k] + on_target * now[i] + _FAINT[i]
            sums[_REST, i, k] = kept * sums[_REST, i, k] + on_rest * now[i] + _FAINT[i]
            sums[_MASKED, i, k] = kept * sums[_MASKED, i, k] + mask * scale * now[i] + _FAINT[i]


@subroutine
def _form(memory: Record) -> None:
    """The beams, and in `bins` what `_compare` needs."""
    f32, bins = np.float32, memory.bins
    for k in range(BINS):
        now, s, n, m = _outer(memory, k), _sum(memory, 0, k), _sum(memory, 1, k), _sum(memory, 2, k)
        r = (
            f32(2) * m[0] + n[0] - s[0], f32(2) * m[1] + n[1] - s[1],
            f32(2) * m[2] + n[2] - s[2], f32(2) * m[3] + n[3] - s[3],
        )  # fmt: skip
        total, s, n, r = r[0] + r[1], _loaded(s), _loaded(n), _loaded(r)
        mvdr = _beam(memory, k, n, s, f32(1) / _against(n, s))
        wiener = _beam(memory, k, r, m, f32(2) / (_against(r, r) * total))
        memory.beams[0, 0, k], memory.beams[0, 1, k] = mvdr
        memory.beams[1, 0, k], memory.beams[1, 1, k] = wiener
        real, imag = memory.ears[0, 0, k], memory.ears[0, 1, k]
        bins[0, k], bins[1, k] = now[0], now[0] + now[1]
        bins[2, k] = mvdr[0] * mvdr[0] + mvdr[1] * mvdr[1]
        bins[3, k] = wiener[0] * wiener[0] + wiener[1] * wiener[1]
        bins[4, k], bins[5, k] = mvdr[0] * real + mvdr[1] * imag, mvdr[1] * real - mvdr[0] * imag
        bins[6, k] = wiener[0] * real + wiener[1] * imag
        bins[7, k] = _against(s, now) / np.sqrt(_against(s, s))
        bins[8, k] = _against(n, now) / np.sqrt(_against(n, n))


@subroutine
def _compare(memory: Record) -> None:
    """Each beam's level and phase against the near ear's, and how unlike S and N the ears are."""
    f32, cells, cues = np.float32, memory.cells, memory.cues
    for cell in range(CELLS):
        floor = f32(1e-6) * cells[1, cell] + f32(_SILENCE)
        near, both = np.sqrt(cells[0, cell] + floor), root(cells[1, cell] + floor)
        mvdr, wiener = np.sqrt(cells[2, cell] + floor), np.sqrt(cells[3, cell] + floor)
        cues[0, cell], cues[1, cell] = (
            contrast(mvdr, near) + f32(0.5),
            contrast(wiener, near) + f32(1),
        )
        cues[2, cell] = f32(2) * cells[4, cell] / (mvdr * near) - f32(1.4)
        cues[3, cell] = f32(2) * cells[5, cell] / (mvdr * near)
        cues[4, cell] = f32(2) * cells[6, cell] / (wiener * near) - f32(1.4)
        cues[5, cell] = f32(2) * contrast(root(abs(cells[7, cell]) + floor), both) + f32(0.6)
        cues[6, cell] = f32(2) * contrast(root(abs(cells[8, cell]) + floor), both) + f32(0.6)


@subroutine
def _outer(memory: Record, k: int) -> Matrix:
    """x x^H"""
    a, b = memory.ears[0, 0, k], memory.ears[0, 1, k]
    c, d = memory.ears[1, 0, k], memory.ears[1, 1, k]
    return a * a + b * b, c * c + d * d, a * c + b * d, b * c - a * d


@subroutine
def _sum(memory: Record, which: int, k: int) -> Matrix:
    sums = memory.sums
    return sums[which, 0, k], sums[which, 1, k], sums[which, 2, k], sums[which, 3, k]


@subroutine
def _loaded(m: Matrix) -> Matrix:
    """With a trace of about 1, and never singular."""
    scale, loading = np.float32(1) / (m[0] + m[1]), np.float32(_LOADING)
    return m[0] * scale + loading, m[1] * scale + loading, m[2] * scale, m[3] * scale


@subroutine
def _against(a: Matrix, b: Matrix) -> np.float32:
    """trace(adj(A) B). For A = B it is twice the determinant."""
    return a[1] * b[0] + a[0] * b[1] - np.float32(2) * (a[2] * b[2] + a[3] * b[3])


@subroutine
def _beam(
    memory: Record, k: int, a: Matrix, b: Matrix, scale: np.float32
) -> tuple[np.float32, np.float32]:
    """w^H x, for w = scale adj(A) B e."""
    near_real, near_imag = a[1] * b[0] - a[2] * b[2] - a[3] * b[3], a[2] * b[3] - a[3] * b[2]
    far_real, far_imag = a[0] * b[2] - a[2] * b[0], a[3] * b[0] - a[0] * b[3]
    x = memory.ears
    real = near_real * x[0, 0, k] + near_imag * x[0, 1, k] + far_real * x[1, 0, k]
    imag = near_real * x[0, 1, k] - near_imag * x[0, 0, k] + far_real * x[1, 1, k]
    return scale * (real + far_imag * x[1, 1, k]), scale * (imag - far_imag * x[1, 0, k])
