"""Who exists, who speaks and who holds the floor: what all the particles have in common."""

import math

from binloc_ros.core.tracking.kalman import wrapped
from binloc_ros.core.tracking.places import start
from binloc_ros.core.tracking.records import MAX_TALKERS, NOBODY, Record, subroutine

_BIRTH_MASS = 0.35
_CONVINCING = 0.45
"""Being heard more than this adds to the evidence for a new talker, and less takes from it."""
_ECHO_BAR = 0.05
_MACHINE_BAR = 0.8
"""Another's speech raises that bar, since it rubs off on echoes and on steady noises."""
_SHARP = math.radians(8.0)
"""Evidence counts half under this much blur from a turn. Under twice as much, nobody is born."""
_DISPROOF_S = -0.02
_PROOF_S = 0.035
_FIRST_PROOF_S = 0.06
"""The first talker in an empty room must prove more, and more still in a murmuring one."""
_MURMUR_PROOF_S = 0.5
_MURMUR_MEMORY_S = 5.0

_AUDIBLE = 0.2
_HANGOVER_S = 0.15
_MASKED_S = 0.1
"""A talker who is not heard counts as speaking for this much longer while another drowns them."""
_SAME_PLACE = math.radians(7.0)
_STANDSTILL = 0.2

_INTERRUPTION = 5.0
_HABIT_S = 0.7
_TAKES_FLOOR = 0.12
_FLOOR_MARGIN = 0.15
_FLOOR_BLUR = 1.0
"""What each radian of blur adds to the margin."""
_FLOOR_LEAD_S = 0.015


@subroutine
def welcome(room: Record) -> None:
    """Start a talker in every particle for each bump that nobody accounts for."""
    for index in range(room.bump_count if room.blur < 2 * _SHARP else 0):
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
        entry.report.id, entry.alarmed, entry.idle = NOBODY, False, bump.idle
        entry.evidence = entry.silent_s = entry.habit = entry.lead = entry.alarms = 0.0
        for each in range(room.particle_count):
            particle = room.particles[each]
            yaw = room.base + particle.neck.angle
            start(particle.tracks[room.talker_count], bump, yaw, particle.neck.variance)
        room.talker_count += 1


@subroutine
def listen(room: Record, dt: float) -> None:
    """Decide who is speaking, and keep account of how much each one has been heard."""
    voices = murmur = 0.0
    for row in range(room.talker_count):
        voices += room.roster[row].report.score
    for index in range(room.bump_count):
        murmur += room.bumps[index].unexplained
    room.heard_s = min(room.heard_s + dt, _MURMUR_MEMORY_S)
    room.murmur += min(dt / room.heard_s, 1.0) * (min(murmur, _BIRTH_MASS) + 1e-12 - room.murmur)
    sharpness = _SHARP * _SHARP / (_SHARP * _SHARP + room.blur * room.blur)
    for row in range(room.talker_count):
        entry, heard = room.roster[row], room.roster[row].report.score
        entry.silent_s = 0.0 if heard > _AUDIBLE else entry.silent_s + dt
        others = min(voices - heard, 1.0)
        entry.report.speaking = entry.silent_s < _HANGOVER_S + _MASKED_S * others
        entry.habit += min(dt / _HABIT_S, 1.0) * (heard + 1e-12 - entry.habit)
        # A gap in the audio is no evidence.
        bar = _CONVINCING + others * (_ECHO_BAR + _MACHINE_BAR * min(entry.idle, 0.5))
        entry.evidence += (heard - bar) * sharpness * min(dt, 0.05)


@subroutine
def call_roll(room: Record) -> None:
    """Name the talkers who have proved real, and drop those who are gone."""
    proof_s = _FIRST_PROOF_S + _MURMUR_PROOF_S * room.murmur
    for row in range(room.talker_count):
        proof_s = proof_s if room.roster[row].report.id == NOBODY else _PROOF_S
    for row in range(room.talker_count - 1, -1, -1):
        entry = room.roster[row]
        unnamed = entry.report.id == NOBODY
        disproved = unnamed and entry.evidence < _DISPROOF_S
        if disproved or entry.silent_s > room.timeout_s or _join_elder(room, row):
            _remove(room, row)
        elif unnamed and entry.evidence >= proof_s:
            entry.report.id = room.next_id
            room.next_id += 1


@subroutine
def pass_floor(room: Record, dt: float) -> None:
    """Give the floor to a talker whose claim has beaten its holder's, by a cumulative sum."""
    held, holder = 0.0, NOBODY
    for row in range(room.talker_count):
        entry = room.roster[row]
        if entry.report.id == room.current != NOBODY and entry.silent_s <= room.pause_s:
            held, holder = _claim(entry), room.current
    margin = _FLOOR_MARGIN + _FLOOR_BLUR * room.blur
    longest = 0.0 if holder == NOBODY else _FLOOR_LEAD_S
    for row in range(room.talker_count):
        entry = room.roster[row]
        lead = max(0.0, entry.lead + (_claim(entry) - held - margin) * dt)
        entry.lead = min(lead, _FLOOR_LEAD_S)
        if lead > longest and entry.report.score > _TAKES_FLOOR and entry.report.id != NOBODY:
            longest, holder = lead, entry.report.id
    room.current = holder


@subroutine
def _claim(entry: Record) -> float:
    """One who starts afresh counts for more, since the last speaker still echoes."""
    return entry.report.score * (1 + _INTERRUPTION * (1 - entry.habit))


@subroutine
def _join_elder(room: Record, row: int) -> bool:
    """If a talker turns out to stand where an older one does, hand that one's id on to them."""
    entry = room.roster[row]
    if entry.walking > _STANDSTILL or entry.silent_s > 0:
        return False
    for older in range(row):
        elder = room.roster[older]
        near = abs(wrapped(entry.report.azimuth - elder.report.azimuth)) < _SAME_PLACE
        no_less_sure = elder.report.side_open or not entry.report.side_open
        if near and no_less_sure and elder.walking < _STANDSTILL and elder.report.id != NOBODY:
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
        particle = room.particles[each]
        particle.tracks[row] = particle.tracks[source]
        particle.anchor = row if particle.anchor == source else particle.anchor
