"""Who holds the floor, and when it passes."""

import math

from binloc_ros.core.angles import wrap
from binloc_ros.core.attention.behaviour import Behaviour
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.talkers import AUDIBLE, Talker

_ONSET_GAIN = 20.0
"""One who starts afresh counts for more, since the last speaker still echoes."""
_MARGIN = 0.4
_FAINTEST = 0.04
"""The least score that takes the floor from a person."""
_IN_FULL_FLOW = 0.9
_PERSISTENT = 0.5
"""While the holder's score holds above the first, a rival's recent one must be above the second."""
_SAME_SOURCE = math.radians(15.0)
"""A rival this near to background is taken for a second track of it."""
_CARRIES_ON_S = 0.5
"""One who lost the floor, and has made no longer pause than this since, was only interrupted."""


class Floor:
    """Passes to a stronger claim than its holder's, and never to background."""

    def __init__(self, holder: int | None = None) -> None:
        self.holder = holder
        self._interrupted: int | None = None
        self._held_s = math.inf

    def update(
        self, candidates: list[tuple[Talker, Behaviour]], settings: TrackerSettings, dt: float
    ) -> None:
        """Let one step pass. Only `candidates` may have the floor."""
        self._held_s += dt
        is_held = self._held_s < settings.min_hold_s
        pause_s = math.inf if is_held or settings.seats_deg else settings.pause_s
        holder, rivals = None, []
        for talker, behaviour in candidates:
            if talker.id == self._interrupted and behaviour.silent_s > _CARRIES_ON_S:
                self._interrupted = None
            if talker.id == self.holder:
                holder = (talker, behaviour) if behaviour.silent_s <= pause_s else None
            elif talker.score > _FAINTEST and not behaviour.is_background:
                rivals.append((talker, behaviour))
        if holder is None:
            self.holder = None
        if not rivals:
            return
        for talker, behaviour in candidates:
            if behaviour.is_background:
                rivals = [
                    rival
                    for rival in rivals
                    if abs(wrap(rival[0].azimuth - talker.azimuth)) > _SAME_SOURCE
                ]
        if holder is None or holder[1].is_background:
            rivals = [rival for rival in rivals if rival[0].score > AUDIBLE]
        else:
            rivals = [
                rival
                for rival in rivals
                if (not is_held or rival[0].id == self._interrupted) and _prevails(rival, holder)
            ]
        if rivals:
            self._pass_to(max(rivals, key=_claim)[0].id)

    def _pass_to(self, talker_id: int) -> None:
        self._held_s = math.inf if talker_id == self._interrupted else 0.0
        self._interrupted, self.holder = self.holder, talker_id


def _prevails(rival: tuple[Talker, Behaviour], holder: tuple[Talker, Behaviour]) -> bool:
    is_in_full_flow = holder[0].score > _IN_FULL_FLOW and not holder[1].is_fading
    if is_in_full_flow and rival[1].recent < _PERSISTENT:
        return False
    return _claim(rival) > _claim(holder) + _MARGIN


def _claim(candidate: tuple[Talker, Behaviour]) -> float:
    talker, behaviour = candidate
    return talker.score * (1 + _ONSET_GAIN * (1 - behaviour.recent))
