"""Every protocol, by the name that `binloc evaluate --protocol` takes."""

from collections.abc import Callable

from binloc_ros.evaluation import all_round, may_ma_brown, unusual
from binloc_ros.evaluation.report import Report
from binloc_ros.evaluation.separation.protocol import separation, separation_in_motion
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.tracking import (
    driving,
    home,
    meeting,
    own_head,
    own_voice,
    reliability,
    rooms,
    television,
)
from binloc_ros.evaluation.voices.protocol import opposite, seats, who_spoke

PROTOCOLS: dict[str, Callable[[Study], Report]] = {
    "paper": may_ma_brown.paper,
    "variants": may_ma_brown.variants,
    "all-round": all_round.all_round,
    "noise": all_round.noise,
    "count": all_round.count,
    "four-talkers": unusual.four_talkers,
    "sparse-rooms": unusual.sparse_rooms,
    "bare-pairs": unusual.bare_pairs,
    "meeting": meeting.meeting,
    "conversation": rooms.conversation,
    "overlap": rooms.overlap,
    "walking": rooms.walking,
    "newcomer": rooms.newcomer,
    "nobody": rooms.nobody,
    "sounds": home.sounds,
    "voices": home.voices,
    "wall": home.wall,
    "two-at-once": home.two_at_once,
    "television": television.television,
    "driving": driving.driving,
    "reliability": reliability.reliability,
    "own-head": own_head.own_head,
    "own-voice": own_voice.own_voice,
    "separation": separation,
    "separation-in-motion": separation_in_motion,
    "seats": seats,
    "who-spoke": who_spoke,
    "opposite": opposite,
}
QUICK = [name for name in PROTOCOLS if name != "variants"]
"""What a quick run holds unless told otherwise: training is never quick."""
