"""Where one talker is, given one history of the head: the part that needs no sampling.

A track's four places are Kalman filters for a direction and for its mirror image, each standing
or walking, with weights that sum to 1. While the head is still, the two sides predict the same
sound. Any rotation pulls their predictions apart, and the wrong one loses its weight.
"""

import math

import numpy as np

from binloc_ros.core.angles import wrap
from binloc_ros.core.kernels import Record, assign, subroutine
from binloc_ros.core.tracking.kalman import absorb, correct, gaussian, place_at, predict, wrapped
from binloc_ros.core.tracking.records import STANDING, WALKING

# How talkers move. Spreads are those that build up in a second.
_SWAY = math.radians(1.0)
_SILENT_SWAY = math.radians(0.5)
_BORN_WALKING = 0.1
_STARTS_PER_S = 0.0077
_STOPS_PER_S = 0.25
_PACE = math.radians(22.0)
_PACE_CHANGE = math.radians(6.5)
_LOST = math.radians(25.0)
"""A silent walker whose place is this uncertain is taken to have stopped."""
_SEAT_MEMORY_S = 40.0
_EAR_AXIS = math.radians(72.0)
_COAST = math.radians(15.0)
"""Extra noise for a walker on the ear axis, where a step hardly changes the sound."""
_TURNS_BACK = 0.25
"""The chance that a walker who reaches the ear axis does not cross it."""

# No head is quite the model's, so it errs in the same way until it has a new view of a talker.
_NEW_VIEW = math.radians(40.0)
_BIAS = math.radians(2.0)
_BIAS_ASIDE = math.radians(6.0)
_REBIAS = 0.3
"""A new view restores the variance of a place to this share of the variance of the bias."""

# The cue is the model's own opinion of front against back, as log odds.
_CUE_GAIN = 2.0
_CUE_LIMIT = 2.5
"""Low enough that the cue from one view never settles a side."""
_CUE_STEPS = 40.0
_CUE_TRUST = 0.8
"""How much it counts when talkers compete for a bump."""
_DISSENT_STEPS = 10.0
_SETTLED = 0.01
_TOLD_APART = math.radians(12.0)


def seat_spreads(seats: np.ndarray) -> np.ndarray:
    """How far from each seat its talker may be heard: the further, the more room there is."""
    gaps = np.abs(wrap(seats[:, None] - seats)) + np.pi * np.eye(len(seats))
    return np.minimum(gaps.min(0, initial=np.pi) / 8, np.radians(12.0))


@subroutine
def lateral_of(angle: float, yaw: float) -> tuple[float, float]:
    """A direction's angle from the median plane, and 1 if it is in front or -1 if behind."""
    relative = wrapped(angle - yaw)
    if abs(relative) <= math.pi / 2:
        return relative, 1.0
    return math.copysign(math.pi, relative) - relative, -1.0


@subroutine
def bias_variance(angle: float, yaw: float) -> float:
    """Of the error that stays however long one listens."""
    aside = lateral_of(angle, yaw)[0] / (math.pi / 2)
    sigma = _BIAS + _BIAS_ASIDE * aside * aside
    return sigma * sigma


@subroutine
def likeliest(track: Record) -> int:
    """The index of the likelier gait on the likelier side."""
    places = track.places
    side = 0 if places[STANDING].weight + places[WALKING].weight >= 0.5 else 2
    return side + (WALKING if places[side + WALKING].weight > places[side].weight else STANDING)


@subroutine
def start(track: Record, bump: Record, yaw: float, doubt: float) -> None:
    """A new talker, at both directions that could have made a bump."""
    for index in range(4):
        angle = wrapped(yaw + (bump.lateral if index < 2 else math.pi - bump.lateral))
        weight = _BORN_WALKING if index % 2 == WALKING else 1 - _BORN_WALKING
        place_at(track.places[index], weight / 2, angle, 2 * bump.variance + doubt)
        track.places[index].rate_variance = _PACE * _PACE
    track.heard = track.presence = bump.unexplained
    track.cue = track.cue_steps = track.dissent = track.heading = 0.0


@subroutine
def move(track: Record, dt: float, yaw: float, turned: float) -> None:
    """Let `dt` seconds pass, in which the head `turned` so far."""
    sway = (_SILENT_SWAY * _SILENT_SWAY + track.presence * _SWAY * _SWAY) * dt
    for side in (0, 2):
        standing, walking = track.places[side + STANDING], track.places[side + WALKING]
        if standing.weight + walking.weight == 0:
            continue
        # Only a speaking talker sets off: after a silence, speech from elsewhere is somebody else.
        standing.rate_variance = _PACE * _PACE
        absorb(walking, standing, standing.weight * min(_STARTS_PER_S * dt * track.presence, 0.5))
        stopping = min(_STOPS_PER_S * dt, 0.5)
        absorb(
            standing,
            walking,
            walking.weight * (stopping if walking.variance < _LOST * _LOST else 1),
        )
        predict(walking, dt, 1.0, _PACE_CHANGE * _PACE_CHANGE * dt)
        new_bias = max(_REBIAS * bias_variance(standing.angle, yaw) - standing.variance, 0.0)
        variance = standing.variance + sway + new_bias * min(turned / _NEW_VIEW, 1.0)
        place_at(standing, standing.weight, standing.angle, variance)
    walked = abs(track.places[likeliest(track)].rate) * dt
    same_view = max(0.0, 1 - (turned + walked) / _NEW_VIEW)
    track.cue *= same_view
    track.cue_steps *= same_view
    track.dissent *= max(0.0, 1 - turned / _TOLD_APART)


