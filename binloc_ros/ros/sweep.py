"""The sweep node: it turns the neck to and fro, and records a bag for `binloc calibrate`."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from binloc_ros.core.angles import wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.turning.settings import NO_JOINT, TurnSettings
from binloc_ros.io.bags import BagWriter
from binloc_ros.io.events import AudioBlock, HeadAngles
from binloc_ros.io.pcm import AudioPacket
from binloc_ros.ros.audio_input import AudioInput
from binloc_ros.ros.audio_source import AudioSource
from binloc_ros.ros.commands import CommandOutput
from binloc_ros.ros.diagnostics import Report
from binloc_ros.ros.joints import JointInput
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.settings import SweepSettings

_ARRIVED = math.radians(5.0)
_GRACE_NS = 2 * 10**9


class SweepNode(BinlocNode):
    """Begins once audio, joint states and a controller are there; ends with the neck back home."""

    def __init__(self, source: AudioSource | None = None, **options: Any) -> None:
        super().__init__("sweep", **options)
        self._sweep, neck = self.settings[SweepSettings], self.settings[TurnSettings]
        self._out = Path(self._sweep.out).expanduser().absolute()
        if self._out.exists():
            raise BinlocError(f"{self._out} exists already; remove it, or set out")
        # The limits are in the nose's sense, and this node knows only the joint's.
        reach = math.radians(min(self._sweep.sweep_deg, neck.max_angle_deg, -neck.min_angle_deg))
        if reach <= _ARRIVED:
            raise BinlocError("a sweep needs a neck that can turn both ways from zero")
        self._turning_point = reach
        self._speed = math.radians(min(self._sweep.sweep_speed_deg, neck.max_speed_deg))
        self._joints = JointInput(self)
        if self._joints.joint == NO_JOINT:
            raise BinlocError("a sweep needs a neck: set joint")
        self._output = CommandOutput(self, self._joints)
        self._input = AudioInput(self, source, self._record)
        self._recording = ExitStack()
        self._bag: BagWriter | None = None
        self._sample_rate = self._due_ns = self._recorded_ns = 0
        self._target = self._home = 0.0
        self._returning = False

    def report(self, report: Report) -> None:
        self._input.report(report)
        self._joints.report(report)
        report.summary = f"recorded {self._recorded_ns / 1e9:.0f} of {self._sweep.sweep_s:g} s"
        if not self._output.connected:
            report.warnings["controller"] = f"waiting for a controller on {self._output.topic}"
        elif not report.errors and (unknown := self._output.unknown_joints):
            report.warnings["unknown"] = f"waiting for the position of {', '.join(unknown)}"

    def stop(self) -> None:
        """Keep what was recorded, however the sweep ended."""
        self._recording.close()
        if self._bag:
            self.get_logger().info(f"wrote {self._out}; give that to binloc calibrate")

    def _record(self, packet: AudioPacket) -> None:
        stamps, angles = self._joints.take(packet.stamp_ns)
        position = self._joints.position(self._joints.joint)
        if self._bag is None:
            if not len(stamps) or not self._output.connected or self._output.unknown_joints:
                return
            self._begin(packet, wrap(float(angles[-1])))
        if position is None:
            raise BinlocError("the joint states stopped, so the sweep was cut short")
        if packet.sample_rate != self._sample_rate:
            raise BinlocError("the sample rate changed, so the sweep was cut short")
        assert self._bag
        self._bag.write(HeadAngles(stamps, angles))
        self._bag.write(AudioBlock(packet.stamp_ns, packet.samples))
        self._recorded_ns += packet.duration_ns
        self._drive(wrap(position), self.now_ns())

    def _begin(self, packet: AudioPacket, position: float) -> None:
        self._sample_rate, self._home, self._target = packet.sample_rate, position, position
        self._bag = self._recording.enter_context(
            BagWriter(self._out, packet.sample_rate, self._joints.joint)
        )
        self.get_logger().info(
            f"sweeping for {self._sweep.sweep_s:g} s: keep talking from one place"
        )

    def _drive(self, position: float, now_ns: int) -> None:
        if now_ns < self._due_ns:
            return
        if abs(self._target - position) > _ARRIVED:
            if now_ns > self._due_ns + _GRACE_NS:
                raise BinlocError(
                    f"the neck was sent to {math.degrees(self._target):.0f} degrees but reads "
                    f"{math.degrees(position):.0f}; check its limits, its sign and head_command"
                )
            return
        if self._returning:
            self.finished = True
            return
        self._returning = self._recorded_ns >= self._sweep.sweep_s * 1e9 and self._output.count > 1
        self._target = self._home if self._returning else self._turning_point
        self._turning_point = -self._turning_point
        duration_s = abs(self._target - position) / self._speed
        self._due_ns = now_ns + round(duration_s * 1e9)
        self._output.send(self._target, duration_s)
