"""What a protocol hands back: tables and figures."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.text import Text

from binloc_ros.io.outputs import output_folder
from binloc_ros.io.pictures import save_picture

JOB = "binloc evaluate"


@dataclass(frozen=True)
class Table:
    """Rows of text, numbers and tuples of numbers. NaN stands for a figure that does not apply."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    decimals: int = 1

    def text_rows(self) -> list[list[str]]:
        """The cells as they are printed."""
        return [[self._text(cell) for cell in row] for row in self.rows]

    def records(self) -> list[dict[str, Any]]:
        """The rows by column name, unrounded and fit for JSON."""
        return [
            {name: _plain(cell) for name, cell in zip(self.columns, row, strict=True)}
            for row in self.rows
        ]

    def markdown(self) -> str:
        """The title and the table, with its columns aligned for a terminal."""
        rows = [self.columns, ["---"] * len(self.columns), *self.text_rows()]
        rows = [[cell.replace("|", r"\|") for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [" | ".join(map(str.ljust, row, widths)) for row in rows]
        return f"{self.title}\n\n" + "".join(f"| {line} |\n" for line in lines)

    def _text(self, cell: Any) -> str:
        value = _plain(cell)
        if isinstance(value, list):
            return " / ".join(map(self._text, value))
        if isinstance(value, float):
            return f"{value:.{self.decimals}f}"
        return "" if value is None else str(value)


@dataclass(frozen=True)
class Report:
    """The results of one protocol. Figures are named by the stems of their files."""

    tables: Sequence[Table]
    figures: dict[str, Figure] = field(default_factory=dict)

    def markdown(self, name: str) -> str:
        """All the tables, under the protocol's name."""
        return "\n".join([f"## {name}\n", *(table.markdown() for table in self.tables)])

    def save(self, folder: Path, name: str, about: dict[str, Any]) -> None:
        """Write `name`.json, `name`.md and a PNG of each figure."""
        tables = [{"title": table.title, "rows": table.records()} for table in self.tables]
        texts = {
            "json": json.dumps({**about, "tables": tables}, indent=1),
            "md": self.markdown(name),
        }
        with output_folder(folder, JOB) as drafts:
            for suffix, text in texts.items():
                (drafts / f"{name}.{suffix}").write_text(text, "utf-8", "backslashreplace")
            for stem, figure in self.figures.items():
                for label in figure.findobj(Text):
                    label.set_parse_math(False)  # Labels hold the names of users' files.
                save_picture(figure, drafts / f"{stem}.png", dpi=110)


def new_figure(rows: int = 1, columns: int = 1, **options: Any) -> tuple[Figure, Any]:
    """A figure and its axes, as from `pyplot.subplots` but with no window or global state."""
    figure = Figure(figsize=(2 + 4 * columns, 0.5 + 3 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def _plain(cell: Any) -> Any:
    if isinstance(cell, tuple):
        return [_plain(member) for member in cell]
    value = cell.item() if hasattr(cell, "item") else cell
    return None if isinstance(value, float) and not math.isfinite(value) else value
