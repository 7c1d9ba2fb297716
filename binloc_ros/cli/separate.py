"""`binloc separate`: each talker's own speech, as files that line up with the recording."""

import argparse
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from binloc_ros.cli import common
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.voices.settings import VoiceSettings

if TYPE_CHECKING:
    from binloc_ros.core.events import Event
    from binloc_ros.core.pipeline import Pipeline
    from binloc_ros.io.events import Recording

_TURNS = "turns.rttm"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        metavar="DIR",
        type=Path,
        required=True,
        help=f"where to write talker_<id>.wav, speaker.wav and {_TURNS}",
    )
    common.add_model_argument(parser)
    parser.add_argument(
        "--separator", default="default", help="default, or a file from `binloc train --separator`"
    )
    common.add_input_arguments(parser)
    common.add_settings(parser, TrackerSettings, title="tracker")
    common.add_settings(parser, VoiceSettings, title="voices")
    common.add_ear_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from binloc_ros.io.outputs import output_folder
    from binloc_ros.io.speech_files import LONGEST_S, SPEAKER

    recording, source = common.open_input(args), Path(args.input).resolve()
    if (recording.duration_s or 0) > LONGEST_S:
        raise BinlocError(f"{args.input} is longer than the limit of {LONGEST_S // 3600} hours")
    pipeline = common.passive_pipeline(args, recording.sample_rate, args.separator)
    job = f"separating {os.path.relpath(source, args.out.resolve())}"
    with output_folder(args.out, job, [SPEAKER, _TURNS], [source], is_whole=True) as drafts:
        names = _write(recording, pipeline, drafts, source.stem)
    if names == [SPEAKER]:
        print("Nobody spoke.")
    print(f"Wrote {', '.join(names)} and {_TURNS} in {args.out}.")


def _write(recording: "Recording", pipeline: "Pipeline", folder: Path, name: str) -> list[str]:
    from binloc_ros.core.events import AudioBlock
    from binloc_ros.core.frames import SAMPLE_RATE
    from binloc_ros.display.turns import write_rttm
    from binloc_ros.io.recording import updates
    from binloc_ros.io.speech_files import SpeechFiles

    end_s, turns = 0.0, []

    def measured() -> Iterator["Event"]:
        nonlocal end_s
        for event in recording:
            if isinstance(event, AudioBlock):
                end_s = event.stamp_ns / 1e9 + len(event.samples) / recording.sample_rate
            yield event

    assert pipeline.localiser
    files = SpeechFiles(folder, pipeline.localiser.front_end.lag_ns)
    with common.progress("Separating", recording.duration_s) as heard:
        for update in updates(replace(recording, events=measured()), pipeline):
            files.add(update)
            turns += update.events
            heard(end_s)
    files.finish(round(end_s * SAMPLE_RATE))
    write_rttm(folder / _TURNS, turns, name)
    return files.names
