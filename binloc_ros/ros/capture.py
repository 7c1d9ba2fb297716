"""The capture node: a sound device in, stamped audio out."""

import time
from typing import Any

from binloc_ros.io.microphone import Microphone
from binloc_ros.io.microphone_settings import NO_CHANNEL, MicrophoneSettings
from binloc_ros.ros.audio_source import AudioSource
from binloc_ros.ros.diagnostics import Pulse, Report

_STAY_S = 0.2
"""A service call, such as `ros2 param set`, may wait twice this long for its turn."""


class CaptureNode(AudioSource):
    """The device's thread only queues blocks; the executor is woken to pass them on."""

    def __init__(self, alone: bool = True, **options: Any) -> None:
        super().__init__("capture", alone=alone, **options)
        self._pulse = Pulse()
        self._reported_drops = 0
        self._microphone: Microphone | None = None
        if self.settings[MicrophoneSettings].reference_channel != NO_CHANNEL:
            self.expect_reference()
        self._audio_ready = self.create_guard_condition(self._pass_on)

    def start(self) -> None:
        """Open the device. This comes last, so that no audio piles up while others compile."""
        simulated = self.get_parameter("use_sim_time").value
        self._microphone = Microphone(
            self.settings[MicrophoneSettings],
            clock=self.now_ns if simulated else time.time_ns,
            on_audio=self._audio_ready.trigger,
        )
        self.get_logger().info(
            f"listening to {self._microphone.name!r} at {self._microphone.sample_rate} Hz"
        )

    def report(self, report: Report) -> None:
        microphone = self._microphone
        if microphone is None:
            return
        report.summary = f"listening to {microphone.name!r}"
        report.values.update(
            rate_hz=self._pulse.rate_hz(),
            sample_rate_hz=microphone.sample_rate,
            dropped_blocks=microphone.dropped,
            overruns=microphone.overruns,
            reopened=microphone.reopened,
        )
        if problem := microphone.problem:
            report.errors["device"] = problem
        if microphone.dropped > self._reported_drops:
            report.warnings["overload"] = (
                f"overloaded: dropped the oldest {microphone.dropped - self._reported_drops} blocks"
            )
            self._reported_drops = microphone.dropped

    def stop(self) -> None:
        if self._microphone:
            self._microphone.close()

    def _pass_on(self) -> None:
        """A round of the executor costs more than hearing a block, so stay for the next few."""
        leave_at, wait_s = time.monotonic() + _STAY_S, 0.0
        while self._microphone and wait_s >= 0:
            for packet in self._microphone.read(wait_s):
                self._pulse.beat()
                self.emit(packet)
            wait_s = min(leave_at - time.monotonic(), self._next_timer_s())

    def _next_timer_s(self) -> float:
        """Until any timer in this process is due."""
        timers = (timer for node in self.executor.get_nodes() for timer in node.timers)
        return min(filter(None, (timer.time_until_next_call() for timer in timers))) / 1e9
