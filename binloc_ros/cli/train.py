"""`binloc train`: a model for a measured head, for an unmeasured one, or from nothing."""

import argparse
import sys
from pathlib import Path

from binloc_ros.cli import common
from binloc_ros.core.errors import BinlocError
from binloc_ros.training.settings import TrainingSettings

_FOLDERS = {
    "--speech": "recordings of one talker each (default: the demo's speech)",
    "--noise": "sounds that are not talkers",
    "--dev-speech": "other speech, on which to report as training goes on",
    "--dev-noise": "other sounds, likewise",
}
_OTHER_NETWORKS = {
    "separator": "the separator",
    "voices": "the network that tells voices apart",
    "suppressor": "the network that turns down the robot's own voice",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The head, the sounds, and the kind of model."""
    head = parser.add_mutually_exclusive_group(required=True)
    head.add_argument("--sofa", metavar="HEAD.sofa", type=Path, help="adapt to a measured head")
    head.add_argument(
        "--ear-spacing",
        metavar="METRES",
        type=float,
        help="start from this distance between the microphones, 0.04 to 0.25, with a head or bare",
    )
    head.add_argument(
        "--heads", metavar="DIR", type=Path, help="train for any head, on a folder of SOFA files"
    )
    network = parser.add_mutually_exclusive_group()
    for name, what in _OTHER_NETWORKS.items():
        text = f"with --heads, train {what} instead"
        network.add_argument(f"--{name}", dest="other", action="store_const", const=name, help=text)
    for option, meaning in _FOLDERS.items():
        parser.add_argument(
            option, metavar="DIR", type=Path, nargs="+", action="extend", default=[], help=meaning
        )
    parser.add_argument(
        "--model",
        help="what to start from: default, gmm for the paper's, or a network's file "
        "(default: default, or nothing with --heads)",
    )
    parser.add_argument(
        "--out", metavar="MODEL.npz", type=Path, help="(default: named after the head)"
    )
    common.add_settings(parser, TrainingSettings)


def run(args: argparse.Namespace) -> None:
    """Train, and write the model."""
    from binloc_ros.io.models import save_model
    from binloc_ros.io.outputs import check_output
    from binloc_ros.training import checkpoints
    from binloc_ros.training.recipes import Recipe

    settings = common.read_settings(args, TrainingSettings)
    if args.other and not args.heads:
        raise BinlocError(f"--{args.other} needs --heads: one such network serves every head")
    if settings.teacher and args.other != "voices":
        raise BinlocError("--teacher goes with --voices")
    out = args.out or _unused_name(args.sofa or args.heads)
    check_output(out, "model", inputs=[args.model] if args.model else [])
    checkpoint = checkpoints.beside(out)
    with common.progress("Training", 1.0) as progress:
        recipe = Recipe(
            *(args.model, args.speech, args.noise, settings, progress, _report),
            *(args.dev_speech, args.dev_noise, checkpoint),
        )
        if args.sofa:
            trained = recipe.for_measured_head(args.sofa)
        elif args.heads:
            trained = getattr(recipe, args.other or "for_any_head")(args.heads)
        else:
            trained = recipe.for_ear_spacing(args.ear_spacing)
    save_model(out, trained)
    if "steps" in trained.training:
        checkpoint.unlink(missing_ok=True)
    option = "voice_model" if args.other == "voices" else args.other or "model"
    use = f"with {common.option_name(option)}, or as the nodes' {option} parameter"
    print(f"Wrote {out}. Use it {'as models/suppressor.npz' if option == 'suppressor' else use}.")


def _report(step: int, scores: dict[str, float]) -> None:
    shares = (f"{name} {value:.1f}%" for name, value in scores.items() if name != "loss")
    print(f"Step {step}: loss {scores['loss']:.3f}, {', '.join(shares)}", file=sys.stderr)


def _unused_name(source: Path | None) -> Path:
    out = Path(f"{source.stem if source else 'head'}.npz")
    if out.exists():
        raise BinlocError(f"{out} exists: name the model with --out, which may replace a file")
    return out
