"""Who made which bump: the soft association of a step's bumps with one particle's talkers."""

import math

from binloc_ros.core.kernels import Record, subroutine
from binloc_ros.core.tracking.places import likelihood, observe
from binloc_ros.core.tracking.records import NOBODY

_ONSET = 0.16
"""How likely a silent talker is to be heard in the next step, against one who is speaking."""
_PRESENCE_S = 0.3
_STRANGER = 0.085
"""On the same scale, the density of bumps that no known talker made; and that among seats."""
_SEATED_STRANGER = 0.017
_UNPROVEN = 0.5
"""A talker who has no id yet lays this much weaker a claim to a bump."""
_UNPROVEN_SMEAR = math.radians(3.0)
"""It halves with this much doubt from a turn, which may have displaced a known talker's bump."""
_SURE = 0.9
"""The most that a talker believes of one bump. One that is contested counts down to half that."""
_LAG_S = 0.02
"""How long before a step's stamp the head was where its bumps were heard from."""
_BLUR_SHARE = 0.6
"""The doubt about that direction, as a share of the blur."""


@subroutine
def hearing_yaw(room: Record, neck: Record) -> float:
    """Where the nose pointed when the sound of this step's bumps came in."""
    return room.base + neck.angle - _LAG_S * (room.base_rate + neck.rate)


@subroutine
def share_out(room: Record, particle: Record, dt: float) -> None:
    """Share each bump among the talkers who could have made it, and let them observe it."""
    yaw, smear = hearing_yaw(room, particle.neck), _BLUR_SHARE * room.blur
    doubt = particle.neck.variance + smear * smear
    unproven = _UNPROVEN / (1 + smear * smear / (_UNPROVEN_SMEAR * _UNPROVEN_SMEAR))
    stranger = _SEATED_STRANGER if room.seated else _STRANGER
    for row in range(room.talker_count):
        particle.tracks[row].heard = 0.0
    for index in range(room.bump_count):
        bump, claims = room.bumps[index], stranger
        for row in range(room.talker_count):
            track = particle.tracks[row]
            track.claim = (_ONSET + track.presence) * (1.001 - track.heard)
            track.claim *= likelihood(track, bump, yaw, doubt)
            track.claim *= unproven if room.roster[row].report.id == NOBODY else 1.0
            claims += track.claim
        bump.unexplained += particle.neck.weight * min(bump.mass, 1.0) * stranger / claims
        for row in range(room.talker_count):
            track = particle.tracks[row]
            won = track.claim / claims
            share = min(bump.mass * won, 1 - track.heard)
            if share > 0.01:
                track.heard += share
                observe(track, bump, yaw, doubt, _SURE * share * (1 + won) / 2)
    for row in range(room.talker_count):
        track = particle.tracks[row]
        track.presence = max(track.heard, 1e-12, track.presence * (1 - dt / _PRESENCE_S))
