"""How the separator divides the spectrum: bins of 25 Hz, in cells that widen upward, in bands."""

import numpy as np

from binloc_ros.core import fft
from binloc_ros.core.kernels import subroutine

HOP, BINS = fft.STEP, fft.BINS
"""Samples from one frame to the next, which is half a frame; and the bins of a frame."""
_SINGLE, _DOUBLE, _WIDE = 96, 32, 32
"""Cells of one bin reach to 2.4 kHz, those of two to 4 kHz, and those of five to 8 kHz."""
CELLS = _SINGLE + _DOUBLE + _WIDE
CELL_OF_BIN = np.repeat(np.arange(CELLS), np.repeat([1, 2, 5], [_SINGLE, _DOUBLE, _WIDE]))
BANDS = 20
BAND_CELLS = CELLS // BANDS


@subroutine
def pool(bins: np.ndarray, cells: np.ndarray) -> None:
    """Each cell's mean, from rows of `BINS` to as many rows of `CELLS`."""
    for row in range(len(cells)):
        for cell in range(_SINGLE):
            cells[row, cell] = bins[row, cell]
        for cell in range(_DOUBLE):
            pair = bins[row, _SINGLE + 2 * cell] + bins[row, _SINGLE + 2 * cell + 1]
            cells[row, _SINGLE + cell] = np.float32(1 / 2) * pair
        for cell in range(_WIDE):
            total = np.float32(0)
            for k in range(5):
                total += bins[row, _SINGLE + 2 * _DOUBLE + 5 * cell + k]
            cells[row, _SINGLE + _DOUBLE + cell] = np.float32(1 / 5) * total


@subroutine
def spread(cells: np.ndarray, bins: np.ndarray) -> None:
    """Give each bin its cell's value, row by row."""
    for row in range(len(cells)):
        for cell in range(_SINGLE):
            bins[row, cell] = cells[row, cell]
        for cell in range(_DOUBLE):
            for k in range(2):
                bins[row, _SINGLE + 2 * cell + k] = cells[row, _SINGLE + cell]
        for cell in range(_WIDE):
            for k in range(5):
                bins[row, _SINGLE + 2 * _DOUBLE + 5 * cell + k] = cells[row, CELLS - _WIDE + cell]


@subroutine
def to_bands(cells: np.ndarray, bands: np.ndarray, stride: int) -> None:
    """Lay rows of `CELLS` out as a network reads them: band by band, each `stride` long."""
    for band in range(BANDS):
        for row in range(len(cells)):
            first = np.uintp(band * stride + row * BAND_CELLS)
            for cell in range(BAND_CELLS):
                bands[first + np.uintp(cell)] = cells[row, band * BAND_CELLS + cell]


@subroutine
def from_bands(bands: np.ndarray, stride: int, cells: np.ndarray) -> None:
    """The inverse of `to_bands`."""
    for band in range(BANDS):
        for row in range(len(cells)):
            first = np.uintp(band * stride + row * BAND_CELLS)
            for cell in range(BAND_CELLS):
                cells[row, band * BAND_CELLS + cell] = bands[first + np.uintp(cell)]


@subroutine
def root(power: np.float32) -> np.float32:
    """The fourth root: nearly a logarithm, and far cheaper."""
    return np.sqrt(np.sqrt(power))


@subroutine
def contrast(one: np.float32, other: np.float32) -> np.float32:
    """From -3 to 3: how far one positive number is above another."""
    return np.float32(3) * (one - other) / (one + other)
