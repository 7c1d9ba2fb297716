"""Directions for successive chunks of audio, each judged from its own samples alone."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing.localiser import Localiser
from binloc_ros.core.tracking.head_history import AngleHistory

CHUNK_LIMITS_S = (0.05, 600.0)
MAX_TALKERS = 8
_PATIENCE_NS = 10**9
"""For how much further audio a chunk waits for the head angles that cover it."""
_SHORTEST_SHARE = 0.1
"""The remnant at the end of a stream is a chunk only if it is this long, in chunks."""


@dataclass(frozen=True)
class Chunk:
    """Who spoke from where between two stamps."""

    start_ns: int
    end_ns: int
    azimuth: np.ndarray
    """[talkers]: radians in the fixed frame, strongest first; empty if nobody spoke."""
    frames: Frames
    """The evidence, in the head's frame."""


class ChunkLocaliser:
    """Cuts a stream into chunks and starts `localiser` afresh for each.

    With `talkers` None the model counts them. Without head angles the head is still, at 0.
    """

    def __init__(
        self, localiser: Localiser, chunk_s: float = 0.5, talkers: int | None = None
    ) -> None:
        shortest, longest = CHUNK_LIMITS_S
        if not shortest <= chunk_s <= longest:
            raise BinlocError(f"a chunk must last from {shortest} to {longest:g} s, not {chunk_s}")
        if talkers is not None and not 1 <= talkers <= MAX_TALKERS:
            raise BinlocError(f"talkers must be from 1 to {MAX_TALKERS}, not {talkers}")
        self._localiser = localiser
        self._chunk_ns = round(chunk_s * 1e9)
        self._talkers = talkers
        self._neck = AngleHistory()
        self.reset()

    def reset(self) -> None:
        """Forget all audio and head angles, and count time from zero."""
        self._localiser.reset()
        self._neck.reset()
        self._waiting: deque[Chunk] = deque()
        self._parts: list[Frames] = []
        self._start_ns: int | None = None
        self._stamp_ns = 0
        self._samples_since_stamp = 0

    def push(self, samples: np.ndarray, stamp_ns: int | None = None) -> list[Chunk]:
        """The chunks that are now settled. The arguments are those of `Localiser.push`."""
        chunks = []
        if stamp_ns is not None:
            if stamp_ns < self._stamp_ns:
                chunks = self.flush()
            self._stamp_ns, self._samples_since_stamp = int(stamp_ns), 0
        while len(samples):
            now_ns = self._now_ns
            if self._start_ns is None:
                self._start_ns = now_ns
            while (room := self._samples_until(self._start_ns + self._chunk_ns)) <= 0:
                self._close(self._start_ns, self._start_ns + self._chunk_ns)
                self._start_ns += (
                    max(1, (now_ns - self._start_ns) // self._chunk_ns) * self._chunk_ns
                )
            piece, samples = samples[:room], samples[room:]
            self._parts.append(self._localiser.push(piece, now_ns))
            self._samples_since_stamp += len(piece)
        return chunks + self._settle(self._now_ns - _PATIENCE_NS)

    def push_head(self, stamp_ns: int | np.ndarray, angle: float | np.ndarray) -> None:
        """Add one reading of the neck, in radians, or arrays of them."""
        self._neck.push(stamp_ns, angle)

    def flush(self) -> list[Chunk]:
        """All remaining chunks, at the end of a stream. The last may be short."""
        if self._start_ns is not None:
            length_ns = min(self._now_ns - self._start_ns, self._chunk_ns)
            if length_ns >= min(_SHORTEST_SHARE * self._chunk_ns, CHUNK_LIMITS_S[0] * 1e9):
                self._close(self._start_ns, self._start_ns + length_ns)
        self._localiser.reset()
        self._parts, self._start_ns = [], None
        return self._settle(np.inf)

    @property
    def _now_ns(self) -> int:
        return self._stamp_ns + self._samples_since_stamp * 10**9 // self._localiser.sample_rate

    def _samples_until(self, stamp_ns: int) -> int:
        return round((stamp_ns - self._now_ns) * self._localiser.sample_rate / 1e9)

    def _close(self, start_ns: int, end_ns: int) -> None:
        if self._parts:
            self._waiting.append(Chunk(start_ns, end_ns, np.empty(0), Frames.join(self._parts)))
        self._parts = []
        self._localiser.reset()

    def _settle(self, overdue_ns: float) -> list[Chunk]:
        """Judge the waiting chunks that head angles cover, or that end before `overdue_ns`."""
        covered_ns = -np.inf if self._neck.newest_ns is None else self._neck.newest_ns
        chunks = []
        while self._waiting and self._waiting[0].end_ns <= max(overdue_ns, covered_ns):
            chunk = self._waiting.popleft()
            if len(chunk.frames):
                head = self._localiser.ears.head_angle(self._neck.at(chunk.frames.stamp_ns))
                azimuth = self._localiser.model.directions(chunk.frames, head, self._talkers)
                chunk = replace(chunk, azimuth=azimuth)
            chunks.append(chunk)
        return chunks
