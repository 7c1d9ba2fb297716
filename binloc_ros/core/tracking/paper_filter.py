"""The particle filter of Christensen and Barker (section 3), step for step.

A particle is the state of their equation 1: the head's angle, the talkers' angles and `cur`, the
one who speaks. Since equation 3 draws the talkers' angles afresh in every frame, only the current
one is kept. The likelihood of a direction is whatever the localiser's model says: their own
three correlogram peaks (`hearing.correlogram`), or a whole posterior.
"""

import math

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT, AZIMUTHS, mirror, wrap
from binloc_ros.core.tracking.resampling import systematic
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.step import STEP_FRAMES, Pose, Step
from binloc_ros.core.tracking.talkers import SIDE_SURE, Talker, TrackState

PARTICLES = 1000
Q = 0.9953
"""The probability that the same talker still speaks in the next frame."""
SIGMA_H = math.radians(1.0)
"""The head's random walk per frame."""
SIGMA_S = math.radians(2.0)
"""The talkers' spread about their seats."""

_CLUTTER = 0.007
"""Spread evenly over every posterior, so that no frame has a veto."""
_CIRCLE = np.append(AZIMUTHS, np.pi)


class PaperFilter:
    """One of the seated talkers speaks at a time. With no seats, one talker may be anywhere."""

    def __init__(self, settings: TrackerSettings) -> None:
        self._rng = np.random.default_rng(settings.seed)
        self._seats = wrap(np.radians(np.array(settings.seats_deg, float)))
        self.configure(settings)
        self._silent_s = math.inf
        self._neck = np.empty(0)
        self._weight = np.full(PARTICLES, 1 / PARTICLES)
        self._cur = np.arange(PARTICLES) % max(len(self._seats), 1)
        self._source = self._rng.uniform(-np.pi, np.pi, PARTICLES)

    def configure(self, settings: TrackerSettings) -> None:
        """Take over the live settings."""
        self._pause_s = settings.pause_s

    def forget(self) -> None:
        """Drop the talker who has no seat."""
        self._silent_s = math.inf

    def step(self, heard: Step, pose: Pose) -> TrackState:
        """Take in the next few frames, one by one."""
        if not len(self._neck):
            spread = pose.precision**-0.5 if pose.precision else 0.0
            self._neck = self._rng.normal(pose.neck, spread, PARTICLES)
        for frame, probability in enumerate(heard.probability):
            self._resample()
            self._predict(pose, STEP_FRAMES - frame)
            self._update(probability, pose)
        speaking = heard.activity.mean() > 0.5 and not pose.muted
        self._silent_s = 0.0 if speaking else self._silent_s + pose.dt
        return self._estimate(pose)

    def _predict(self, pose: Pose, frames_left: int) -> None:
        """The system model, equations 2 and 3."""
        if pose.precision == math.inf:
            self._neck += wrap(pose.neck - self._neck) / frames_left
        else:
            self._neck += self._rng.normal(0, SIGMA_H, PARTICLES)
        changing = np.flatnonzero(self._rng.random(PARTICLES) > Q)
        if seats := len(self._seats):
            self._cur[changing] += self._rng.integers(1, max(seats, 2), len(changing))
            self._cur %= seats
            self._source = self._seats[self._cur] + self._rng.normal(0, SIGMA_S, PARTICLES)
        else:
            self._source += self._rng.normal(0, SIGMA_H, PARTICLES)
            self._source[changing] = self._rng.uniform(-np.pi, np.pi, len(changing))

    def _update(self, probability: np.ndarray, pose: Pose) -> None:
        """The measurement model, equations 4, 8 and 9."""
        if not pose.muted:
            likelihood = probability + _CLUTTER / AZIMUTH_COUNT
            d_alpha = wrap(self._source - pose.base - self._neck)
            self._weight *= np.interp(d_alpha, _CIRCLE, np.append(likelihood, likelihood[0]))
        if 0 < pose.precision < math.inf:
            misfit = 0.5 * pose.precision / STEP_FRAMES * wrap(pose.neck - self._neck) ** 2
            self._weight *= np.exp(misfit.min() - misfit) + 1e-100
        self._weight /= self._weight.sum()

    def _resample(self) -> None:
        parents = np.empty(PARTICLES, np.int64)
        systematic(self._weight, self._rng.random(), parents)
        self._neck, self._cur = self._neck[parents], self._cur[parents]
        self._source = self._source[parents]
        self._weight.fill(1 / PARTICLES)

    def _estimate(self, pose: Pose) -> TrackState:
        """The current talker is the value of `cur` with the most weight (section 4)."""
        head = wrap(pose.base + _mean(self._neck, self._weight))
        speaking = self._silent_s == 0
        if len(self._seats):
            shares = np.bincount(self._cur, self._weight, len(self._seats)).tolist()
            current = shares.index(max(shares))
            talkers = tuple(
                Talker(k, seat, SIGMA_S, speaking and k == current, shares[k], False, other, 1.0)
                for k, seat in enumerate(self._seats.tolist())
                for other in [wrap(head + mirror(seat - head))]
            )
            return TrackState(pose.stamp_ns, head, current, talkers)
        if self._silent_s > self._pause_s:
            return TrackState(pose.stamp_ns, head, None, ())
        return TrackState(pose.stamp_ns, head, 0, (self._lone_talker(head, speaking),))

    def _lone_talker(self, head: float, speaking: bool) -> Talker:
        in_front = np.cos(self._source - head) >= 0
        front = float(self._weight @ in_front)
        weight = self._weight * (in_front == (front >= 0.5))
        azimuth, chance = _mean(self._source, weight), max(front, 1 - front)
        sigma = math.sqrt(weight @ wrap(self._source - azimuth) ** 2 / chance)
        other = wrap(head + mirror(azimuth - head))
        return Talker(
            0, azimuth, sigma, speaking, float(speaking), chance < SIDE_SURE, other, chance
        )


def _mean(angles: np.ndarray, weights: np.ndarray) -> float:
    return math.atan2(weights @ np.sin(angles), weights @ np.cos(angles))
