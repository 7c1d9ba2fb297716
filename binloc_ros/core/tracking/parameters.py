"""The numbers in the room filter's model. docs/tracking.md has its equations.

Angles are in radians. `python -m binloc_ros.evaluation.tracking.fitting` fits them.
"""

from typing import NamedTuple


class Parameters(NamedTuple):
    """What holds whichever localiser is used. Its own part is in `Traits`."""

    # Measure
    reach: float = 0.3
    """How far a peak stretches to either side, ahead. On the ear axis it is twice as far."""
    ripple: float = 0.4
    """On the ear axis, a rise of this share of a peak's height is no valley."""
    width_share: float = 0.5
    """How much of a peak's own variance is doubt about its centre."""
    fullest: float = 1.45
    """Mass beyond this in one peak is a second talker's."""
    swept: float = 0.2
    """A turn this large in one step leaves all that was heard as an afterimage."""
    blur_s: float = 0.07
    """For how long a turn blurs directions."""
    blur_share: float = 0.6
    """Their standard deviation, as a share of that turn."""

    # Predict
    sway: float = 0.015
    """How far a talker who stands and speaks drifts in a second."""
    starts_per_s: float = 0.0091
    """How often one who stands and speaks sets off."""
    stops_per_s: float = 0.05
    pace: float = 0.78
    """The standard deviation of a walker's angular speed."""
    pace_change: float = 0.07
    """And of its change in a second."""
    new_view: float = 0.23
    """Over a change of direction this large, the biases become new ones."""
    cue_memory_s: float = 6.25
    """So does the cue's, over this much speech."""

    # Associate
    onset: float = 0.16
    """A silent talker's claim to a peak, where one who speaks has 1 more."""
    newcomer: float = 0.1
    """On that scale, the density over the sine of peaks that no known talker made."""
    unseated: float = 0.0416
    """The same, where there are seats."""
    tentative: float = 0.5
    """Weakens the claim of a talker who has no id yet."""
    cue_weight: float = 0.9
    """The probability that a peak's cue is its talker's."""

    # Update
    sure: float = 0.874
    """The most that a talker believes of one peak."""
    cue_steps: float = 4.0
    """So many successive cues are worth one, since they repeat each other's errors."""
    coast: float = 0.01
    """Further noise in a walker's sine on the ear axis."""
    speaks_per_s: float = 1.93
    pauses_per_s: float = 1.78
    """How often a silent talker begins, and how often one who speaks stops."""
    heard_odds: float = 6.26
    """The log odds of speech that a full peak gives in a step."""
    lingering: float = 0.5
    """The share of the last step's evidence that would be heard again if speech had stopped."""
    unheard_odds: float = 1.6
    """The log odds against speech in every step."""
    masked_odds: float = 0.234
    """How much less those are while another is heard."""

    # Births and deaths
    least_birth: float = 0.25
    """The unclaimed mass at which a tentative talker is started."""
    birth_reach: float = 1.5
    """So many standard deviations of the sine are spanned to get that of a new azimuth."""
    born_walking: float = 0.222
    """The probability that a new talker walks."""
    bar: float = 0.42
    """Mass above this is evidence for a tentative talker, and mass below it is evidence against."""
    clutter_bar: float = 0.312
    """Raises the bar at a steady noise while another speaks, as their speech is heard there too."""
    proof_s: float = 0.065
    disproof_s: float = 0.0106
    """So much evidence confirms a tentative talker, and so much against drops them."""
    sharp: float = 0.16
    """Under this much blur, evidence counts half. Under twice as much, nobody is born."""

    # The neck, where its readings are not exact
    turns_per_s: float = 2.5
    rests_per_s: float = 1.54
    jumps_per_s: float = 0.015
    """How often it starts a turn, ends one, and is suddenly somewhere else."""
    turn_speed: float = 5.2
    """The standard deviation of its speed in the first step of a turn."""
    turn_change: float = 6.1
    """And of the change in that in a second."""
    switch: float = 0.003
    """The odds that the highest peak passes to a silent talker in one step."""
    overlap: float = 0.1
    """And to one who speaks."""
    neck_steps: float = 20.0
    """So many of its successive estimates are worth one to a talker, as they share an error."""
    trust: float = 0.8
    """The most that the neck believes of one peak."""
    tempering: float = 0.7
    """The power to which a peak's likelihood is raised, since successive peaks share errors."""
