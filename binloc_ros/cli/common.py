"""Options and progress bars that several commands share. Nothing slow is imported until used."""

import argparse
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args, get_type_hints

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.settings import Settings, Spec
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.voices.settings import VoiceSettings

if TYPE_CHECKING:
    from binloc_ros.core.hearing.localiser import Localiser
    from binloc_ros.core.pipeline import Pipeline
    from binloc_ros.io.events import Recording

SomeSettings = TypeVar("SomeSettings", bound=Settings)

_UNIT_SUFFIXES = ("deg", "s", "db")
_METAVARS = {int: "N", float: "X", str: "NAME"}


def add_input_arguments(
    parser: argparse.ArgumentParser,
    *,
    optional: bool = False,
    several: bool = False,
    reference: bool = True,
) -> None:
    """INPUT, and the options that say where in it the ears and the neck are."""
    text = "audio files, bags, or folders of them" if several else "an audio file or a bag"
    nargs = "+" if several else "?" if optional else None
    parser.add_argument("input", metavar="INPUT", nargs=nargs, help=text)
    group = parser.add_argument_group("input")
    group.add_argument(
        "--head-angles", metavar="CSV", help="the neck's log, with the columns time_s,head_deg"
    )
    group.add_argument(
        "--channels",
        metavar="LEFT,RIGHT",
        type=partial(_parse_list, int),
        help="the ears among more than two channels, counting from 0",
    )
    group.add_argument("--audio-topic", metavar="TOPIC", help="if a bag has several")
    group.add_argument("--joint-topic", metavar="TOPIC", help="if a bag has several")
    group.add_argument("--joint", metavar="NAME", help="the neck's yaw joint in a bag, or none")
    group.add_argument(
        "--odom-topic", metavar="TOPIC", help="the base's odometry (default: odom beside the audio)"
    )
    parser.set_defaults(reference_channel=None, reference_topic=None)
    if reference:
        text = "the channel that carries what the robot played, so that it is cancelled"
        group.add_argument("--reference-channel", metavar="N", type=partial(_parse, int), help=text)
        text = "or its topic in a bag (default: robot_audio beside the audio)"
        group.add_argument("--reference-topic", metavar="TOPIC", help=text)


def open_input(args: argparse.Namespace) -> "Recording":
    """The recording that `add_input_arguments` asked for."""
    from binloc_ros.io.recording import open_recording

    return open_recording(
        args.input,
        args.head_angles,
        args.channels,
        audio_topic=args.audio_topic,
        joint_topic=args.joint_topic,
        joint=args.joint,
        odom_topic=args.odom_topic,
        reference_channel=args.reference_channel,
        reference_topic=args.reference_topic,
    )


def add_model_argument(parser: argparse.ArgumentParser) -> None:
    """--model."""
    parser.add_argument(
        "--model", default="default", help="default, gmm, correlogram, or the path of a model file"
    )


def add_ear_arguments(parser: argparse.ArgumentParser) -> None:
    """An option for each of the `EarSettings`. One that is not given keeps the model's value."""
    add_settings(parser, EarSettings, title="corrections, as `binloc check` suggests them")
    parser.set_defaults(**{item.name: None for item in fields(EarSettings)})


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    """--json and --plot."""
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.add_argument("--plot", metavar="FILE.png", type=picture_path, help="draw the result")


def picture_path(text: str) -> Path:
    """An option's type, so that a name which cannot be drawn to is refused before the work."""
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"{text!r} must end in .png, .svg or .pdf")
    return Path(text)


def option_name(setting: str) -> str:
    """`--head-sigma` for `head_sigma_deg`: the help shows the unit in its place."""
    stem, _, suffix = setting.rpartition("_")
    return "--" + (stem if suffix in _UNIT_SUFFIXES else setting).replace("_", "-")


