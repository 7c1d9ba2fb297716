"""`binloc track`: talkers over time, each line from the audio up to then."""

import argparse
import sys
from pathlib import Path

from binloc_ros.cli import common
from binloc_ros.core.tracking.settings import TrackerSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_model_argument(parser)
    common.add_output_arguments(parser)
    common.add_input_arguments(parser)
    common.add_settings(parser, TrackerSettings, title="tracker")
    common.add_ear_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from binloc_ros.display import lines
    from binloc_ros.display.plot import Timeline
    from binloc_ros.io.recording import updates

    recording = common.open_input(args)
    results = updates(recording, common.passive_pipeline(args, recording.sample_rate))
    timeline = Timeline(0) if args.plot else None
    table = lines.SpeechTable()

    if not args.json:
        print(lines.SPEECH_HEADING)
    with common.progress("Tracking", recording.duration_s, show=not sys.stdout.isatty()) as heard:
        for update in results:
            for state in update.states:
                if args.json:
                    print(lines.state_json(state))
                elif rows := table.push(state):
                    print(*rows, sep="\n")
            if update.states:
                heard(update.states[-1].stamp_ns / 1e9)
            if timeline:
                timeline.add_frames(update.frames)
                timeline.add_states(update.states)
    for row in [] if args.json else table.flush():
        print(row)
    if timeline:
        timeline.save(args.plot, Path(args.input).name)
