"""The default tracker: a Rao-Blackwellised particle filter over the head and every talker.

Particles sample how the head moved (`head_motion`). Given that, each talker is a small bank of
Kalman filters (`places`), which observes the bumps of the posterior (`bumps`). Births, deaths and
the floor are common to all particles (`roster`).
"""

import math

import numpy as np

from binloc_ros.core.frames import Frames
from binloc_ros.core.kernels import kernel
from binloc_ros.core.tracking.body import Pose
from binloc_ros.core.tracking.bumps import BUMP, MAX_BUMPS, find_bumps
from binloc_ros.core.tracking.head_motion import (
    HEAD,
    LAG_S,
    ONSET,
    PARTICLES,
    STRANGER,
    sample_heads,
)
from binloc_ros.core.tracking.kalman import Record, place_at, wrapped
from binloc_ros.core.tracking.places import (
    PLACE,
    VOICE,
    likelihood,
    move,
    observe,
    start,
    stay_seated,
)
from binloc_ros.core.tracking.roster import ENTRY, NOBODY, REPORT, describe, listen, pass_floor
from binloc_ros.core.tracking.settings import MAX_TALKERS, TrackerSettings
from binloc_ros.core.tracking.talkers import Talker, TrackState

_ROOM = np.dtype(
    [(name, "i8") for name in ("particles", "talkers", "next_id", "current")]
    + [(name, "f8") for name in ("yaw", "base", "speed", "blur", "timeout_s", "pause_s")]
)

_BLUR_S = 0.08
"""How long a model goes on hearing the direction that a talker had before a turn."""
_BLUR_SHARE = 0.6
_SHARP = math.radians(5.0)
"""No talker is born while the blur is more than this."""
_PRESENCE_S = 0.4
_UNPROVEN = 0.3
"""A talker without an id yet lays this much weaker a claim to a bump."""
_BIRTH_MASS = 0.35
_SURE = 0.9
_SAME_PLACE = math.radians(7.0)


class RoomFilter:
    """Needs to know neither how many talk, nor where, nor exactly where the head points."""

    def __init__(self, settings: TrackerSettings) -> None:
        self._rng = np.random.default_rng(settings.seed)
        self._seats = np.radians(np.array(settings.seats_deg, float))
        self._room = np.zeros(1, _ROOM)
        self._heads = np.zeros(PARTICLES, HEAD)
        self._places = np.zeros((PARTICLES, MAX_TALKERS, 2, 2), PLACE)
        self._voices = np.zeros((PARTICLES, MAX_TALKERS), VOICE)
        self._roster = np.zeros(MAX_TALKERS, ENTRY)
        self._reports = np.zeros(MAX_TALKERS, REPORT)
        self._bumps = np.zeros(MAX_BUMPS, BUMP)

        seats = len(self._seats)
        self._room[["talkers", "current", "timeout_s", "pause_s"]] = (
            (seats, 0, 1e18, 1e18) if seats else (0, NOBODY, settings.timeout_s, settings.pause_s)
        )
        self._roster["id"], self._roster["silent_s"] = np.arange(MAX_TALKERS), 1e3
        self._places["angle"][:, :seats, 0, 0] = self._seats
        self._places["variance"] = _SAME_PLACE**2 / 4

    def step(self, frames: Frames, pose: Pose) -> TrackState:
        """Take in the next few frames."""
        heard = 0 if pose.muted else find_bumps(frames.probability, frames.count, self._bumps)
        state = self._room, self._heads, self._places, self._voices
        if pose.precision != math.inf:
            _sample(
                *state, self._bumps, heard, pose.dt, pose.base, pose.neck, pose.precision,
                self._rng.random(),
            )  # fmt: skip
        yaw, current, named = _step(
            *state, self._roster, self._reports, self._seats, self._bumps, heard,
            pose.dt, pose.base, pose.neck, pose.precision == math.inf,
        )  # fmt: skip
        talkers = tuple(map(Talker._make, self._reports[:named].tolist())) if named else ()
        return TrackState(pose.stamp_ns, yaw, None if current == NOBODY else current, talkers)

    def rotate(self, angle: float) -> None:
        """The fixed frame turns out to lie this far to the right of where it was assumed."""
        if not len(self._seats):
            self._places["angle"] += angle
        self._room["yaw"] += angle


