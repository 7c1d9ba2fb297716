"""The head and the speech that ship with the package; data/CREDITS.md says whose they are."""

from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from binloc_ros.core.head import Head

DATA = Path(__file__).parent / "data"
SPEECH = DATA / "speech"
SCENES = DATA / "scenes"


@cache
def demo_head() -> Head:
    """The MIT KEMAR every 5 degrees. It is symmetric: straight ahead, both ears hear the same."""
    with np.load(DATA / "mit_kemar.npz") as arrays:
        azimuth = np.radians(arrays["azimuth_deg"].astype(float))
        return Head(arrays["responses"], azimuth, np.zeros_like(azimuth), "MIT KEMAR").ring()


def demo_speech(voice: str = "") -> list[np.ndarray]:
    """Utterances without leading or trailing silence: mono float32 at 16 kHz, -26 dBFS.

    `voice` is `reader` (five, of 3 to 7 s), `cards` (five, of 1 to 3 s) or `orders` (three).
    By default they all come, in that order.
    """
    voices = [voice] if voice else ["reader", "cards", "orders"]
    paths = [path for name in voices for path in sorted(SPEECH.glob(f"{name}_*.flac"))]
    return [soundfile.read(path, dtype="float32")[0] for path in paths]
