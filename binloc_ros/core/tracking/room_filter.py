"""The default tracker: a Rao-Blackwellised particle filter over the head and the talkers.

docs/tracking.md states its model, and `cycle.py` is one step of it. This is what surrounds that.
"""

import cmath
import math

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import typed_like
from binloc_ros.core.tracking.births import seat
from binloc_ros.core.tracking.cycle import cycle
from binloc_ros.core.tracking.estimate import Estimate
from binloc_ros.core.tracking.mirrors import OTHER_VOICE, to_mirror
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.settings import MAX_TALKERS, TrackerSettings
from binloc_ros.core.tracking.state import AZIMUTH, FREE, Input, empty_state
from binloc_ros.core.tracking.step import Pose, Step
from binloc_ros.core.tracking.talkers import SIDE_SURE, Position, Talker, TrackState, in_xy

_SAME_DIRECTION = math.radians(7.0)
"""Two sides that are nearer each other than this leave nothing open."""
_FASTEST_M_S, _LEAP_M = 5.0, 0.3
"""Odometry that goes further than this speed and this leap allow has been reset."""


class RoomFilter:
    """Needs to know neither how many talk, nor where, nor exactly where the head points."""

    def __init__(self, settings: TrackerSettings) -> None:
        self.state, self._model = empty_state(), Parameters()
        self._rng = np.random.default_rng(settings.seed)
        self._seats = np.radians(settings.seats_deg)
        self._estimates = np.zeros((MAX_TALKERS, len(Estimate._fields)))
        self._last, self._doubt = Pose(0, 0.0, 0.0, 0.0, 0.0), 0.0
        self._is_first = True
        self._voices: dict[int, int | None] = {}
        self.configure(settings)
        blank, given = Step.blank(), self.input_for(self._last._replace(dt=1.0), 0.0)
        arguments = blank.probability, blank.count, given, self._model, Traits(), self._estimates
        self._cycle = typed_like(cycle, self.state, *arguments)

    def configure(self, settings: TrackerSettings) -> None:
        """Take over the live settings."""
        self._timeout_s = float(settings.timeout_s)

    def forget(self) -> None:
        """Drop every talker who has no seat."""
        self.state.tracks.id[len(self._seats) :] = FREE

    def hear_voices(self, state: TrackState, traits: Traits) -> None:
        """Another voice from a settled place may be from its mirror image, so the side reopens."""
        before, self._voices, tracks = self._voices, {}, self.state.tracks
        for talker in state.talkers:
            last = before.get(talker.id)
            self._voices[talker.id] = voice = last if talker.voice is None else talker.voice
            if last not in (None, voice) and not (talker.side_open or len(self._seats)):
                to_mirror(
                    tracks, tracks.id.tolist().index(talker.id), OTHER_VOICE, state.head, traits
                )

    def step(self, heard: Step, pose: Pose) -> TrackState:
        """Take in the next few frames. Who has the floor is left open."""
        if self._is_first:
            self._is_first = False
            seat(self.state.tracks, self._seats, heard.traits)
        count = heard.count * 0 if pose.muted else heard.count
        if pose.sources != self._last.sources:
            self._change_frame(pose)
        given, estimates = self.input_for(pose, heard.doubt), self._estimates
        yaw, filled = self._cycle(
            self.state, heard.probability, count, given, self._model, heard.traits, estimates
        )
        talkers = [_talker(pose.position, *row) for row in sorted(estimates[:filled].tolist())]
        return TrackState(pose.stamp_ns, yaw, None, tuple(talkers))

    def input_for(self, pose: Pose, doubt: float) -> Input:
        """What has changed since the last pose."""
        last, last_doubt, self._last, self._doubt = self._last, self._doubt, pose, doubt
        driven, is_exact = pose.position - last.position, pose.precision == math.inf
        return Input(
            pose.dt,
            pose.base,
            math.remainder(pose.base - last.base, math.tau) / pose.dt,
            driven if abs(driven) < _LEAP_M + _FASTEST_M_S * pose.dt else 0j,
            pose.neck,
            -1.0 if is_exact else pose.precision,
            True in pose.sources,
            len(self._seats) > 0,
            doubt,
            last_doubt,
            self._timeout_s,
            0.0 if is_exact else self._rng.random(),
        )

    def _change_frame(self, pose: Pose) -> None:
        """The first reading of the neck or the base moves the frame. The head has not moved."""
        shift, is_seated = pose.base - self._last.base, len(self._seats) > 0
        if pose.sources[0] and not self._last.sources[0] and not is_seated:
            shift += pose.neck
            self.state.particles.weight[:] = 0
        if not is_seated:
            self.state.tracks.mean[..., AZIMUTH] += shift
        self._last = pose


def _talker(
    origin: complex,
    id: float,
    azimuth: float,
    sigma: float,
    speaking: float,
    score: float,
    mirror: float,
    chance: float,
    range_m: float,
    range_variance: float,
    covariance: float,
) -> Talker:
    """From the fields of an `Estimate`, for a head at `origin`."""
    is_open = chance < SIDE_SURE and abs(wrap(azimuth - mirror)) > _SAME_DIRECTION
    position = None
    if range_m:
        at = origin + cmath.rect(range_m, azimuth)
        spread = in_xy(azimuth, range_variance, (range_m * sigma) ** 2, range_m * covariance)
        position = Position(at.real, at.imag, range_m, spread)
    return Talker(
        int(id), azimuth, sigma, speaking > 0.5, score, is_open, mirror, chance, None, position
    )
