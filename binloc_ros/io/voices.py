"""The weights that tell voices apart, from their file. No file ever holds a voice's print."""

from pathlib import Path
from typing import TYPE_CHECKING

from binloc_ros.io.archives import models_dir, read_archive

if TYPE_CHECKING:
    from binloc_ros.core.voices.identifier import Identifier
    from binloc_ros.core.voices.network import VoiceModel


def load_voice_model(weights: str | Path = "default") -> "VoiceModel":
    """The shipped weights, or those in a file from `binloc train --voices`."""
    from binloc_ros.core.voices.network import VoiceModel

    path = models_dir() / "voices.npz" if weights == "default" else Path(weights)
    with read_archive(path, [VoiceModel.kind]) as (_, arrays):
        return VoiceModel.from_arrays(arrays)


def identifier_for(weights: str | Path = "default") -> "Identifier":
    """One that knows nobody yet."""
    from binloc_ros.core.voices.identifier import Identifier

    return Identifier(load_voice_model(weights))