@kernel
def _sample(
    rooms: np.ndarray,
    heads: np.ndarray,
    places: np.ndarray,
    voices: np.ndarray,
    bumps: np.ndarray,
    heard: int,
    dt: float,
    base: float,
    reading: float,
    precision: float,
    draw: float,
) -> None:
    """Draw the next generation of particles, when the neck's angle is not known exactly."""
    room = rooms[0]
    if room.particles == 0:
        place_at(heads[0], 1.0, reading, 1.0 if precision > 0 else _SHARP**2)
    if room.particles < PARTICLES:
        room.particles = PARTICLES
        for particle in range(1, PARTICLES):
            heads[particle].weight = 0.0
    if not heard:
        bumps[0].mass, bumps[0].variance = 0.0, 1.0

    old_places = np.empty((PARTICLES, room.talkers, 2, 2), PLACE)
    old_voices = np.empty((PARTICLES, room.talkers), VOICE)
    for particle in range(PARTICLES):
        for row in range(room.talkers):
            _copy(places, voices, particle, row, old_places, old_voices, particle, row)
    parents = np.empty(PARTICLES, np.int64)
    sample_heads(
        heads, old_places, old_voices, bumps[0], base, dt, reading, precision, draw, parents
    )
    for particle in range(PARTICLES):
        for row in range(room.talkers):
            _copy(old_places, old_voices, parents[particle], row, places, voices, particle, row)


@kernel
def _step(
    rooms: np.ndarray,
    all_heads: np.ndarray,
    places: np.ndarray,
    voices: np.ndarray,
    roster: np.ndarray,
    reports: np.ndarray,
    seats: np.ndarray,
    bumps: np.ndarray,
    heard: int,
    dt: float,
    base: float,
    neck: float,
    exact: bool,
) -> tuple[float, int, int]:
    """Move and observe the talkers; return the head's yaw, the current id and how many report."""
    room = rooms[0]
    if exact:
        _know_head(room, all_heads, places, voices, neck, dt)
    heads = all_heads[: room.particles]
    turned, base_rate = _follow_head(room, heads, base, dt)

    unexplained = np.zeros(heard)
    for row in range(room.talkers):
        roster[row].heard = 0.0
    for particle in range(len(heads)):
        head = heads[particle]
        yaw = base + head.angle - LAG_S * (head.rate + base_rate)
        for row in range(room.talkers):
            if len(seats):
                stay_seated(places[particle, row], seats[row], dt)
            else:
                move(places[particle, row], voices[particle, row], dt, yaw, turned)
        _share_out(
            bumps[:heard], roster[: room.talkers], places[particle], voices[particle], yaw,
            head.variance + (_BLUR_SHARE * room.blur) ** 2, head.weight, unexplained,
        )  # fmt: skip
        for row in range(room.talkers):
            voice = voices[particle, row]
            voice.presence = max(voice.heard, voice.presence * (1 - min(dt / _PRESENCE_S, 1.0)))
            roster[row].heard += head.weight * voice.heard

    if not len(seats) and room.blur < _SHARP:
        for index in range(heard):
            if unexplained[index] > _BIRTH_MASS:
                _bear(room, heads, places, voices, roster, bumps[index], unexplained[index], base)
    named = _call_roll(room, heads, places, voices, roster, reports, dt, len(seats) > 0)
    room.current = pass_floor(roster[: room.talkers], room.current, dt, room.pause_s)
    return room.yaw, room.current, named


@kernel
def _know_head(
    room: Record, heads: np.ndarray, places: np.ndarray, voices: np.ndarray, neck: float, dt: float
) -> None:
    """With an exact reading all particles would be alike, so only the best is kept."""
    best = 0
    for particle in range(room.particles):
        if heads[particle].weight > heads[best].weight:
            best = particle
    for row in range(room.talkers if best else 0):
        _copy(places, voices, best, row, places, voices, 0, row)
    rate = wrapped(neck - heads[best].angle) / dt if room.particles == 1 else 0.0
    place_at(heads[0], 1.0, neck, 0.0)
    heads[0].rate, room.particles = rate, 1


@kernel
def _follow_head(room: Record, heads: np.ndarray, base: float, dt: float) -> tuple[float, float]:
    """Update the mean yaw and the blur; return how far the head turned, and the base's speed."""
    base_rate = wrapped(base - room.base) / dt
    offset, rate = 0.0, base_rate
    for head in heads:
        offset += head.weight * wrapped(head.angle - heads[0].angle)
        rate += head.weight * head.rate
    room.yaw, room.base = wrapped(base + heads[0].angle + offset), base
    turned = abs(rate) * dt
    room.blur = room.blur * math.exp(-dt / _BLUR_S) + turned
    return turned, base_rate


