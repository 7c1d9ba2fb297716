"""The particles: each samples how the neck moved, and whom the head heard.

A neck rests, turns, or is suddenly somewhere else. Given that, and given which talker made the
highest peak, its angle and speed are Gaussian. Every particle's every continuation is weighed
before any is drawn, in strata, so a few dozen particles are enough. With exact readings, one is.
"""

import math

from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import subroutine
from binloc_ros.core.tracking.hypotheses import likeliest
from binloc_ros.core.tracking.kalman import wrapped
from binloc_ros.core.tracking.neck import Neck, correct_neck, load, move_neck, store
from binloc_ros.core.tracking.observation import innovate, likelihood, peak_at
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.resampling import systematic
from binloc_ros.core.tracking.settings import MAX_TALKERS
from binloc_ros.core.tracking.state import (
    FREE,
    JUMPING,
    MOST_PARTICLES,
    MOTIONS,
    NOBODY,
    RESTING,
    STRATA,
    Input,
    Particles,
    State,
    View,
)

_LONGEST_SHOT = 1e-9
_SPARE = 8
"""So many particles are shared out by weight, beyond one for each stratum."""
_UNREAD_START = math.radians(5.0)
"""With no reading to go by, the neck is taken to start within about this of zero."""


@subroutine
def count(particles: Particles) -> int:
    """How many are in use."""
    used = 0
    while used < MOST_PARTICLES and particles.weight[used] > 0:
        used += 1
    return used


@subroutine
def view_of(neck: Neck, given: Input, blur: float) -> View:
    """Where the nose points, given the neck. `blur` adds to its standard deviation."""
    return View(given.base + neck.angle, given.base_rate + neck.rate, neck.variance + blur * blur)


@subroutine
def mean_neck(particles: Particles) -> Neck:
    """The moments of the mixture, as far as a view needs them."""
    origin, first, second, rate = load(particles.neck[0]).angle, 0.0, 0.0, 0.0
    for index in range(count(particles)):
        weight, neck = particles.weight[index], load(particles.neck[index])
        offset = wrapped(neck.angle - origin)
        first, rate = first + weight * offset, rate + weight * neck.rate
        second += weight * (offset * offset + neck.variance)
    return Neck(origin + first, rate, max(second - first * first, 0.0), 0.0, 0.0)


@subroutine
def know(particles: Particles, given: Input) -> None:
    """With an exact reading all particles would be alike."""
    used = count(particles)
    rate = wrapped(given.neck - load(particles.neck[0]).angle) / given.dt if used == 1 else 0.0
    for index in range(used):
        particles.weight[index] = 0.0
    particles.weight[0], particles.motion[0], particles.speaker[0] = 1.0, RESTING, NOBODY
    store(particles.neck[0], Neck(given.neck, rate, 0.0, 0.0, 0.0))


@subroutine
def propose(state: State, given: Input, model: Parameters, traits: Traits) -> None:
    """Weigh each particle's continuations, by its motion, the reading and the highest peak."""
    particles, proposals, tracks = state.particles, state.proposals, state.tracks
    if count(particles) == 0:
        spread = 1.0 if given.precision > 0 else _UNREAD_START
        particles.weight[0], particles.speaker[0] = 1.0, NOBODY
        store(particles.neck[0], Neck(given.neck, 0.0, spread * spread, 0.0, 0.0))
    parents, peak = count(particles), peak_at(state.peaks, 0)
    believed = model.trust * peak.mass
    unexplained = (1 - believed + (0.0 if given.is_seated else model.newcomer)) / 2
    unexplained = math.pow(unexplained, model.tempering)
    for stratum in range(STRATA):
        proposals.total[stratum] = 0.0
    for parent in range(parents):
        before, speaker = load(particles.neck[parent]), particles.speaker[parent]
        if speaker != NOBODY and tracks.id[speaker] == FREE:
            speaker = NOBODY
        for motion in range(MOTIONS):
            neck, chance = move_neck(before, particles.motion[parent], motion, given, model)
            store(proposals.neck[parent, motion], neck)
            view, weight = _lagged_view(neck, given, traits), particles.weight[parent] * chance
            for row in range(MAX_TALKERS + 1):
                if row != NOBODY and tracks.id[row] == FREE:
                    continue
                made, missed = 0.0, weight * unexplained if row == speaker else 0.0
                if row != NOBODY and believed > 0:
                    hypotheses = tracks.weight[row], tracks.mean[row], tracks.covariance[row]
                    density = believed * likelihood(*hypotheses, peak, view, model, traits)
                    made = weight * math.pow(density, model.tempering) if density > 0 else 0.0
                    if row != speaker and motion != JUMPING:
                        made *= model.switch + model.overlap * tracks.speaking[row]
                stratum = row * MOTIONS + motion
                proposals.weight[stratum, 2 * parent] = made
                proposals.weight[stratum, 2 * parent + 1] = missed
                proposals.total[stratum] += made + missed


@subroutine
def resample(state: State, given: Input, traits: Traits) -> None:
    """Draw a few children in each stratum that is still possible, so that no speaker is lost."""
    particles, proposals, tracks = state.particles, state.proposals, state.tracks
    parents, total, strata, child = count(particles), 0.0, 0, -1
    for stratum in range(STRATA):
        total += proposals.total[stratum]
    for stratum in range(STRATA):
        particles.weight[stratum] = 0.0
        strata += 1 if proposals.total[stratum] > _LONGEST_SHOT * total else 0
    for stratum in range(STRATA):
        chance = proposals.total[stratum] / total
        if proposals.total[stratum] <= _LONGEST_SHOT * total:
            continue
        row, motion = stratum // MOTIONS, stratum % MOTIONS
        drawn = proposals.drawn[: 1 + int(chance * min(_SPARE, MOST_PARTICLES - strata))]
        systematic(proposals.weight[stratum, : 2 * parents], given.draw, drawn)
        for index in range(len(drawn)):
            if index == 0 or drawn[index] != drawn[index - 1]:  # Twins would be alike.
                child += 1
                neck = load(proposals.neck[drawn[index] // 2, motion])
                if drawn[index] % 2 == 0:  # The speaker's peak tells where the head points.
                    best, view = likeliest(tracks.weight[row]), _lagged_view(neck, given, traits)
                    mean, covariance = tracks.mean[row, best], tracks.covariance[row, best]
                    found = innovate(mean, covariance, peak_at(state.peaks, 0), view, traits)
                    neck = correct_neck(neck, -found.slope, found.sine, found.variance)
                store(particles.neck[child], neck)
                particles.motion[child], particles.speaker[child] = motion, row
            particles.weight[child] += chance / len(drawn)


@subroutine
def _lagged_view(neck: Neck, given: Input, traits: Traits) -> View:
    """Doubt about the neck's speed is doubt about where it pointed a moment ago."""
    return view_of(neck, given, traits.lag_s * math.sqrt(max(neck.rate_variance, 0.0)))
