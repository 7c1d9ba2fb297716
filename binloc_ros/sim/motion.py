"""How the neck, the base and the talkers move."""

import math
from collections import deque

import numpy as np

from binloc_ros.core.frames import HOP_S
from binloc_ros.sim.scene import Neck, Path


class Script:
    """An angle, and a distance, that follow a path or else stay as they are."""

    def __init__(self, path: Path, angle_deg: float = 0.0, distance_m: float = 1.0) -> None:
        points = np.array([(*point, distance_m)[:3] for point in path or [(0.0, angle_deg)]], float)
        self._time_s, degrees, self._distance = points.T.copy()
        self._angle = np.radians(degrees)
        self.moves = len(points) > 1
        self.start = complex(self.position(np.zeros(())))

    def angle(self, time_s: np.ndarray) -> np.ndarray:
        """Radians at each time."""
        return np.interp(time_s, self._time_s, self._angle)

    def position(self, time_s: np.ndarray) -> np.ndarray:
        """x + iy in metres at each time."""
        return np.interp(time_s, self._time_s, self._distance) * np.exp(1j * self.angle(time_s))


class Drive:
    """A base that follows a path of headings, and of positions if it has any."""

    def __init__(self, path: Path) -> None:
        points = np.array([(*point, 0.0, 0.0)[:4] for point in path or [(0.0, 0.0)]], float)
        self._time_s, degrees, x, y = points.T.copy()
        self._yaw, self._position = np.radians(degrees), x + 1j * y

    def yaw(self, time_s: np.ndarray) -> np.ndarray:
        """Radians at each time."""
        return np.interp(time_s, self._time_s, self._yaw)

    def position(self, time_s: np.ndarray) -> np.ndarray:
        """x + iy in metres at each time."""
        return np.interp(time_s, self._time_s, self._position)


class Motor:
    """A position servo with end stops, a top speed, finite acceleration and a little latency."""

    def __init__(self, neck: Neck) -> None:
        self._neck = neck
        self._angle = self._goal = math.radians(neck.start_deg)
        self._top_speed = self._goal_speed = math.radians(neck.speed_deg_s)
        self._velocity = 0.0
        self._hops = 0
        self._commands: deque[tuple[int, float, float]] = deque()

    def command(self, angle: float, duration_s: float = 0.0) -> None:
        """Head for `angle`, taking about `duration_s` if the motor could be quicker."""
        limit = math.radians(self._neck.limit_deg)
        due = self._hops + round(self._neck.latency_s / HOP_S)
        self._commands.append((due, min(max(angle, -limit), limit), duration_s))

    def advance(self, hops: int) -> np.ndarray:
        """[hops]: the angle at the end of each of the next hops."""
        return np.array([self._advance() for _ in range(hops)])

    def _advance(self) -> float:
        while self._commands and self._commands[0][0] <= self._hops:
            _, self._goal, duration_s = self._commands.popleft()
            asked = abs(self._goal - self._angle) / duration_s if duration_s > 0 else math.inf
            self._goal_speed = min(self._top_speed, max(asked, math.radians(1.0)))
        self._hops += 1
        error = self._goal - self._angle
        change = math.radians(self._neck.acceleration_deg_s2) * HOP_S
        can_stop_from = math.sqrt(2 * change * abs(error) / HOP_S + change**2 / 4) - change / 2
        wanted = math.copysign(min(self._goal_speed, can_stop_from, abs(error) / HOP_S), error)
        self._velocity += min(max(wanted - self._velocity, -change), change)
        self._angle += self._velocity * HOP_S
        return self._angle
