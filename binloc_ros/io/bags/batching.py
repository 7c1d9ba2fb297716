"""Many small messages become a few large events, which the pipeline takes much faster."""

from collections import deque

import numpy as np

from binloc_ros.io.events import AudioBlock, BasePose, Event, HeadAngles, RobotAudio, RobotSpeaking

_BLOCK_NS = 10**9
_JOIN_NS = 500_000
"""Stamps this near to the count of samples mean that nothing was lost between two messages."""
_WAIT_NS = 2 * 10**9
"""Audio waits this long for the readings that cover it, which may be recorded after it."""
_MAX_WAITING = 4096


class Batcher:
    """Push events in the order of recording, and take them in the order of `Recording.events`."""

    def __init__(self, sample_rate: int) -> None:
        self.ready: list[Event] = []
        self._sample_rate = sample_rate
        self._blocks: deque[AudioBlock] = deque()
        self._parts: list[np.ndarray] = []
        self._start_ns = self._count = 0
        self._head: list[tuple[int, float]] = []
        self._others: list[Event] = []
        self._newest_ns: dict[type, int] = {}

    def push_audio(self, stamp_ns: int, samples: np.ndarray) -> None:
        self._follow_time(AudioBlock, stamp_ns)
        elapsed_ns = self._count * 10**9 // self._sample_rate
        if elapsed_ns >= _BLOCK_NS or abs(stamp_ns - self._start_ns - elapsed_ns) > _JOIN_NS:
            self._close_block()
        if not self._parts:
            self._start_ns = stamp_ns
        self._parts.append(samples)
        self._count += len(samples)
        while self._blocks and (
            self._blocks[0].stamp_ns + _BLOCK_NS + _WAIT_NS < stamp_ns
            or len(self._blocks) > _MAX_WAITING
        ):
            self._release_readings()
            self.ready.append(self._blocks.popleft())

    def push_head(self, stamp_ns: int, angle: float) -> None:
        self._follow_time(HeadAngles, stamp_ns)
        self._head.append((stamp_ns, angle))
        if len(self._head) > _MAX_WAITING:
            self._release_readings()

    def push(self, event: BasePose | RobotAudio | RobotSpeaking) -> None:
        assert event.stamp_ns is not None
        self._follow_time(type(event), event.stamp_ns)
        self._others.append(event)
        if len(self._others) > _MAX_WAITING:
            self._release_readings()

    def flush(self) -> None:
        """Make everything ready."""
        self._close_block()
        self._release_readings()
        self.ready += self._blocks
        self._blocks.clear()

    def take(self) -> list[Event]:
        """The events that are ready, each once."""
        events, self.ready = self.ready, []
        return events

    def _follow_time(self, kind: type, stamp_ns: int) -> None:
        """When time starts again, nothing from after the jump may overtake what came before."""
        if stamp_ns < self._newest_ns.get(kind, stamp_ns) - _BLOCK_NS:
            self.flush()
        self._newest_ns[kind] = stamp_ns

    def _close_block(self) -> None:
        if self._count:
            self._blocks.append(AudioBlock(self._start_ns, np.concatenate(self._parts)))
        self._parts, self._count = [], 0

    def _release_readings(self) -> None:
        if self._head:
            stamps, angles = zip(*sorted(self._head), strict=True)
            self.ready.append(HeadAngles(np.array(stamps, np.int64), np.array(angles)))
        self.ready += self._others
        self._head, self._others = [], []
