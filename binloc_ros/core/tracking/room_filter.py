"""The default tracker: a Rao-Blackwellised particle filter over the head and every talker.

Particles sample how the neck moved (`neck_motion`). Given that, each talker is a small bank of
Kalman filters (`places`) that observes its share (`sharing`) of the posterior's bumps (`bumps`).
Births and deaths are common to all particles (`roster`), and so is the report
(`summary`).
"""

import math

import numpy as np

from binloc_ros.core.kernels import Record, kernel, subroutine
from binloc_ros.core.tracking.bumps import find_bumps
from binloc_ros.core.tracking.kalman import wrapped
from binloc_ros.core.tracking.neck_motion import SCRATCH, know_neck, sample_necks
from binloc_ros.core.tracking.places import move, seat_spreads, stay_seated
from binloc_ros.core.tracking.records import MAX_TALKERS, NOBODY, ROOM
from binloc_ros.core.tracking.roster import call_roll, listen, welcome
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.sharing import share_out
from binloc_ros.core.tracking.step import Pose, Step
from binloc_ros.core.tracking.summary import describe
from binloc_ros.core.tracking.talkers import Talker, TrackState

_BLUR_S = 0.07
"""How long a model goes on hearing the direction that a talker had before a turn."""
_JITTER = math.radians(1.5)
_SLACK = 1.2
"""Jitter is this many standard deviations of the neck's angle, and `_JITTER` besides."""
_FIRST_MURMUR = 0.2, 0.08
"""A room counts as having murmured so much for so many seconds, until it has been heard."""


class RoomFilter:
    """Needs to know neither how many talk, nor where, nor exactly where the head points."""

    def __init__(self, settings: TrackerSettings) -> None:
        self._rng = np.random.default_rng(settings.seed)
        self._room, self._scratch = np.zeros(1, ROOM), np.zeros(1, SCRATCH)
        self._reports = self._room["roster"]["report"][0]
        self._sources = (False, False)

        room, seats = self._room[0], len(settings.seats_deg)
        room["talker_count"], room["seated"] = seats, seats > 0
        room["seats"]["angle"][:seats] = angles = np.radians(settings.seats_deg)
        room["seats"]["variance"][:seats] = seat_spreads(angles) ** 2
        room["murmur"], room["quiet_s"] = _FIRST_MURMUR
        room["roster"]["silent_s"] = settings.timeout_s
        self._reports["id"] = np.arange(MAX_TALKERS)
        self.configure(settings)

    def configure(self, settings: TrackerSettings) -> None:
        """Take over the live settings."""
        self._room["timeout_s"] = settings.timeout_s

    def forget(self) -> None:
        """Drop every talker who has no seat."""
        if not self._room[0]["seated"]:
            self._room["talker_count"] = 0

    def step(self, heard: Step, pose: Pose) -> TrackState:
        """Take in the next few frames. Who has the floor is left open."""
        if pose.sources != self._sources:
            self._change_frame(pose)
        find_bumps(self._room, heard.probability, heard.count * 0 if pose.muted else heard.count)
        exact = pose.precision == math.inf
        if not exact:
            draw = self._rng.random()
            sample_necks(self._room, self._scratch, pose.dt, pose.neck, pose.precision, draw)
        yaw, count = _step(self._room, pose.dt, pose.base, pose.neck, exact)
        talkers = [Talker(*row) for row in self._reports[:count].tolist() if row[0] != NOBODY]
        return TrackState(pose.stamp_ns, yaw, None, tuple(talkers))

    def _change_frame(self, pose: Pose) -> None:
        """The first reading of the neck or the base moves the frame. The head has not turned."""
        room, particles = self._room[0], self._room[0]["particles"]
        shift = pose.base - room["base"]
        room["base"] = pose.base
        if pose.sources[0] and not self._sources[0] and not room["seated"]:
            shift += pose.neck
            room["particle_count"] = 0
        room["steady_yaw"] += shift
        if not room["seated"]:
            particles["tracks"]["places"]["angle"] += shift
        self._sources = pose.sources


@kernel
def _step(rooms: np.ndarray, dt: float, base: float, neck: float, exact: bool) -> tuple[float, int]:
    """Predict, observe and sum up. Returns the head's yaw and the roster's size."""
    room = rooms[0]
    if exact:
        know_neck(room, neck, dt)
    _follow_head(room, base, dt)
    for index in range(room.particle_count):
        particle = room.particles[index]
        for row in range(room.talker_count):
            if room.seated:
                stay_seated(particle.tracks[row], room.seats[row], dt)
            else:
                move(particle.tracks[row], dt, room.yaw, room.turned)
        share_out(room, particle, dt)
    if not room.seated:
        welcome(room)
    for row in range(room.talker_count):
        describe(room, row)
    listen(room, dt)
    if not room.seated:
        call_roll(room, dt)
    return room.yaw, room.talker_count


@subroutine
def _follow_head(room: Record, base: float, dt: float) -> None:
    """Update the head's mean yaw, and how far it has turned."""
    room.base_rate, room.base = wrapped(base - room.base) / dt, base
    origin, offset = room.particles[0].neck.angle, 0.0
    for index in range(room.particle_count):
        neck = room.particles[index].neck
        offset += neck.weight * wrapped(neck.angle - origin)
    room.yaw = wrapped(base + origin + offset)
    # Jitter must not add up to a turn, so the steady yaw is dragged along on a slack line.
    ahead = wrapped(room.yaw - room.steady_yaw)
    slack = _JITTER + _SLACK * math.sqrt(room.particles[0].neck.variance)
    room.turned = max(abs(ahead) - slack, 0.0)
    room.steady_yaw = wrapped(room.steady_yaw + math.copysign(room.turned, ahead))
    room.blur = room.blur * math.exp(-dt / _BLUR_S) + room.turned + 1e-12
