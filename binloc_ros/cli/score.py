"""`binloc score`: how well a result agrees with a user's own labels."""

import argparse
import json
import math
from typing import TYPE_CHECKING

from binloc_ros.core.errors import BinlocError

if TYPE_CHECKING:
    from binloc_ros.evaluation.scoring import Score

_ROWS = {
    "mean_error_deg": ("Angular error, mean", "{:.1f} degrees"),
    "median_error_deg": ("  median", "{:.1f} degrees"),
    "f1": ("F1 within {:g} degrees", "{:.3f}"),
    "precision": ("  precision", "{:.3f}"),
    "recall": ("  recall", "{:.3f}"),
    "der": ("Diarisation error", "{:.2%}"),
    "missed": ("  missed", "{:.2%}"),
    "false_alarm": ("  false alarm", "{:.2%}"),
    "confusion": ("  confusion", "{:.2%}"),
    "speech_s": ("Speech that is scored", "{:.1f} s"),
}
_BRIEF = "mean_error_deg", "f1", "der"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "result", metavar="RESULT", help="what `binloc track` wrote, in any format, or its --out"
    )
    parser.add_argument(
        "--truth",
        metavar="FILE",
        required=True,
        help="truth.jsonl, RTTM, Audacity's labels or a CSV of bearings, or a folder of them",
    )
    parser.add_argument(
        "--tolerance", metavar="DEG", type=float, default=10.0, help="for a hit (default: 10)"
    )
    parser.add_argument(
        "--lateral", action="store_true", help="for a still head: do not tell front from back"
    )
    parser.add_argument(
        "--collar",
        metavar="S",
        type=float,
        default=0.0,
        help="the whole width that diarisation error leaves out at each true start and end",
    )
    parser.add_argument(
        "--skip-overlap", action="store_true", help="leave overlap out of the diarisation error"
    )
    parser.add_argument("--json", action="store_true", help="print JSON Lines, the total last")


def run(args: argparse.Namespace) -> None:
    from binloc_ros.evaluation.scoring import Score, pair_recordings, score
    from binloc_ros.io.labels import read_labels

    if not 0 <= args.tolerance <= 180:
        raise BinlocError("--tolerance must be from 0 to 180 degrees")
    if not 0 <= args.collar <= 60:
        raise BinlocError("--collar must be from 0 to 60 s")
    results, truths = read_labels(args.result, "result"), read_labels(args.truth, "truth")
    if not any(truth.span_s for truth in truths.values()):
        raise BinlocError(f"nobody speaks in {args.truth}, so there is nothing to score against")
    rules = math.radians(args.tolerance), args.collar, args.skip_overlap
    pairs = pair_recordings(results, truths)
    if args.lateral:
        pairs = {name: (result.folded(), truth.folded()) for name, (result, truth) in pairs.items()}
    scores = {name: score(name, *pair, *rules) for name, pair in pairs.items()}
    each = {name: _figures(part) for name, part in scores.items()} if len(scores) > 1 else {}
    total = _figures(Score.total(scores.values()))

    if args.json:
        for name, figures in each.items():
            print(json.dumps({"recording": name, **figures}))
        print(json.dumps(total))
        return
    if each:
        print("".join(f"{key:>15}" for key in _BRIEF), " recording")
        for name, figures in each.items():
            print("".join(f"{_shown(figures, key):>15}" for key in _BRIEF), "", name)
        print()
    for key in total:
        print(f"{_ROWS[key][0].format(args.tolerance):<24}{_shown(total, key)}")


def _figures(score: "Score") -> dict[str, float | None]:
    """Shares run from 0 to 1. A figure of nothing, such as the error of no reports, is None."""
    figures: dict[str, float] = {}
    if bearings := score.bearings:
        figures["mean_error_deg"] = math.degrees(bearings.mean_error)
        figures["median_error_deg"] = math.degrees(bearings.median_error)
        figures |= {"f1": bearings.f1, "precision": bearings.precision, "recall": bearings.recall}
    if turns := score.diarisation:
        figures["der"], figures["missed"] = turns.rate, turns.share(turns.missed_s)
        figures["false_alarm"] = turns.share(turns.false_alarm_s)
        figures["confusion"], figures["speech_s"] = turns.share(turns.confused_s), turns.speech_s
    return {key: None if math.isnan(x) else round(float(x), 6) for key, x in figures.items()}


def _shown(figures: dict[str, float | None], key: str) -> str:
    return "-" if figures.get(key) is None else _ROWS[key][1].format(figures[key])
