"""Runs the network for each talker who speaks, steered by the tracker."""

import math
from collections import deque
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from binloc_ros.core.hearing.front_end import Hops
from binloc_ros.core.hearing.localiser import HeadTable
from binloc_ros.core.separation.history import History
from binloc_ros.core.separation.network import Forward, SeparatorModel
from binloc_ros.core.separation.speaker import BACKLOG, Speaker
from binloc_ros.core.separation.steering import APART, NO_RIVAL, steering_table
from binloc_ros.core.separation.stream import LAG, Stream
from binloc_ros.core.speech import Speech
from binloc_ros.core.tracking.talkers import TrackState

# In frames of 20 ms.
_FIRST_WORD, _ONSET = 60, 25
"""A stream begins this long before a newcomer is found, or a known talker is heard again."""
_PAUSE = 35
"""It runs on through a pause this long."""
_SCORE_RATE = 0.05
_RECENT_SCORE = attrgetter("recent_score")


class Separated(NamedTuple):
    """The audio that some states complete."""

    speech: list[Speech]
    """Of each talker who speaks."""
    speaker: list[Speech]
    """The part of that which is from the holder of the floor."""


class Separator:
    """Audio and states in, each talker's speech out.

    A frame is steered by the first state that covers it, so block size never changes the result.
    `expected` is the head's table of cues, as the localiser has it.
    """

    def __init__(self, model: SeparatorModel, expected: np.ndarray) -> None:
        self._model, self._table = model, steering_table(expected)
        self._coming: deque[HeadTable] = deque()
        self.reset()
        self._compile()

    def reset(self) -> None:
        """Forget all audio and talkers."""
        while self._coming:
            self._table = steering_table(self._coming.popleft().expected)
        self._history, self._speaker = History(), Speaker()
        self._streams: dict[int, Stream] = {}
        self._heads: deque[float] = deque(maxlen=_FIRST_WORD)
        self._frames = 0
        self._left_over = Separated([], [])

    def hear(self, hops: Hops) -> None:
        """Keep this audio until the states for it have come."""
        if hops.follows_break:
            self._left_over = self.flush()
        if len(hops.stamp_ns):
            self._history.push(hops.stamp_ns, hops.samples, self._frames - _FIRST_WORD - BACKLOG)

    def expect(self, table: HeadTable) -> None:
        """Steer by another table, once the states have reached its stamp."""
        self._coming.append(table)

    def push(self, states: Iterable[TrackState]) -> Separated:
        """The audio up to 30 ms before the stamp of the last of these."""
        known = self._follow(states)
        separated = self._run()
        if known is not None and self._streams:
            for gone in self._streams.keys() - {talker.id for talker in known.talkers}:
                del self._streams[gone]
        return separated

    def flush(self) -> Separated:
        """The rest of the audio, after a stream's last state. What follows is a new stream."""
        end = self._history.blocks + LAG
        speaking = {key: stream for key, stream in self._streams.items() if stream.is_open}
        self._steer(speaking, end)
        self._speaker.follow(self._speaker.holder, self._frames - LAG, self._streams)
        separated = self._run()
        self.reset()
        return separated

    def _follow(self, states: Iterable[TrackState]) -> TrackState | None:
        """Returns the last that is about this stream. Those from before a break are not."""
        last = None
        for state in states:
            if (frames := self._history.frames_until(state.stamp_ns)) and frames > self._frames:
                while self._coming and self._coming[0].stamp_ns <= state.stamp_ns:
                    self._left_over = self._run()
                    self._table = steering_table(self._coming.popleft().expected)
                self._plan(last := state, frames)
        return last

    def _plan(self, state: TrackState, frames: int) -> None:
        """Make the frames up to these due for everybody who speaks."""
        streams, speaking = self._streams, {}
        self._heads.extend([state.head] * (frames - self._frames))
        for talker in state.talkers:
            if talker.speaking and talker.id not in streams:
                streams[talker.id] = Stream(Forward(self._model))
            if stream := streams.get(talker.id):
                stream.azimuth = talker.azimuth
                stream.recent_score += _SCORE_RATE * (talker.score - stream.recent_score)
                stream.spoke = frames if talker.speaking else stream.spoke
                if frames - stream.spoke <= _PAUSE:
                    speaking[talker.id] = stream
        for key, stream in streams.items():
            if key not in speaking:
                stream.close()
        self._steer(speaking, frames)
        self._speaker.follow(state.current, self._frames - LAG, streams)
        self._frames = frames

    def _steer(self, speaking: dict[int, Stream], frames: int) -> None:
        """A stream that opens goes back a little, with the head as it stood then."""
        heads, ranked = self._heads, sorted(speaking.values(), key=_RECENT_SCORE, reverse=True)
        for stream in ranked:
            if stream.is_open:
                stream.add(stream.stop, [_aim(stream, ranked, heads[-1])] * (frames - stream.stop))
            else:
                start = max(stream.stop, frames - (_ONSET if stream.stop else _FIRST_WORD))
                then = (heads[frame - frames] for frame in range(start, frames))
                stream.add(start, [_aim(stream, ranked, head) for head in then])

    def _run(self) -> Separated:
        """Separate all that is due."""
        separated, self._left_over = self._left_over, Separated([], [])
        for talker, stream in self._streams.items():
            for stretch in stream.due:
                samples = self._history.samples(stretch.start, stretch.stop)
                first, rows = stream.separate(stretch, samples, self._table)
                if len(rows):
                    separated.speech.append(self._speech(talker, first, rows))
            stream.due.clear()
        for piece in self._speaker.take(self._streams):
            separated.speaker.append(self._speech(*piece))
        for stream in self._streams.values():
            stream.forget(self._frames - LAG - BACKLOG)
        return separated

    def _speech(self, talker: int, block: int, rows: np.ndarray) -> Speech:
        return Speech(talker, self._history.stamp_ns(block), rows.flatten())

    def _compile(self) -> None:
        """Run every kernel once, so that no real audio has to wait for the compiler."""
        stream = Stream(Forward(self._model))
        stream.add(0, [(0.0, NO_RIVAL)] * 2)
        stream.separate(stream.due[0], self._history.samples(0, 2), self._table)


def _aim(talker: Stream, ranked: list[Stream], head: float) -> tuple[float, float]:
    """A talker's lateral angle, and that of the first of the others who can be told from them."""
    target = math.asin(math.sin(talker.azimuth - head))
    for other in ranked:
        if abs((rival := math.asin(math.sin(other.azimuth - head))) - target) > APART:
            return target, rival
    return target, NO_RIVAL
