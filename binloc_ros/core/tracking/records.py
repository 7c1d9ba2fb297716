"""The room filter's whole state, as nested records that kernels change in place.

Angles are in radians and times in seconds. Talker n of the roster is track n of every particle,
oldest first, so that ids never have to be matched between particles.
"""

import numpy as np

from binloc_ros.core.angles import AZIMUTH_COUNT
from binloc_ros.core.tracking.settings import MAX_TALKERS

PARTICLES = 32
MAX_BUMPS = 5
LATERALS = AZIMUTH_COUNT // 2 + 1
NOBODY = -1
STANDING, WALKING = range(2)
RESTING, TURNING, JUMPING, MOTIONS = range(4)

BELIEF = np.dtype(
    [  # A weighted Gaussian over an angle and its rate of change.
        ("weight", "f8"),
        ("angle", "f8"),
        ("rate", "f8"),
        ("variance", "f8"),
        ("covariance", "f8"),
        ("rate_variance", "f8"),
    ]
)
COLUMN = np.dtype(
    [  # One angle from the median plane: a column of the posterior and its mirror image.
        ("mass", "f8"),
        ("front", "f8"),  # The part of the mass that is in front.
        ("stale", "f8"),  # The part that was left behind by a turn.
        ("idle", "f8"),  # The share of the posterior that lies here while nobody speaks.
        ("free", "f8"),  # The part that counts, and is in no bump yet.
    ]
)
BUMP = np.dtype(
    [
        ("lateral", "f8"),  # Its centre, from the median plane.
        ("variance", "f8"),  # Of that centre.
        ("mass", "f8"),  # The expected number of talkers in it.
        ("front", "f8"),  # The share of the mass that is in front.
        ("idle", "f8"),  # That of its columns.
        ("unexplained", "f8"),  # The mass that no known talker accounts for.
    ]
)
TRACK = np.dtype(
    [  # One talker, under one particle.
        ("places", BELIEF, 4),  # Standing and walking, on one side and then on the other.
        ("heard", "f8"),  # In this step, from 0 to 1.
        ("presence", "f8"),  # Likewise, of late.
        ("cue", "f8"),  # The mean log odds of front against back, from about this direction.
        ("cue_steps", "f8"),  # How many steps that is the mean of.
        ("dissent", "f8"),  # The log odds, of late, that they sound as from the other side.
        ("heading", "f8"),  # Their speed when they were last clear of the ear axis.
        ("claim", "f8"),  # To the bump that is being shared out.
    ]
)
PARTICLE = np.dtype(
    [
        ("neck", BELIEF),
        ("motion", "i8"),  # RESTING, TURNING or JUMPING.
        ("anchor", "i8"),  # The row of the talker who last made the highest bump.
        ("tracks", TRACK, MAX_TALKERS),
    ]
)
REPORT = np.dtype(
    [  # The fields of a `Talker`.
        ("id", "i8"),
        ("azimuth", "f8"),
        ("sigma", "f8"),
        ("speaking", "?"),
        ("score", "f8"),
        ("side_open", "?"),
        ("mirror", "f8"),
        ("side_probability", "f8"),
    ],
    align=True,
)
ENTRY = np.dtype(
    [  # One talker, over all particles.
        ("report", REPORT),  # Its id is NOBODY until there is enough evidence.
        ("idle", "f8"),  # That of the bump that they were born of.
        ("evidence", "f8"),  # In seconds of clear speech.
        ("silent_s", "f8"),
        ("alarms", "f8"),  # How often dissent has opened a settled side again.
        ("alarmed", "?"),
        ("walking", "f8"),  # A probability.
    ],
    align=True,
)
ROOM = np.dtype(
    [
        ("particles", PARTICLE, PARTICLES),
        ("particle_count", "i8"),
        ("roster", ENTRY, MAX_TALKERS),
        ("talker_count", "i8"),
        ("columns", COLUMN, LATERALS),
        ("moves", "f8"),  # The mean share of the posterior that moves within a step of speech.
        ("spoken_steps", "f8"),  # How many steps that is the mean of.
        ("bumps", BUMP, MAX_BUMPS),
        ("bump_count", "i8"),
        ("seats", BELIEF, MAX_TALKERS),
        ("seated", "i8"),
        ("voices", "f8"),  # How much all talkers together are heard.
        ("murmur", "f8"),  # The mean mass of the highest bump while nobody is heard.
        ("quiet_s", "f8"),  # How long that is the mean of.
        ("next_id", "i8"),
        ("base", "f8"),
        ("base_rate", "f8"),
        ("yaw", "f8"),  # Of the head: the base's plus the mean of the particles' necks.
        ("steady_yaw", "f8"),  # The same, but for jitter.
        ("turned", "f8"),  # How far that has moved in this step.
        ("blur", "f8"),  # And in the last few.
        ("timeout_s", "f8"),
    ]
)
