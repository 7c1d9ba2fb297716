"""Faces that a camera sees settle front against back, with no turn of the head."""

import math
from collections.abc import Sequence

from binloc_ros.core.angles import wrap
from binloc_ros.core.tracking.talkers import SIDE_SURE, Talker, TrackState

_NEAR = math.radians(12.0)
"""A face this near to a direction is there. So is one within two of the talker's sigmas."""
_FRESH_NS = 10**9
_ODDS = 50.0
"""For the side that has a face. They are finite, since it may be a silent listener's."""


class SeenFaces:
    """A talker stays on the side where they were seen, until the ears settle it themselves."""

    def __init__(self) -> None:
        self._faces: Sequence[float] = ()
        self._seen_ns = 0
        self._sides: dict[int, float] = {}

    def see(self, stamp_ns: int, azimuths: Sequence[float]) -> None:
        """All the faces in one picture, in the fixed frame."""
        self._seen_ns, self._faces = stamp_ns, azimuths

    def settle(self, state: TrackState) -> tuple[Talker, ...]:
        """The state's talkers, with what faces say of their open sides."""
        if state.stamp_ns - self._seen_ns > _FRESH_NS:
            self._faces = ()
        if not (self._faces or self._sides):
            return state.talkers
        before, self._sides = self._sides, {}
        return tuple(
            self._settled(talker, before.get(talker.id)) if talker.side_open else talker
            for talker in state.talkers
        )

    def _settled(self, talker: Talker, side: float | None) -> Talker:
        here, there = _has_face(talker, self._faces)
        if not (here or there) and side is not None:
            here, there = _has_face(talker, [side])
        if here == there:
            return talker
        azimuth, mirror, chance = talker.azimuth, talker.mirror, talker.side_probability
        if there:
            azimuth, mirror, chance = mirror, azimuth, 1 - chance
        self._sides[talker.id] = azimuth
        chance = _ODDS * chance / (_ODDS * chance + 1 - chance)
        return talker._replace(
            azimuth=azimuth, mirror=mirror, side_probability=chance, side_open=chance < SIDE_SURE
        )


def _has_face(talker: Talker, faces: Sequence[float]) -> tuple[bool, bool]:
    """Whether there is one at the talker's azimuth, and whether at their mirror image."""
    near = max(_NEAR, 2 * talker.sigma)
    return (
        any(abs(wrap(face - talker.azimuth)) < near for face in faces),
        any(abs(wrap(face - talker.mirror)) < near for face in faces),
    )
