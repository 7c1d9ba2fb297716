"""How each talker behaves: how loud they are, how long they go on, and whether they yield.

People stop when somebody else takes over. A source that talks on under a louder one is background,
and so is a fixed one that never stops, under anybody who is not much softer.
"""

import math
from dataclasses import dataclass

from binloc_ros.core.angles import wrap
from binloc_ros.core.tracking.talkers import AUDIBLE, Talker

_RECENT_S = 1.0
_CLEAR = 0.5
"""A talker with a higher score is clearly heard."""

_FALL = 0.01

_LEVEL_MEMORY_S = 8.0
_LEVEL_KNOWN_S = 0.2
_MASKING_DB = -2.0
"""In sound that is this much over their level, a talker who is not heard may still be speaking."""
_LOUDER_DB = 1.5
_NOT_MUCH_SOFTER_DB = -4.0

# A run is speech without a stop. A silence that is masked must be longer to count as one.
_STOP_S = 0.7
_MASKED_STOP_S = 2.5
_UNDER_WAY = 0.1
"""People have stopped by the time that the recent score of one who took over is this."""
_WORD_S, _WORDS_APART_S = 0.5, 1.0
"""What is heard for no longer, after such a silence, may be a word put in."""
_SENTENCE_S = 4.0
"""One who is still clearly heard after a longer run is given no such time."""
_ENDLESS_S = 20.0
_FIXED = math.radians(25.0)

# Under a louder talker, a score above a bar is evidence of background and one below it is evidence
# against. The softer a source the less it is heard, so the bar falls, to 0 where it is drowned.
_DROWNED_DB = 12.0
_BAR_PER_DB = 0.04
_BACKGROUND_S = 0.25
_MOST_OVERLAP_S = 1.0
_FADING = 0.02
_FADING_ONCE_STOPPED = 0.5


@dataclass(slots=True)
class Behaviour:
    """What is remembered of one talker."""

    level_db: float = 0.0
    """The mean of the audio's level while they alone are heard."""
    alone_s: float = 0.0
    """How long that is the mean of."""
    recent: float = 0.0
    """Their mean score in the last second or so."""
    score: float = 0.0
    is_fading: bool = False
    """Whether that is lower than the one before."""
    silent_s: float = math.inf
    absent_s: float = 0.0
    """The part of that silence in which they would have been heard."""
    run_s: float = 0.0
    """How long they have been heard since they last stopped."""
    words_s: float = 0.0
    """The same, since their last silence of any kind."""
    fixed_s: float = 0.0
    """The part of the run which they have spent at `place`."""
    place: float = 0.0
    overlap_s: float = 0.0
    """The evidence that they are background."""

    @property
    def is_background(self) -> bool:
        return self.overlap_s > _BACKGROUND_S

    def hear(self, talker: Talker, dt: float) -> None:
        """Take in a step in which they are heard."""
        self.words_s = dt + (self.words_s if self.silent_s < _WORDS_APART_S else 0.0)
        self.silent_s = self.absent_s = 0.0
        self.run_s += dt
        self.fixed_s += dt
        place = self.place
        if abs(wrap(talker.azimuth - place)) > _FIXED and abs(wrap(talker.mirror - place)) > _FIXED:
            self.place, self.fixed_s = talker.azimuth, 0.0

    def miss(self, level_db: float, dt: float) -> None:
        """Take in a step of this level in which they are not heard."""
        self.silent_s += dt
        if level_db <= self.level_db + _MASKING_DB:
            self.absent_s += dt
        if self.absent_s > _STOP_S or self.silent_s > _MASKED_STOP_S:
            self.run_s = self.fixed_s = 0.0

    def measure(self, level_db: float, dt: float) -> None:
        """Take in a step in which they alone are heard."""
        self.alone_s = min(self.alone_s + dt, _LEVEL_MEMORY_S)
        self.level_db += min(dt / self.alone_s, 1.0) * (level_db - self.level_db)

    def compare(self, score: float, over_db: float, other: "Behaviour", dt: float) -> None:
        """Take in a step in which another speaks, who is so much louder."""
        outlasts = self.fixed_s > _ENDLESS_S + other.fixed_s
        if over_db > (_NOT_MUCH_SOFTER_DB if outlasts else _LOUDER_DB):
            bar = _BAR_PER_DB * min(_DROWNED_DB - over_db, _DROWNED_DB / 2)
            if bar > 0 and self.silent_s > _WORDS_APART_S:  # They would have been heard by now.
                bar = _FADING_ONCE_STOPPED
            goes_on = self.run_s > _SENTENCE_S and score > _CLEAR
            evidence = score * (self.words_s > _WORD_S) - (min(bar, 0.0) if goes_on else bar)
            if evidence < 0 or goes_on or (self.run_s > other.run_s and other.recent > _UNDER_WAY):
                self.overlap_s = min(max(self.overlap_s + evidence * dt, 0.0), _MOST_OVERLAP_S)


def observe(talkers: list[tuple[Talker, Behaviour]], level_db: float, dt: float) -> None:
    """Take in one step, whose audio has this level."""
    heard, speaking, rate = [], [], min(dt / _RECENT_S, 1.0)
    for talker, behaviour in talkers:
        behaviour.recent += rate * (talker.score - behaviour.recent)
        behaviour.is_fading, behaviour.score = talker.score < behaviour.score - _FALL, talker.score
        if behaviour.overlap_s > 0:
            has_stopped = behaviour.absent_s > _STOP_S
            behaviour.overlap_s -= dt * (_FADING_ONCE_STOPPED if has_stopped else _FADING)
        if talker.score > AUDIBLE:
            behaviour.hear(talker, dt)
            heard.append((talker.score, behaviour))
        else:
            behaviour.miss(level_db, dt)
        if talker.speaking:
            speaking.append(behaviour)
    if len(heard) == 1 and heard[0][0] > _CLEAR:
        heard[0][1].measure(level_db, dt)
    for other in speaking if len(talkers) > 1 else ():
        # One who has never been heard alone is as loud as the audio, at most.
        other_db = other.level_db if other.alone_s > _LEVEL_KNOWN_S else level_db
        for talker, behaviour in talkers:
            is_concerned = behaviour.run_s > 0 or behaviour.overlap_s > 0
            if is_concerned and behaviour is not other and behaviour.alone_s > _LEVEL_KNOWN_S:
                behaviour.compare(talker.score, other_db - behaviour.level_db, other, dt)
