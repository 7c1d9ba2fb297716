"""`binloc track`: talkers over time, each line from the audio up to then."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from binloc_ros.cli import common
from binloc_ros.core.tracking.settings import TrackerSettings

if TYPE_CHECKING:
    from binloc_ros.core.update import Update


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_model_argument(parser)
    common.add_output_arguments(parser)
    common.add_input_arguments(parser)
    common.add_settings(parser, TrackerSettings, title="tracker")
    common.add_ear_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from binloc_ros.core.turns import whole_turns
    from binloc_ros.display import lines, turns
    from binloc_ros.display.plot import Timeline
    from binloc_ros.io.recording import updates

    recording = common.open_input(args)
    results = updates(recording, common.passive_pipeline(args, recording.sample_rate))
    timeline = Timeline(0) if args.plot else None

    def watched() -> Iterator["Update"]:
        show = not sys.stdout.isatty()
        with common.progress("Tracking", recording.duration_s, show=show) as heard:
            for update in results:
                if update.states:
                    heard(update.states[-1].stamp_ns / 1e9)
                if timeline:
                    timeline.add_frames(update.frames)
                    timeline.add_states(update.states)
                yield update

    if args.json:
        for state in (state for update in watched() for state in update.states):
            print(lines.state_json(state))
    else:
        print(turns.table_heading())
        turn = None
        for turn in whole_turns(event for update in watched() for event in update.events):
            print(turns.table_row(turn))
        if turn is None:
            print("nobody spoke")
    if timeline:
        timeline.save(args.plot, Path(args.input).name)
