"""The talkers in one chunk of the network's frames, found one after another.

A talker is a direction in the fixed frame. In each frame it accounts for one talker's worth of
evidence at its lateral angle, in front and behind alike, so that a loud talker's mirror image never
displaces a quiet talker. When the head turns, only the true direction goes on being heard.
"""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.angles import AZIMUTHS, lateral
from binloc_ros.core.frames import HOP_S, Frames
from binloc_ros.core.hearing.votes import LATERALS

MOST_TALKERS = 4
"""When they must be counted."""

_CANDIDATES = np.radians(np.arange(-180.0, 180.0))
_FINE_LATERALS = np.radians(np.arange(-90.0, 91.0))
_FOLD = np.isclose(lateral(AZIMUTHS)[:, None], LATERALS, atol=1e-3).astype(float)
_IN_FRONT = (1 + np.sign(np.cos(AZIMUTHS).round(6))) / 2
_BLUR = np.radians(4 + 4 * np.sin(_FINE_LATERALS) ** 4)
"""The ears are less exact at the sides."""
_DISTANCE = np.abs(_FINE_LATERALS[:, None] - LATERALS) / _BLUR[:, None]
_REACH = 2.5
_CONFIDENCE = 1.5
_SIDE_WEIGHT = 0.2
_ROUNDS = 2
_TALKER_SHARE, _ANYBODY_SHARE, _ENOUGH_S = 0.12, 0.02, 2.0
_SURE = 0.99
_ROWS = 25
"""Neighbouring frames are averaged, down to about this many."""


class Found(NamedTuple):
    """The talkers of a chunk, strongest first."""

    azimuth: np.ndarray
    strength: np.ndarray
    """For what share of the chunk each was clearly heard."""
    side: np.ndarray
    """The ears' own probability that each is on that side, front or back."""

    @property
    def in_doubt(self) -> bool:
        """Whether a turn could change the answer."""
        return bool(np.any((self.side < _SURE) | (self.strength < _TALKER_SHARE)))


def find_talkers(frames: Frames, head: np.ndarray, talkers: int | None) -> Found:
    """`talkers` directions, or as many as are heard if that is None; none if nobody speaks."""
    evidence = _Evidence(frames, head)
    patience = min(1.0, _ENOUGH_S / (len(frames) * HOP_S))
    chosen: list[int] = []
    while len(chosen) < (talkers or MOST_TALKERS):
        best, strength, _ = evidence.best_beside(chosen)
        needed = _TALKER_SHARE if talkers is None else 0 if chosen else _ANYBODY_SHARE
        if strength < needed * patience:
            break
        chosen.append(best)
    # Each was chosen before those after it were known, so ask again.
    found = np.empty((len(chosen), 3))
    for i in list(range(len(chosen))) * _ROUNDS:
        found[i] = evidence.best_beside(chosen[:i] + chosen[i + 1 :])
        chosen[i] = int(found[i, 0])
    order = np.argsort(-found[:, 1], kind="stable")
    return Found(_CANDIDATES[chosen][order], found[order, 1], found[order, 2])


class _Evidence:
    def __init__(self, frames: Frames, head: np.ndarray) -> None:
        step = min(max(1, len(frames) // _ROWS), 4)
        starts = np.arange(0, len(frames), step)
        intensity = np.add.reduceat(frames.intensity, starts) / step
        self._present = intensity @ _FOLD
        self._front_share = (intensity * _IN_FRONT) @ _FOLD / (self._present + 1e-30)
        from_nose = _CANDIDATES - head[np.minimum(starts + step // 2, len(head) - 1), None]
        self._where = np.rint(np.degrees(lateral(from_nose)) + 90).astype(int)
        self._in_front = np.cos(from_nose) >= 0
        self._rows = np.arange(len(starts))[:, None]
        self._near = np.exp(-0.5 * _DISTANCE**2).T

    def best_beside(self, others: list[int]) -> tuple[int, float, float]:
        """The candidate that best explains what `others` do not: its index, strength and side."""
        present = self._present.copy()
        for other in others:
            self._explain(present, other)
        heard = present @ self._near + 1e-12
        front = ((present * self._front_share) @ self._near / heard)[self._rows, self._where]
        clearly = (heard**_CONFIDENCE)[self._rows, self._where]
        strength = clearly.mean(0)
        side = (clearly * np.where(self._in_front, front, 1 - front)).mean(0) / strength
        best = int(np.argmax(strength * (side + 1e-3) ** _SIDE_WEIGHT))
        return best, strength[best], side[best]

    def _explain(self, present: np.ndarray, candidate: int) -> None:
        """Take one talker's worth out of each row, from the nearest lateral angles first."""
        distance = _DISTANCE[self._where[:, candidate]]
        nearest = self._rows, distance.argsort(1)
        offered = present[nearest] * np.exp(-((distance[nearest] / _REACH) ** 4))
        present[nearest] -= np.diff(offered.cumsum(1).clip(max=1), prepend=0).clip(0, offered)
