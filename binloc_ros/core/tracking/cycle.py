"""One step of the room filter, from the posteriors to the estimates."""

import math

import numpy as np

from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import kernel, subroutine
from binloc_ros.core.tracking import particles
from binloc_ros.core.tracking.associate import associate
from binloc_ros.core.tracking.births import confirm, initiate
from binloc_ros.core.tracking.deaths import is_gone, join_elder
from binloc_ros.core.tracking.estimate import estimate
from binloc_ros.core.tracking.kalman import wrapped
from binloc_ros.core.tracking.measure import are_finite, find_peaks, fold
from binloc_ros.core.tracking.mirrors import reopen, split
from binloc_ros.core.tracking.neck import load, store
from binloc_ros.core.tracking.observation import Peak, has_cue, peak_at
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.predict import predict
from binloc_ros.core.tracking.settings import MAX_TALKERS
from binloc_ros.core.tracking.state import FREE, MOST_PEAKS, NOBODY, TENTATIVE, Input, State, View
from binloc_ros.core.tracking.update import update_place, update_side, update_speaking

SLACK, TURNED, BLUR = range(3)
"""The rows of `Memory.turn`."""
_JITTER = math.radians(1.5)
_STRANGE_HEAD = 0.2
"""With more doubt about the head, how front and back sound on it is unknown."""
_LEAST_PAUSE_S = 0.1
_LEAST_SHARE = 0.02
_LONGEST_EVIDENCE_S = 0.05
"""A gap in the audio is no evidence."""


@kernel
def cycle(
    state: State,
    probability: np.ndarray,
    count: np.ndarray,
    given: Input,
    model: Parameters,
    traits: Traits,
    estimates: np.ndarray,
) -> tuple[float, int]:
    """Take in frames, and give the head's yaw and how many rows of `estimates` were filled."""
    memory, peaks, tracks = state.memory, state.peaks, state.tracks

    # Measure.
    if are_finite(probability, count):
        fold(memory, probability, count, memory.turn[TURNED], model, traits)
    find_peaks(memory, peaks, model, traits)
    for index in range(MOST_PEAKS if given.doubt > _STRANGE_HEAD else 0):
        peaks.cue[index] = 0.0

    # Sample how the neck moved, and predict the talkers.
    if given.precision < 0:
        particles.know(state.particles, given)
    else:
        particles.propose(state, given, model, traits)
        particles.resample(state, given, traits)
    neck = particles.mean_neck(state.particles)
    follow_turn(memory.turn, (given.base_rate + neck.rate) * given.dt, given.dt, model)
    blur = model.blur_share * memory.turn[BLUR]
    view = particles.view_of(neck, given, blur)
    # The neck's error lasts, so for a talker it weighs more than noise of its size would.
    view = View(view.yaw, view.rate, view.variance + (model.neck_steps - 1) * neck.variance)
    for row in range(MAX_TALKERS):
        if tracks.id[row] != FREE:
            predict(tracks, row, given, memory.turn[TURNED], model, traits)

    # Associate, under each particle.
    for index in range(MOST_PEAKS):
        for row in range(MAX_TALKERS + 1):
            peaks.share[index, row] = 0.0
    for index in range(particles.count(state.particles)):
        own_view = particles.view_of(load(state.particles.neck[index]), given, blur)
        weight, speaker = state.particles.weight[index], state.particles.speaker[index]
        associate(peaks, tracks, own_view, speaker, weight, given.is_seated, model, traits)

    # Update.
    heard = 0.0
    for index in range(MOST_PEAKS):
        heard += peaks.mass[index] - peaks.share[index, NOBODY]
    for row in range(MAX_TALKERS):
        if tracks.id[row] != FREE:
            _update(state, row, heard, view, given, model, traits)

    # Births and deaths.
    if not given.is_seated:
        _renew(state, heard, view, given, model, traits)

    filled = 0
    for row in range(MAX_TALKERS):
        if tracks.id[row] >= 0:
            store(estimates[filled], estimate(tracks, row, view.yaw, given.doubt, traits))
            filled += 1
    return wrapped(view.yaw), filled


@subroutine
def follow_turn(turn: np.ndarray, change: float, dt: float, model: Parameters) -> None:
    """Jitter must not add up to a turn, so a change of yaw first takes up some slack."""
    ahead = turn[SLACK] + change
    turn[SLACK] = min(max(ahead, -_JITTER), _JITTER)
    turn[TURNED] = abs(ahead - turn[SLACK])
    turn[BLUR] = turn[BLUR] * math.exp(-dt / model.blur_s) + turn[TURNED] + 1e-12


@subroutine
def _update(
    state: State,
    row: int,
    everybody: float,
    view: View,
    given: Input,
    model: Parameters,
    traits: Traits,
) -> None:
    peaks, tracks = state.peaks, state.tracks
    heard, before = 0.0, tracks.speaking[row]
    for index in range(MOST_PEAKS):
        heard += peaks.share[index, row]
    heard, others = min(heard, 1.0), everybody - heard
    speaking = update_speaking(before, heard, tracks.heard[row], others, given.dt, model)
    tracks.heard[row], tracks.speaking[row] = heard, speaking
    is_onset = speaking > 0.5 and tracks.silent_s[row] > _LEAST_PAUSE_S
    tracks.silent_s[row] = 0.0 if speaking > 0.5 else tracks.silent_s[row] + given.dt
    if not given.is_seated:
        reopen(tracks, row, is_onset, has_cue(peak_at(peaks, 0)), given.dt, view, traits)
    hypotheses = tracks.weight[row], tracks.mean[row], tracks.covariance[row]
    for index in range(MOST_PEAKS):
        if peaks.share[index, row] > _LEAST_SHARE:
            peak, share = peak_at(peaks, index), peaks.share[index, row]
            share *= model.sure * (1 + share / peak.mass) / 2  # Less, if it is contested.
            update_place(*hypotheses, peak, share, view, model, traits, tracks.work)
            update_side(*hypotheses, peak, share, view, model, traits, tracks.work)


@subroutine
def _renew(
    state: State, everybody: float, view: View, given: Input, model: Parameters, traits: Traits
) -> None:
    peaks, tracks = state.peaks, state.tracks
    blur = state.memory.turn[BLUR] / model.sharp
    duration_s = min(given.dt, _LONGEST_EVIDENCE_S) / (1 + blur * blur)
    for row in range(MAX_TALKERS):
        if tracks.id[row] == FREE:
            continue
        if is_gone(tracks, row, given.timeout_s, model):
            tracks.id[row] = FREE
            continue
        join_elder(tracks, row, model)
        if tracks.id[row] == TENTATIVE:
            clutter = 0.0
            for index in range(MOST_PEAKS):
                clutter += peaks.share[index, row] * min(peaks.clutter[index], 0.5)
            others = min(everybody - tracks.heard[row], 1.0)
            bar = model.bar + model.clutter_bar * clutter * others
            confirm(tracks, row, bar, duration_s, model)
        elif tracks.id[row] >= 0:
            split(tracks, row)
    for index in range(MOST_PEAKS):
        unclaimed, peak = peaks.share[index, NOBODY], peak_at(peaks, index)
        if unclaimed > model.least_birth and blur < 2:
            newborn = Peak(unclaimed, peak.sine, peak.variance, peak.cue)
            initiate(tracks, newborn, view, given.doubt, model, traits)
