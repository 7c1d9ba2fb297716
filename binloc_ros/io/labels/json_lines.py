"""The JSON Lines of `binloc track`, `binloc localise` and `truth.jsonl`."""

import json
import math
from array import array
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.core.turn_event import TurnEvent
from binloc_ros.core.turns import Turns
from binloc_ros.io.labels.labels import LONGEST_S, Labels, from_instants, segments_of


def read_json_lines(lines: Iterator[str]) -> dict[str, Labels]:
    """The tracker's talkers make the same turns here as they do in its other formats."""
    recordings: defaultdict[str, _Recording] = defaultdict(_Recording)
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                record = json.loads(line)
                recordings[str(record.get("file", ""))].add(record)
        except BinlocError as error:
            raise BinlocError(f"line {number}: {error}") from error
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise BinlocError(
                f"line {number} is not one object with time_s and talkers, each of whom has "
                "azimuth_deg, speaking, and an id or a name"
            ) from error
    return {file: recording.labels() for file, recording in recordings.items()}


class _Recording:
    def __init__(self) -> None:
        self._chunks, self._times, self._azimuths = array("d"), array("d"), array("d")
        self._names: list[str] = []
        self._turns = Turns()
        self._events: list[TurnEvent] = []

    def add(self, record: dict[str, Any]) -> None:
        if "start_s" in record:
            span = _number(record["start_s"]), _number(record["end_s"])
            for degrees in record["azimuth_deg"]:
                self._chunks.extend((*span, math.radians(_number(degrees))))
            return
        time_s, tracked = _number(record["time_s"]), []
        if self._times and time_s <= self._times[-1]:
            raise BinlocError("its time is no later than the line before's: keep one run in a file")
        self._note(time_s, math.nan, "")
        for talker in record["talkers"]:
            speaking = {True: True, False: False}[talker["speaking"]]
            if speaking:
                azimuth = math.radians(_number(talker["azimuth_deg"]))
                self._note(time_s, azimuth, "" if "id" in talker else str(talker["name"]))
            if "id" in talker:
                tracked.append(
                    Talker(talker["id"], 0, 0, speaking, 0, False, 0, 1, voice=talker.get("voice"))
                )
        self._events += self._turns.push([TrackState(round(time_s * 1e9), 0, None, (*tracked,))])

    def labels(self) -> Labels:
        if not self._times:
            return Labels(bearings=np.reshape(self._chunks, (-1, 3)))
        azimuth, names = np.asarray(self._azimuths), None if self._events else self._names
        labels = from_instants(np.asarray(self._times), ~np.isnan(azimuth), azimuth, names)
        if names is None:
            return labels._replace(turns=segments_of(self._events + self._turns.flush()))
        return labels

    def _note(self, time_s: float, azimuth: float, name: str) -> None:
        self._times.append(time_s)
        self._azimuths.append(azimuth)
        self._names.append(name)


def _number(value: float) -> float:
    if not abs(value) < LONGEST_S:
        raise BinlocError(f"{value} is neither an angle nor seconds from the first audio sample")
    return float(value)
