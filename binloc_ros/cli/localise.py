"""`binloc localise`: the directions of speech in each chunk, from that chunk's audio alone."""

import argparse
import sys
from pathlib import Path

from binloc_ros.cli import common
from binloc_ros.core.hearing.settings import EarSettings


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
    from binloc_ros.core.hearing.chunks import Chunk, ChunkLocaliser
    from binloc_ros.core.hearing.localiser import Localiser
    from binloc_ros.display import lines
    from binloc_ros.display.plot import Timeline
    from binloc_ros.io.events import AudioBlock, HeadAngles
    from binloc_ros.io.models import load_model
    from binloc_ros.io.recording import with_ears_checked

    recording = common.open_input(args)
    ears = common.read_settings(args, EarSettings)
    localiser = Localiser(load_model(args.model), recording.sample_rate, ears)
    chunker = ChunkLocaliser(localiser, args.chunk, args.talkers)
    recording = with_ears_checked(recording, localiser.ears)
    timeline = Timeline(0) if args.plot else None

    def report(chunks: list[Chunk]) -> None:
        for chunk in chunks:
            print((lines.chunk_json if args.json else lines.chunk_row)(chunk))
            if timeline:
                timeline.add_chunk(chunk)

    if not args.json:
        print(lines.CHUNK_HEADING)
    with common.progress("Listening", recording.duration_s, show=not sys.stdout.isatty()) as heard:
        for event in recording:
            if isinstance(event, AudioBlock):
                report(chunker.push(event.samples, event.stamp_ns))
                heard(event.stamp_ns / 1e9)
            elif isinstance(event, HeadAngles):
                chunker.push_head(*event)
                if timeline:
                    timeline.add_head(event.stamp_ns, localiser.ears.head_angle(event.angle))
    report(chunker.flush())
    if timeline:
        timeline.save(args.plot, Path(args.input).name)
