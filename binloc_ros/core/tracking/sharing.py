"""Who made which bump: the soft association of a step's bumps with one particle's talkers."""

from binloc_ros.core.tracking.places import likelihood, observe
from binloc_ros.core.tracking.records import NOBODY, Record, subroutine

_ONSET = 0.1
"""How likely a silent talker is to be heard in the next step, against one who is speaking."""
_PRESENCE_S = 0.4
_STRANGER = 0.076
"""On the same scale, the density of bumps that no known talker made; and that among seats."""
_SEATED_STRANGER = 0.02
_UNPROVEN = 0.3
"""A talker who has no id yet lays this much weaker a claim to a bump."""
_SURE = 0.9
"""The most that a talker believes of one bump. One that is contested counts down to half that."""
_LAG_S = 0.03
"""How long before a step's stamp the head was where its bumps were heard from."""
_BLUR_SHARE = 0.4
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
    stranger = _SEATED_STRANGER if room.seated else _STRANGER
    for row in range(room.talker_count):
        particle.tracks[row].heard = 0.0
    for index in range(room.bump_count):
        bump, claims = room.bumps[index], stranger
        for row in range(room.talker_count):
            track = particle.tracks[row]
            track.claim = (_ONSET + track.presence) * (1.001 - track.heard)
            track.claim *= likelihood(track, bump, yaw, doubt)
            track.claim *= _UNPROVEN if room.roster[row].report.id == NOBODY else 1.0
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
