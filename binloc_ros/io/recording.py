"""A sound file or a bag, with or without a log of the neck, as one stream of events."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from binloc_ros.core.checks.ears import EarMonitor
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.turning.settings import NO_JOINT
from binloc_ros.io.audio import AudioFile
from binloc_ros.io.bags import is_bag, read_bag
from binloc_ros.io.events import AudioBlock, Event, HeadAngles, Recording
from binloc_ros.io.head_log import read_head_log

_OPENING_S = 10.0
_CHECK_EVERY_S = 2.0
_READINGS_AHEAD_NS = 3 * 10**9
"""A block, and as far as `EarSettings.latency_s` can shift the audio."""

_log = logging.getLogger(__name__)


def open_recording(
    path: str | Path,
    head_angles: str | Path | None = None,
    channels: Sequence[int] | None = None,
    *,
    audio_topic: str | None = None,
    joint_topic: str | None = None,
    joint: str | None = None,
    odom_topic: str | None = None,
) -> Recording:
    """Open `path` to be read once. Stamps count from its first sample.

    A log of `head_angles` takes the place of a bag's joint.
    """
    if is_bag(path):
        joint = NO_JOINT if head_angles else joint
        recording = read_bag(path, channels, audio_topic, joint_topic, joint, odom_topic)
    elif audio_topic or joint_topic or joint or odom_topic:
        raise BinlocError(f"{path} is not a bag, so it has no topics or joints to choose from")
    else:
        file = AudioFile(path, channels)
        recording = Recording(file.sample_rate, _stamped(file), file.duration_s)
    if head_angles is None:
        return recording
    log = HeadAngles(*read_head_log(head_angles, recording.duration_s))
    return replace(recording, events=_with_log(recording.events, log))


class EarWatch:
    """Warns once of each fault in the ears, and silences them while bearings would be wrong."""

    def __init__(self, sample_rate: int, ears: EarSettings) -> None:
        self._monitor = EarMonitor(sample_rate, ears)
        self._interval = _CHECK_EVERY_S * sample_rate
        self._unchecked = 0
        self._warned: set[str] = set()
        self._miswired = False

    def push(self, samples: np.ndarray) -> np.ndarray:
        """These raw samples [n, 2], or as much silence."""
        self._monitor.push(samples)
        self._unchecked += len(samples)
        if self._unchecked >= self._interval:
            self.warn()
        return np.zeros(samples.shape, np.float32) if self._miswired else samples

    def warn(self) -> None:
        """Check now."""
        self._unchecked = 0
        findings = self._monitor.findings()
        self._miswired = any(finding.fatal for finding in findings)
        for finding in findings:
            if finding.code not in self._warned:
                self._warned.add(finding.code)
                _log.warning("%s", finding.message)


def with_ears_checked(recording: Recording, ears: EarSettings) -> Recording:
    """The same recording, refused at once if it opens without two working ears.

    Lesser faults are warnings. So are those that show later, which are heard as silence.
    """
    monitor, opening, samples = EarMonitor(recording.sample_rate, ears), [], 0
    for event in recording:
        opening.append(event)
        if isinstance(event, AudioBlock):
            monitor.push(event.samples)
            samples += len(event.samples)
            if samples >= _OPENING_S * recording.sample_rate:
                break
    if fatal := [finding.message for finding in monitor.findings() if finding.fatal]:
        raise BinlocError(fatal[0])

    def watched() -> Iterator[Event]:
        watch = EarWatch(recording.sample_rate, ears)
        for event in chain(opening, recording):
            if isinstance(event, AudioBlock):
                event = event._replace(samples=watch.push(event.samples))
            yield event
        watch.warn()

    return replace(recording, events=watched())


def _stamped(file: AudioFile) -> Iterator[Event]:
    done = 0
    for samples in file.blocks():
        yield AudioBlock(done * 10**9 // file.sample_rate, samples)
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
