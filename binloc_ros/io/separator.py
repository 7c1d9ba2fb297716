"""The separator's weights, from their file."""

from pathlib import Path
from typing import TYPE_CHECKING

from binloc_ros.core.hearing.model import Model
from binloc_ros.io.archives import models_dir, read_archive
from binloc_ros.io.models import load_model

if TYPE_CHECKING:
    from binloc_ros.core.separation.network import SeparatorModel
    from binloc_ros.core.separation.separator import Separator


def load_separator(weights: str | Path = "default") -> "SeparatorModel":
    """The shipped weights, or those in a file from `binloc train --separator`."""
    from binloc_ros.core.separation.network import SeparatorModel

    path = models_dir() / "separator.npz" if weights == "default" else Path(weights)
    with read_archive(path, [SeparatorModel.kind]) as (_, arrays):
        return SeparatorModel.from_arrays(arrays)


def separator_for(localiser: Model, weights: str | Path = "default") -> "Separator":
    """One for the head that a localiser's model knows. The paper's is taken for an adult's."""
    from binloc_ros.core.separation.separator import Separator

    network = localiser if hasattr(localiser, "expected") else load_model("default").model
    return Separator(load_separator(weights), network.to_arrays()["expected"])
