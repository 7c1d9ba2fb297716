"""The room filter's state: named arrays that its steps change in place.

Angles are in radians and times in seconds. A talker keeps one row for life, and has six
hypotheses: on either of two sides that sound alike, they stand level with the ears, walk, or stand
well above or below the ears.
"""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT
from binloc_ros.core.tracking.settings import MAX_TALKERS

LATERALS = AZIMUTH_COUNT // 2 + 1
MOST_PEAKS = 5

FREE, TENTATIVE = -2, -1
"""In place of an id."""
STANDING, WALKING, RAISED, KINDS = range(4)
HYPOTHESES = 2 * KINDS
"""Hypothesis `KINDS * side + kind` is on side 0 or 1."""
NO_SIDE = -1
NOBODY = MAX_TALKERS
"""In place of a row."""

AZIMUTH, RATE, NEARNESS, SCALE, BIAS, CUE_BIAS, DIMENSIONS = range(7)
"""A hypothesis is a Gaussian over the azimuth in the fixed frame, its rate of change, the inverse
of the range in metres, and the three errors with which the localiser hears this talker."""

RESTING, TURNING, JUMPING, MOTIONS = range(4)
STRATA = (MAX_TALKERS + 1) * MOTIONS
"""Each speaker, or nobody, with each motion of the neck."""
MOST_PARTICLES = STRATA


class Input(NamedTuple):
    """What is known in one step, besides what was heard."""

    dt: float
    base: float
    base_rate: float
    driven: complex
    """How far the base has moved since the last step, as x + iy in metres."""
    neck: float
    precision: float
    """The inverse of the variance of `neck`: -1 if it is exact, and 0 if there is no reading."""
    is_read: bool
    """Whether the neck or the base has ever been read."""
    is_seated: bool
    doubt: float
    last_doubt: float
    timeout_s: float
    draw: float
    """A uniform random number."""


class View(NamedTuple):
    """A Gaussian over where the nose points in the fixed frame, and how fast that turns."""

    yaw: float
    rate: float
    variance: float


class Memory(NamedTuple):
    """What is kept of turns, and of the posterior folded along the ear axis: [LATERALS] each."""

    mass: np.ndarray
    """The expected number of talkers."""
    front: np.ndarray
    """The part of that which is in front."""
    stale: np.ndarray
    """The part that may be an afterimage."""
    clutter: np.ndarray
    """The share of the posterior that lies here while nobody speaks."""
    free: np.ndarray
    """The mass that is in no peak yet."""
    turn: np.ndarray
    """[3]: the slack that jitter has taken up, and the turn in the last step and the last few."""


class Peaks(NamedTuple):
    """One step's measurements, highest first: [MOST_PEAKS] each. Unused rows have no mass."""

    mass: np.ndarray
    sine: np.ndarray
    """Of the angle from the median plane."""
    variance: np.ndarray
    cue: np.ndarray
    """The share of the mass that is in front, less the share that is behind."""
    clutter: np.ndarray
    share: np.ndarray
    """[MOST_PEAKS, MAX_TALKERS + 1]: the mass that each talker made, and last, that nobody did."""


class Tracks(NamedTuple):
    """The talkers: [MAX_TALKERS] each, unless it says otherwise."""

    id: np.ndarray
    weight: np.ndarray
    """[MAX_TALKERS, HYPOTHESES]: each row sums to 1."""
    mean: np.ndarray
    """[MAX_TALKERS, HYPOTHESES, DIMENSIONS]."""
    covariance: np.ndarray
    heard: np.ndarray
    """The mass that they made in the last step, up to 1."""
    speaking: np.ndarray
    """A probability."""
    silent_s: np.ndarray
    onsets: np.ndarray
    """How often they have begun to speak."""
    evidence_s: np.ndarray
    """That a tentative talker is real."""
    side: np.ndarray
    """The one that is reported."""
    proven_side: np.ndarray
    """The one that was last settled, or NO_SIDE."""
    seat: np.ndarray
    """[MAX_TALKERS, 2]: its azimuth, and the variance of its talker about that."""
    next_id: np.ndarray
    """[1]."""
    work: np.ndarray
    """[2, MAX_TALKERS]: room for a step's own sums."""


class Particles(NamedTuple):
    """Guesses at how the neck moved and whom the head heard: [MOST_PARTICLES] each."""

    weight: np.ndarray
    """The particles that are in use come first, and the others have none."""
    neck: np.ndarray
    """[MOST_PARTICLES, 5]: the fields of a `Neck`."""
    motion: np.ndarray
    speaker: np.ndarray
    """The row of the talker who last made the highest peak, or NOBODY."""


class Proposals(NamedTuple):
    """Room to weigh every particle's every continuation."""

    neck: np.ndarray
    """[MOST_PARTICLES, MOTIONS, 5]."""
    weight: np.ndarray
    """[STRATA, 2 * MOST_PARTICLES]: of each parent, if the speaker made the peak and if not."""
    total: np.ndarray
    """[STRATA]."""
    drawn: np.ndarray


class State(NamedTuple):
    """All of it."""

    memory: Memory
    peaks: Peaks
    tracks: Tracks
    particles: Particles
    proposals: Proposals


def empty_state() -> State:
    """Before anything has been heard or read."""
    talkers, hypotheses = MAX_TALKERS, (MAX_TALKERS, HYPOTHESES)
    return State(
        Memory(*np.zeros((5, LATERALS)), turn=np.zeros(3)),  # type: ignore[misc]
        Peaks(*np.zeros((5, MOST_PEAKS)), share=np.zeros((MOST_PEAKS, talkers + 1))),  # type: ignore[misc]
        Tracks(
            id=np.full(talkers, FREE),
            weight=np.zeros(hypotheses),
            mean=np.zeros((*hypotheses, DIMENSIONS)),
            covariance=np.zeros((*hypotheses, DIMENSIONS, DIMENSIONS)),
            heard=np.zeros(talkers),
            speaking=np.zeros(talkers),
            silent_s=np.zeros(talkers),
            onsets=np.zeros(talkers),
            evidence_s=np.zeros(talkers),
            side=np.zeros(talkers, int),
            proven_side=np.zeros(talkers, int),
            seat=np.zeros((talkers, 2)),
            next_id=np.zeros(1, int),
            work=np.zeros((2, talkers)),
        ),
        Particles(
            weight=np.zeros(MOST_PARTICLES),
            neck=np.zeros((MOST_PARTICLES, 5)),
            motion=np.zeros(MOST_PARTICLES, int),
            speaker=np.zeros(MOST_PARTICLES, int),
        ),
        Proposals(
            neck=np.zeros((MOST_PARTICLES, MOTIONS, 5)),
            weight=np.zeros((STRATA, 2 * MOST_PARTICLES)),
            total=np.zeros(STRATA),
            drawn=np.zeros(MOST_PARTICLES, int),
        ),
    )
