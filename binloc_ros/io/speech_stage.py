"""The separator and the voices, loaded only if they are asked for."""

from pathlib import Path
from typing import TYPE_CHECKING

from binloc_ros.core.hearing.model import Model
from binloc_ros.core.voices.settings import VoiceSettings
from binloc_ros.io.separator import separator_for
from binloc_ros.io.voices import identifier_for

if TYPE_CHECKING:
    from binloc_ros.core.speech_stage import SpeechStage


def speech_stage(
    localiser: Model, voices: VoiceSettings, *, separate: bool, weights: str | Path = "default"
) -> "SpeechStage | None":
    """For the head that a localiser's model knows. `weights` are the separator's."""
    if not (separate or voices.voices):
        return None
    from binloc_ros.core.speech_stage import SpeechStage

    identifier = identifier_for(voices.voice_model) if voices.voices else None
    return SpeechStage(separator_for(localiser, weights), identifier, gives_speech=separate)
