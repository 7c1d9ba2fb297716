"""Whether to know voices again."""

from dataclasses import dataclass

from binloc_ros.core.settings import Settings, setting


@dataclass(frozen=True)
class VoiceSettings(Settings):
    """Voice prints are personal, so none is made unless that is asked for."""

    voices: bool = setting(
        False, "Give each talker a voice: a number that follows the person, wherever they move"
    )
    voice_model: str = setting("default", "default, or a file from binloc train --voices")
