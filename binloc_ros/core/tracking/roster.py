"""Who exists and who speaks: what all the particles have in common."""

import math

from binloc_ros.core.kernels import Record, assign, subroutine
from binloc_ros.core.tracking.kalman import wrapped
from binloc_ros.core.tracking.places import start
from binloc_ros.core.tracking.records import MAX_TALKERS, NOBODY
from binloc_ros.core.tracking.talkers import AUDIBLE

# Being heard above a bar adds to the evidence for a new talker, and below it takes away. The first
# talker in an empty room must prove the most, and more still if the model murmurs of speech there.
_BIRTH_MASS = 0.25
_BAR = 0.38
_FIRST_BAR = 0.42
_MACHINE_BAR = 0.5
"""Raises the bar where there is a steady noise, since another's speech rubs off on it."""
_DISPROOF_S = -0.02
_PROOF_S = 0.06
_MURMUR_PROOF_S = 0.2
_MURMUR_MEMORY_S = 5.0
_SHARP = math.radians(9.0)
"""Evidence counts half under this much blur from a turn. Under twice as much, it is void."""

_HANGOVER_S = 0.15
_MASKED_S = 0.22
"""A talker who is not heard counts as speaking for this much longer while another drowns them."""

# Two talkers are one if they are this near, or this many sigmas, and neither is likelier to walk.
_SAME_PLACE = math.radians(7.0)
_SAME_SIGMAS = 1.5
_STANDSTILL = 0.2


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
        entry.evidence = entry.silent_s = entry.alarms = 0.0
        for each in range(room.particle_count):
            particle = room.particles[each]
            yaw = room.base + particle.neck.angle
            start(particle.tracks[room.talker_count], bump, yaw, particle.neck.variance)
        room.talker_count += 1


@subroutine
def listen(room: Record, dt: float) -> None:
    """Decide who is speaking."""
    room.voices = 0.0
    for row in range(room.talker_count):
        room.voices += room.roster[row].report.score
    for row in range(room.talker_count):
        entry, heard = room.roster[row], room.roster[row].report.score
        entry.silent_s = 0.0 if heard > AUDIBLE else entry.silent_s + dt
        hangover_s = _HANGOVER_S + _MASKED_S * min(room.voices - heard, 1.0)
        entry.report.speaking = entry.silent_s < hangover_s


@subroutine
def call_roll(room: Record, dt: float) -> None:
    """Name the talkers who have proved real, and drop those who are gone."""
    dt = min(dt, 0.05)  # A gap in the audio is no evidence.
    if room.voices < _FIRST_BAR:
        murmur = min(room.bumps[0].mass, _FIRST_BAR) if room.bump_count else 1e-12
        room.quiet_s = min(room.quiet_s + dt, _MURMUR_MEMORY_S)
        room.murmur += dt / room.quiet_s * (murmur - room.murmur)
    bar, proof_s = _FIRST_BAR, _PROOF_S + _MURMUR_PROOF_S * room.murmur
    for row in range(room.talker_count):
        if room.roster[row].report.id != NOBODY:
            bar, proof_s = _BAR, _PROOF_S
    sharpness = _SHARP * _SHARP / (_SHARP * _SHARP + room.blur * room.blur)

    for row in range(room.talker_count - 1, -1, -1):
        entry, heard = room.roster[row], room.roster[row].report.score
        rubbed_off = _MACHINE_BAR * min(entry.idle, 0.5) * min(room.voices - heard, 1.0)
        entry.evidence += (heard - bar - rubbed_off) * sharpness * dt
        unnamed = entry.report.id == NOBODY
        disproved = unnamed and (entry.evidence < _DISPROOF_S or room.blur > 2 * _SHARP)
        if disproved or entry.silent_s > room.timeout_s or _join_elder(room, row):
            _remove(room, row)
        elif unnamed and entry.evidence >= proof_s:
            entry.report.id = room.next_id
            room.next_id += 1


@subroutine
def _join_elder(room: Record, row: int) -> bool:
    """If a talker turns out to stand where an older one does, hand that one's id on to them."""
    entry = room.roster[row]
    if entry.walking > _STANDSTILL or entry.silent_s > 0:
        return False
    for older in range(row):
        elder = room.roster[older]
        apart = abs(wrapped(entry.report.azimuth - elder.report.azimuth))
        if elder.report.side_open and entry.report.side_open:
            apart = min(apart, abs(wrapped(entry.report.azimuth - elder.report.mirror)))
        near = apart < max(_SAME_PLACE, _SAME_SIGMAS * min(entry.report.sigma, elder.report.sigma))
        no_less_sure = elder.report.side_open or not entry.report.side_open
        if near and no_less_sure and elder.walking < _STANDSTILL and elder.report.id != NOBODY:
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
    assign(room.roster[row], room.roster[source])
    for each in range(room.particle_count):
        particle = room.particles[each]
        assign(particle.tracks[row], particle.tracks[source])
        particle.anchor = row if particle.anchor == source else particle.anchor
