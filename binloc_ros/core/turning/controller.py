"""Decides whom to turn for and when, and hands the policy's wishes to the neck driver."""

import math

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.echo.playing import Playing
from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.tracking.head_history import AngleHistory
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.core.turning.neck import NOT_FOLLOWED, OFF, HeadCommand, NeckDriver
from binloc_ros.core.turning.overlap import Overlap
from binloc_ros.core.turning.policies import POLICIES, View, nearest_reach
from binloc_ros.core.turning.settings import TurnSettings

_SMALLEST_TURN = math.radians(2.0)
_AT_ONCE_NS = 10**9
_OLD_NEWS_NS = 500_000_000
"""No turn is made for audio that is this much older than the neck's last reading."""
_ATTEMPTS = 3
"""After this many turns in vain, more would only be hunting."""
_PROVEN_NS = 5 * 10**9
"""A side that opens again sooner than this after a turn was not settled by it."""
_SPEAKING_NS, _SILENT_NS = 120_000_000, 500_000_000
"""One who took the floor from another must keep it this long to be faced: a slip is soon undone."""
_LINGER_NS = 10 * 10**9
"""The head stays with the last speaker this long before it settles the sides of others."""
_ECHO_NS = 400_000_000
"""A turn changes the echo of the robot's voice, which then spoils about a second of words."""
_LONG_AGO_NS = -(2**63)

_NOT_FOUND = (
    "after each turn the talker is somewhere else: check the ears and the encoder with "
    "binloc check, and that robot_speaking is set while the robot speaks"
)


