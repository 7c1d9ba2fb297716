"""The localiser node: audio in, an azimuth posterior for every 10 ms out."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sensor_msgs.msg import PointCloud2

from binloc_ros.core.checks.finding import Finding
from binloc_ros.core.events import AudioBlock, Event, RobotAudio
from binloc_ros.core.frames import HOP_S, SAMPLE_RATE, Frames
from binloc_ros.core.hearing.front_end import Hops
from binloc_ros.core.hearing.localiser import HeadTable, Localiser
from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.levels import ear_levels_db
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.io.models import load_model
from binloc_ros.io.pcm import AudioPacket
from binloc_ros.ros.audio_input import AudioInput
from binloc_ros.ros.audio_source import AudioSource
from binloc_ros.ros.body_input import BodyInput
from binloc_ros.ros.diagnostics import Report
from binloc_ros.ros.messages import to_cloud
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.robot_audio import RobotAudioInput
from binloc_ros.ros.settings import HeadSettings, PosteriorSettings

_MOST_ROWS = 100
_LONGEST_NS = 2 * 10**9
_TEMPLATE = {"swap", "invert_right", "right_gain_db", "mount_deg", "reverse_neck", "latency_s"}


def given_ears(node: BinlocNode) -> EarSettings:
    """The corrections that a node's parameters put in place of its model's.

    A file that lists them all, as a template or `ros2 param dump` does, says nothing by its zeros.
    """
    ears = node.settings[EarSettings]
    if ears.given.keys() >= _TEMPLATE:
        return EarSettings(**{name: value for name, value in ears.given.items() if value})
    return ears


class LocaliserNode(BinlocNode):
    """Hears `source`, if that shares the process, and otherwise the audio topic."""

    def __init__(self, source: AudioSource | None = None, **options: Any) -> None:
        super().__init__("localiser", **options)
        self.listeners: list[Callable[[Frames], None]] = []
        self.audio_listeners: list[Callable[[Hops | HeadTable], object]] = []
        """They get the corrected audio and the head's tables, before `listeners` get its frames."""
        self._model = load_model(self.settings[HeadSettings].model)
        self._ears = given_ears(self)
        self.get_logger().info("starting; the first start on a machine compiles for some seconds")
        self._prepare(48_000)  # Compiles the resampler too, before it can hold up any audio.
        self._pipeline.feed(RobotAudio(0, np.zeros(1), SAMPLE_RATE))  # And the canceller.
        self._prepare(SAMPLE_RATE)
        self._latest: AudioPacket | None = None
        self._latency_ns = 0
        self._posterior = self.advertise(PointCloud2, "posterior")
        self._body: BodyInput | None = None
        self._robot_audio = RobotAudioInput(self)
        self._input = AudioInput(self, source, self._hear)

    def feel(self, event: Event) -> None:
        """Take a reading of the neck, the base or the robot's voice, to learn the head by."""
        self._pipeline.feed(event)

    def report(self, report: Report) -> None:
        self._input.report(report)
        self._robot_audio.report(report, echo := self._localiser.front_end.echo)
        is_silent = echo and echo.state == "silent"
        report.summary = "localising" + ("; the reference is silent so far" if is_silent else "")
        if head := self._localiser.head:
            report.values.update(
                head_width_mm=round(1000 * head.width_m),
                head_kind=head.kind,
                head_doubt=f"{head.doubt:.2f}",
                head_turns_used=head.turns,
            )
        packet, self._latest = self._latest, None
        if packet is None:
            report.summary = "waiting for audio"
            return
        left_db, right_db = ear_levels_db(packet.samples)
        report.values.update(
            sample_rate_hz=packet.sample_rate,
            latency_ms=self._latency_ns / 1e6,
            left_dbfs=left_db,
            right_dbfs=right_db,
        )
        report.add(self._findings)

    def _prepare(self, sample_rate: int) -> None:
        self._localiser = Localiser(self._model, sample_rate, self._ears)
        self._pipeline = Pipeline(self._localiser)
        self._sample_rate = sample_rate
        self._waiting: Frames | None = None
        self._findings: tuple[Finding, ...] = ()

    def _hear(self, packet: AudioPacket) -> None:
        if not len(packet.samples):
            return
        if packet.sample_rate != self._sample_rate:
            self._prepare(packet.sample_rate)
        if self._localiser.learner and not self.listeners:  # No tracker passes readings on.
            self._body = self._body or BodyInput(self, self.feel)
            self._body.take(packet.stamp_ns)
        for played in self._robot_audio.take(packet):
            self._pipeline.feed(played)
        update = self._pipeline.feed(AudioBlock(packet.stamp_ns, packet.samples))
        self._findings = update.findings
        if update.hops:
            for listener in self.audio_listeners:
                listener(update.hops)
                for table in self._localiser.tables:
                    listener(table)
        if len(update.frames):
            self._gather(update.frames)
        if self._latest is None:  # Once for each report is enough.
            self._latest = packet
            self._latency_ns = self.now_ns() - packet.stamp_ns - packet.duration_ns

    def _gather(self, frames: Frames) -> None:
        """Collect the frames of short blocks, and divide those of very long ones."""
        waiting, self._waiting = self._waiting, None
        if waiting and 0 < frames.stamp_ns[0] - waiting.stamp_ns[0] < _LONGEST_NS:
            frames = Frames.join([waiting, frames])
        elif waiting:
            self._publish(waiting)
        if len(frames) < round(self.settings[PosteriorSettings].posterior_period_s / HOP_S):
            self._waiting = frames
            return
        for first in range(0, len(frames), _MOST_ROWS):
            self._publish(frames[first : first + _MOST_ROWS])

    def _publish(self, frames: Frames) -> None:
        if self._posterior.get_subscription_count():
            self._posterior.publish(to_cloud(frames, self.settings[HeadSettings].head_frame))
        for listener in self.listeners:
            listener(frames)