def add_settings(
    parser: argparse.ArgumentParser,
    defaults: Settings | type[Settings],
    only: Collection[str] | None = None,
    title: str | None = None,
) -> None:
    """An option for each setting, or for those in `only`, under a heading if `title` is given."""
    defaults = defaults() if isinstance(defaults, type) else defaults
    types = get_type_hints(type(defaults))
    group = parser.add_argument_group(title) if title else parser
    for name, default, spec in defaults.described():
        if only is None or name in only:
            options = _option(name, types[name], default, spec)
            group.add_argument(option_name(name), dest=name, default=default, **options)


def read_settings(args: argparse.Namespace, kind: type[SomeSettings]) -> SomeSettings:
    """The settings that `add_settings` asked for; the others keep their defaults."""
    given = {item.name: getattr(args, item.name, None) for item in fields(kind)}
    return kind(**{name: value for name, value in given.items() if value is not None})


def localiser_for(args: argparse.Namespace, sample_rate: int) -> "Localiser":
    """The model and the corrections that the options name."""
    from binloc_ros.core.hearing.localiser import Localiser
    from binloc_ros.io.models import load_model

    return Localiser(load_model(args.model), sample_rate, read_settings(args, EarSettings))


def passive_pipeline(
    args: argparse.Namespace, sample_rate: int, separator: str | None = None
) -> "Pipeline":
    """A pipeline that tracks as the options say, and has no neck to turn.

    It gives speech if it is given the `separator`'s weights: "default", or a file.
    """
    from binloc_ros.core.pipeline import Pipeline
    from binloc_ros.core.tracking.tracker import Tracker
    from binloc_ros.io.speech_stage import speech_stage

    settings, localiser = read_settings(args, TrackerSettings), localiser_for(args, sample_rate)
    voices = read_settings(args, VoiceSettings)
    weights = separator or "default"
    speech = speech_stage(localiser.model, voices, separate=separator is not None, weights=weights)
    return Pipeline(localiser, Tracker(settings, localiser.ears), speech=speech)


@contextmanager
def progress(
    description: str, total: float | None, *, show: bool = True
) -> Iterator[Callable[[float], None]]:
    """A bar on stderr if that is a terminal. Call what this yields with how much is done."""
    if not (show and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda done: bar.update(task, completed=done)


def _option(name: str, kind: Any, default: Any, spec: Spec) -> dict[str, Any]:
    text = spec.description.rstrip(".").replace("%", "%%")
    text = text[0].lower() + text[1:]
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction, "help": text}
    item = (get_args(kind) or (kind,))[0]
    suffix = name.rpartition("_")[2]
    metavar = suffix.upper() if suffix in _UNIT_SUFFIXES else _METAVARS[item]
    convert: Callable[[str], Any] = partial(_parse, item)
    if spec.ranges:
        convert, metavar = partial(_parse_ranges, item), "FROM:TO[,FROM:TO]"
    elif isinstance(default, tuple):
        convert, metavar = partial(_parse_list, item), f"{metavar},{metavar},..."
    elif default:
        text += f" (default: {default:g})" if item is float else f" (default: {default})"

    def checked(word: str) -> Any:
        try:
            spec.check("it", value := convert(word))
        except BinlocError as error:
            raise argparse.ArgumentTypeError(str(error)) from error
        return value

    return {"type": checked, "metavar": "|".join(spec.choices) or metavar, "help": text}


def _parse(kind: type, word: str) -> Any:
    try:
        return kind(word)
    except ValueError as error:
        wanted = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"{word!r} is not {wanted}") from error


def _parse_list(kind: type, word: str) -> tuple:
    return tuple(_parse(kind, item) for item in word.split(","))


def _parse_ranges(kind: type, word: str) -> tuple:
    if any(part.count(":") != 1 for part in word.split(",")):
        raise argparse.ArgumentTypeError(f"{word!r} is not FROM:TO, or several with commas between")
    return _parse_list(kind, word.replace(":", ","))
