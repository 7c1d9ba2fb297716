"""How each talker behaves: how loud they are, how long they go on, and whether they yield.

People stop when somebody else takes over. A source that talks on under a louder one is background,
and so is a fixed one that never stops, under anybody who is not much softer.
"""

import math
from dataclasses import dataclass
from itertools import permutations

from binloc_ros.core.angles import wrap
from binloc_ros.core.tracking.talkers import AUDIBLE, Talker

_RECENT_S = 1.0

# Levels are powers, and these are their ratios.
_LEVEL_MEMORY_S = 8.0
_OUTLIER = 2.0
"""More than this over a talker's level is somebody else's first word, not yet tracked."""
_MASKING = 0.4
"""In sound that is louder than this, a talker who is not heard may still be speaking."""
_LOUDER = 1.5
_NOT_MUCH_SOFTER = 0.4

# A run is speech without a stop. A silence that is masked must be longer to count as one.
_STOP_S = 0.5
_MASKED_STOP_S = 2.5
_SENTENCE_S = 4.0
"""A run as short as this may overlap another's: it is a person's turn, or its echo."""
_ENDLESS_S = 20.0
_FIXED = math.radians(25.0)

# Seconds of talking under another are the evidence for background. They count for more with this
# power of the ratio of levels, since a much softer source is seldom heard under the other.
_SOFTNESS_POWER = 0.3
_BACKGROUND_S = 0.4
_MOST_OVERLAP_S = 0.8
_FADING = 0.015
_FADING_ONCE_STOPPED = 0.33


@dataclass(slots=True)
class Behaviour:
    """What is remembered of one talker."""

    level: float = 0.0
    """The mean of their share of the power, while they are heard."""
    heard_s: float = 0.0
    """How long that is the mean of."""
    recent: float = 0.0
    """Their mean score in the last second or so."""
    silent_s: float = math.inf
    absent_s: float = 0.0
    """The part of that silence in which they would have been heard."""
    run_s: float = 0.0
    """How long they have been heard since they last stopped."""
    fixed_s: float = 0.0
    """The part of that run which they have spent at `place`."""
    place: float = 0.0
    overlap_s: float = 0.0
    """The evidence that they are background."""

    @property
    def is_background(self) -> bool:
        return self.overlap_s > _BACKGROUND_S

    def hear(self, talker: Talker, power: float, dt: float) -> None:
        """Take in a step in which they are heard, with this much of the power."""
        self.heard_s = min(self.heard_s + talker.score * dt, _LEVEL_MEMORY_S)
        surprise = min(power, _OUTLIER * self.level) - self.level
        self.level += min(talker.score * dt / self.heard_s, 1.0) * surprise
        self.silent_s = self.absent_s = 0.0
        self.run_s += dt
        self.fixed_s += dt
        place = self.place
        if abs(wrap(talker.azimuth - place)) > _FIXED and abs(wrap(talker.mirror - place)) > _FIXED:
            self.place, self.fixed_s = talker.azimuth, 0.0

    def miss(self, power: float, dt: float) -> None:
        """Take in a step of this power in which they are not heard."""
        self.silent_s += dt
        if power <= _MASKING * self.level:
            self.absent_s += dt
        if self.absent_s > _STOP_S or self.silent_s > _MASKED_STOP_S:
            self.run_s = self.fixed_s = 0.0

    def overlap(self, other: "Behaviour", duration_s: float) -> None:
        """Take in a while in which another is heard too."""
        ratio, outlasts = other.level / self.level, self.fixed_s > _ENDLESS_S + other.fixed_s
        if self.run_s > _SENTENCE_S and ratio > (_NOT_MUCH_SOFTER if outlasts else _LOUDER):
            evidence_s = duration_s * ratio**_SOFTNESS_POWER
            self.overlap_s = min(self.overlap_s + evidence_s, _MOST_OVERLAP_S)


def observe(talkers: list[tuple[Talker, Behaviour]], power: float, dt: float) -> None:
    """Take in one step. Its power is shared among those who are heard, by score and level."""
    heard, expected, rate = [], 0.0, min(dt / _RECENT_S, 1.0)
    for talker, behaviour in talkers:
        behaviour.recent += rate * (talker.score - behaviour.recent)
        if behaviour.overlap_s > 0:
            has_stopped = behaviour.absent_s > _STOP_S
            behaviour.overlap_s -= dt * (_FADING_ONCE_STOPPED if has_stopped else _FADING)
        if talker.score > AUDIBLE:
            behaviour.level = behaviour.level or power
            expected += talker.score * behaviour.level
            heard.append((talker, behaviour))
        else:
            behaviour.miss(power, dt)
    for talker, behaviour in heard:
        behaviour.hear(talker, power * talker.score * behaviour.level / expected, dt)
    for (talker, behaviour), (_, other) in permutations(heard, 2):
        behaviour.overlap(other, talker.score * dt)
