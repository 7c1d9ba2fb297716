"""Results as lines of text: JSON for programs and tables for people."""

import json
import math
from dataclasses import dataclass

from binloc_ros.core.angles import wrap
from binloc_ros.core.hearing.chunks import Chunk
from binloc_ros.core.tracking.talkers import Talker, TrackState

CHUNK_HEADING = "  start_s     end_s  azimuth_deg, strongest first"
SPEECH_HEADING = "  start_s     end_s  talker  azimuth_deg  sigma_deg"

_PAUSE_NS = 700_000_000
"""A shorter silence does not end a stretch of speech."""


def degrees(angle: float) -> float:
    """Radians as degrees from -180 to 180, to a tenth."""
    return round(math.degrees(wrap(float(angle))), 1) + 0.0


def seconds(duration_ns: int) -> float:
    """Nanoseconds as seconds, to a thousandth."""
    return round(int(duration_ns) / 1e9, 3) + 0.0


def chunk_json(chunk: Chunk) -> str:
    """One line of `binloc localise --json`."""
    return json.dumps(
        {
            "start_s": seconds(chunk.start_ns),
            "end_s": seconds(chunk.end_ns),
            "azimuth_deg": [degrees(azimuth) for azimuth in chunk.azimuth],
        }
    )


def chunk_row(chunk: Chunk) -> str:
    """A row under `CHUNK_HEADING`."""
    azimuths = "".join(f"{degrees(azimuth):8.1f}" for azimuth in chunk.azimuth) or f"{'-':>8}"
    return _span(chunk.start_ns, chunk.end_ns) + azimuths


def state_json(state: TrackState) -> str:
    """One line of `binloc track --json`."""
    return json.dumps(
        {
            "time_s": seconds(state.stamp_ns),
            "head_deg": degrees(state.head),
            "current": state.current,
            "talkers": [_talker_fields(talker) for talker in state.talkers],
        }
    )


@dataclass(slots=True)
class _Stretch:
    start_ns: int
    end_ns: int
    talker: Talker


class SpeechTable:
    """Rows under `SPEECH_HEADING`: one for each stretch of speech, as soon as it has ended."""

    def __init__(self) -> None:
        self._open: dict[int, _Stretch] = {}
        self._heard = False

    def push(self, state: TrackState) -> list[str]:
        """The stretches that have ended by this state."""
        now_ns = state.stamp_ns
        ended = [id for id, s in self._open.items() if not 0 <= now_ns - s.end_ns <= _PAUSE_NS]
        rows = [self._close(id) for id in ended]
        for talker in state.talkers:
            if talker.speaking:
                self._heard = True
                stretch = self._open.setdefault(talker.id, _Stretch(now_ns, now_ns, talker))
                stretch.end_ns, stretch.talker = now_ns, talker
        return rows

    def flush(self) -> list[str]:
        """The stretches that the end of the recording cut short, or a word if there were none."""
        return [self._close(id) for id in list(self._open)] if self._heard else ["nobody spoke"]

    def _close(self, id: int) -> str:
        stretch = self._open.pop(id)
        talker = stretch.talker
        doubt = f"  or {degrees(talker.mirror):.1f}: side open" if talker.side_open else ""
        place = f"{id:8}{degrees(talker.azimuth):13.1f}{math.degrees(talker.sigma):11.1f}"
        return _span(stretch.start_ns, stretch.end_ns) + place + doubt


def _span(start_ns: int, end_ns: int) -> str:
    return f"{seconds(start_ns):9.2f}{seconds(end_ns):10.2f}"


def _talker_fields(talker: Talker) -> dict[str, object]:
    fields: dict[str, object] = {
        "id": talker.id,
        "azimuth_deg": degrees(talker.azimuth),
        "sigma_deg": round(math.degrees(talker.sigma), 1),
        "speaking": talker.speaking,
        "side_open": talker.side_open,
    }
    if talker.side_open:
        fields["mirror_deg"] = degrees(talker.mirror)
    return fields
