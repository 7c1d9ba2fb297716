"""Directions for successive chunks of audio, each judged from its own samples alone."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import HOP_NS, Frames
from binloc_ros.core.hearing.front_end import Hops
from binloc_ros.core.hearing.localiser import Localiser
from binloc_ros.core.tracking.body import Body
from binloc_ros.core.tracking.settings import TrackerSettings

CHUNK_LIMITS_S = (0.05, 600.0)
MAX_TALKERS = 8
_PATIENCE_NS = 10**9
"""For how much further audio a chunk waits for the readings that cover it."""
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
    head: np.ndarray
    """[frames]: where the nose pointed, in the fixed frame."""


class Chunker:
    """Cuts a stream into chunks and starts `localiser` afresh for each.

    It keeps only what it has learnt of the head.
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
        self.body = Body(TrackerSettings(), localiser.ears)
        self.reset()

    def reset(self) -> None:
        """Forget all audio and readings."""
        self.body.reset()
        self._waiting: deque[tuple[int, int, Frames]] = deque()
        self._parts: list[Frames] = []
        self._start_ns = self._newest_ns = 0

    def push(self, hops: Hops) -> list[Chunk]:
        """The chunks that are now settled."""
        chunks = []
        while len(hops.stamp_ns):
            first_ns = hops.stamp_ns.item(0)
            if not self._parts or first_ns < self._newest_ns:
                chunks += self.flush()
                self._start_ns = first_ns
            elif passed := (first_ns - self._start_ns) // self._chunk_ns:
                self._close(self._chunk_ns)
                self._start_ns += passed * self._chunk_ns
            part, hops = hops.cut(int(hops.stamp_ns.searchsorted(self._start_ns + self._chunk_ns)))
            if not self._parts:
                part = part._replace(follows_break=True)
            self._parts.append(self._localiser.hear(part))
            self._newest_ns = part.stamp_ns.item(-1)
        return chunks + self._settle(max(self._newest_ns + HOP_NS - _PATIENCE_NS, self._covered_ns))

    def flush(self) -> list[Chunk]:
        """All remaining chunks, at the end of a stream. The last may be short."""
        length_ns = min(self._newest_ns + HOP_NS - self._start_ns, self._chunk_ns)
        shortest_ns = min(_SHORTEST_SHARE * self._chunk_ns, CHUNK_LIMITS_S[0] * 1e9)
        if self._parts and length_ns >= shortest_ns:
            self._close(length_ns)
        self._parts = []
        return self._settle(np.inf)

    @property
    def _covered_ns(self) -> float:
        """Up to when the neck, and the base if it reports, have been read."""
        neck_ns, base_ns = self.body.neck.newest_ns, self.body.base.newest_ns
        if neck_ns is None:
            return -np.inf
        return neck_ns if base_ns is None else min(neck_ns, base_ns)

    def _close(self, length_ns: int) -> None:
        self._waiting.append((self._start_ns, self._start_ns + length_ns, Frames.join(self._parts)))
        self._parts = []

    def _settle(self, until_ns: float) -> list[Chunk]:
        chunks = []
        while self._waiting and self._waiting[0][1] <= until_ns:
            chunks.append(self._judge(*self._waiting.popleft()))
        return chunks

    def _judge(self, start_ns: int, end_ns: int, frames: Frames) -> Chunk:
        body, at_zero = self.body, self._localiser.ears.head_angle(0.0)
        head = body.base.at(frames.stamp_ns)
        head += body.neck.at(frames.stamp_ns) if len(body.neck) else at_zero
        body.voice.hear(frames)
        if body.voice or frames.echo.any():
            muted = [body.voice.covers(stamp_ns) for stamp_ns in frames.stamp_ns.tolist()]
            frames.activity[muted] = frames.count[muted] = 0
        azimuth = self._localiser.model.directions(frames, head, self._talkers)
        return Chunk(start_ns, end_ns, azimuth, frames, head)
