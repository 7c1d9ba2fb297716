"""The neck's path while a calibration is recorded: to and fro, and then home."""

import math
from dataclasses import replace

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.turning.neck import HeadCommand, NeckDriver
from binloc_ros.core.turning.settings import TurnSettings

_LEAST_REACH_DEG = 5.0
_PATIENCE_NS = 2 * 10**9
"""How long a sweep that has begun waits while the neck may not move."""


class Sweep:
    """Turns by up to `reach_deg` each way at `speed_deg` a second, until `finished` or a `failure`.

    The limits are in the nose's sense, and the joint's sign is what a calibration is about to find
    out. So the narrower limit holds on both sides.
    """

    def __init__(self, settings: TurnSettings, reach_deg: float, speed_deg: float) -> None:
        self.driver = NeckDriver(settings)
        self.finished, self.failure = False, ""
        self._reach, self._speed = math.radians(reach_deg), math.radians(speed_deg)
        self._home: float | None = None
        self._goal = 0.0
        self._turns = self._allowed_ns = 0
        self._returning = False
        self.obey(settings)
        if self.failure:
            raise BinlocError(self.failure)

    def obey(self, settings: TurnSettings) -> None:
        """Keep to these settings from now on."""
        if self.failure:
            return
        reach_deg = min(settings.max_angle_deg, -settings.min_angle_deg)
        if settings.policy == "off":
            self.fail("policy is off, so the neck may not turn for a sweep")
        elif reach_deg <= _LEAST_REACH_DEG:
            self.fail("a sweep needs limits that let the neck turn both ways from zero")
        else:
            self.driver.settings = replace(
                settings, min_angle_deg=-reach_deg, max_angle_deg=reach_deg
            )

    def fail(self, cause: str) -> None:
        """Hold the neck for good. The first cause is kept."""
        self.failure = self.failure or cause
        self.driver.settings = replace(self.driver.settings, policy="off")

    def turn(self, now_ns: int, enough: bool) -> HeadCommand | None:
        """The next turn, once the last is over. With `enough` recorded, it leads home."""
        driver = self.driver
        if self.failure or driver.shortfall or driver.moving or driver.objection(now_ns):
            return None
        if self._returning:
            self.finished = True
            return None
        if self._home is None:
            self._home, self._allowed_ns = driver.angle, now_ns
        self._returning = enough and self._turns > 1
        target = self._home if self._returning else (-1) ** self._turns * self._reach
        self._turns += 1
        if command := driver.turn(target, now_ns, "to sweep", self._speed):
            self._goal = command.angle
        return command

    def watch(self, now_ns: int) -> HeadCommand | None:
        """Follow the neck, moving or not, and give a hold if it may not go on."""
        driver = self.driver
        hold = driver.watch(now_ns)
        if hold:  # The turn is still to be made.
            self._turns, self._returning = self._turns - 1, False
        objection = driver.objection(now_ns)
        if driver.shortfall and not driver.moving:
            self.fail(
                f"the neck was sent to {math.degrees(self._goal):.0f} degrees but reads "
                f"{math.degrees(driver.joint.angle):.0f}; check its limits, its sign and "
                "head_command"
            )
        elif not objection:
            self._allowed_ns = now_ns
        elif self._home is not None and now_ns - self._allowed_ns > _PATIENCE_NS:
            self.fail(f"the sweep was cut short: {objection}")
        return hold
