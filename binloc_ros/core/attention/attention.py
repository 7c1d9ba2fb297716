"""From the talkers that a filter reports to the one whom the robot attends to."""

import math

from binloc_ros.core.attention.behaviour import Behaviour, observe
from binloc_ros.core.attention.faces import SeenFaces
from binloc_ros.core.attention.floor import Floor
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.talkers import Talker, TrackState

_FAINTEST_POWER = 1e-20
"""Where the power is unknown, and so 0, everybody is equally loud."""


class Attention:
    """Gives each state its `current` talker. `settings` may be replaced at any time."""

    def __init__(self, settings: TrackerSettings) -> None:
        self.settings = settings
        self.attended: int | None = None
        """The talker to stay with, whoever speaks. It is cleared once there is no such talker."""
        self.faces = SeenFaces()
        self._floor = Floor(0 if settings.seats_deg else None)
        self._behaviours: dict[int, Behaviour] = {}

    def push(self, state: TrackState, power: float, dt: float) -> TrackState:
        """Take in a step of `dt` seconds, with the mean power of its audio."""
        # Does a camera show which side anybody is on?
        talkers = self.faces.settle(state)
        # How loud is each of them, and who talks on under another?
        candidates = self._with_behaviours(talkers)
        observe(candidates, 10 * math.log10(power + _FAINTEST_POWER), dt)
        # Who may have the floor, and who has it?
        if sectors := self.settings.ignore_deg:
            candidates = [each for each in candidates if not _within(sectors, each[0].azimuth)]
        if self.attended not in self._behaviours:
            self.attended = None
        chosen = state.current if self.attended is None else self.attended
        if chosen is None:
            self._floor.update(candidates, self.settings, dt)
        else:  # By the user, or by the paper's filter, whose state includes the speaker.
            is_allowed = any(talker.id == chosen for talker, _ in candidates)
            self._floor = Floor(chosen if is_allowed else None)
        return TrackState(state.stamp_ns, state.head, self._floor.holder, talkers)

    def _with_behaviours(self, talkers: tuple[Talker, ...]) -> list[tuple[Talker, Behaviour]]:
        known = self._behaviours
        self._behaviours, pairs = {}, []
        for talker in talkers:
            self._behaviours[talker.id] = behaviour = known.get(talker.id) or Behaviour()
            pairs.append((talker, behaviour))
        return pairs


def _within(sectors_deg: tuple[float, ...], azimuth: float) -> bool:
    """Each sector runs leftward from one angle to the next, and may pass behind the head."""
    degrees = math.degrees(azimuth)
    return any(
        (degrees - start) % 360 <= ((end - start) % 360 or 360)
        for start, end in zip(sectors_deg[::2], sectors_deg[1::2], strict=True)
    )
