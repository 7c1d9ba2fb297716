"""`binloc track`: talkers over time, each line from the audio up to then."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from binloc_ros.cli import batch, common
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.voices.settings import VoiceSettings

if TYPE_CHECKING:
    from binloc_ros.core.update import Update
    from binloc_ros.display.plot import Timeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = batch.PATTERN_HELP
    parser.add_argument(
        "--format",
        choices=("table", "json", "csv", "rttm", "audacity"),
        help="json has a line for every 40 ms, and the others one for each turn (default: table)",
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, help="write each result to a file named after its input"
    )
    common.add_model_argument(parser)
    common.add_output_arguments(parser)
    common.add_input_arguments(parser, several=True)
    common.add_settings(parser, TrackerSettings, title="tracker")
    common.add_settings(parser, VoiceSettings, title="voices")
    common.add_ear_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from binloc_ros.io.inputs import find_recordings, names_of

    if args.json and args.format not in (None, "json"):
        raise BinlocError(f"give either --json or --format {args.format}")
    args.format = args.format or ("json" if args.json else "table")
    paths = find_recordings(args.input)
    names = dict(zip(paths, names_of(paths), strict=True))
    # A folder's results look the same whether it holds one recording or many.
    is_batch = len(args.input) > 1 or paths != [Path(args.input[0])]
    job = _Job(args, shared=is_batch and not args.out)
    if len(paths) == 1:
        job(paths[0], names[paths[0]])
    else:
        _check_batch(args)
        batch.run_each(names, job)


def _check_batch(args: argparse.Namespace) -> None:
    """What would fail for every recording is said once."""
    from binloc_ros.core.frames import SAMPLE_RATE
    from binloc_ros.io.outputs import check_folder

    batch.check_patterns(args)
    if args.out:
        check_folder(args.out, "track", ())
    elif args.format == "audacity":
        raise BinlocError("Audacity's labels cannot say which recording they are for: add --out")
    common.passive_pipeline(args, SAMPLE_RATE)


class _Job:
    """Tracks one recording after another."""

    def __init__(self, args: argparse.Namespace, shared: bool) -> None:
        self._args, self._shared, self._has_printed = args, shared, False

    def __call__(self, path: Path, name: str) -> None:
        from binloc_ros.display.formats import FORMATS, Source
        from binloc_ros.display.plot import Timeline
        from binloc_ros.io.outputs import check_output
        from binloc_ros.io.recording import updates

        args = batch.for_one(self._args, path, name)
        form, timeline = FORMATS[args.format], Timeline(0) if args.plot else None
        if args.plot:
            check_output(args.plot, "picture")
        recording = common.open_input(args)
        results = updates(recording, common.passive_pipeline(args, recording.sample_rate))
        source = Source(str(path), name, args.voices, self._shared, first=not self._has_printed)
        self._has_printed = not args.out

        show = bool(args.out) or not sys.stdout.isatty()
        with (
            common.progress(name, recording.duration_s, show=show) as heard,
            _output(args, name + form.suffix) as file,
        ):
            for line in form.lines(_watched(results, heard, timeline), source):
                print(line, file=file)
        if timeline:
            timeline.save(args.plot, path.name)


@contextmanager
def _output(args: argparse.Namespace, name: str) -> Iterator[TextIO]:
    """Stdout, or the draft of a file that replaces only this recording's earlier result."""
    from binloc_ros.io.outputs import output_folder

    if not args.out:
        yield sys.stdout
        return
    recording = os.path.relpath(args.input.resolve(), args.out.resolve())
    job = f"track {recording} --format {args.format}"
    inputs = [Path(each) for each in (args.input, args.head_angles) if each]
    with (
        output_folder(args.out, job, [name], inputs) as drafts,
        (drafts / name).open("w", encoding="utf-8", errors="backslashreplace") as file,
    ):
        yield file
    print(args.out / name, flush=True)


def _watched(
    updates: Iterator["Update"], heard: Callable[[float], None], timeline: "Timeline | None"
) -> Iterator["Update"]:
    for update in updates:
        if update.states:
            heard(update.states[-1].stamp_ns / 1e9)
        if timeline:
            timeline.add_frames(update.frames)
            timeline.add_states(update.states)
        yield update
