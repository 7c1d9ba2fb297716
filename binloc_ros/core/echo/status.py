"""What the canceller says of itself."""

from typing import Literal, NamedTuple

from binloc_ros.core.checks.finding import Finding

State = Literal["silent", "searching", "cancelling", "unrelated", "late", "astray"]

FINDINGS: dict[State, Finding] = {
    "silent": Finding(
        "reference",
        "The reference is silent, so the robot's voice is not cancelled. Check that it is the "
        "channel or the topic that carries what the robot plays.",
    ),
    "unrelated": Finding(
        "reference",
        "The reference is unrelated to what the ears hear, so the robot's voice is not cancelled. "
        "Check that it is what the loudspeaker plays, at most 0.5 s before, and that this is on.",
    ),
    "late": Finding(
        "reference",
        "The reference arrives over 1 s after the ears' audio, too late to cancel the robot's "
        "voice. Publish it when it is played, or before.",
    ),
    "astray": Finding(
        "reference",
        "The reference is stamped by another clock than the ears, so the robot's voice is not "
        "cancelled. Use one clock, or leave its stamps at zero.",
    ),
}


class EchoStatus(NamedTuple):
    """The numbers are None until they are known."""

    state: State
    delay_s: float | None = None
    """From the reference's stamps to its sound at the ears."""
    removed_db: float | None = None
    """By subtraction alone, while only the robot spoke. The room's noise limits it."""
    drift_ppm: float | None = None
    """How much faster than the ears' the reference's clock runs."""
