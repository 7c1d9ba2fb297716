"""Gathers a run of any length, in bounded memory, to be drawn over time."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT
from binloc_ros.core.frames import HOP_NS, Frames
from binloc_ros.core.hearing.chunks import Chunk
from binloc_ros.core.hearing.peaks import rotate
from binloc_ros.core.tracking.talkers import TrackState

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from binloc_ros.sim.simulation import Truth

_COLUMNS = 4096


class Timeline:
    """Columns of time, which merge in pairs whenever they run out.

    The dictionaries hold the last value in each column, by the column's number.
    """

    def __init__(self, origin_ns: int | None = None) -> None:
        """Time counts from `origin_ns`, or else from the first stamp that is added."""
        self.states: dict[int, TrackState] = {}
        self.chunks: dict[int, np.ndarray] = {}
        """Azimuths, in the column of each chunk's middle."""
        self.head: dict[int, float] = {}
        self.truth: dict[int, np.ndarray] = {}
        """Each real talker's azimuth, or NaN while they are silent."""
        self._origin_ns = origin_ns
        self._column_ns = 2 * HOP_NS
        self._intensity = np.zeros((_COLUMNS, AZIMUTH_COUNT))
        self._frames = np.zeros(_COLUMNS)

    def add_frames(self, frames: Frames) -> None:
        """The localiser's evidence."""
        if len(frames):
            columns = self._columns(frames.stamp_ns)
            np.add.at(self._intensity, columns, frames.intensity)
            np.add.at(self._frames, columns, 1)

    def add_states(self, states: Iterable[TrackState]) -> None:
        """The tracker's talkers and head angle."""
        for state in states:
            (column,) = self._columns(np.array([state.stamp_ns]))
            self.states[column], self.head[column] = state, state.head

    def add_head(self, stamp_ns: np.ndarray, angle: np.ndarray) -> None:
        """Where the nose points, if no tracker says so."""
        columns = self._columns(stamp_ns)
        self.head.update(zip(columns, angle.tolist(), strict=True))

    def add_chunk(self, chunk: Chunk) -> None:
        """A chunk's directions and its frames."""
        self.add_frames(chunk.frames)
        (column,) = self._columns(np.array([(chunk.start_ns + chunk.end_ns) // 2]))
        self.chunks[column] = chunk.azimuth

    def add_truth(self, truth: "Truth") -> None:
        """Where the simulated talkers really are."""
        columns = self._columns(truth.stamp_ns)
        azimuth = np.where(truth.speaking, truth.azimuth, np.nan)
        self.truth.update(zip(columns, azimuth, strict=True))

    def time_s(self, columns: Iterable[int]) -> np.ndarray:
        """The middle of each of these columns."""
        return (np.fromiter(columns, float) + 0.5) * self._column_ns / 1e9

    def intensity(self) -> np.ndarray:
        """[columns, 72]: the expected number of talkers in each direction of the fixed frame."""
        count = int(np.flatnonzero(self._frames).max(initial=0)) + 1
        mean = self._intensity[:count] / np.maximum(self._frames[:count, None], 1)
        if not self.head:
            return mean
        columns, angles = zip(*sorted(self.head.items()), strict=True)
        return rotate(mean, np.interp(np.arange(count), columns, np.unwrap(angles)))

    def figure(self, title: str = "", *, from_above: bool = False) -> "Figure":
        """Draw it. `from_above` adds views of the room at the moments that tell the story."""
        from binloc_ros.display.figure import Series, draw

        intensity = self.intensity()
        dated: list[dict] = [self.states, self.head, self.truth, self.chunks]
        timed = map(self._by_time, dated)
        series = Series(len(intensity) * self._column_ns / 1e9, intensity, *timed)
        return draw(series, title, from_above)

    def save(self, path: str | Path, title: str = "", *, from_above: bool = False) -> None:
        """Write its `figure` to a file."""
        from binloc_ros.io.pictures import save_picture

        save_picture(self.figure(title, from_above=from_above), path)

    def _by_time(self, values: dict) -> dict:
        return dict(zip(self.time_s(values).tolist(), values.values(), strict=True))

    def _columns(self, stamp_ns: np.ndarray) -> list[int]:
        if self._origin_ns is None:
            self._origin_ns = int(stamp_ns[0])
        elapsed_ns = np.maximum(stamp_ns - self._origin_ns, 0)
        while elapsed_ns.max() >= _COLUMNS * self._column_ns:
            self._merge_pairs()
        return (elapsed_ns // self._column_ns).tolist()

    def _merge_pairs(self) -> None:
        self._column_ns *= 2
        for sums in (self._intensity, self._frames):
            sums[: _COLUMNS // 2] = sums[::2] + sums[1::2]
            sums[_COLUMNS // 2 :] = 0
        self.states, self.chunks = _halved(self.states), _halved(self.chunks)
        self.head, self.truth = _halved(self.head), _halved(self.truth)


def _halved(values: dict) -> dict:
    return {column // 2: value for column, value in values.items()}
