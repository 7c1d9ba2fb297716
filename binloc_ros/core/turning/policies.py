"""Where the neck should go. All angles are in radians, on the neck's own scale."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from binloc_ros.core.angles import lateral, wrap

LARGEST_RANDOM_TURN = math.radians(30.0)

_TURNS = np.radians(np.arange(-90.0, 91.0, 2.0))
_CLEAR_AHEAD = math.radians(24.0)
_CLEAR_ASIDE = math.radians(24.0)
"""Two hypotheses are told apart once their angles from the median plane differ by the first of
these straight ahead, and by both together on the ear axis, where the ears are least exact."""
_NEARLY = 0.7
"""Where no turn is that clear, this share of the clearest will do."""
_ASKANCE = np.linspace(-0.8, 0.8, 5)
"""The shares of the deadband by which a faced talker may be off the nose."""
_LEAST_GAIN = 0.3
"""A turn to face somebody must bring the nose nearer by this share of the way that it travels."""
_GLANCES = np.radians(np.arange(-24.0, 25.0, 2.0))
"""How far a faced talker may be off the nose, while somebody talks over them."""
_FAR_APART = 1.8
"""A difference in Woodworth's delay beyond which separation gains nothing: 52 degrees, ahead."""
_WORTH_PARTING, _TURNING_COST = 0.2, 0.1
"""As shares of that: the least gain to turn for, and the cost of a radian."""


class View(NamedTuple):
    """The talker who is being listened to, as the neck sees them."""

    azimuth: float
    mirror: float
    side_open: bool
    others: list[float]
    """The azimuths of the other talkers."""
    neck: float
    lowest: float
    highest: float
    deadband: float
    rival: float | None = None
    """The azimuth of one who talks over them, if the two are to be separated."""


def random_turn(rng: np.random.Generator) -> float:
    """The head movement of May, Ma and Brown: any angle within 30 degrees either way."""
    return rng.uniform(-LARGEST_RANDOM_TURN, LARGEST_RANDOM_TURN)


def random(view: View, rng: np.random.Generator) -> float | None:
    """The paper's strategy: turn at random when there are two directions for one talker."""
    if not view.side_open:
        return None
    turn = random_turn(rng)
    return view.neck + (turn if view.lowest <= view.neck + turn <= view.highest else -turn)


def resolve(view: View, rng: np.random.Generator) -> float | None:
    """The smallest turn after which the two sides would sound clearly different.

    It goes a little further if that leaves the talkers easier to tell apart from then on.
    """
    if not view.side_open:
        return part(view, view.neck, _TURNS)
    targets = np.clip(view.neck + _TURNS, view.lowest, view.highest)
    clarity = _clarity(view, targets)
    clear = clarity >= min(1.0, _NEARLY * clarity.max())
    cost = np.abs(targets - view.neck) + _discomfort(view, targets)
    return float(targets[np.where(clear, cost, np.inf).argmin()])


def face(view: View, rng: np.random.Generator) -> float | None:
    """Look at the talker, as far as the limits allow, and settle their side on the way."""
    target = nearest_reach(view)
    if view.rival is not None and not view.side_open:
        return part(view, target, _GLANCES)
    gain = abs(wrap(view.azimuth - view.neck)) - abs(wrap(view.azimuth - target))
    worthwhile = gain > max(view.deadband, _LEAST_GAIN * abs(target - view.neck))
    if worthwhile and view.others:
        target = _askance(view, target)
        worthwhile = abs(target - view.neck) > view.deadband
    if view.side_open and not (worthwhile and _clarity(view, np.array(target)) >= 1):
        return resolve(view, rng)
    return target if worthwhile else None


def off(view: View, rng: np.random.Generator) -> float | None:
    """Never turn."""
    return None


def part(view: View, middle: float, turns: np.ndarray) -> float | None:
    """Of `middle` plus each of `turns`, the angle at which a talker and their rival sound unlike.

    The neck stays if it is among them and little is to be gained.
    """
    if view.rival is None:
        return None
    targets = np.append(np.clip(middle + turns, view.lowest, view.highest), view.neck)
    laterals = lateral(np.array([[view.azimuth], [view.rival]]) - targets)
    apart = np.minimum(np.ptp(laterals + np.sin(laterals), axis=0) / _FAR_APART, 1)
    best = (apart - _TURNING_COST * np.abs(targets - middle))[:-1].argmax()
    is_among = abs(view.neck - middle) <= turns[-1] + view.deadband
    return None if is_among and apart[best] < apart[-1] + _WORTH_PARTING else float(targets[best])


def nearest_reach(view: View) -> float:
    """The angle within the limits at which the nose is nearest to the talker."""
    middle = (view.lowest + view.highest) / 2
    return min(max(middle + wrap(view.azimuth - middle), view.lowest), view.highest)


def _askance(view: View, target: float) -> float:
    """`target`, or a little to one side if somebody who stands opposite would sound the same."""
    targets = np.clip(target + _ASKANCE * view.deadband, view.lowest, view.highest)
    others = lateral(np.array(view.others)[:, None] - targets)
    apart = np.abs(others - lateral(view.azimuth - targets)).min(0).clip(max=_CLEAR_AHEAD)
    return float(targets[(apart - np.abs(targets - target)).argmax()])


def _clarity(view: View, neck: np.ndarray) -> np.ndarray:
    """1 or more where the two hypotheses could be told apart."""
    one, other = lateral(view.azimuth - neck), lateral(view.mirror - neck)
    aside = np.sin(np.maximum(np.abs(one), np.abs(other))) ** 4
    return np.abs(one - other) / (_CLEAR_AHEAD + _CLEAR_ASIDE * aside)


def _discomfort(view: View, neck: np.ndarray) -> np.ndarray:
    """How many radians of turning it is worth to avoid each of these neck angles.

    Talkers are hard to follow on the ear axis or in each other's mirror image, and a neck near a
    limit has little room for the next turn.
    """
    laterals = lateral(np.array([view.azimuth, *view.others])[:, None] - neck)
    first, second = np.triu_indices(len(laterals), 1)
    alike = np.exp(-(((laterals[first] - laterals[second]) / _CLEAR_AHEAD) ** 2)).sum(0)
    aside = (np.sin(laterals) ** 8).mean(0)
    return 0.8 * alike + 0.4 * aside + 0.2 * np.abs(neck - (view.lowest + view.highest) / 2)


POLICIES: dict[str, Callable[[View, np.random.Generator], float | None]] = {
    policy.__name__: policy for policy in (resolve, face, random, off)
}
