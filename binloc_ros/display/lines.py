"""Results as lines of text: JSON for programs and tables for people."""

import json
import math

from binloc_ros.core.angles import wrap
from binloc_ros.core.hearing.chunks import Chunk
from binloc_ros.core.tracking.talkers import Position, Talker, TrackState

CHUNK_HEADING = "  start_s     end_s  azimuth_deg, strongest first"


def degrees(angle: float) -> float:
    """Radians as degrees from -180 to 180, to a tenth."""
    return round(math.degrees(wrap(float(angle))), 1) + 0.0


def seconds(duration_ns: int) -> float:
    """Nanoseconds as seconds, to a thousandth."""
    return round(int(duration_ns) / 1e9, 3) + 0.0


def span(start_s: float, end_s: float) -> str:
    """The first two columns of a table."""
    return f"{start_s:9.2f}{end_s:10.2f}"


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
    return span(seconds(chunk.start_ns), seconds(chunk.end_ns)) + azimuths


def state_json(state: TrackState, voices: bool = False, file: str | None = None) -> str:
    """One line of `binloc track --json`. It names its `file` where several share a stream."""
    return json.dumps(
        {
            **({} if file is None else {"file": file}),
            "time_s": seconds(state.stamp_ns),
            "head_deg": degrees(state.head),
            "current": state.current,
            "talkers": [_talker_fields(talker, voices) for talker in state.talkers],
        }
    )


def _talker_fields(talker: Talker, voices: bool) -> dict[str, object]:
    fields: dict[str, object] = {
        "id": talker.id,
        "azimuth_deg": degrees(talker.azimuth),
        "sigma_deg": round(math.degrees(talker.sigma), 1),
        "speaking": talker.speaking,
        "side_open": talker.side_open,
        "position": talker.position and _position_fields(talker.position),
    }
    if talker.side_open:
        fields["mirror_deg"] = degrees(talker.mirror)
    if voices:
        fields["voice"] = talker.voice
    return fields


def _position_fields(position: Position) -> dict[str, object]:
    return {
        "x_m": round(position.x, 2),
        "y_m": round(position.y, 2),
        "range_m": round(position.range_m, 2),
        "covariance": [[round(cell, 5) for cell in row] for row in position.covariance],
    }
