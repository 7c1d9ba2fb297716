"""The room from above, live in the terminal."""

import math
from collections import deque
from itertools import chain, groupby

import numpy as np
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.display.colours import talker_colour
from binloc_ros.display.story import Narrator, whole_degrees

_COLUMNS, _ROWS = 39, 17
_STORY_LINES = 5
_SHOWN_TALKERS = 8
_BRAILLE = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
"""The bit of each dot in a character, by row and column."""


class Compass:
    """Redraws itself on a terminal. Elsewhere, it prints a line whenever something happens."""

    def __init__(self, *, quiet: bool = False) -> None:
        """A `quiet` compass shows nothing, and leaves stdout to something else."""
        self._console = Console()
        self._quiet = quiet
        self._narrator = Narrator()
        self._story: deque[str] = deque([""] * _STORY_LINES, maxlen=_STORY_LINES)
        self._state = TrackState(0, 0.0, None, ())
        self._origin_ns: int | None = None
        self._note = ""
        can_draw = self._console.is_interactive and not self._console.options.ascii_only
        self.is_live = can_draw and not quiet
        self._live = Live(console=self._console, get_renderable=self.render, refresh_per_second=12)

    def __enter__(self) -> "Compass":
        if self.is_live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, state: TrackState, note: str = "") -> None:
        """Take the newest state, and a line to show under the live picture."""
        if self._origin_ns is None:
            self._origin_ns = state.stamp_ns
        self._state, self._note = state, note
        for sentence in self._narrator.push(state):
            self._story.append(f"{self._time_s:6.1f} s  {sentence}")
            if not (self.is_live or self._quiet):
                print(self._story[-1], flush=True)

    def render(self) -> RenderableType:
        """The picture, the list of talkers and the latest news."""
        state = self._state
        heading = Text(f"\n{self._time_s:.1f} s    head {whole_degrees(state.head)}°\n", "bold")
        talkers = sorted(state.talkers, key=lambda talker: not talker.speaking)[:_SHOWN_TALKERS]
        rows = [_describe(talker, talker.id == state.current) for talker in sorted(talkers)]
        layout = Table.grid(padding=(0, 2))
        layout.add_column(no_wrap=True, min_width=_COLUMNS)
        layout.add_column(no_wrap=True)
        layout.add_row(_draw(state), Group(heading, *rows or [Text("listening…", "dim")]))
        *older, newest = self._story
        story = [*(Text(line, "dim") for line in older), Text(newest), Text(self._note, "yellow")]
        return Group(layout, *story)

    @property
    def _time_s(self) -> float:
        return (self._state.stamp_ns - (self._origin_ns or 0)) / 1e9


def _describe(talker: Talker, has_floor: bool) -> Text:
    colour = talker_colour(talker.id)
    bars = math.ceil(6 * talker.score) if talker.speaking else 0
    doubt = f"or {whole_degrees(talker.mirror)}°?" if talker.side_open else ""
    return Text.assemble(
        "▶ " if has_floor else "  ",
        (f"{talker.id:^3}", f"bold white on {colour}" if talker.speaking else colour),
        f"{whole_degrees(talker.azimuth):5}° ±{math.degrees(talker.sigma):<3.0f}",
        ("▮" * bars, colour),
        ("·" * (6 - bars), "dim"),
        f" {doubt}",
    )


def _draw(state: TrackState) -> Text:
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
        self._cells = [[(" ", "")] * _COLUMNS for _ in range(_ROWS)]

    def dots(self, points: np.ndarray, style: str) -> None:
        for y, x in {self._dot(point) for point in points.ravel().tolist()}:
            character, old_style = self._cells[y // 4][x // 2]
            bits = ord(character) if old_style == style else 0x2800
            self._cells[y // 4][x // 2] = chr(bits | _BRAILLE[y % 4][x % 2]), style

    def label(self, point: complex, text: str, style: str) -> None:
        y, x = self._dot(point)
        start = min(max(x // 2 - len(text) // 2, 0), _COLUMNS - len(text))
        self._cells[y // 4][start : start + len(text)] = [(letter, style) for letter in text]

    def text(self) -> Text:
        cells = chain.from_iterable([("\n", ""), *row] for row in self._cells)
        runs = groupby(list(cells)[1:], key=lambda cell: cell[1])
        return Text.assemble(*(("".join(cell[0] for cell in run), style) for style, run in runs))

    def _dot(self, point: complex) -> tuple[int, int]:
        return int(2 * _ROWS - self._RADIUS * point.real), int(_COLUMNS - self._RADIUS * point.imag)
