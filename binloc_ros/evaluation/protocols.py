"""Every protocol, by the name that `binloc evaluate --protocol` takes."""

from collections.abc import Callable

from binloc_ros.evaluation import all_round, may_ma_brown
from binloc_ros.evaluation.report import Report
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.tracking import meeting, rooms

PROTOCOLS: dict[str, Callable[[Study], Report]] = {
    "paper": may_ma_brown.paper,
    "variants": may_ma_brown.variants,
    "all-round": all_round.all_round,
    "noise": all_round.noise,
    "count": all_round.count,
    "meeting": meeting.meeting,
    "conversation": rooms.conversation,
    "overlap": rooms.overlap,
    "walking": rooms.walking,
    "newcomer": rooms.newcomer,
    "nobody": rooms.nobody,
}
QUICK = [name for name in PROTOCOLS if name != "variants"]
"""What a quick run holds unless told otherwise: training is never quick."""
