"""The neck's angle, from joint states that may carry any joints, from any publishers."""

import math
import time
from collections.abc import Callable, Iterable

import numpy as np
from sensor_msgs.msg import JointState

from binloc_ros.core.turning.joint import Joint
from binloc_ros.core.turning.settings import NO_JOINT
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.diagnostics import Pulse, Report, type_name, why_silent
from binloc_ros.ros.node import BinlocNode
from binloc_ros.ros.settings import HeadSettings

OTHER_CLOCK_NS = 5 * 10**9
"""Stamps this far from the audio's are not from the same clock."""
_SUSPECT_NS = 500_000_000
_FRESH_S = 2.0
_MOST_NAMES = 200


class JointInput:
    """Reads one joint's angles, remembers where the others are, and says what is wrong."""

    def __init__(self, node: BinlocNode) -> None:
        self._node = node
        self.joint = node.settings[HeadSettings].joint
        self.listeners: list[Callable[[np.ndarray, np.ndarray], object]] = []
        """Called with what `take` takes, so that a process reads each message only once."""
        self._pulse, self._any_pulse = Pulse(), Pulse()
        self._readings: list[tuple[int, float]] = []
        self._positions: dict[str, tuple[float, float]] = {}
        self._skew_ns: int | None = None
        self._watched = {self.joint: Joint()}
        self._audio_ns = self._newest_ns = self._taken_at_ns = 0
        self._unstamped = False
        self._subscription = None
        if self.joint != NO_JOINT:
            self._subscription = node.subscribe(
                JointState, "joint_states", self._receive, polled=True
            )

    def take(self, audio_ns: int) -> tuple[np.ndarray, np.ndarray]:
        """Stamps and radians of the new readings, but for any on another clock than `audio_ns`."""
        self._poll()
        self._audio_ns = audio_ns
        readings, self._readings = self._readings, []
        if readings:
            skew_ns = readings[-1][0] - audio_ns
            self._skew_ns = min(
                skew_ns, skew_ns if self._skew_ns is None else self._skew_ns, key=abs
            )
        near = [item for item in readings if abs(item[0] - audio_ns) < OTHER_CLOCK_NS]
        stamps = np.array([stamp_ns for stamp_ns, _ in near], np.int64)
        angles = np.array([angle for _, angle in near])
        if near:
            self._newest_ns, self._taken_at_ns = near[-1][0], self._node.now_ns()
            for listener in self.listeners:
                listener(stamps, angles)
        return stamps, angles

    def catch_up(self) -> None:
        """Take the readings that have come since the last audio."""
        self.take(self._audio_ns)

    def now_ns(self) -> int:
        """The time on the readings' clock, which runs on when they stop."""
        return self._newest_ns + max(self._node.now_ns() - self._taken_at_ns, 0)

    def watch(self, joints: Iterable[str]) -> None:
        """Look out for jumps in these joints too."""
        self._watched = {name: Joint() for name in joints} | self._watched

    @property
    def jumping(self) -> list[str]:
        """The watched joints whose readings cannot be believed."""
        return [name for name, joint in self._watched.items() if joint.jumping]

    def position(self, joint: str) -> float | None:
        """Where any joint is, unless that is not known or not recent."""
        position, heard_at = self._positions.get(joint, (None, -math.inf))
        return position if time.monotonic() - heard_at < _FRESH_S else None

    def last_position(self, joint: str) -> float:
        """Where a watched joint was, when its readings could last be believed."""
        return self._watched[joint].angle

    def report(self, report: Report) -> None:
        """Add the rate, and whatever keeps the readings from being used."""
        if self._subscription is None:
            return
        self._poll()
        del self._readings[: -self._subscription.qos_profile.depth]  # With no audio, none are read.
        skew_ns, self._skew_ns = self._skew_ns, None
        report.values["joint_rate_hz"] = self._pulse.rate_hz()
        report.values["joint_readings"] = self._pulse.count
        if self._any_pulse.silent:
            cause = why_silent(self._node, self._subscription, (type_name(JointState),))
            report.errors["joint_states"] = (
                f"no joint states (a fixed head needs joint:={NO_JOINT}): {cause}"
            )
        elif self._pulse.silent:
            names = ", ".join(
                sorted(filter(lambda x: self.position(x) is not None, self._positions))
            )
            report.errors["joint"] = (
                f"no position for the joint {self.joint!r} on {self._subscription.topic_name}, "
                f"which has: {names or 'no joints'}; set joint, to {NO_JOINT} for a fixed head"
            )
        elif self.jumping and (publishers := self._publishers())[1:]:
            report.errors["rivals"] = (
                f"the readings of {', '.join(self.jumping)} jump, and "
                f"{self._subscription.topic_name} has several publishers: {', '.join(publishers)}; "
                "give each robot its own topic or joint names"
            )
        elif skew_ns is not None and abs(skew_ns) > _SUSPECT_NS:
            problems = report.errors if abs(skew_ns) >= OTHER_CLOCK_NS else report.warnings
            problems["clocks"] = (
                f"joint states are stamped {abs(skew_ns) / 1e9:.1f} s "
                f"{'ahead of' if skew_ns > 0 else 'behind'} the audio: they are on different "
                "clocks, or one is late; check use_sim_time and the hosts' time"
            )
        elif self._unstamped:
            report.warnings["unstamped joints"] = (
                "joint states have zero stamps, so they are stamped as they are read"
            )

    def _publishers(self) -> list[str]:
        topic = self._subscription.topic_name if self._subscription else ""
        publishers = self._node.get_publishers_info_by_topic(topic)
        return sorted(f"{x.node_namespace.rstrip('/')}/{x.node_name}" for x in publishers)

    def _poll(self) -> None:
        if self._subscription:
            self._node.poll(self._subscription)

    def _receive(self, message: JointState) -> None:
        self._any_pulse.beat()
        if len(self._positions) > _MOST_NAMES:
            self._positions.clear()
        now = time.monotonic()
        for name, position in zip(message.name, message.position, strict=False):
            if not math.isfinite(position):
                continue
            self._positions[name] = position, now
            if name not in self._watched:
                continue
            stamp_ns = (stamped_ns := stamp_of(message)) or self._node.now_ns()
            self._watched[name].push(stamp_ns, position)
            if name == self.joint:
                self._unstamped = stamped_ns == 0
                self._pulse.beat()
                self._readings.append((stamp_ns, position))
