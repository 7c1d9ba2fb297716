"""What the separator gives."""

from typing import NamedTuple

import numpy as np


class Speech(NamedTuple):
    """A piece of one talker's own speech."""

    id: int
    """The talker's."""
    stamp_ns: int
    """When the first sample reached the ears."""
    samples: np.ndarray
    """float32 [n] at 16 kHz, within -1 and 1."""

    def pcm(self) -> bytes:
        """The samples as S16LE, which recognisers take."""
        return np.rint(self.samples * 32767).astype("<i2").tobytes()
