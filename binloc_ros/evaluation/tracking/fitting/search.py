"""A compass search: each number in turn is made larger or smaller while that lowers the loss."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.evaluation.tracking.fitting.loss import loss
from binloc_ros.evaluation.tracking.fitting.replay import Replay

_TALK = ("conversation", "overlap", "at once", "newcomer", "noise", "wall")
GROUPS: list[tuple[str, tuple[str, ...]]] = [
    (
        "speaks_per_s pauses_per_s heard_odds lingering unheard_odds masked_odds onset gain",
        ("conversation", "overlap", "at once", "noise"),
    ),
    (
        "spread bias scale offset shortfall new_view sway width_share birth_reach sure",
        (*_TALK, "walking", "driving"),
    ),
    ("cue cue_slope cue_bias cue_spread cue_steps cue_weight cue_memory_s", (*_TALK, "walking")),
    (
        "averaging_s floor reach ripple fullest lag_s afterimage_s swept blur_s blur_share",
        (*_TALK, "walking", "dialogue"),
    ),
    (
        "starts_per_s pace coast born_walking",
        ("conversation", "overlap", "walking"),
    ),
    (
        "newcomer tentative least_birth bar clutter_bar proof_s disproof_s sharp",
        (*_TALK, "walking", "child", "television", "sound", "beside a sound"),
    ),
    (
        "unseated turns_per_s rests_per_s jumps_per_s turn_speed turn_change "
        "switch overlap trust tempering",
        ("meeting",),
    ),
]
"""Numbers, and the kinds of scene that they bear on. No walker in those stops or changes pace, so
the two numbers for that are not among them."""
_SHARES = ("lingering", "sure", "cue", "cue_weight", "born_walking", "trust", "tempering")
"""These stay under 1, so their odds are scaled."""
_SMALL_STEPS = ("bar", "fullest", "gain", "heard_odds", "unheard_odds", "offset")
_LEAST_GAIN = 0.0015
"""A change that gains less than this share of the loss is chance."""


class Numbers(NamedTuple):
    """All that is fitted."""

    model: Parameters
    traits: Traits

    def scaled(self, name: str, factor: float) -> "Numbers":
        part = "model" if name in Parameters._fields else "traits"
        values: Any = getattr(self, part)
        old = getattr(values, name)
        new = old * (factor**0.3 if name in _SMALL_STEPS else factor)
        new /= 1 - old + new if name in _SHARES else 1
        return self._replace(**{part: values._replace(**{name: float(f"{new:.3g}")})})


def search(
    replays: Sequence[Replay],
    numbers: Numbers,
    names: Sequence[str],
    factor: float,
    say: Callable[[str], None],
) -> Numbers:
    """One pass over those of the numbers that are named, in steps of this factor."""
    for group, kinds in GROUPS:
        if not (free := [name for name in group.split() if name in names]):
            continue
        scenes = [replay for replay in replays if replay.kind in kinds]
        least = total_loss(scenes, numbers)
        for name in free:
            start = numbers
            for step in factor, 1 / factor:
                while (new := total_loss(scenes, tried := numbers.scaled(name, step))) < least * (
                    1 - _LEAST_GAIN
                ):
                    numbers, least = tried, new
                if numbers is not start:
                    value = (numbers.model._asdict() | numbers.traits._asdict())[name]
                    say(f"{name} = {value:g}: {least:.0f}")
                    break
    return numbers


def total_loss(replays: Sequence[Replay], numbers: Numbers) -> float:
    return sum(loss(replay, replay.track(*numbers)) for replay in replays)
