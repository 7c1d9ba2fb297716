"""Recordings, read as training goes on, so that there may be any amount of them."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.io.audio import read_mono, speech_files

HELD_S = 6 * 3600
"""Of each folder, so much is in memory at once, in 0.7 GB."""
_PIECE = 15 * SAMPLE_RATE


class Corpus:
    """Draws from some folders. A large one is drawn from more often, but not in proportion."""

    def __init__(self, folders: Sequence[Path], held_s: float = HELD_S) -> None:
        self._folders = [_Folder(folder, held_s) for folder in folders]

    def __bool__(self) -> bool:
        return bool(self._folders)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """float16 [n] at unit power: up to 15 s of one recording."""
        shares = np.cbrt([max(folder.samples, _PIECE) for folder in self._folders])
        return self._folders[rng.choice(len(shares), p=shares / shares.sum())].draw(rng)


class _Folder:
    """A shuffle buffer. It reads about as much as is drawn, until the whole folder is in memory."""

    def __init__(self, path: Path, held_s: float) -> None:
        self._path, self._files = path, speech_files(path)
        self._most = held_s * SAMPLE_RATE
        self._pieces: deque[np.ndarray] = deque()
        self._unread: list[int] = []
        self._is_whole = False
        self._has_dropped = False
        self._credit = 0
        self.samples = 0

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        self._credit += _PIECE
        while not self._is_whole and (self._credit > 0 or not self._pieces):
            self._read_next(rng)
        if not self._pieces:
            raise BinlocError(f"every recording in {self._path} is silent")
        return self._pieces[rng.integers(len(self._pieces))]

    def _read_next(self, rng: np.random.Generator) -> None:
        self._unread = self._unread or rng.permutation(len(self._files)).tolist()
        sound = np.trim_zeros(read_mono(self._files[self._unread.pop()]))
        self._credit -= len(sound)
        for piece in np.array_split(sound, len(sound) // _PIECE + 1):
            if len(piece) > 1 and piece.std() > 0:
                self._pieces.append(((piece - piece.mean()) / piece.std()).astype(np.float16))
                self.samples += len(piece)
        while self.samples > self._most and len(self._pieces) > 1:
            self.samples -= len(self._pieces.popleft())
            self._has_dropped = True
        self._is_whole = not (self._unread or self._has_dropped)