@subroutine
def stay_seated(track: Record, seat: Record, dt: float) -> None:
    """Let `dt` seconds pass for a talker who keeps near a known seat."""
    place = track.places[STANDING]
    kept = math.exp(-dt / _SEAT_MEMORY_S) * place.weight
    variance = place.variance * kept * kept + seat.variance * (1 - kept * kept)
    place_at(place, 1.0, wrapped(seat.angle + kept * wrapped(place.angle - seat.angle)), variance)


@subroutine
def fit(place: Record, bump: Record, yaw: float, doubt: float) -> tuple[float, float, float]:
    """A place's weight times the density of a bump, how far off it is, and which way it faces.

    `doubt` is the variance of the head's `yaw`.
    """
    if place.weight == 0:
        return 0.0, 0.0, 1.0
    lateral, facing = lateral_of(place.angle, yaw)
    error = bump.lateral - lateral
    density = gaussian(error, place.variance + bump.variance + doubt)
    return place.weight * density, facing * error, facing


@subroutine
def likelihood(track: Record, bump: Record, yaw: float, doubt: float) -> float:
    """The density of a bump, if this talker made it."""
    total = 0.0
    for index in range(4):
        density, _, facing = fit(track.places[index], bump, yaw, doubt)
        total += density * (1 + _CUE_TRUST * facing * (2 * bump.front - 1))
    return total


@subroutine
def observe(track: Record, bump: Record, yaw: float, doubt: float, share: float) -> None:
    """Take in a bump that this talker made with probability `share`."""
    news, expected = _cue_news(track, bump, yaw, share), 1e-30
    for index in range(4):
        expected += fit(track.places[index], bump, yaw, doubt)[0]
    for index in range(4):
        place = track.places[index]
        if place.weight > 0:
            density, error, facing = fit(place, bump, yaw, doubt)
            if_heard = share * density / expected
            weight = if_heard + (1 - share) * place.weight + 1e-12
            coast = _COAST * _on_axis(place.angle, yaw) if index % 2 == WALKING else 0.0
            correct(place, error, bump.variance + doubt + coast * coast, if_heard / weight)
            place.weight = weight * math.exp(0.5 * facing * news)
    _weigh_sides(track, yaw)


@subroutine
def _on_axis(angle: float, yaw: float) -> float:
    """1 on the ear axis, falling to a tenth at 30 degrees from it."""
    return math.pow(abs(math.sin(angle - yaw)), 16.0)


@subroutine
def _cue_news(track: Record, bump: Record, yaw: float, share: float) -> float:
    """By how much a bump changes the mean cue, which counts once per view however long it lasts."""
    odds = math.log((bump.front + 0.02) / (1.02 - bump.front))
    against = -odds * lateral_of(track.places[likeliest(track)].angle, yaw)[1]
    track.dissent += share * (against - track.dissent) / _DISSENT_STEPS
    track.cue_steps = min(track.cue_steps + share, _CUE_STEPS)
    cue = track.cue + share * (_CUE_GAIN * odds - track.cue) / (track.cue_steps + 1)
    news = min(max(cue, -_CUE_LIMIT), _CUE_LIMIT) - track.cue
    track.cue += news
    return news


@subroutine
def _weigh_sides(track: Record, yaw: float) -> None:
    """Normalise, and drop a side that a turn has refuted. A walker always keeps both."""
    places = track.places
    total = places[0].weight + places[1].weight + places[2].weight + places[3].weight
    for index in range(4):
        places[index].weight /= total
    best = likeliest(track)
    winner, loser = (0, 2) if best < 2 else (2, 0)
    chance = lost = places[loser + STANDING].weight + places[loser + WALKING].weight
    won, lateral = 1 - lost, lateral_of(places[best].angle, yaw)[0]
    crossing = abs(lateral) > _EAR_AXIS
    if not crossing:
        track.heading = places[winner + WALKING].rate
    if best % 2 == WALKING and (crossing or lost < _SETTLED):
        for gait in range(2):
            image = places[loser + gait]
            assign(image, places[winner + gait])
            image.angle, image.rate = wrapped(2 * yaw + math.pi - image.angle), -image.rate
        onward = places[best].rate * track.heading >= 0
        lost, chance = won, (_TURNS_BACK if onward else 1 - _TURNS_BACK) if crossing else _SETTLED
    elif 0 < lost < _SETTLED:
        refuted = abs(lateral - lateral_of(places[loser + best % 2].angle, yaw)[0]) > _TOLD_APART
        chance = 0.0 if refuted else _SETTLED
    for gait in range(2):
        places[winner + gait].weight *= (1 - chance) / won
        places[loser + gait].weight *= chance / (lost + 1e-100)
