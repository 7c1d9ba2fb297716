"""`binloc check`: what is wrong with the ears and the neck, and the setting that fixes it."""

import argparse
import json
import logging
import math
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

from binloc_ros.cli import common
from binloc_ros.core.checks.finding import corrected
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.settings import Settings, setting
from binloc_ros.io.microphone_settings import MicrophoneSettings

if TYPE_CHECKING:
    from binloc_ros.core.checks.examination import Examination
    from binloc_ros.core.echo.status import EchoStatus
    from binloc_ros.io.events import Recording

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CheckSettings(Settings):
    """What the user knows of the recording."""

    source_azimuth_deg: float | None = setting(
        None, "Where the talker stands, from the neck's zero", unit="deg", limits=(-180, 180)
    )
    duration_s: float = setting(
        10.0, "How long to listen, without INPUT", unit="s", limits=(1, 120)
    )

    @property
    def source(self) -> float | None:
        """In radians."""
        return None if self.source_azimuth_deg is None else math.radians(self.source_azimuth_deg)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_input_arguments(parser, optional=True)
    common.add_settings(parser, CheckSettings)
    common.add_model_argument(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON line for each finding")
    microphone = ["device", "channel_count", "sample_rate"]
    common.add_settings(parser, MicrophoneSettings, microphone, title="microphones, without INPUT")
    common.add_ear_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """The exit status is 1 if there is a finding."""
    from binloc_ros.core.checks.reference import ReferenceCheck
    from binloc_ros.io.models import load_model
    from binloc_ros.io.takes import read_take

    settings = common.read_settings(args, CheckSettings)
    model = load_model(args.model)
    ears = model.ears.overridden_by(common.read_settings(args, EarSettings))
    recording = common.open_input(args) if args.input else _listen(args, settings.duration_s)
    check = ReferenceCheck(model, recording.sample_rate, recording.start_ns)
    take = read_take(replace(recording, events=check.watch(recording)))
    result = check.examine(take, ears, settings.source)

    if check.status and check.status.state == "cancelling":
        print(_cancelled(check.status), file=sys.stderr if args.json else sys.stdout)
    if args.json:
        for finding in result.findings:
            print(json.dumps(asdict(finding)))
    else:
        print("\n".join(_report(result, ears, model.ears)))
    for note in result.unchecked:
        _log.warning("could not check %s", note)
    return int(bool(result.findings))


def as_options(ears: EarSettings, stored: EarSettings) -> str:
    """The words on a command line that give `ears`, with a model that has `stored` in it."""
    return " ".join(
        _as_option(common.option_name(name), value)
        for name, value, _ in ears.described()
        if value != getattr(stored, name)
    )


def _as_option(option: str, value: bool | float) -> str:
    if isinstance(value, bool):
        return option if value else option.replace("--", "--no-")
    return f"{option}={value:g}"


def _listen(args: argparse.Namespace, duration_s: float) -> "Recording":
    from binloc_ros.io.events import Recording
    from binloc_ros.io.microphone import Microphone

    if args.head_angles:
        raise BinlocError("--head-angles needs the INPUT that was recorded with them")
    if args.reference_topic:
        raise BinlocError("--reference-topic needs a bag as INPUT")
    with Microphone(common.read_settings(args, MicrophoneSettings)) as microphone:
        task = "Speak" if args.reference_channel is None else "Have the robot speak, and then speak"
        print(f"{task} to {microphone.name} for {duration_s:g} s...", file=sys.stderr)
        packets, wanted = [], duration_s * microphone.sample_rate
        for packet in microphone.packets(on_problem=_give_up):
            packets.append(packet)
            if (wanted := wanted - len(packet.samples)) <= 0:
                break
    events = (event for packet in packets for event in packet.events(packet.stamp_ns))
    return Recording(microphone.sample_rate, events, start_ns=packets[0].stamp_ns)


def _cancelled(status: "EchoStatus") -> str:
    removed = f", and {status.removed_db:.0f} dB of it are removed" if status.removed_db else ""
    delay_ms = 1e3 * (status.delay_s or 0)
    return f"The robot's voice comes {delay_ms:.0f} ms after its reference{removed}."


def _give_up(problem: str) -> None:
    raise BinlocError(problem)


def _report(result: "Examination", ears: EarSettings, stored: EarSettings) -> Iterator[str]:
    if not result.findings:
        yield "No fault found."
    for finding in result.findings:
        yield textwrap.fill(
            finding.message, 100, initial_indent=f"{finding.code:<12}", subsequent_indent=" " * 12
        )
    if any(finding.fix for finding in result.findings):
        options = as_options(corrected(ears, result.findings), stored)
        yield f"\nCheck again with: {options or 'no corrections'}"
