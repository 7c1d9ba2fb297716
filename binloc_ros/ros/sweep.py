"""The sweep node: it turns the neck to and fro, and records a bag for `binloc calibrate`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.events import AudioBlock, HeadAngles
from binloc_ros.core.turning.neck import HeadCommand
from binloc_ros.core.turning.settings import NO_JOINT, TurnSettings
from binloc_ros.core.turning.sweep import Sweep
from binloc_ros.io.bags import BagWriter
from binloc_ros.io.pcm import AudioPacket
from binloc_ros.ros.audio_input import AudioInput
from binloc_ros.ros.audio_source import AudioSource
from binloc_ros.ros.commands import CommandOutput
from binloc_ros.ros.diagnostics import Report
from binloc_ros.ros.joints import JointInput
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.settings import SweepSettings

_CHECK_PERIOD_S = 0.1


class SweepNode(BinlocNode):
    """Begins once audio, joint states and a controller are there; ends with the neck back home."""

    def __init__(self, source: AudioSource | None = None, **options: Any) -> None:
        super().__init__("sweep", **options)
        self._plan = plan = self.settings[SweepSettings]
        self._out = Path(plan.out).expanduser().absolute()
        if self._out.exists():
            raise BinlocError(f"{self._out} exists already; remove it, or set out")
        self._sweep = Sweep(self.settings[TurnSettings], plan.sweep_deg, plan.sweep_speed_deg)
        self._joints = JointInput(self)
        if self._joints.joint == NO_JOINT:
            raise BinlocError("a sweep needs a neck: set joint")
        self._joints.listeners += [self._sweep.driver.push_head, self._record_neck]
        self._output = CommandOutput(self, self._joints, self._sweep.driver, self._watch)
        self._input = AudioInput(self, source, self._record)
        self._recording = ExitStack()
        self._bag: BagWriter | None = None
        self._sample_rate = self._recorded_ns = 0
        self._objection = ""
        self.every(_CHECK_PERIOD_S, self._check)

    def report(self, report: Report) -> None:
        self._input.report(report)
        self._joints.report(report)
        report.summary = f"recorded {self._recorded_ns / 1e9:.0f} of {self._plan.sweep_s:g} s"
        if not self._output.connected:
            report.warnings["controller"] = f"waiting for a controller on {self._output.topic}"
        elif self._objection and not report.errors:
            report.warnings[self._objection] = f"waiting, as {self._objection}"

    def stop(self) -> None:
        """Hold the neck and keep what was recorded, however the sweep ended."""
        with self._recording:
            self._output.stop()
        if self._bag:
            advice = "" if self._sweep.failure else "; give that to binloc calibrate"
            self.get_logger().info(f"wrote {self._out}{advice}")

    def _record(self, packet: AudioPacket) -> None:
        """Turns begin here, so the neck rests while there is no audio."""
        if self._sweep.failure:
            return
        try:
            self._joints.take(packet.stamp_ns)
            self._output.send(self._watch(packet.stamp_ns))
            self._objection = self._sweep.driver.objection(packet.stamp_ns)
            if self._bag:
                self._write(self._bag, packet)
                enough = self._recorded_ns >= self._plan.sweep_s * 1e9
                self._output.send(self._sweep.turn(packet.stamp_ns, enough))
            elif not self._objection:
                self._begin(packet.sample_rate)
        except BinlocError as error:  # The audio input would take it for a fault in one message.
            self._sweep.fail(str(error))

    def _begin(self, sample_rate: int) -> None:
        self._sample_rate = sample_rate
        self._bag = self._recording.enter_context(
            BagWriter(self._out, sample_rate, self._joints.joint)
        )
        self.get_logger().info(
            f"sweeping for {self._plan.sweep_s:g} s: keep talking from one place"
        )

    def _write(self, bag: BagWriter, packet: AudioPacket) -> None:
        if packet.sample_rate != self._sample_rate:
            raise BinlocError("the sample rate changed, so the sweep was cut short")
        bag.write(AudioBlock(packet.stamp_ns, packet.samples))
        self._recorded_ns += packet.duration_ns

    def _record_neck(self, stamps: np.ndarray, angles: np.ndarray) -> None:
        if self._bag:
            self._bag.write(HeadAngles(stamps, angles))

    def _watch(self, now_ns: int) -> HeadCommand | None:
        self._sweep.obey(self.settings[TurnSettings])
        self._sweep.driver.veto = self._output.veto()
        return self._sweep.watch(now_ns)

    def _check(self) -> None:
        """End the process once the sweep is over, for better or worse."""
        self._output.follow()
        if self._sweep.failure:
            raise BinlocError(self._sweep.failure)
        self.finished = self._sweep.finished
