"""From what the robot plays to what leaves its loudspeaker."""

from dataclasses import dataclass

import numpy as np

from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.settings import Settings, setting

REFERENCE_DB = -24.0
"""The RMS of the reference, however loud the robot is in the room."""
_ASYMMETRY = 0.1
"""A cone at rest is off its middle by this share of its travel, which gives even harmonics."""


@dataclass(frozen=True)
class Loudspeaker(Settings):
    """What plays the robot's voice."""

    fixed_to: str = setting("head", "What carries it", choices=("head", "base"))
    delay_s: float = setting(0.0, "From the reference to the sound", unit="s", limits=(0, 2))
    headroom_db: float | None = setting(
        None, "How far above the voice's RMS it saturates", unit="dB", limits=(0, 60)
    )
    reference: bool = setting(True, "Whether the robot tells what it plays")


class Playback:
    """A loudspeaker at work on a voice whose RMS is `level_db`."""

    def __init__(self, loudspeaker: Loudspeaker, level_db: float) -> None:
        headroom_db = loudspeaker.headroom_db
        self._limit = None if headroom_db is None else 10 ** ((level_db + headroom_db) / 20)
        self._gain = np.float32(10 ** ((REFERENCE_DB - level_db) / 20))
        self._queued = np.zeros(round(loudspeaker.delay_s * SAMPLE_RATE), np.float32)

    def push(self, voice: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sound and the reference, both float32 [n], for the next samples of the voice."""
        queued = np.concatenate([self._queued, voice])
        sound, self._queued = queued[: len(voice)], queued[len(voice) :]
        if self._limit:
            bent = np.tanh(sound.astype(float) / self._limit + _ASYMMETRY) - np.tanh(_ASYMMETRY)
            sound = (self._limit * bent).astype(np.float32)
        return sound, self._gain * voice
