"""Who exists, who speaks and who holds the floor: what all the particles have in common.

Row n of the roster is talker n in every particle, oldest first, so that ids need no matching.
"""

import math

import numpy as np

from binloc_ros.core.kernels import kernel
from binloc_ros.core.tracking.kalman import Record, wrapped
from binloc_ros.core.tracking.places import (
    WALKING,
    bias_variance,
    lateral_of,
    side_weight,
)

NOBODY = -1
ENTRY = np.dtype(
    [("id", "i8")]
    + [(name, "f8") for name in ("heard", "evidence", "silent_s", "habit", "lead", "walking")]
)
"""A talker has the id `NOBODY` until there is enough `evidence`, in seconds of clear speech."""
REPORT = np.dtype(
    [
        ("id", "i8"),
        ("azimuth", "f8"),
        ("sigma", "f8"),
        ("speaking", "?"),
        ("score", "f8"),
        ("side_open", "?"),
        ("mirror", "f8"),
        ("side_probability", "f8"),
    ]
)
"""The fields of a `Talker`."""

_CONVINCING = 0.45
"""Being heard more than this adds to the evidence for a new talker, and less takes from it."""
_PROOF_S = 0.07
_AUDIBLE = 0.4
_HANGOVER_S = 0.2
_HABIT_S = 0.7
_INTERRUPTION = 0.5
_FLOOR_MARGIN = 0.15
_FLOOR_LEAD_S = 0.015
_SIDE_SURE = 0.95
_SAME_DIRECTION = math.radians(14.0)


@kernel
def listen(entry: Record, dt: float) -> bool:
    """Account for how much a talker was heard in this step; true if they have just proved real."""
    entry.silent_s = 0.0 if entry.heard > _AUDIBLE else entry.silent_s + dt
    entry.habit += min(dt / _HABIT_S, 1.0) * (entry.heard - entry.habit)
    entry.evidence += (entry.heard - _CONVINCING) * dt
    return entry.id == NOBODY and entry.evidence >= _PROOF_S


@kernel
def pass_floor(roster: np.ndarray, current: int, dt: float, pause_s: float) -> int:
    """The id of whoever holds the floor now.

    It passes to a talker who has been heard more than its holder, by a cumulative-sum test.
    One who starts afresh has an advantage, since the last speaker's echo is still in the room.
    """
    held, holder = 0.0, NOBODY
    for entry in roster:
        if entry.id == current and entry.silent_s <= pause_s + _HANGOVER_S:
            held, holder = entry.heard, current
    longest = _FLOOR_LEAD_S if holder != NOBODY else 0.0
    for entry in roster:
        claim = entry.heard * (1 + _INTERRUPTION * (1 - entry.habit))
        entry.lead = max(0.0, entry.lead + (claim - held - _FLOOR_MARGIN) * dt)
        if entry.id == NOBODY or entry.id == current:
            entry.lead = 0.0
        elif entry.lead > longest and entry.silent_s == 0:
            longest, holder = entry.lead, entry.id
        entry.lead = min(entry.lead, _FLOOR_LEAD_S)
    return holder


@kernel
def describe(
    report: Record, entry: Record, row: int, heads: np.ndarray, places: np.ndarray, yaw: float
) -> None:
    """Sum one talker up over the particles."""
    chance, angle, variance = _side(heads, places, row, 0)
    other_chance, other, other_variance = _side(heads, places, row, 1)
    if other_chance > chance:
        chance, other_chance = other_chance, chance
        angle, other, variance = other, angle, other_variance
    if other_chance == 0:
        other = wrapped(2 * yaw + math.pi - angle)
    entry.walking = 0.0
    for particle in range(len(heads)):
        for side in range(2):
            entry.walking += heads[particle].weight * places[particle, row, side, WALKING].weight

    report.id, report.azimuth, report.mirror = entry.id, angle, other
    report.sigma = math.sqrt(variance + bias_variance(lateral_of(angle, yaw)[0]))
    report.speaking, report.score = entry.silent_s < _HANGOVER_S, entry.heard
    report.side_probability = chance / (chance + other_chance)
    report.side_open = chance < _SIDE_SURE and abs(wrapped(angle - other)) > _SAME_DIRECTION


@kernel
def _side(heads: np.ndarray, places: np.ndarray, row: int, side: int) -> tuple[float, float, float]:
    """The weight, mean and variance of one side of one talker."""
    total = first = second = origin = 0.0
    for particle in range(len(heads)):
        if side_weight(places[particle, row], side) > 0:
            for gait in range(2):
                place = places[particle, row, side, gait]
                origin = place.angle if total == 0 else origin
                weight, offset = (
                    heads[particle].weight * place.weight,
                    wrapped(place.angle - origin),
                )
                total += weight
                first += weight * offset
                second += weight * (offset * offset + place.variance)
    if total == 0:
        return 0.0, 0.0, 0.0
    return total, wrapped(origin + first / total), max(second / total - (first / total) ** 2, 0.0)
