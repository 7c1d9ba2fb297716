"""What the robot knows of itself: its neck, its base and its own voice, lined up with the audio."""

import math

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.frames import HOP_NS
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.tracking.head_history import AngleHistory, History
from binloc_ros.core.tracking.own_voice import OwnVoice
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.step import Pose

_STOPPED_NS = 10**9
"""Readings that are overdue by this much are no longer waited for."""
_BETWEEN_READINGS = 0.1
"""How many readings an angle that is interpolated between two noisy ones is worth."""
_DRIFT_PER_S = math.radians(120.0)
"""How fast the last reading goes out of date when the next is late."""
_SMOOTH, _ROUGH = math.radians(1.0), math.radians(4.0)
_ROUGHNESS_PER_SIGMA = 0.675 * math.sqrt(6)
"""The median size of the second difference of white noise."""
_LONGEST_STEP_S = 3600.0

Readings = float | np.ndarray


class Body:
    """Keeps readings until the audio that they belong to has come."""

    def __init__(self, settings: TrackerSettings, ears: EarSettings) -> None:
        self.neck, self.base = AngleHistory(ears.neck_sign, ears.head_angle(0.0)), AngleHistory()
        self._x, self._y = History(), History()
        self._variance = math.radians(settings.head_sigma_deg) ** 2
        self._wait_ns = round(settings.max_wait_s * 1e9)
        self._tail_s = settings.robot_speaking_tail_s
        self._seated = bool(settings.seats_deg)
        self.reset()

    def reset(self) -> None:
        """Forget every reading."""
        for history in self.neck, self.base, self._x, self._y:
            history.reset()
        self.voice = OwnVoice(self._tail_s)
        self._last_angles: tuple[float, float] | None = None
        self._roughness = _SMOOTH

    def push_base(
        self, stamp_ns: int | np.ndarray, yaw: Readings, x: Readings, y: Readings
    ) -> None:
        """One reading of the base's pose, or arrays of them. One position may serve for all."""
        self.base.push(stamp_ns, yaw)
        for history, metres in (self._x, x), (self._y, y):
            if not isinstance(stamp_ns, int) and np.ndim(metres) == 0:
                metres = np.full(np.shape(stamp_ns), metres)
            history.push(stamp_ns, metres)

    def known_until(self, start_ns: int, block_ns: int, now_ns: int) -> int:
        """The latest stamp that need wait no longer for readings.

        The audio began at `start_ns`, and its last block runs from `block_ns` to `now_ns`.
        Readings that have stopped, or never came, hold nothing up.
        """
        if self.neck.newest_ns is None and now_ns - start_ns < self._wait_ns:
            return start_ns - 1
        until_ns = now_ns
        for newest_ns in (self.neck.newest_ns, self.base.newest_ns):
            if newest_ns is not None and newest_ns > block_ns - self._wait_ns - _STOPPED_NS:
                until_ns = min(until_ns, max(newest_ns, block_ns - self._wait_ns))
        return until_ns

    def pose(self, after_ns: int, stamp_ns: int) -> Pose:
        """The pose for the step between two stamps."""
        dt = min(max(stamp_ns - after_ns, HOP_NS) / 1e9, _LONGEST_STEP_S)
        sources = self.neck.newest_ns is not None, self.base.newest_ns is not None
        base, position = 0.0, 0j
        if sources[1]:
            base = self.base.angle_at(stamp_ns)
            position = complex(self._x.value_at(stamp_ns), self._y.value_at(stamp_ns))
        muted = self.voice.covers(stamp_ns)
        neck, precision = self._read_neck(after_ns, stamp_ns)
        return Pose(stamp_ns, dt, base, neck, precision, muted, sources, position)

    def nose(self, stamp_ns: int) -> float:
        """Where it points in the fixed frame, as the readings have it."""
        return self.base.angle_at(stamp_ns) + self.neck.angle_at(stamp_ns)

    def _read_neck(self, after_ns: int, stamp_ns: int) -> tuple[float, float]:
        if self.neck.newest_ns is None:
            # Seats can tell where the head points. Without them, its own frame is the fixed one.
            return 0.0, 0.0 if self._seated else math.inf
        angle = self.neck.angle_at(stamp_ns)
        if self.neck.newest_ns <= after_ns:
            drift = _DRIFT_PER_S * (stamp_ns - self.neck.newest_ns) / 1e9
            return angle, 1 / (self._variance + drift**2) if drift < math.pi else 0.0
        variance = self._variance or self._undeclared_variance(angle)
        if not variance:
            return angle, math.inf
        mean, readings = self.neck.mean(after_ns, stamp_ns)
        return (mean, readings / variance) if readings else (angle, _BETWEEN_READINGS / variance)

    def _undeclared_variance(self, angle: float) -> float:
        """Of readings that were said to be exact, if they are plainly not; otherwise 0.

        A real neck accelerates now and then, and noise all the time, so a running median of the
        second difference tells them apart.
        """
        last, before = self._last_angles or (angle, angle)
        self._last_angles = angle, last
        rougher = abs(wrap(angle - 2 * last + before)) > self._roughness
        self._roughness = max(self._roughness * (1.15 if rougher else 1 / 1.15), _SMOOTH)
        return (self._roughness / _ROUGHNESS_PER_SIGMA) ** 2 if self._roughness > _ROUGH else 0.0