class HeadController:
    """Commands the neck one turn at a time, and only while the neck reports and obeys.

    Every command comes from `driver`, so no wiring fault can make the head run away. `settings`
    may be replaced at any time. `status` says what it is doing or why it does nothing, and `fault`
    whether that is something for the user to put right.
    """

    _now_ns: int
    _settled_ns: int
    _holder: int | None
    _rival: Talker | None

    def __init__(
        self, settings: TurnSettings | None = None, ears: EarSettings | None = None
    ) -> None:
        sign = (ears or EarSettings()).neck_sign
        self.driver = NeckDriver(settings or TurnSettings(), sign)
        self._neck = AngleHistory(sign)
        self._neck.angle_at(0)
        self.separating = False
        """Whether talkers are separated, so that it pays to turn until they sound unlike."""
        self.reset()

    @property
    def settings(self) -> TurnSettings:
        return self.driver.settings

    @settings.setter
    def settings(self, settings: TurnSettings) -> None:
        self.driver.settings = settings

    def push_head(self, stamp_ns: int | np.ndarray, angle: float | np.ndarray) -> None:
        """One reading of the neck's angle, or arrays of them, in radians."""
        self._neck.push(stamp_ns, angle)
        self.driver.push_head(stamp_ns, angle)

    def hear(self, frames: Frames) -> None:
        """Note when the robot plays. While talkers are separated, no turn begins then."""
        if self.separating:
            self._playing.push(frames)

    def push(self, state: TrackState) -> HeadCommand | None:
        """The turn or the hold that this state calls for, if any."""
        now_ns = state.stamp_ns
        if now_ns < self._now_ns:
            self._restart()
        self._now_ns = now_ns
        if state.current != self._holder:
            self._passed_ns = _LONG_AGO_NS if self._holder is None else now_ns
            self._holder = state.current
        self._rival = self._overlap.rival(state) if self.separating else None
        neck, played_ns = self._neck.angle_at(now_ns), self._playing.last_ns(now_ns)
        if hold := self.watch(now_ns):
            return hold
        if objection := self.driver.objection(now_ns):
            return self._wait(objection, fault=objection != OFF)
        if now_ns < self._retry_ns:
            return self._wait(self._trouble, fault=True)
        if self.driver.turning:
            return self._wait(self._errand)
        if self.driver.moving or now_ns < self._settled_ns:
            return self._wait("listening after a turn")
        if (self.driver.joint.stamp_ns or 0) - now_ns > _OLD_NEWS_NS:
            return self._wait("the audio is far behind the head angles", fault=True)
        if played_ns is not None and now_ns - played_ns < _ECHO_NS:
            return self._wait("keeping still while the robot speaks, so that no words are lost")
        talker = self._attend(state)
        return self._turn(talker, neck, state) if talker else self._wait("nobody is speaking")

    def watch(self, now_ns: int) -> HeadCommand | None:
        """The hold, if a turn may not go on. This needs no state, so it works while none comes."""
        was_turning = self.driver.turning
        hold = self.driver.watch(now_ns)
        if was_turning and not self.driver.turning:
            self._settled_ns = now_ns + round(self.settings.settle_s * 1e9)
            self._wait("listening after a turn")
            if self.driver.shortfall > 0.5:
                self._stand_down(NOT_FOLLOWED, now_ns)
        return hold

    def base_turn(self, state: TrackState) -> float:
        """The yaw that the base must add for the head to face the speaker, or 0 if there is none.

        That is what lies beyond the neck's limits, or all of the way if the neck will not do it.
        """
        if (speaker := state.speaker) is None:
            return 0.0
        if self.settings.policy != "face" or self.driver.objection(state.stamp_ns):
            return wrap(speaker.azimuth - state.head)
        view = self._view(speaker, False, self._neck.angle_at(state.stamp_ns), state)
        beyond = wrap(view.azimuth - nearest_reach(view))
        return beyond if abs(beyond) > 1e-9 else 0.0

    def stop(self) -> HeadCommand | None:
        """The hold that ends a turn under way, for when nothing more will be pushed."""
        return self.driver.stop()

    def reset(self) -> None:
        """Forget all readings and commands."""
        self._neck.reset()
        self.driver.reset()
        self._playing = Playing()
        self._restart()

    def _restart(self) -> None:
        self.status, self.fault, self._trouble = "nothing has been heard yet", False, ""
        self._errand = "turning"
        self._rng = np.random.default_rng(self.settings.seed)
        self._attempts: dict[int, int] = {}
        self._overlap = Overlap()
        self._rival = None
        self._now_ns = self._settled_ns = self._retry_ns = _LONG_AGO_NS
        self._vain_turns, self._holder, self._passed_ns = 0, None, _LONG_AGO_NS

    def _wait(self, status: str, fault: bool = False) -> HeadCommand | None:
        self.status, self.fault = status, fault
        return None

    def _stand_down(self, trouble: str, now_ns: int) -> HeadCommand | None:
        self._trouble, self._vain_turns = trouble, 0
        self._retry_ns = now_ns + round(self.settings.retry_s * 1e9)
        return self._wait(trouble, fault=True)

    def _attend(self, state: TrackState) -> Talker | None:
        """The current speaker; or, unless there is one to face, one whose side is still open."""
        speaker = state.speaker
        if speaker and self.settings.policy == "face":
            if self._now_ns < self._passed_ns + (_SPEAKING_NS if speaker.speaking else _SILENT_NS):
                return None
            return speaker if speaker.speaking or not speaker.side_open else None
        if self.settings.policy == "face" and self._now_ns < self._passed_ns + _LINGER_NS:
            return None
        speaker = speaker if speaker and speaker.speaking else None
        if not (speaker and self._worth_resolving(speaker)):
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
        if talker.id in self._attempts or self._now_ns > self._settled_ns + _AT_ONCE_NS:
            self._vain_turns = 0
        if not talker.side_open and self._now_ns > self._settled_ns + _PROVEN_NS:
            self._attempts.pop(talker.id, None)
        if not (side_open or self._rival) and self.settings.policy != "face":
            return self._wait("no turn is needed")
        view = self._view(talker, side_open, neck, state)
        wish = POLICIES[self.settings.policy](view, self._rng)
        target = view.neck if wish is None else self.settings.limit(wish)
        if abs(target - view.neck) < _SMALLEST_TURN:
            return self._wait("no turn is needed")
        if self._vain_turns > _ATTEMPTS:
            return self._stand_down(_NOT_FOUND, self._now_ns)

        self._vain_turns += 1
        self._attempts = {known.id: self._attempts.get(known.id, 0) for known in state.talkers}
        self._attempts[talker.id] += talker.side_open
        aim = "to tell front from back for" if side_open else "to face"
        aim = "to separate" if self._rival and not side_open else aim
        self._errand = f"turning {aim} talker {talker.id}"
        self._wait(self._errand)
        return self.driver.turn(target, self._now_ns, f"{aim} talker {talker.id}")

    def _view(self, talker: Talker, side_open: bool, neck: float, state: TrackState) -> View:
        base = state.head - neck
        return View(
            azimuth=wrap(talker.azimuth - base),
            mirror=wrap(talker.mirror - base),
            side_open=side_open,
            others=[other.azimuth - base for other in state.talkers if other is not talker],
            neck=self.driver.angle,
            lowest=math.radians(self.settings.min_angle_deg),
            highest=math.radians(self.settings.max_angle_deg),
            deadband=math.radians(self.settings.deadband_deg),
            rival=self._rival.azimuth - base if self._rival else None,
        )
