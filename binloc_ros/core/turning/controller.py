"""Turns a policy's wishes into commands that are safe to send to a motor."""

import math
from typing import NamedTuple

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.hearing.settings import EarSettings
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
_PATIENCE_NS = 5 * 10**9
"""How much longer than asked a motor may keep moving."""
_ATTEMPTS = 3
"""After this many turns in vain, more would only be hunting."""
_LONG_AGO_NS = -(2**63)

_NOT_FOLLOWED = "the neck did not follow the last command"
_NOT_FOUND = (
    "after each turn the talker is somewhere else: check the ears and the encoder with "
    "binloc check, and that robot_speaking is set while the robot speaks"
)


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
    `status` says what it is doing or why it does nothing, and `fault` whether that is something
    for the user to put right.
    """

    _now_ns: int
    _settled_ns: int

    def __init__(
        self, settings: TurnSettings | None = None, ears: EarSettings | None = None
    ) -> None:
        self.settings = settings or TurnSettings()
        self._neck_sign = (ears or EarSettings()).neck_sign
        self._neck = AngleHistory(self._neck_sign)
        self._neck.angle_at(0)
        self.reset()

    def push_head(self, stamp_ns: int | np.ndarray, angle: float | np.ndarray) -> None:
        """One reading of the neck's angle, or arrays of them, in radians."""
        self._neck.push(stamp_ns, angle)

    def push(self, state: TrackState) -> HeadCommand | None:
        """The command that this state calls for, if any."""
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
        if self._move and not self._finished(self._move, neck):
            return self._hold("turning")
        if now_ns < self._retry_ns:
            return self._hold(self._trouble, fault=True)
        if now_ns < self._settled_ns:
            return self._hold("listening after a turn")
        talker = self._attend(state)
        return self._turn(talker, neck, state) if talker else self._hold("nobody is speaking")

    def reset(self) -> None:
        """Forget all readings and commands."""
        self._neck.reset()
        self._restart()

    def _restart(self) -> None:
        self.status, self.fault, self._trouble = "nothing has been heard yet", False, ""
        self._rng = np.random.default_rng(self.settings.seed)
        self._move: _Move | None = None
        self._attempts: dict[int, int] = {}
        self._now_ns = self._settled_ns = self._retry_ns = _LONG_AGO_NS
        self._vain_turns = 0

    def _hold(self, status: str, fault: bool = False) -> HeadCommand | None:
        self.status, self.fault = status, fault
        return None

    def _stand_down(self, trouble: str) -> HeadCommand | None:
        self._trouble, self._vain_turns = trouble, 0
        self._retry_ns = self._now_ns + round(self.settings.retry_s * 1e9)
        return self._hold(trouble, fault=True)

    def _finished(self, move: _Move, neck: float) -> bool:
        """Whether a move is over, for better or worse."""
        late_ns, left = self._now_ns - move.due_ns, abs(wrap(move.target - neck))
        resting = abs(wrap(neck - self._neck.angle_at(self._now_ns - _REST_NS))) < _AT_REST
        followed = left < max(abs(move.target - move.start) / 2, 2 * _AT_REST)
        there = left < _AT_REST or (resting and followed)
        if late_ns < (0 if there else _GRACE_NS if resting else _PATIENCE_NS):
            return False
        self._move = None
        self._settled_ns = self._now_ns + round(self.settings.settle_s * 1e9)
        if not followed:
            self._stand_down(_NOT_FOLLOWED)
        return True

    def _attend(self, state: TrackState) -> Talker | None:
        """The current speaker; or, unless they are to be faced, one whose side is still open."""
        speaker = state.speaker
        speaker = speaker if speaker and speaker.speaking else None
        if self.settings.policy != "face" and not (speaker and self._worth_resolving(speaker)):
            for talker in state.talkers:
                if talker.speaking and self._worth_resolving(talker):
                    return talker
        return speaker

    def _worth_resolving(self, talker: Talker) -> bool:
        return talker.side_open and self._attempts.get(talker.id, 0) < _ATTEMPTS

    def _turn(self, talker: Talker, neck: float, state: TrackState) -> HeadCommand | None:
        side_open = self._worth_resolving(talker)
        # A real talker is still there after a turn. Sound that turns with the head, or against
        # it, is a stranger every time, and at once.
        if talker.id in self._attempts or self._now_ns > self._settled_ns + _GRACE_NS:
            self._vain_turns = 0
        if not side_open and self.settings.policy != "face":
            return self._hold("no turn is needed")
        view = self._view(talker, side_open, neck, state)
        wish = POLICIES[self.settings.policy](view, self._rng)
        target = view.neck if wish is None else min(max(wish, view.lowest), view.highest)
        way = abs(target - view.neck)
        if way < _SMALLEST_TURN:
            return self._hold("no turn is needed")
        if self._vain_turns > _ATTEMPTS:
            return self._stand_down(_NOT_FOUND)

        self._vain_turns += 1
        self._attempts = {known.id: self._attempts.get(known.id, 0) for known in state.talkers}
        self._attempts[talker.id] = self._attempts[talker.id] + 1 if talker.side_open else 0
        duration_s = max(way / math.radians(self.settings.max_speed_deg), _SHORTEST_TURN_S)
        self._move = _Move(view.neck, target, self._now_ns + round(duration_s * 1e9))
        self._hold("turning")
        aim = "to tell front from back for" if side_open else "to face"
        return HeadCommand(self._neck_sign * target, duration_s, f"{aim} talker {talker.id}")

    def _view(self, talker: Talker, side_open: bool, neck: float, state: TrackState) -> View:
        lowest = math.radians(self.settings.min_angle_deg)
        highest = math.radians(self.settings.max_angle_deg)
        middle, base = (lowest + highest) / 2, state.head - neck
        return View(
            azimuth=wrap(talker.azimuth - base),
            mirror=wrap(talker.mirror - base),
            side_open=side_open,
            others=[other.azimuth - base for other in state.talkers if other is not talker],
            # Encoders may count from 0 to 360 degrees, or on past a full turn.
            neck=middle + wrap(neck - middle),
            lowest=lowest,
            highest=highest,
            deadband=math.radians(self.settings.deadband_deg),
        )
