"""Recordings, gathered by who speaks in them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import ndimage

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.voices.features import HOP
from binloc_ros.io.audio import read_mono, speech_files

_HELD_S = 24 * 3600
"""So much is in memory at most, in 2.8 GB, and each speaker has an equal claim to it."""
_SILENCE, _PAUSE_HOPS = 10 ** (-27 / 10), 9


def read_speakers(folders: Sequence[Path]) -> list[np.ndarray]:
    """All that each speaker says, as float16 at unit power, with long pauses cut short.

    A speaker is a subfolder, as in LibriSpeech, or else a file's name up to its last underscore.
    """
    files: dict[str, list[Path]] = {}
    for folder in folders:
        for path in speech_files(folder):
            top, *below = path.relative_to(folder).parts or [path.name]
            files.setdefault(top if below else path.stem.rsplit("_", 1)[0], []).append(path)
    said = [_read(paths, _HELD_S * SAMPLE_RATE // len(files)) for paths in files.values()]
    speakers = [speech for speech in said if len(speech)]
    if len(speakers) < 2:
        raise BinlocError(
            "voices are learnt from two speakers or more: give each a subfolder, or name the "
            "files SPEAKER_UTTERANCE"
        )
    return speakers


def _without_long_pauses(sound: np.ndarray) -> np.ndarray:
    """A recording at unit power, whose pauses are cut to 160 ms."""
    hops = sound[: len(sound) // HOP * HOP].reshape(-1, HOP)
    if not hops.any():
        return sound[:0]
    power = np.einsum("ij,ij->i", hops, hops) / HOP
    kept = ndimage.maximum_filter1d(power > _SILENCE * np.percentile(power, 95), _PAUSE_HOPS)
    return hops[kept].ravel() / np.sqrt(power[kept].mean())


def _read(paths: list[Path], most: int) -> np.ndarray:
    parts = []
    for path in paths:
        parts.append(_without_long_pauses(read_mono(path)).astype(np.float16))
        if sum(map(len, parts)) >= most:
            break
    return np.concatenate(parts)[:most]