@kernel
def _share_out(
    bumps: np.ndarray,
    roster: np.ndarray,
    places: np.ndarray,
    voices: np.ndarray,
    yaw: float,
    doubt: float,
    weight: float,
    unexplained: np.ndarray,
) -> None:
    """In one particle, share each bump among the talkers who could have made it."""
    claims = np.empty(len(roster))
    for row in range(len(roster)):
        voices[row].heard = 0.0
    for index in range(len(bumps)):
        bump, total = bumps[index], STRANGER
        for row in range(len(roster)):
            eagerness = (ONSET + voices[row].presence) * (1.001 - voices[row].heard)
            eagerness *= _UNPROVEN if roster[row].id == NOBODY else 1.0
            claims[row] = eagerness * likelihood(places[row], bump, yaw, doubt)
            total += claims[row]
        unexplained[index] += weight * min(bump.mass, 1.0) * STRANGER / total
        for row in range(len(roster)):
            share = min(bump.mass * claims[row] / total, 1 - voices[row].heard)
            if share > 0.01:
                voices[row].heard += share
                observe(places[row], voices[row], bump, yaw, doubt, _SURE * share)


@kernel
def _bear(
    room: Record,
    heads: np.ndarray,
    places: np.ndarray,
    voices: np.ndarray,
    roster: np.ndarray,
    bump: Record,
    mass: float,
    base: float,
) -> None:
    """Start a talker in every particle. In a full room, the longest silent one makes way."""
    if room.talkers == MAX_TALKERS:
        quietest = 0
        for row in range(MAX_TALKERS):
            if roster[row].silent_s > roster[quietest].silent_s:
                quietest = row
        _remove(room, places, voices, roster, quietest)
    row = room.talkers
    room.talkers += 1
    entry = roster[row]
    entry.id, entry.heard = NOBODY, mass
    entry.evidence = entry.silent_s = entry.habit = entry.lead = 0.0
    for particle in range(len(heads)):
        head, voice = heads[particle], voices[particle, row]
        start(places[particle, row], bump, base + head.angle, head.variance)
        voice.presence, voice.cue, voice.cue_steps = mass, 0.0, 0.0


@kernel
def _call_roll(
    room: Record,
    heads: np.ndarray,
    places: np.ndarray,
    voices: np.ndarray,
    roster: np.ndarray,
    reports: np.ndarray,
    dt: float,
    seated: bool,
) -> int:
    """Name the talkers who have proved real, drop those who are gone, and report the rest."""
    row = named = 0
    while row < room.talkers:
        entry, report = roster[row], reports[named]
        proved = listen(entry, dt)
        gone = entry.silent_s > room.timeout_s or (entry.id == NOBODY and entry.evidence < -0.02)
        if proved or entry.id != NOBODY:
            describe(report, entry, row, heads, places, room.yaw)
            for elder in reports[: 0 if seated or entry.walking > 0.2 else named]:
                gone |= abs(wrapped(report.azimuth - elder.azimuth)) < _SAME_PLACE and (
                    elder.speaking
                    and report.speaking
                    and not elder.side_open
                    and not report.side_open
                )
        if gone:
            _remove(room, places, voices, roster, row)
            continue
        if proved:
            entry.id = report.id = room.next_id
            room.next_id += 1
        named += entry.id != NOBODY
        row += 1
    return named


@kernel
def _remove(
    room: Record, places: np.ndarray, voices: np.ndarray, roster: np.ndarray, gone: int
) -> None:
    room.talkers -= 1
    for row in range(gone, room.talkers):
        roster[row] = roster[row + 1]
        for particle in range(room.particles):
            _copy(places, voices, particle, row + 1, places, voices, particle, row)


@kernel
def _copy(
    places: np.ndarray,
    voices: np.ndarray,
    particle: int,
    row: int,
    to_places: np.ndarray,
    to_voices: np.ndarray,
    to_particle: int,
    to_row: int,
) -> None:
    to_voices[to_particle, to_row] = voices[particle, row]
    for side in range(2):
        for gait in range(2):
            to_places[to_particle, to_row, side, gait] = places[particle, row, side, gait]
