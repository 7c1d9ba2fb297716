"""What the tracker says every 40 ms. Angles are in radians, in the fixed frame."""

import math
from typing import NamedTuple

AUDIBLE = 0.2
"""A talker with a higher score is heard."""
SIDE_SURE = 0.95
"""A side that is this probable is settled."""


Covariance = tuple[tuple[float, float], tuple[float, float]]


class Position(NamedTuple):
    """Where a talker stands in the fixed frame, in metres."""

    x: float
    y: float
    range_m: float
    """From the head."""
    covariance: Covariance
    """Of x and y."""


def in_xy(azimuth: float, along: float, across: float, both: float = 0.0) -> Covariance:
    """From the variances along a bearing and to the left of it, and their covariance."""
    cos, sin = math.cos(azimuth), math.sin(azimuth)
    xy = (along - across) * cos * sin + both * (cos * cos - sin * sin)
    xx = along * cos * cos + across * sin * sin - 2 * both * cos * sin
    return (xx, xy), (xy, along + across - xx)


class Talker(NamedTuple):
    """A place that speech comes from. The id names the place, not the voice."""

    id: int
    azimuth: float
    sigma: float
    """The standard deviation of `azimuth`, given that its side is the right one."""
    speaking: bool
    score: float
    """From 0 to 1: how strongly the talker has been heard just now."""
    side_open: bool
    """Whether the talker might as well be at `mirror`. A turn of the head settles it."""
    mirror: float
    """The azimuth under the other front/back hypothesis."""
    side_probability: float
    """From 0.5 to 1: the probability of `azimuth` against `mirror`."""
    voice: int | None = None
    """Names the person, wherever they move. None while it is unknown, or voices are off."""
    position: Position | None = None
    """None, as the range is unknown, until the base has driven past them."""


class TrackState(NamedTuple):
    """Everybody who is known at one moment, silent talkers included."""

    stamp_ns: int
    head: float
    """Where the nose is estimated to point: the base's yaw plus the neck's angle."""
    current: int | None
    """The id of the talker who holds the floor."""
    talkers: tuple[Talker, ...]

    @property
    def speaker(self) -> Talker | None:
        """The talker who holds the floor."""
        for talker in self.talkers:
            if talker.id == self.current:
                return talker
        return None
