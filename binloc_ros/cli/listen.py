"""`binloc listen`: talkers around a live pair of microphones, until Ctrl-C."""

import argparse
import logging
from contextlib import suppress

from binloc_ros.cli import common, showing
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.voices.settings import VoiceSettings
from binloc_ros.io.microphone_settings import MicrophoneSettings

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--duration", metavar="S", type=float, default=float("inf"), help="stop after this long"
    )
    showing.add_web_argument(parser)
    parser.add_argument(
        "--separate", action="store_true", help="with --web, let the page play the speaker's speech"
    )
    common.add_model_argument(parser)
    common.add_output_arguments(parser)
    microphone = ["device", "channels", "reference_channel", "channel_count", "sample_rate"]
    common.add_settings(parser, MicrophoneSettings, microphone, title="microphones")
    tracker = ["seats_deg", "timeout_s", "pause_s", "min_hold_s", "ignore_deg"]
    common.add_settings(parser, TrackerSettings, tracker, title="tracker")
    common.add_settings(parser, VoiceSettings, title="voices")
    common.add_ear_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from binloc_ros.core.checks.finding import FindingLog
    from binloc_ros.display.compass import Compass
    from binloc_ros.display.lines import state_json
    from binloc_ros.display.monitor import Monitor
    from binloc_ros.display.plot import Timeline
    from binloc_ros.display.status import CAPTURE, HEAD, Status
    from binloc_ros.io.microphone import Microphone

    if args.separate and args.web is None:
        raise BinlocError("--separate needs --web; `binloc separate` writes a recording's voices")
    with Microphone(common.read_settings(args, MicrophoneSettings)) as microphone:
        separator = "default" if args.separate else None
        pipeline = common.passive_pipeline(args, microphone.sample_rate, separator)
        timeline, log, monitor = Timeline(0), FindingLog(), Monitor(microphone.name)
        monitor.separates = args.separate
        working = Status(CAPTURE, "ok", f"{microphone.name} at {microphone.sample_rate} Hz")
        monitor.report(Status(HEAD, "ok", "it counts as still, since only ROS turns a neck"))

        def complain(problem: str) -> None:
            _log.warning("%s", problem)
            monitor.report(Status(CAPTURE, "error", problem))

        with (
            suppress(KeyboardInterrupt),
            showing.serving(monitor, args.web) as server,
            Compass(monitor, showing.note(working.message, server), quiet=args.json),
        ):
            microphone.read()  # What came in while the model loaded is stale.
            origin_ns, dropped = None, microphone.dropped
            for packet in microphone.packets(on_problem=complain):
                origin_ns = origin_ns or packet.stamp_ns
                elapsed_ns = packet.stamp_ns - origin_ns
                if elapsed_ns >= args.duration * 1e9:
                    break
                if microphone.dropped > dropped:
                    _log.warning("fell behind, and dropped %d blocks", microphone.dropped - dropped)
                    dropped = microphone.dropped
                *_, update = map(pipeline.feed, packet.events(elapsed_ns))
                log.add(update.findings)
                monitor.report(working)
                monitor.follow(packet.samples, update)
                for state in update.states if args.json else ():
                    print(state_json(state, args.voices), flush=True)
                if args.plot:
                    timeline.add_frames(update.frames)
                    timeline.add_states(update.states)
    if args.plot:
        timeline.save(args.plot, microphone.name)
