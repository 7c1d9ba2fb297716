"""What the page is told, as JSON."""

import json
import math
import time
from collections import deque
from itertools import islice
from typing import Any

import numpy as np

from binloc_ros.core.tracking.talkers import Talker
from binloc_ros.display.colours import talker_colour
from binloc_ros.display.lines import degrees
from binloc_ros.display.monitor import Moment, Monitor
from binloc_ros.display.status import HEAD, Status, in_order
from binloc_ros.display.story import particulars

KEPT_MOMENTS = 750
"""The 30 s that the page shows."""


class History:
    """The latest moments, each encoded once for all viewers."""

    def __init__(self) -> None:
        self.count = 0
        self._texts: deque[str] = deque(maxlen=KEPT_MOMENTS)

    def add(self, moment: Moment) -> None:
        self._texts.append(_encode(_moment(moment)))
        self.count += 1

    def since(self, count: int) -> str:
        """An array of those that came after the first `count`, and are still kept."""
        first = max(len(self._texts) - (self.count - count), 0)
        return f"[{','.join(islice(self._texts, first, None))}]"


class Feed:
    """One viewer's messages. Each holds what has changed since the last."""

    def __init__(self, monitor: Monitor, history: History) -> None:
        self._monitor, self._history = monitor, history
        self._count = 0
        self._sent: dict[str, Any] = {}

    def next(self) -> str:
        facts = _facts(self._monitor)
        changes = {key: fact for key, fact in facts.items() if fact != self._sent.get(key, ...)}
        moments = self._history.since(self._count)
        self._count, self._sent = self._history.count, facts
        return f'{{"sent_s":{time.monotonic():.3f},"moments":{moments},"facts":{_encode(changes)}}}'


def _facts(monitor: Monitor) -> dict[str, Any]:
    return {
        "source": monitor.source,
        "stale_s": round(monitor.age_s) if monitor.is_stale else None,
        "levels_db": [round(level) for level in monitor.levels_db or ()],
        "truth_deg": [degrees(azimuth) for azimuth in monitor.truth],
        "separates": monitor.separates,
        "statuses": [_status(status) for status in in_order(monitor.statuses.values())],
        "story": monitor.story,
    }


def _status(status: Status) -> dict[str, Any]:
    words = {"title": status.title, "text": status.text, "details": status.details}
    return words | {"level": status.level, "is_head": status.part == HEAD}


def _moment(moment: Moment) -> dict[str, Any]:
    state = moment.state
    return {
        "time_s": round(moment.time_s, 3),
        "head_deg": degrees(state.head),
        "current": state.current,
        "talkers": [_talker(talker, talker.id in moment.interrupters) for talker in state.talkers],
        "heard": np.rint(1000 * moment.intensity().clip(0, 1)).astype(int).tolist(),
    }


def _talker(talker: Talker, interrupts: bool) -> dict[str, Any]:
    return {
        "id": talker.id,
        "colour": talker_colour(talker.id),
        "azimuth_deg": degrees(talker.azimuth),
        "sigma_deg": round(math.degrees(talker.sigma), 1),
        "mirror_deg": degrees(talker.mirror) if talker.side_open else None,
        "speaking": bool(talker.speaking),
        "interrupts": interrupts,
        "particulars": particulars(talker),
    }


def _encode(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
