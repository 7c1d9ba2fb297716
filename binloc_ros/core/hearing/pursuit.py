"""The talkers in one chunk of the network's frames, found one after another.

A talker is a direction in the fixed frame. In each frame it accounts for one talker's worth of
evidence at its lateral angle, in front and behind alike, so that a loud talker's mirror image never
displaces a quiet talker. When the head turns, only the true direction goes on being heard.
"""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.angles import AZIMUTHS, lateral
from binloc_ros.core.frames import HOP_S, Frames
from binloc_ros.core.hearing.afterimage import afterimage
from binloc_ros.core.hearing.votes import LATERALS

MOST_TALKERS = 4
"""When they must be counted."""

_ROW_FRAMES = 5
"""Frames are averaged into rows of this many."""
_CANDIDATES = np.radians(np.arange(-180.0, 180.0))
_FOLD = np.isclose(lateral(AZIMUTHS)[:, None], LATERALS, atol=1e-3).astype(float)
_IN_FRONT = (1 + np.sign(np.cos(AZIMUTHS).round(6))) / 2
_DISTANCE_DEG = np.abs(np.arange(-90.0, 91.0)[:, None] - np.degrees(LATERALS))
"""From each whole degree of lateral angle to each of the network's."""
_NEARNESS = np.exp(-0.5 * (_DISTANCE_DEG.T / 3.3) ** 2)
_REACH_DEG = 9 + 8 * np.sin(np.radians(np.arange(-90.0, 91.0)))[:, None] ** 4
"""How far one talker's evidence spreads: further at the sides, where the ears are less exact."""
_TALKER_MASS = 1.5
_CLOSEST_DEG = 8

_CONFIDENCE = 1.5
"""Evidence is raised to this power: briefly and clearly heard beats always and faintly."""
_UNHEARD = 0.02
"""The strength that a talker is granted in a view of the head that missed them."""
_SIDE_WEIGHT = 0.2
_NEEDED_IF_COUNTED, _NEEDED_IF_GIVEN = (0.08, 0.045), (0.01, 0.0)
"""The strength of the first talker and of any other, by whether their number is known. The first
needs more, since a noise that is heard from a cold start can pass for faint speech."""
_ENOUGH_S = 1.0
"""A talker need speak no longer in a long chunk than in one of this length."""
_SURE = 0.99

_TURN = np.radians(2.5)
_STALE_KEPT = 0.86
"""What remains, from one row to the next, of the network's memory of the time before a turn."""
_LEAST_FRESH = 0.05


class Found(NamedTuple):
    """The talkers of a chunk, strongest first."""

    azimuth: np.ndarray
    strength: np.ndarray
    """Roughly, for what share of the chunk each was clearly heard."""
    side: np.ndarray
    """The ears' own probability that each is on that side, front or back."""

    @property
    def in_doubt(self) -> bool:
        """Whether a turn could change the answer."""
        return bool(np.any((self.side < _SURE) | (self.strength < _NEEDED_IF_COUNTED[0])))


def find_talkers(frames: Frames, head: np.ndarray, talkers: int | None) -> Found:
    """`talkers` directions, or as many as are heard if that is None; none if nobody speaks."""
    evidence = _Evidence(frames, head)
    patience = min(1.0, _ENOUGH_S / (len(frames) * HOP_S))
    first, other = _NEEDED_IF_COUNTED if talkers is None else _NEEDED_IF_GIVEN
    chosen: list[int] = []
    while len(chosen) < (talkers or MOST_TALKERS):
        best, strength, _ = evidence.best_beside(chosen)
        if strength < (other if chosen else first) * patience:
            break
        chosen.append(best)
    # Each was chosen before those after it were known, so ask again.
    strengths, sides = np.empty((2, len(chosen)))
    for i in range(len(chosen)):
        chosen[i], strengths[i], sides[i] = evidence.best_beside(chosen[:i] + chosen[i + 1 :])
    order = np.argsort(-strengths, kind="stable")
    return Found(_CANDIDATES[chosen][order], strengths[order], sides[order])


class _Evidence:
    """A chunk by row and lateral angle, and where each candidate lies in each row."""

    def __init__(self, frames: Frames, head: np.ndarray) -> None:
        intensity, head = _in_rows(frames.intensity), _in_rows(np.unwrap(head)[:, None])
        present = intensity @ _FOLD
        self._front_share = (intensity * _IN_FRONT) @ _FOLD / (present + 1e-30)
        self._present = _fresh(present, head[:, 0])
        self._rows = np.arange(len(head))[:, None]
        self._where = np.rint(np.degrees(lateral(_CANDIDATES - head)) + 90).astype(int)
        self._in_front = np.cos(_CANDIDATES - head) >= 0
        # A head that has turned has had two views, and a real talker should be heard in both.
        left = head[:, 0] > head.min() + np.ptp(head) / 2
        views = np.array([left, ~left] if np.ptp(head) > _TURN else [left | ~left])
        self._views = views / views.sum(1, keepdims=True)

    def best_beside(self, others: list[int]) -> tuple[int, float, float]:
        """The candidate that best explains what `others` do not: its index, strength and side."""
        present = self._present.copy()
        for other in others:
            self._explain(present, other)
        heard = present @ _NEARNESS + 1e-12
        front = ((present * self._front_share) @ _NEARNESS / heard)[self._rows, self._where]
        clearly = (heard**_CONFIDENCE)[self._rows, self._where]
        strength = clearly.mean(0)
        side = (clearly * np.where(self._in_front, front, 1 - front)).mean(0) / strength
        score = np.log(self._views @ clearly + _UNHEARD).mean(0)
        score += _SIDE_WEIGHT * np.log(side + 1e-3)
        for other in others:
            score[np.arange(other - _CLOSEST_DEG, other + _CLOSEST_DEG + 1) % len(score)] = -np.inf
        best = int(score.argmax())
        return best, strength[best], side[best]

    def _explain(self, present: np.ndarray, candidate: int) -> None:
        """Take one talker's worth out of each row, from the nearest lateral angles first."""
        distance = (_DISTANCE_DEG / _REACH_DEG)[self._where[:, candidate]]
        nearest = self._rows, distance.argsort(1)
        offered = present[nearest] * np.exp(-(distance[nearest] ** 4))
        taken = offered.cumsum(1).clip(max=_TALKER_MASS)
        present[nearest] -= np.diff(taken, prepend=0).clip(0, offered)


def _in_rows(values: np.ndarray) -> np.ndarray:
    starts = np.arange(0, len(values), _ROW_FRAMES)
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(values))[:, None]


def _fresh(present: np.ndarray, head: np.ndarray) -> np.ndarray:
    """The same total, less of it where the network only remembers the time before a turn."""
    jolts = np.clip(np.abs(np.diff(head)) / _TURN - 1, 0, 1)
    if not jolts.any():
        return present
    stale = np.zeros_like(present)
    for row, jolt in enumerate(jolts):
        stale[row + 1] = afterimage(stale[row], present[row], jolt, _STALE_KEPT)
    fresh = np.maximum(present - stale, _LEAST_FRESH * present)
    return fresh * present.sum() / (fresh.sum() + 1e-30)
