"""The room from above, in characters."""

from itertools import chain, groupby

import numpy as np
from rich.text import Text

from binloc_ros.core.tracking.talkers import TrackState
from binloc_ros.display.colours import talker_colour

COLUMNS, ROWS = 39, 17
_BRAILLE = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
"""The bit of each dot in a character, by row and column."""


def draw_dial(state: TrackState) -> Text:
    """The head among the talkers. The fixed frame's zero is up the screen."""
    canvas = _Canvas()
    circle = np.exp(2j * np.pi * np.arange(180) / 180)
    canvas.dots(circle, "bright_black")
    canvas.label(1.13, "0°", "dim")
    canvas.label(-1.13, "180°", "dim")
    canvas.label(1.2j, "90", "dim")
    canvas.label(-1.22j, "-90", "dim")
    for talker in state.talkers:
        if talker.speaking:
            colour = talker_colour(talker.id)
            # Sound travels inward as arcs, which move on with time.
            radii = 0.85 - (np.arange(3) + state.stamp_ns / 4e8 % 1) * 0.15
            arcs = radii[:, None] * np.exp(1j * np.linspace(-0.16, 0.16, 12))
            canvas.dots(arcs * np.exp(1j * talker.azimuth), colour)
            if talker.side_open:
                canvas.dots(arcs[:, ::3] * np.exp(1j * talker.mirror), colour)
    skull = np.linspace(0, 0.18, 6)[:, None] * circle[::4]
    nose = np.linspace(0.1 + np.linspace(-0.09j, 0.09j, 6), 0.42, 12)
    ears = np.array([[0.21j], [-0.21j]]) + 0.03 * circle[::30]
    for part in (skull, nose, ears):
        canvas.dots(part * np.exp(1j * state.head), "bold")
    for talker in sorted(state.talkers, key=lambda talker: talker.speaking):
        colour = talker_colour(talker.id)
        style = f"bold white on {colour}" if talker.speaking else f"bold {colour}"
        if talker.side_open:
            canvas.label(np.exp(1j * talker.mirror), f" {talker.id}?", colour)
        mark = "?" if talker.side_open else " "
        canvas.label(np.exp(1j * talker.azimuth), f" {talker.id}{mark}", style)
    return canvas.text()


class _Canvas:
    """Braille dots and labels at points x + iy, x being up the screen and y to its left."""

    _RADIUS = 28
    """Of the unit circle, in dots. A character is two dots wide and four high."""

    def __init__(self) -> None:
        self._cells = [[(" ", "")] * COLUMNS for _ in range(ROWS)]

    def dots(self, points: np.ndarray, style: str) -> None:
        for y, x in {self._dot(point) for point in points.ravel().tolist()}:
            character, old_style = self._cells[y // 4][x // 2]
            bits = ord(character) if old_style == style else 0x2800
            self._cells[y // 4][x // 2] = chr(bits | _BRAILLE[y % 4][x % 2]), style

    def label(self, point: complex, text: str, style: str) -> None:
        y, x = self._dot(point)
        start = min(max(x // 2 - len(text) // 2, 0), COLUMNS - len(text))
        self._cells[y // 4][start : start + len(text)] = [(letter, style) for letter in text]

    def text(self) -> Text:
        cells = chain.from_iterable([("\n", ""), *row] for row in self._cells)
        runs = groupby(list(cells)[1:], key=lambda cell: cell[1])
        return Text.assemble(*(("".join(cell[0] for cell in run), style) for style, run in runs))

    def _dot(self, point: complex) -> tuple[int, int]:
        return int(2 * ROWS - self._RADIUS * point.real), int(COLUMNS - self._RADIUS * point.imag)
