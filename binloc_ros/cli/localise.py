"""`binloc localise`: the directions of speech in each chunk, with no memory of earlier talkers."""

import argparse
import sys
from pathlib import Path

from binloc_ros.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--talkers", metavar="N", type=int, help="how many speak at once (default: count them)"
    )
    parser.add_argument(
        "--chunk", metavar="S", type=float, default=0.5, help="seconds in a chunk (default: 0.5)"
    )
    common.add_model_argument(parser)
    common.add_output_arguments(parser)
    common.add_input_arguments(parser)
    common.add_ear_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from binloc_ros.core.hearing.chunks import Chunker
    from binloc_ros.core.pipeline import Pipeline
    from binloc_ros.display import lines
    from binloc_ros.display.plot import Timeline
    from binloc_ros.io.recording import updates

    recording = common.open_input(args)
    localiser = common.localiser_for(args, recording.sample_rate)
    pipeline = Pipeline(localiser, chunker=Chunker(localiser, args.chunk, args.talkers))
    chunks = (chunk for update in updates(recording, pipeline) for chunk in update.chunks)
    timeline = Timeline(0) if args.plot else None

    if not args.json:
        print(lines.CHUNK_HEADING)
    with common.progress("Listening", recording.duration_s, show=not sys.stdout.isatty()) as heard:
        for chunk in chunks:
            print((lines.chunk_json if args.json else lines.chunk_row)(chunk))
            heard(chunk.end_ns / 1e9)
            if timeline:
                timeline.add_chunk(chunk)
                timeline.add_head(chunk.frames.stamp_ns, chunk.head)
    if timeline:
        timeline.save(args.plot, Path(args.input).name)
