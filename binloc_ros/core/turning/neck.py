"""The neck driver, which stands between every wish to move and the motor."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from binloc_ros.core.tracking.head_history import RESTART_NS
from binloc_ros.core.turning.joint import Joint
from binloc_ros.core.turning.settings import TurnSettings

OFF = "turning is off"
NOT_FOLLOWED = "the neck did not follow the last command"
LEAD = math.radians(8.0)
"""A ramp waits for a neck that is this far behind."""

_LONGEST_STEP_S = 0.05
_SHORTEST_MOVE_S = 0.1
_PROGRESS = math.radians(1.5)
"""A neck that gains less than this has come to rest after `_REST_NS` if it is near its goal, and
has stalled after `_STALL_NS` if it is not."""
_REST_NS = 200_000_000
_STALL_NS = 10**9
_NEAR = math.radians(5.0)
_OVERSHOOT = math.radians(10.0)
_MOST_READINGS = 1000
"""Of an array of readings, older ones than these say nothing about where the neck is now."""


class HeadCommand(NamedTuple):
    """Go to this absolute angle of the joint, in radians, and take this long over it."""

    angle: float
    duration_s: float
    reason: str


@dataclass
class _Move:
    """Angles are the joint's own, on whose scale the neck is straight at `zero`."""

    start: float
    goal: float
    zero: float
    speed: float
    start_ns: int
    due_ns: int
    left: float
    """The way to the goal at `progress_ns`, when the neck last came nearer."""
    progress_ns: int
    holding: bool = False
    setpoint: float | None = None
    """The ramp's last position."""


