"""Where one talker is, given one history of the head: the part that needs no sampling.

`places` is [2 sides, 2 gaits]: Kalman filters for a direction and for its mirror image, each
standing or walking, with weights that sum to 1. While the head is still, the two sides predict
the same sound. Any rotation pulls their predictions apart, and the wrong one loses its weight.
"""

import math

import numpy as np

from binloc_ros.core.kernels import kernel
from binloc_ros.core.tracking.kalman import (
    BELIEF,
    Record,
    absorb,
    correct,
    gaussian,
    place_at,
    predict,
    wrapped,
)

PLACE = np.dtype(BELIEF)
VOICE = np.dtype([(name, "f8") for name in ("heard", "presence", "cue", "cue_steps")])
"""How much a talker was `heard` in this step and of late (`presence`), both from 0 to 1; and the
mean log odds of front against back (`cue`) in the steps heard from about this direction."""
STANDING, WALKING = 0, 1

_SWAY = math.radians(1.5)
"""How far a standing talker strays in a second of speech."""
_SILENT_SWAY = math.radians(0.5)
_BORN_WALKING = 0.1
_STARTS_PER_S = 0.03
_STOPS_PER_S = 0.3
_PACE = math.radians(25.0)
"""The spread of walkers' speeds, per second."""
_PACE_CHANGE = math.radians(10.0)
_SEAT_SPREAD = math.radians(3.0)
_SEAT_MEMORY_S = 10.0

_BIAS_AHEAD = math.radians(2.0)
_BIAS_ASIDE = math.radians(7.0)
_NEW_VIEW = math.radians(40.0)
"""A model errs in the same way until the direction from the nose has changed by about this."""
_CUE_LIMIT = 2.5
"""Front and back sound different on every head, so that their sound alone never settles a side."""
_CUE_GAIN = 1.0
_CUE_STEPS = 40.0
_SETTLED = 0.01
_TOLD_APART = math.radians(12.0)
_EAR_AXIS = math.radians(72.0)
_TURNS_BACK = 0.2
"""The chance that a walker who reaches the ear axis does not cross it."""


@kernel
def lateral_of(angle: float, yaw: float) -> tuple[float, float]:
    """A direction's angle from the median plane, and 1 if it is in front or -1 if behind."""
    relative = wrapped(angle - yaw)
    if abs(relative) <= math.pi / 2:
        return relative, 1.0
    return math.copysign(math.pi, relative) - relative, -1.0


@kernel
def bias_variance(lateral: float) -> float:
    """Of the error that stays however long one listens, since no head is quite the model's."""
    return (_BIAS_AHEAD + _BIAS_ASIDE * (lateral / (math.pi / 2)) ** 2) ** 2


@kernel
def side_weight(places: np.ndarray, side: int) -> float:
    """The probability of one side."""
    return places[side, STANDING].weight + places[side, WALKING].weight


@kernel
def likeliest(places: np.ndarray) -> Record:
    """The likelier gait of the likelier side."""
    side = 0 if side_weight(places, 0) >= 0.5 else 1
    return places[side, int(places[side, WALKING].weight > places[side, STANDING].weight)]


@kernel
def start(places: np.ndarray, bump: Record, yaw: float, doubt: float) -> None:
    """A new talker, at both directions that could have made a bump."""
    for side in range(2):
        angle = wrapped(yaw + (math.pi - bump.lateral if side else bump.lateral))
        variance = 2 * bump.variance + doubt
        place_at(places[side, STANDING], 0.5 * (1 - _BORN_WALKING), angle, variance)
        place_at(places[side, WALKING], 0.5 * _BORN_WALKING, angle, variance)
        places[side, WALKING].rate_variance = _PACE**2


