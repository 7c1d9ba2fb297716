"""How a localiser errs: all that the tracker needs to know of it. docs/tracking.md uses them."""

from typing import NamedTuple


class Traits(NamedTuple):
    """Measured on heads that the model was not trained on. The defaults are the network's."""

    averaging_s: float = 0.0075
    """The time constant with which its frames are averaged."""
    gain: float = 1.0
    """Brings the mass of a talker who is clearly heard to 1."""
    floor: float = 0.00538
    """The mass at each lateral angle that is clutter."""
    lag_s: float = 0.04
    """How far its directions trail those of a source that moves."""
    afterimage_s: float = 0.172
    """How long it goes on hearing the direction that a talker had before a turn."""
    spread: float = 0.025
    """The standard deviation of a peak's sine from step to step."""
    bias: float = 0.0187
    """That of the error in the sine which stays until the direction changes."""
    scale: float = 0.0138
    """That of the relative error in all of a talker's sines, on a head that is known."""
    offset: float = 0.0391
    """That of the error in all azimuths, in radians, which no turn reveals."""
    shortfall: float = 0.0103
    """By how much the sine falls short on the ear axis."""
    cue: float = 0.588
    """The mean of a peak's share in front less its share behind, for a talker in front."""
    cue_slope: float = 4.0
    """Toward the ear axis, that falls once this times the cosine of the azimuth is under 1."""
    cue_bias: float = 0.5
    """The standard deviation of the cue from one talker and direction to another."""
    cue_spread: float = 0.4
    """And from step to step."""


USUAL_TRAITS = {
    "network": Traits(),
    "gmm": Traits(
        averaging_s=0.13,
        gain=2.3,
        floor=0.047,
        lag_s=0.0625,
        afterimage_s=0.0261,
        spread=0.04,
        bias=0.0299,
        scale=0.0354,
        offset=0.0391,
        shortfall=0.00644,
        cue=0.588,
        cue_bias=1.46,
        cue_spread=0.64,
    ),
}
"""For a model whose file holds none."""
USUAL_TRAITS["correlogram"] = USUAL_TRAITS["gmm"]
