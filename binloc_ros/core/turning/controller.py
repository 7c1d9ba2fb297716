"""Turns a policy's wishes into commands that are safe to send to a motor."""

import math
from typing import NamedTuple

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.tracking.head_history import AngleHistory
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.core.turning.policies import POLICIES, View
from binloc_ros.core.turning.settings import TurnSettings

_SMALLEST_TURN = math.radians(2.0)
_SHORTEST_TURN_S = 0.1
_AT_REST = math.radians(1.5)
"""A neck that stays within this for `_REST_NS` has stopped."""
_REST_NS = 200_000_000
_GRACE_NS = 10**9
"""How much longer than asked a motor may take to get going."""
_ATTEMPTS = 3
"""Turns for one talker's side before it is left open, since more would only be hunting."""


class HeadCommand(NamedTuple):
    """Go to this absolute neck angle, in radians, and take this long over it."""

    angle: float
    duration_s: float
    reason: str


class _Move(NamedTuple):
    start: float
    target: float
    due_ns: int


class HeadController:
    """Commands the neck one turn at a time, and only while the neck reports and obeys.

    Commands are absolute and within the limits, so no wiring fault can make the head run away.
    """

    def __init__(self, settings: TurnSettings | None = None) -> None:
        self.settings = settings or TurnSettings()
        self._neck = AngleHistory()
        self._neck.angle_at(0)
        self.reset()

    def push_head(self, stamp_ns: int | np.ndarray, angle: float | np.ndarray) -> None:
        """One reading of the neck's angle, or arrays of them, in radians."""
        self._neck.push(stamp_ns, angle)

    def push(self, state: TrackState) -> HeadCommand | None:
        """The command that this state calls for, if any; otherwise `status` says why not."""
        now_ns = state.stamp_ns
        if now_ns < self._now_ns:
            self._restart()
        self._now_ns = now_ns
        neck = self._neck.angle_at(now_ns)
        if self.settings.policy == "off":
            return self._hold("turning is off")
        if self._neck.newest_ns is None:
            return self._hold("no head angle has arrived", fault=True)
        if now_ns - self._neck.newest_ns > self.settings.stale_s * 1e9:
            return self._hold("the head angle is stale", fault=True)
        if self._move and not self._finished(self._move, neck, now_ns):
            return self._hold("turning")
        if now_ns < self._retry_ns:
            return self._hold("the neck did not follow the last command", fault=True)
        if now_ns < self._settled_ns:
            return self._hold("listening after a turn")
        talker = self._attend(state)
        if talker is None:
            return self._hold("nobody is speaking")
        return self._turn(talker, neck, state)

    def reset(self) -> None:
        """Forget all readings and commands."""
        self._neck.reset()
        self._restart()

    def _restart(self) -> None:
        self.status = "nothing has been heard yet"
        """What the controller is doing, or why it does nothing."""
        self.fault = False
        """Whether `status` is something that the user should put right."""
        self._rng = np.random.default_rng(self.settings.seed)
        self._move: _Move | None = None
        self._attempts: dict[int, int] = {}
        self._now_ns = self._settled_ns = self._retry_ns = -(2**63)

    def _hold(self, status: str, fault: bool = False) -> HeadCommand | None:
        self.status, self.fault = status, fault
        return None

    def _finished(self, move: _Move, neck: float, now_ns: int) -> bool:
        """Whether a move is over. If it has just ended, decide how long to wait."""
        way, left = abs(move.target - move.start), abs(wrap(move.target - neck))
        resting = abs(wrap(neck - self._neck.angle_at(now_ns - _REST_NS))) < _AT_REST
        arrived = now_ns >= move.due_ns and left < _AT_REST
        overdue = now_ns >= move.due_ns + (1 if resting else 5) * _GRACE_NS
        followed = left < max(way / 2, 2 * _AT_REST)
        if not (arrived or overdue or (now_ns >= move.due_ns and resting and followed)):
            return False
        self._move = None
        self._settled_ns = now_ns + round(self.settings.settle_s * 1e9)
        if not followed:
            self._retry_ns = now_ns + round(self.settings.retry_s * 1e9)
        return True

    def _attend(self, state: TrackState) -> Talker | None:
        """The current speaker; or, unless we face them, anybody speaking from an open side."""
        speaker = state.speaker
        if speaker and speaker.speaking and (speaker.side_open or self.settings.policy == "face"):
            return speaker
        for talker in state.talkers:
            if talker.speaking and talker.side_open and self.settings.policy != "face":
                return talker
        return speaker if speaker and speaker.speaking else None

    def _turn(self, talker: Talker, neck: float, state: TrackState) -> HeadCommand | None:
        settings = self.settings
        attempts = self._attempts.get(talker.id, 0)
        side_open = talker.side_open and attempts < _ATTEMPTS
        if not side_open and settings.policy != "face":
            return self._hold("no turn is needed")
        lowest, highest = math.radians(settings.min_angle_deg), math.radians(settings.max_angle_deg)
        # Encoders may count from 0 to 360 degrees, or on past a full turn.
        middle = (lowest + highest) / 2
        neck = middle + wrap(neck - middle)
        base = state.head - neck
        view = View(
            wrap(talker.azimuth - base),
            wrap(talker.mirror - base),
            side_open,
            neck,
            lowest,
            highest,
            math.radians(settings.deadband_deg),
        )
        wish = POLICIES[settings.policy](view, self._rng)
        target = neck if wish is None else min(max(wish, lowest), highest)
        if abs(target - neck) < _SMALLEST_TURN:
            return self._hold("no turn is needed")

        self._attempts = {known.id: self._attempts.get(known.id, 0) for known in state.talkers}
        self._attempts[talker.id] = attempts + 1 if talker.side_open else 0
        speed = math.radians(settings.max_speed_deg)
        duration_s = max(abs(target - neck) / speed, _SHORTEST_TURN_S)
        self._move = _Move(neck, target, state.stamp_ns + round(duration_s * 1e9))
        self._hold("turning")
        aim = "to tell front from back for" if side_open else "to face"
        return HeadCommand(target, duration_s, f"{aim} talker {talker.id}")
