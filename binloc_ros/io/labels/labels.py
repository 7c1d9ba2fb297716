"""What every kind of label file comes to."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from binloc_ros.core.angles import lateral
from binloc_ros.core.turn_event import TurnEvent
from binloc_ros.core.turns import STATE_NS, whole_turns

LONGEST_S = 1e8
"""No recording is so long. A later time is a clock's."""
_LONGEST_FRAME_S = 0.26
_JITTER = 1.5


class Segment(NamedTuple):
    """Somebody speaks."""

    start_s: float
    end_s: float
    name: str


class Labels(NamedTuple):
    """Those of one recording. What the file does not tell is None."""

    turns: list[Segment] | None = None
    bearings: np.ndarray | None = None
    """[n, 3]: start_s, end_s and the azimuth in radians of somebody who speaks."""
    labelled: np.ndarray | None = None
    """[n, 2]: the only spans that were looked at. None if all of the recording was."""

    @property
    def span_s(self) -> tuple[float, float] | None:
        """From the first speech to the last."""
        times = [time_s for turn in self.turns or () for time_s in turn[:2]]
        if self.bearings is not None and len(self.bearings):
            times += [self.bearings[:, 0].min(), self.bearings[:, 1].max()]
        return (min(times), max(times)) if times else None

    def folded(self) -> "Labels":
        """With every bearing behind the head moved to its mirror image in front."""
        if self.bearings is None:
            return self
        spans, azimuth = self.bearings[:, :2], self.bearings[:, 2]
        return self._replace(bearings=np.column_stack([spans, lateral(azimuth)]))


def segments_of(events: Iterable[TurnEvent]) -> list[Segment]:
    """The turns among a run's events, as its RTTM gives them."""
    ends = ((turn, turn.end_ns or 0) for turn in whole_turns(events))
    return [Segment(max(x.start_ns, 0) / 1e9, max(end_ns, 0) / 1e9, x.label) for x, end_ns in ends]


def from_spans(
    spans: np.ndarray, azimuth: np.ndarray | None, names: Sequence[str] | None
) -> Labels:
    """From spans [n, 2] of speech, with their azimuths [n] and their names if those are known."""
    turns = None
    if names is not None:
        turns = [Segment(*row) for row in zip(*spans.T.tolist(), names, strict=True)]
    return Labels(turns, None if azimuth is None else np.column_stack([spans, azimuth]))


def from_instants(
    time_s: np.ndarray,
    speaking: np.ndarray,
    azimuth: np.ndarray | None,
    names: Sequence[str] | None,
) -> Labels:
    """From rows [n] that each tell of a moment, in any order.

    Times that follow closely are frames: each stands for the step up to it, as the tracker's states
    do, and nobody speaks in a gap. Sparser ones say nothing of what lies between them.
    """
    end_s, moment = np.unique(time_s, return_inverse=True)
    gaps_s = np.diff(end_s, prepend=-np.inf)
    usual_s = np.median(gaps_s[1:]) if len(end_s) > 1 else np.inf
    step_s = usual_s if usual_s < _LONGEST_FRAME_S else STATE_NS / 1e9
    start_s = np.where(gaps_s < _JITTER * step_s, np.roll(end_s, 1), (end_s - step_s).round(6))
    spans = np.column_stack([np.maximum(start_s, 0), np.maximum(end_s, 0)])
    turns, bearings, _ = from_spans(
        spans[moment[speaking]],
        None if azimuth is None else azimuth[speaking],
        None if names is None else list(compress(names, speaking)),
    )
    return Labels(turns and _joined(turns), bearings, None if step_s == usual_s else spans)


def _joined(frames: list[Segment]) -> list[Segment]:
    turns: list[Segment] = []
    for frame in sorted(frames, key=lambda frame: (frame.name, frame.start_s)):
        if turns and turns[-1].name == frame.name and turns[-1].end_s >= frame.start_s:
            turns[-1] = turns[-1]._replace(end_s=frame.end_s)
        else:
            turns.append(frame)
    return sorted(turns)
