"""A sound file or a bag, with or without a log of the neck, as one stream of events."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from binloc_ros.core.checks.finding import FindingLog
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.core.turning.settings import NO_JOINT
from binloc_ros.core.update import Update
from binloc_ros.io.audio import AudioFile
from binloc_ros.io.bags import is_bag, read_bag
from binloc_ros.io.events import AudioBlock, Event, HeadAngles, Recording, RobotAudio
from binloc_ros.io.head_coverage import where_head_is_known
from binloc_ros.io.head_log import read_head_log
from binloc_ros.io.lossy import check_bit_rate

_OPENING_S = 10.0
_READINGS_AHEAD_NS = 3 * 10**9
"""A block, and as far as `EarSettings.latency_s` can shift the audio."""


def open_recording(
    path: str | Path,
    head_angles: str | Path | None = None,
    channels: Sequence[int] | None = None,
    *,
    audio_topic: str | None = None,
    joint_topic: str | None = None,
    joint: str | None = None,
    odom_topic: str | None = None,
    reference_channel: int | None = None,
    reference_topic: str | None = None,
) -> Recording:
    """Open `path` to be read once. Stamps count from its first sample.

    A log of `head_angles` takes the place of a bag's joint.
    """
    if is_bag(path):
        joint = NO_JOINT if head_angles else joint
        topics = audio_topic, joint_topic, joint, odom_topic
        recording = read_bag(path, channels, *topics, reference_channel, reference_topic)
    elif audio_topic or joint_topic or joint or odom_topic or reference_topic:
        raise BinlocError(f"{path} is not a bag, so it has no topics or joints to choose from")
    else:
        file = AudioFile(path, channels, reference_channel)
        check_bit_rate(file)
        recording = Recording(file.sample_rate, _stamped(file), file.duration_s)
    if head_angles is None:
        return recording
    log = HeadAngles(*read_head_log(head_angles, recording.duration_s))
    events = _with_log(recording.events, log)
    return replace(
        recording, events=where_head_is_known(events, recording.sample_rate, str(head_angles))
    )


def updates(recording: Recording, pipeline: Pipeline) -> Iterator[Update]:
    """All that `pipeline` makes of a recording, which is refused now if it opens with bad ears.

    Lesser faults are warnings. So are those that show later, from when nobody is heard.
    """
    opening, samples = [], 0
    for event in recording:
        update = pipeline.feed(event)
        if isinstance(event, AudioBlock):
            opening.append(update)
            if (samples := samples + len(event.samples)) >= _OPENING_S * recording.sample_rate:
                break
    for finding in opening[-1].findings if opening else ():
        if finding.fatal:
            raise BinlocError(finding.message)

    def rest() -> Iterator[Update]:
        log = FindingLog()
        for update in chain(opening, map(pipeline.feed, recording)):
            log.add(update.findings)
            yield update
        log.add((update := pipeline.flush()).findings)
        yield update

    return rest()


def _stamped(file: AudioFile) -> Iterator[Event]:
    done = 0
    for samples in file.blocks():
        stamp_ns = done * 10**9 // file.sample_rate
        if samples.shape[1] > 2:
            yield RobotAudio(stamp_ns, samples[:, 2], file.sample_rate)
        yield AudioBlock(stamp_ns, samples[:, :2])
        done += len(samples)


def _with_log(events: Iterator[Event], log: HeadAngles) -> Iterator[Event]:
    """Put before each block the readings that cover it, the first beyond it included."""
    done = 0
    for event in events:
        if isinstance(event, AudioBlock):
            until_ns = event.stamp_ns + _READINGS_AHEAD_NS
            stop = min(int(np.searchsorted(log.stamp_ns, until_ns)) + 1, len(log.stamp_ns))
            if stop > done:
                yield HeadAngles(log.stamp_ns[done:stop], log.angle[done:stop])
                done = stop
        yield event
