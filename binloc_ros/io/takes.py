"""From the start of a recording to a `Take`."""

import logging

import numpy as np

from binloc_ros.core.checks.take import LONGEST_S, Take
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.ears import as_float
from binloc_ros.io.events import AudioBlock, HeadAngles, Recording

SHORTEST_S = 1.0
_GAP_S = 0.008
"""A block that comes this late follows a loss. Less is jitter or drift."""

_log = logging.getLogger(__name__)


def read_take(recording: Recording) -> Take:
    """The first `LONGEST_S` seconds, with silence in place of lost blocks."""
    rate = recording.sample_rate
    blocks, readings, filled, limit = [], [], 0, round(LONGEST_S * rate)
    for event in recording:
        if isinstance(event, HeadAngles):
            readings.append(event)
        elif isinstance(event, AudioBlock):
            start = min(round((event.stamp_ns - recording.start_ns) * rate / 1e9), limit)
            if start - filled > _GAP_S * rate:
                blocks.append(np.zeros((start - filled, 2), np.float32))
                filled = start
            if filled >= limit:
                _log.warning("only the first %g s of the recording are used", LONGEST_S)
                break
            blocks.append(as_float(event.samples)[: limit - filled])
            filled += len(blocks[-1])
    if filled < SHORTEST_S * rate:
        raise BinlocError(f"{filled / rate:.2f} s of audio is too short to judge")
    if not readings:
        return Take(np.concatenate(blocks), rate)
    stamp_ns, first = np.unique(np.hstack([part.stamp_ns for part in readings]), return_index=True)
    neck = np.unwrap(np.hstack([part.angle for part in readings])[first])
    return Take(np.concatenate(blocks), rate, (stamp_ns - recording.start_ns) / 1e9, neck)
