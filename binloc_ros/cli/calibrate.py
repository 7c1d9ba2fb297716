"""`binloc calibrate`: a model for this head, from one sweep of its neck past one talker."""

import argparse
import json
import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from binloc_ros.cli import common
from binloc_ros.cli.check import CheckSettings, as_options
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.settings import EarSettings

if TYPE_CHECKING:
    from binloc_ros.training.calibration.calibrate import Calibration


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_input_arguments(parser, reference=False)
    parser.add_argument(
        "--out",
        metavar="MODEL.npz",
        type=Path,
        required=True,
        help="the model to write; its picture goes beside it, unless --plot is given",
    )
    common.add_settings(parser, CheckSettings, ["source_azimuth_deg"])
    common.add_model_argument(parser)
    common.add_output_arguments(parser)
    common.add_ear_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from binloc_ros.display.calibration import draw_calibration
    from binloc_ros.io.models import load_model, save_model
    from binloc_ros.io.outputs import check_output
    from binloc_ros.io.takes import read_take
    from binloc_ros.training.calibration.calibrate import calibrate

    if args.out.suffix != ".npz":
        raise BinlocError(f"--out must end in .npz, not {args.out.name!r}")
    picture = args.plot or args.out.with_suffix(".png")
    check_output(args.out, "model", inputs=[args.model])
    check_output(picture, "picture")
    incumbent = load_model(args.out) if args.out.exists() and args.out.stat().st_size else None
    model = load_model(args.model)
    model = replace(model, ears=model.ears.overridden_by(common.read_settings(args, EarSettings)))
    source = common.read_settings(args, CheckSettings).source

    result = calibrate(read_take(common.open_input(args)), model, source, incumbent)
    if is_new := result.best.model is not incumbent:
        save_model(args.out, result.best.model)
    draw_calibration(result, picture)

    if args.json:
        print(json.dumps(_summary(result) | {"written": is_new}))
        return
    print("\n".join(_report(result, is_source_given=source is not None)))
    print(f"Wrote {args.out} and {picture}." if is_new else f"Kept {args.out}; drew {picture}.")


def _summary(result: "Calibration") -> dict[str, Any]:
    return {
        "source_azimuth_deg": round(math.degrees(result.source), 1),
        "width_m": round(result.geometry.width_m, 3),
        "ears": asdict(result.ears),
        "held_back": {
            each.name: {
                "within_5_deg": round(each.score.accuracy, 3),
                "mean_error_deg": round(math.degrees(each.score.mean_error), 2),
            }
            for each in result.candidates
        },
        "chosen": result.best.name,
    }


def _report(result: "Calibration", is_source_given: bool) -> Iterator[str]:
    how = "as given" if is_source_given else "estimated; give --source-azimuth to fit the mounting"
    yield f"Talker       {math.degrees(result.source):.1f} degrees, {how}"
    yield f"Head size    as a sphere {result.geometry.width_m * 100:.1f} cm across"
    yield f"Corrections  {as_options(result.ears, EarSettings()) or 'none'}"
    yield f"\n{'Held-back speech':<18}{'Within 5 deg':>14}{'Mean error':>13}"
    for each in result.candidates:
        error = f"{math.degrees(each.score.mean_error):.1f} deg"
        chosen = "  chosen" if each is result.best else ""
        yield f"{each.name:<18}{each.score.accuracy:>14.0%}{error:>13}{chosen}"
    yield ""
