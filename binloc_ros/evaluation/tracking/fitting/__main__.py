"""Fit the tracker's parameters and a model's traits, from their present values, and print them."""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.tracking.fitting.replay import prepare
from binloc_ros.evaluation.tracking.fitting.search import Numbers, search
from binloc_ros.evaluation.tracking.fitting.takes import record
from binloc_ros.io.models import save_model

_MEETING_SIGMA_DEG = 50.0


def main() -> None:
    parser = argparse.ArgumentParser(f"python -m {__package__}", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="a folder as for binloc evaluate; its dev split is used")
    add("--model", default="default", help="whose traits to fit")
    add("--head", type=Path, nargs="+", default=(), help="SOFA files that it was not trained on")
    add("--traits-only", action="store_true", help="leave the tracker's parameters as they are")
    add("--share", type=float, default=1.0, help="of the usual 80 minutes of scenes")
    add("--steps", type=float, nargs="+", default=(1.6, 1.3), help="the factor of each pass")
    add("--out", type=Path, help="write the model here, with its new traits")
    add("--jobs", type=int, default=-1, help="worker processes for rendering")
    args = parser.parse_args()

    study = Study(args.data, "dev", [args.model], head_files=args.head, jobs=args.jobs)
    model = study.model(args.model)
    takes = record(study, model, args.share)
    replays = [prepare(take, _MEETING_SIGMA_DEG * (take.kind == "meeting")) for take in takes]
    numbers = Numbers(Parameters(), model.traits)
    names = Traits._fields + (() if args.traits_only else Parameters._fields)
    for factor in args.steps:
        numbers = search(replays, numbers, names, factor, partial(print, file=sys.stderr))
    print(*numbers, sep="\n")
    if args.out:
        save_model(args.out, replace(model, own_traits=numbers.traits))


if __name__ == "__main__":
    try:
        main()
    except BinlocError as error:
        sys.exit(str(error))
