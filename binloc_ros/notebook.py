"""One call from a recording to arrays, turns and a figure."""

import math
from array import array
from collections.abc import Iterable, Sequence
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.hearing.localiser import Localiser, TrainedModel
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.tracker import Tracker
from binloc_ros.core.turns import whole_turns
from binloc_ros.core.update import Update
from binloc_ros.display.plot import Timeline
from binloc_ros.display.turns import Turn
from binloc_ros.io.models import load_model
from binloc_ros.io.recording import open_recording, updates

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STEP, _ID, _AZIMUTH, _SIGMA, _MIRROR, _SPEAKING = range(6)


class Tracks:
    """All that was heard in a recording. Angles are in degrees, in the fixed frame.

    Arrays have a row for every 40 ms, and those of talkers a column for each of `ids`. A talker's
    angles are NaN while they are not known.
    """

    def __init__(self, name: str, results: Iterable[Update]) -> None:
        self.name, self._timeline = name, Timeline(0)
        steps, talkers, events = array("d"), array("d"), []
        for update in results:
            self._timeline.add_frames(update.frames)
            self._timeline.add_states(update.states)
            events += update.events
            for state in update.states:
                for each in state.talkers:
                    mirror = each.mirror if each.side_open else math.nan
                    place = each.azimuth, each.sigma, mirror
                    talkers.extend((len(steps) // 3, each.id, *place, each.speaking))
                current = -1 if state.current is None else state.current
                steps.extend((state.stamp_ns / 1e9, state.head, current))
        time_s, head, floor = np.reshape(steps, (-1, 3)).T
        self._talkers = np.reshape(talkers, (-1, 6)).T
        self.time_s = time_s
        self.head_deg = np.degrees(wrap(head))
        self.current = floor.astype(int)
        """The id of the talker who has the floor, or -1."""
        self.ids = np.unique(self._talkers[_ID]).astype(int)
        self.turns = [Turn.of(ended) for ended in whole_turns(events)]
        """In order of start."""

    @cached_property
    def azimuth_deg(self) -> np.ndarray:
        """Where each talker is, whether they speak or not."""
        return self._spread(np.degrees(wrap(self._talkers[_AZIMUTH])), np.nan)

    @cached_property
    def sigma_deg(self) -> np.ndarray:
        """The standard deviation of `azimuth_deg`, if its side is right."""
        return self._spread(np.degrees(self._talkers[_SIGMA]), np.nan)

    @cached_property
    def mirror_deg(self) -> np.ndarray:
        """Where each talker might as well be. NaN once their side is settled."""
        return self._spread(np.degrees(wrap(self._talkers[_MIRROR])), np.nan)

    @cached_property
    def speaking(self) -> np.ndarray:
        """Whether each talker speaks."""
        return self._spread(self._talkers[_SPEAKING], False)

    def figure(self) -> "Figure":
        """The picture that `binloc track --plot` draws."""
        return self._timeline.figure(self.name)

    def __repr__(self) -> str:
        duration_s = self.time_s.max(initial=0)
        counts = f"{len(self.ids)} talkers, {len(self.turns)} turns"
        return f"<Tracks of {self.name}: {duration_s:.1f} s, {counts}>"

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        self.figure().savefig(picture := BytesIO(), format="png")
        return picture.getvalue()

    def _spread(self, values: np.ndarray, absent: float) -> np.ndarray:
        table = np.full((len(self.time_s), len(self.ids)), absent)
        columns = np.searchsorted(self.ids, self._talkers[_ID])
        table[self._talkers[_STEP].astype(int), columns] = values
        return table


def track(
    path: str | Path,
    head_angles: str | Path | None = None,
    *,
    channels: Sequence[int] | None = None,
    model: str | Path | TrainedModel = "default",
    tracker: TrackerSettings | None = None,
    ears: EarSettings | None = None,
    audio_topic: str | None = None,
    joint_topic: str | None = None,
    joint: str | None = None,
    odom_topic: str | None = None,
    reference_channel: int | None = None,
    reference_topic: str | None = None,
) -> Tracks:
    """Track the talkers in an audio file or a bag, as `binloc track` does with the same options."""
    recording = open_recording(
        path,
        head_angles,
        channels,
        audio_topic=audio_topic,
        joint_topic=joint_topic,
        joint=joint,
        odom_topic=odom_topic,
        reference_channel=reference_channel,
        reference_topic=reference_topic,
    )
    localiser = Localiser(load_model(model), recording.sample_rate, ears)
    pipeline = Pipeline(localiser, Tracker(tracker, localiser.ears))
    name = Path(path).name.encode(errors="replace").decode()
    return Tracks(name, updates(recording, pipeline))
