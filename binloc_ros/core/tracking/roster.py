"""Who exists, who speaks and who holds the floor: what all the particles have in common."""

import math

from binloc_ros.core.tracking.kalman import wrapped
from binloc_ros.core.tracking.places import bias_variance, start
from binloc_ros.core.tracking.records import MAX_TALKERS, NOBODY, WALKING, Record, subroutine

_BIRTH_MASS = 0.35
_SHARP = math.radians(8.0)
"""Evidence for a new talker counts half under this much blur from a turn."""
_CONVINCING = 0.45
"""Being heard more than this adds to the evidence for a new talker, and less takes from it."""
_PROOF_S = 0.035
_DISPROOF_S = -0.02
_AUDIBLE = 0.2
_TAKES_FLOOR = 0.17
_HANGOVER_S = 0.15
_MASKED_S = 0.1
_SAME_PLACE = math.radians(7.0)
_AT_A_STANDSTILL = 0.2
_SIDE_SURE = 0.95
_SAME_DIRECTION = math.radians(14.0)
"""Two sides that are nearer each other than this leave nothing open."""

_LEAD_S = 0.09
_FLOOR_BLUR = 1.0
_HABIT_S = 0.7
_INTERRUPTION = 2.9
_FLOOR_MARGIN = 0.15
_FLOOR_LEAD_S = 0.015


@subroutine
def call_roll(room: Record, dt: float) -> None:
    """Sum each talker up, name those who have proved real, and drop those who are gone."""
    voices = 0.0
    for row in range(room.talker_count):
        _describe(room, row)
        voices += room.roster[row].report.score
    for row in range(room.talker_count):
        entry = room.roster[row]
        heard = entry.report.score
        entry.silent_s = 0.0 if heard > _AUDIBLE else entry.silent_s + dt
        entry.report.speaking = entry.silent_s < _HANGOVER_S + _MASKED_S * min(voices - heard, 1.0)
        entry.habit += min(dt / _HABIT_S, 1.0) * (heard - entry.habit)
        entry.evidence += (
            (heard - _CONVINCING) * dt / (1 + room.blur * room.blur / (_SHARP * _SHARP))
        )
    if room.seated:
        return
    for row in range(room.talker_count - 1, -1, -1):
        entry = room.roster[row]
        unnamed = entry.report.id == NOBODY
        disproved = unnamed and entry.evidence < _DISPROOF_S
        if disproved or entry.silent_s > room.timeout_s or _join_elder(room, row):
            _remove(room, row)
        elif unnamed and entry.evidence >= _PROOF_S:
            entry.report.id = room.next_id
            room.next_id += 1


@subroutine
def welcome(room: Record) -> None:
    """Start a talker in every particle for each bump that nobody accounts for."""
    for index in range(0 if room.seated or room.blur > 2 * _SHARP else room.bump_count):
        bump = room.bumps[index]
        if bump.unexplained < _BIRTH_MASS:
            continue
        if room.talker_count == MAX_TALKERS:
            longest_silent = 0
            for row in range(MAX_TALKERS):
                if room.roster[row].silent_s > room.roster[longest_silent].silent_s:
                    longest_silent = row
            _remove(room, longest_silent)
        entry = room.roster[room.talker_count]
        entry.report.id = NOBODY
        entry.evidence = entry.silent_s = entry.habit = entry.lead = 0.0
        for each in range(room.particle_count):
            neck, track = room.particles[each].neck, room.particles[each].tracks[room.talker_count]
            start(track, bump, room.base + neck.angle, neck.variance)
            track.heard = bump.unexplained
        room.talker_count += 1


@subroutine
def pass_floor(room: Record, dt: float) -> None:
    """Give the floor to a talker who has been heard more than its holder, by a cumulative sum.

    One who starts afresh has an advantage, since the last speaker's echo is still in the room.
    """
    held, holder = 0.0, NOBODY
    for row in range(room.talker_count):
        entry = room.roster[row]
        if entry.report.id == room.current != NOBODY and entry.silent_s <= room.pause_s:
            held, holder = entry.report.score, room.current
    longest = 0.0 if holder == NOBODY else _FLOOR_LEAD_S
    for row in range(room.talker_count):
        entry = room.roster[row]
        claim = entry.report.score * (1 + _INTERRUPTION * (1 - entry.habit))
        lead = max(0.0, entry.lead + (claim - held - _FLOOR_MARGIN - _FLOOR_BLUR * room.blur) * dt)
        entry.lead = 0.0 if entry.report.id == room.current != NOBODY else min(lead, _FLOOR_LEAD_S)
        if lead > longest and entry.report.score > _TAKES_FLOOR and entry.report.id != NOBODY:
            longest, holder = lead, entry.report.id
    room.current = holder


@subroutine
def _describe(room: Record, row: int) -> None:
    entry, report = room.roster[row], room.roster[row].report
    report.score = entry.walking = 0.0
    for each in range(room.particle_count):
        weight, track = room.particles[each].neck.weight, room.particles[each].tracks[row]
        report.score += weight * track.heard
        entry.walking += weight * (track.places[WALKING].weight + track.places[2 + WALKING].weight)
    best, other = _side(room, row, 0), _side(room, row, 2)
    if other[0] > best[0]:
        best, other = other, best
    chance, report.azimuth, variance = best
    report.mirror = other[1] if other[0] > 0 else wrapped(2 * room.yaw + math.pi - report.azimuth)
    report.sigma = math.sqrt(variance + bias_variance(report.azimuth, room.yaw))
    report.side_probability = chance / (chance + other[0])
    apart = abs(wrapped(report.azimuth - report.mirror))
    report.side_open = report.side_probability < _SIDE_SURE and apart > _SAME_DIRECTION


@subroutine
def _side(room: Record, row: int, side: int) -> tuple[float, float, float]:
    """The weight, mean and variance of one side of one talker, over all particles."""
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


@subroutine
def _join_elder(room: Record, row: int) -> bool:
    """If a talker turns out to stand where an older one does, let that one carry on for both."""
    entry = room.roster[row]
    if entry.walking > _AT_A_STANDSTILL or entry.silent_s > 0:
        return False
    for older in range(row):
        elder = room.roster[older]
        near = abs(wrapped(entry.report.azimuth - elder.report.azimuth)) < _SAME_PLACE
        near &= elder.report.side_open or not entry.report.side_open
        if near and elder.walking < _AT_A_STANDSTILL and elder.report.id != NOBODY:
            if room.current == entry.report.id != NOBODY:
                room.current = elder.report.id
            entry.report.id = elder.report.id
            _overwrite(room, older, row)
            return True
    return False


@subroutine
def _remove(room: Record, gone: int) -> None:
    room.talker_count -= 1
    for row in range(gone, room.talker_count):
        _overwrite(room, row, row + 1)


@subroutine
def _overwrite(room: Record, row: int, source: int) -> None:
    room.roster[row] = room.roster[source]
    for each in range(room.particle_count):
        room.particles[each].tracks[row] = room.particles[each].tracks[source]
