"""Figures as PNG, SVG or PDF files."""

import warnings
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.text import Text

from binloc_ros.io.atomic import atomic_path
from binloc_ros.io.outputs import SIGNATURE, check_output


def save_picture(figure: Figure, path: str | Path, dpi: float | None = None) -> None:
    """Write `figure`, in place of nothing but an earlier picture of ours."""
    check_output(path, "picture")
    # Labels hold the names of users' files, in any script and not always in UTF-8.
    for label in figure.findobj(Text):
        label.set_text(label.get_text().encode(errors="replace").decode())
    with atomic_path(path) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(draft, dpi=dpi or "figure", metadata={"Creator": SIGNATURE})
