"""`binloc train`: a model for a measured head, for an unmeasured one, or from nothing."""

import argparse
from pathlib import Path

from binloc_ros.cli import common
from binloc_ros.core.errors import BinlocError
from binloc_ros.training.settings import TrainingSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The head, the sounds, and the kind of model."""
    head = parser.add_mutually_exclusive_group(required=True)
    head.add_argument("--sofa", metavar="HEAD.sofa", type=Path, help="adapt to a measured head")
    head.add_argument(
        "--ear-spacing",
        metavar="METRES",
        type=float,
        help="adapt to a head with no measurements, from 0.06 to 0.25 between its microphones",
    )
    head.add_argument(
        "--heads", metavar="DIR", type=Path, help="train a new network on a folder of SOFA files"
    )
    parser.add_argument("--speech", metavar="DIR", type=Path, help="(default: the demo's speech)")
    parser.add_argument("--noise", metavar="DIR", type=Path, help="sounds that are not talkers")
    parser.add_argument(
        "--model", default="default", help="default, gmm for the paper's, or a network's file"
    )
    parser.add_argument(
        "--out", metavar="MODEL.npz", type=Path, help="(default: named after the head)"
    )
    common.add_settings(parser, TrainingSettings)


def run(args: argparse.Namespace) -> None:
    """Train, and write the model."""
    from binloc_ros.io.atomic import atomic_path
    from binloc_ros.io.models import save_model
    from binloc_ros.training.recipes import Recipe

    settings = common.read_settings(args, TrainingSettings)
    out = args.out or _unused_name(args.sofa or args.heads)
    # Entered first, so that an output which cannot be written is refused before the long wait.
    with atomic_path(out) as draft, common.progress("Training", 1.0) as progress:
        recipe = Recipe(args.model, args.speech, args.noise, settings, progress)
        if args.sofa:
            trained = recipe.for_measured_head(args.sofa)
        elif args.heads:
            trained = recipe.for_any_head(args.heads)
        else:
            trained = recipe.for_ear_spacing(args.ear_spacing)
        save_model(draft, trained)
    print(f"Wrote {out}. Use it with --model, or as the nodes' model parameter.")


def _unused_name(source: Path | None) -> Path:
    out = Path(f"{source.stem if source else 'head'}.npz")
    if out.exists():
        raise BinlocError(f"{out} exists: name the model with --out, which may replace a file")
    return out