class NeckDriver:
    """Makes one move at a time, from the measured angle, within the limits and the speed.

    `turn` begins a move, and `watch` must follow it while it is `moving`. Both give commands for a
    motor that takes a goal and a duration; one that takes bare positions gets those of `ramp`
    instead. A move that may not go on ends in a hold: a command to stay where the neck is.

    Wishes and limits are in the nose's sense, and `sign` is -1 for a joint that counts the other
    way. Times are on the clock of the readings.
    """

    def __init__(self, settings: TurnSettings, sign: float = 1.0) -> None:
        self.settings, self._sign = settings, sign
        self.veto = ""
        """While this names a reason, the neck is held."""
        self.reset()

    def reset(self) -> None:
        """Forget all readings and commands."""
        self.joint = Joint()
        self.shortfall = 0.0
        """The share of the last turn that was still to go when the neck stalled, if it did."""
        self._move: _Move | None = None
        self._now_ns = 0
        """The latest time that anybody has named since the last reading, or else that reading's."""

    def push_head(self, stamp_ns: int | np.ndarray, angle: float | np.ndarray) -> None:
        """One reading of the joint, or arrays of them, in radians."""
        read_ns = self.joint.stamp_ns
        if isinstance(stamp_ns, int) and isinstance(angle, float):
            self.joint.push(stamp_ns, angle)
        else:
            stamps = np.asarray(stamp_ns).ravel()[-_MOST_READINGS:].tolist()
            angles = np.asarray(angle).ravel()[-_MOST_READINGS:].tolist()
            for stamp, value in zip(stamps, angles, strict=True):
                self.joint.push(int(stamp), value)
        if self.joint.stamp_ns != read_ns:
            self._now_ns = self.joint.stamp_ns or 0

    @property
    def angle(self) -> float:
        """The neck's angle in the nose's sense, once there is no `objection`."""
        return self._sign * (self.joint.angle - self._zero)

    @property
    def moving(self) -> bool:
        """Whether a turn or a hold is under way."""
        return self._move is not None

    @property
    def turning(self) -> bool:
        """Whether a turn is under way."""
        return self._move is not None and not self._move.holding

    def objection(self, now_ns: int) -> str:
        """Why the neck may not move now, if it may not."""
        if self.settings.policy == "off":
            return OFF
        if self.veto:
            return self.veto
        if self.joint.stamp_ns is None:
            return "no head angle has arrived"
        if self.joint.jumping:
            return "the head angle jumps; does another robot publish a joint of the same name?"
        if max(now_ns, self._now_ns) - self.joint.stamp_ns > self.settings.stale_s * 1e9:
            return "the head angle is stale"
        if self._zero and abs(self.angle - self.settings.limit(self.angle)) > _OVERSHOOT:
            return "the head angle is outside the limits, even allowing for whole turns"
        return ""

    def turn(
        self, target: float, now_ns: int, reason: str, speed: float = math.inf
    ) -> HeadCommand | None:
        """Begin a turn as far toward `target` as is allowed, at `speed` or less in radians/s."""
        if self._move or self.objection(now_ns) or not math.isfinite(target):
            return None
        self._now_ns, self.shortfall = max(now_ns, self._now_ns), 0.0
        goal = self._zero + self._sign * self.settings.limit(target)
        speed = min(speed, self.settings.max_speed)
        return self._begin(goal, abs(goal - self.joint.angle), speed, reason)

    def watch(self, now_ns: int) -> HeadCommand | None:
        """Follow the move under way, and give a hold if it may not go on."""
        move, self._now_ns = self._move, max(now_ns, self._now_ns)
        if move is None:
            return None
        restarted = self._now_ns < move.progress_ns - RESTART_NS
        if move.holding:
            if restarted or self._now_ns >= move.due_ns:
                self._move = None
            return None
        if reason := self._obstacle(move) or ("time has started again" if restarted else ""):
            return self.stop(reason)
        return self._follow(move)

    def stop(self, reason: str = "shutting down") -> HeadCommand | None:
        """The hold that ends the turn under way, if there is one.

        The neck is somewhere between its last reading and where the turn should have brought it
        by now, so the hold lasts long enough to keep the speed from either place.
        """
        move, joint = self._move, self.joint
        if move is None or move.holding or joint.stamp_ns is None:
            return None
        share = (self._now_ns - move.start_ns) / (move.due_ns - move.start_ns)
        planned = move.start + _between(share, 0, 1) * (move.goal - move.start)
        unseen = 0 if self.shortfall else move.speed * (self._now_ns - joint.stamp_ns) / 1e9
        expected = _between(planned, joint.angle - unseen, joint.angle + unseen)
        goal = _between(expected, move.start, move.goal)
        whole_turns = _whole_turns(joint.latest - goal)  # Of an encoder that has just wrapped.
        way = max(abs(goal - x) for x in (planned, joint.angle, joint.latest - whole_turns))
        speed = min(move.speed, self.settings.max_speed)
        return self._begin(goal + whole_turns, way, speed, f"to hold, as {reason}", holding=True)

    def ramp(self, elapsed_s: float) -> float | None:
        """The next bare position, if there is one, `elapsed_s` after the last. Call `watch` first.

        A ramp is held by giving no more positions. It only draws back from a neck that stalled.
        """
        move, angle = self._move, self.joint.angle
        if move is None or self._obstacle(move) or (move.holding and not self.shortfall):
            return None
        last = move.start if move.setpoint is None else move.setpoint
        wanted = _between(_between(move.goal, angle - LEAD, angle + LEAD), move.start, move.goal)
        step = move.speed * _between(elapsed_s, 0, _LONGEST_STEP_S)
        move.setpoint = _between(wanted, last - step, last + step)
        return move.setpoint

    @property
    def _zero(self) -> float:
        """Joints may count from 0 to 360 degrees, or on past a full turn."""
        angle = self.joint.angle
        return _whole_turns(angle) if abs(angle) > math.pi + _OVERSHOOT else 0.0

    def _begin(
        self, goal: float, way: float, speed: float, reason: str, holding: bool = False
    ) -> HeadCommand:
        duration_s = max(way / speed, _SHORTEST_MOVE_S)
        now_ns, due_ns = self._now_ns, self._now_ns + round(duration_s * 1e9)
        setpoint = self._move.setpoint if self._move else None
        start = self.joint.angle if setpoint is None else setpoint
        self._move = _Move(start, goal, self._zero, speed, now_ns, due_ns, way, now_ns, holding)
        return HeadCommand(goal, duration_s, reason)

    def _obstacle(self, move: _Move) -> str:
        """Why a move that was allowed is no longer."""
        goal = self._sign * (move.goal - move.zero)
        if abs(goal - self.settings.limit(goal)) > 1e-9 or move.speed > self.settings.max_speed:
            return "the limits have been tightened"
        return self.objection(self._now_ns)

    def _follow(self, move: _Move) -> HeadCommand | None:
        """End a turn once the neck has arrived, or has stalled."""
        angle, read_ns = self.joint.angle, self.joint.stamp_ns or 0
        left, way = abs(move.goal - angle), abs(move.goal - move.start)
        keeping_up = move.setpoint is not None and abs(move.setpoint - angle) < _PROGRESS
        if left < move.left - _PROGRESS or keeping_up:
            move.left, move.progress_ns = left, max(read_ns, move.start_ns)
        still_ns = read_ns - move.progress_ns
        if left < _between(way / 2, 2 * _PROGRESS, _NEAR):
            if self._now_ns >= move.due_ns and (left < _PROGRESS or still_ns >= _REST_NS):
                self._move = None
        elif still_ns > _STALL_NS + _PROGRESS / move.speed * 1e9:
            self.shortfall = left / max(way, left)
            return self.stop(NOT_FOLLOWED)
        return None


def _between(value: float, one_end: float, other_end: float) -> float:
    return sorted((value, one_end, other_end))[1]


def _whole_turns(angle: float) -> float:
    return math.tau * round(angle / math.tau)
