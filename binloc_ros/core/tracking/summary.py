"""One talker, summed up over all the particles."""

import math

from binloc_ros.core.kernels import Record, subroutine
from binloc_ros.core.tracking.kalman import wrapped
from binloc_ros.core.tracking.places import bias_variance
from binloc_ros.core.tracking.records import WALKING
from binloc_ros.core.tracking.talkers import SIDE_SURE

_LEAD_S = 0.09
"""A walker is reported this far ahead of where the model, which lags, has heard them."""
_SAME_DIRECTION = math.radians(7.0)
"""Two sides that are nearer each other than this leave nothing open."""
_ALARM = 0.7
"""The dissent that first opens a settled side again, and the probability that it then has."""
_WHEN_ALARMED = 0.75


@subroutine
def describe(room: Record, row: int) -> None:
    """Fill in a talker's report, all but the id and whether they speak."""
    entry, report = room.roster[row], room.roster[row].report
    report.score = entry.walking = dissent = 0.0
    for each in range(room.particle_count):
        weight, track = room.particles[each].neck.weight, room.particles[each].tracks[row]
        report.score += weight * track.heard
        entry.walking += weight * (track.places[WALKING].weight + track.places[2 + WALKING].weight)
        dissent += weight * track.dissent

    best, other = _side(room, row, 0), _side(room, row, 2)
    if other[0] > best[0]:
        best, other = other, best
    chance, report.azimuth, variance = best
    report.sigma = math.sqrt(variance + bias_variance(report.azimuth, room.yaw))
    report.mirror, report.side_probability = other[1], chance / (chance + other[0])
    if other[0] == 0:
        report.mirror = wrapped(2 * room.yaw + math.pi - report.azimuth)
        if not room.seated and _alarmed(entry, dissent):
            report.side_probability = _WHEN_ALARMED
    apart = abs(wrapped(report.azimuth - report.mirror))
    report.side_open = report.side_probability < SIDE_SURE and apart > _SAME_DIRECTION


@subroutine
def _alarmed(entry: Record, dissent: float) -> bool:
    """Whether a settled talker sounds so like their mirror image that somebody else may be there.

    It may only be this head's way of sounding, so each alarm makes the next one harder to raise.
    """
    was_alarmed, level = entry.alarmed, _ALARM * (1 + 2.5 * entry.alarms)
    entry.alarmed = dissent > (level / 2 if was_alarmed else level)
    entry.alarms += was_alarmed and not entry.alarmed
    return entry.alarmed


@subroutine
def _side(room: Record, row: int, side: int) -> tuple[float, float, float]:
    """The weight, mean and variance of one side of one talker."""
    total = first = second = origin = 0.0
    for each in range(room.particle_count):
        for gait in range(2):
            place = room.particles[each].tracks[row].places[side + gait]
            origin = place.angle if total == 0 else origin
            weight = room.particles[each].neck.weight * place.weight
            offset = wrapped(place.angle + _LEAD_S * place.rate - origin)
            total += weight
            first += weight * offset
            second += weight * (offset * offset + place.variance)
    mean = first / (total + 1e-100)
    return total, wrapped(origin + mean), max(second / (total + 1e-100) - mean * mean, 0.0)