@kernel
def move(places: np.ndarray, voice: Record, dt: float, yaw: float, turned: float) -> None:
    """Let `dt` seconds pass, in which the head `turned` so far."""
    sway = (_SILENT_SWAY**2 + voice.presence * _SWAY**2) * dt
    for side in range(2):
        standing, walking = places[side, STANDING], places[side, WALKING]
        if standing.weight + walking.weight == 0:
            continue
        # A silent talker stays put: speech from elsewhere is somebody else.
        standing.rate_variance = _PACE**2
        absorb(walking, standing, standing.weight * (_STARTS_PER_S * dt * voice.presence + 1e-9))
        absorb(standing, walking, walking.weight * min(_STOPS_PER_S * dt, 0.5))
        place_at(standing, standing.weight, standing.angle, standing.variance + sway)
        predict(walking, dt, 1.0, _PACE_CHANGE**2 * dt)
        if walking.variance > _NEW_VIEW**2:
            walking.weight *= 0.5
            walking.rate = walking.covariance = walking.rate_variance = 0.0
        new_bias = bias_variance(lateral_of(standing.angle, yaw)[0]) * turned / _NEW_VIEW
        standing.variance += new_bias
        walking.variance += new_bias
    same_view = max(0.0, 1 - (turned + abs(likeliest(places).rate) * dt) / _NEW_VIEW)
    voice.cue *= same_view
    voice.cue_steps *= same_view


@kernel
def stay_seated(places: np.ndarray, seat: float, dt: float) -> None:
    """Let `dt` seconds pass for a talker who keeps near a known seat."""
    place = places[0, STANDING]
    kept = math.exp(-dt / _SEAT_MEMORY_S)
    variance = _SEAT_SPREAD**2 + (place.variance - _SEAT_SPREAD**2) * kept * kept
    place_at(place, 1.0, wrapped(seat + kept * wrapped(place.angle - seat)), variance)


@kernel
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


@kernel
def likelihood(places: np.ndarray, bump: Record, yaw: float, doubt: float) -> float:
    """The density of a bump, if this talker made it."""
    total = 0.0
    for side in range(2):
        for gait in range(2):
            density, _, facing = fit(places[side, gait], bump, yaw, doubt)
            total += density * (1 + _SIDE_TRUST * facing * (2 * bump.front - 1))
    return total


_SIDE_TRUST = 0.8


@kernel
def observe(
    places: np.ndarray, voice: Record, bump: Record, yaw: float, doubt: float, share: float
) -> None:
    """Take in a bump that this talker made with probability `share`."""
    voice.cue_steps = min(voice.cue_steps + share, _CUE_STEPS)
    odds = _CUE_GAIN * math.log((bump.front + 0.02) / (1.02 - bump.front))
    change = share * (odds - voice.cue) / (voice.cue_steps + 1)
    change = min(max(voice.cue + change, -_CUE_LIMIT), _CUE_LIMIT) - voice.cue
    voice.cue += change

    expected = 1e-30
    for side in range(2):
        for gait in range(2):
            expected += fit(places[side, gait], bump, yaw, doubt)[0]
    for side in range(2):
        for gait in range(2):
            place = places[side, gait]
            if place.weight > 0:
                density, error, facing = fit(place, bump, yaw, doubt)
                if_heard = share * density / expected
                weight = if_heard + (1 - share) * place.weight
                correct(place, error, bump.variance + doubt, if_heard / weight)
                place.weight = max(weight, 1e-12) * math.exp(0.5 * facing * change)
    _weigh_sides(places, yaw)


@kernel
def _weigh_sides(places: np.ndarray, yaw: float) -> None:
    """Normalise. Drop a side that a turn has refuted, and bring it back on the ear axis."""
    winner = 0 if side_weight(places, 0) >= side_weight(places, 1) else 1
    loser = 1 - winner
    won, lost = side_weight(places, winner), side_weight(places, loser)
    chance = lost / (won + lost)
    gait = int(places[winner, WALKING].weight > places[winner, STANDING].weight)
    lateral = lateral_of(places[winner, gait].angle, yaw)[0]
    if gait == WALKING and abs(lateral) > _EAR_AXIS:
        for each in range(2):
            places[loser, each] = places[winner, each]
            places[loser, each].angle = wrapped(2 * yaw + math.pi - places[winner, each].angle)
            places[loser, each].rate *= -1
        lost, chance = won, _TURNS_BACK
    elif 0 < chance < _SETTLED:
        refuted = abs(lateral - lateral_of(places[loser, gait].angle, yaw)[0]) > _TOLD_APART
        chance = 0.0 if refuted else _SETTLED
    for each in range(2):
        places[winner, each].weight *= (1 - chance) / won
        places[loser, each].weight *= chance / max(lost, 1e-300)
