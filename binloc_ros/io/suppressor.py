"""The weights of the network that turns down what is left of the robot's voice."""

from pathlib import Path
from typing import TYPE_CHECKING

from binloc_ros.io.archives import models_dir, read_archive

if TYPE_CHECKING:
    from binloc_ros.core.echo.suppressor import SuppressorModel


def load_suppressor(weights: str | Path = "default") -> "SuppressorModel":
    """The shipped weights, or those in a file from `binloc train --suppressor`."""
    from binloc_ros.core.echo.suppressor import SuppressorModel

    path = models_dir() / "suppressor.npz" if weights == "default" else Path(weights)
    with read_archive(path, [SuppressorModel.kind]) as (_, arrays):
        return SuppressorModel.from_arrays(arrays)
