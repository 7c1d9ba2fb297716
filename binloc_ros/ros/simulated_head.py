"""The simulated head node: it stands in for the microphones, the neck and the room."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, Float64MultiArray

from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.io.pcm import AudioPacket
from binloc_ros.io.scene import load_scene
from binloc_ros.ros.audio_source import AudioSource
from binloc_ros.ros.commands import COMMAND_TYPES
from binloc_ros.ros.diagnostics import Pulse, Report
from binloc_ros.ros.messages import to_header, to_quaternion
from binloc_ros.ros.settings import CommandSettings, HeadSettings, SceneSettings
from binloc_ros.sim.simulation import BLOCK_NS, Block, Simulation

_MOST_BLOCKS_BEHIND = 25


class SimulatedHeadNode(AudioSource):
    """Plays a scene in real time, with a neck that obeys `head_command`."""

    def __init__(self, alone: bool = True, **options: Any) -> None:
        super().__init__("simulated_head", alone=alone, **options)
        settings = self.settings[SceneSettings]
        self.scene = scene = replace(load_scene(settings.scene), repeat=settings.loop)
        self.watchers: list[Callable[[Block, int], None]] = []
        """Called with each block, truth included, and the ROS time of the scene's start."""
        Simulation(scene).step()  # Compiles whatever needs it, before the clock starts.
        self._simulation = Simulation(scene, settings.seed)
        self._blocks = self._simulation.blocks()
        self._joint = self.settings[HeadSettings].joint
        self._pulse = Pulse()
        self._origin_ns = self._due_ns = self._skipped = self._reported_skips = 0

        self._joint_states = self.advertise(JointState, "joint_states")
        self._odometry = self.advertise(Odometry, "odom") if scene.base_path else None
        self._voice = self.advertise(Bool, "robot_speaking") if scene.robot_voice else None
        if scene.robot_voice and scene.loudspeaker.reference:
            self.expect_reference()
        command_type = COMMAND_TYPES[self.settings[CommandSettings].command_type]
        self._commands = self.subscribe(command_type, "head_command", self._obey, polled=True)

    def start(self) -> None:
        self._origin_ns, self._due_ns = time.time_ns(), time.monotonic_ns() + BLOCK_NS
        self.every(BLOCK_NS / 1e9, self._play)

    def report(self, report: Report) -> None:
        report.summary = f"playing {self.settings[SceneSettings].scene}"
        report.values.update(rate_hz=self._pulse.rate_hz(), dropped_blocks=self._skipped)
        if self._skipped > self._reported_skips:
            skipped, self._reported_skips = self._skipped - self._reported_skips, self._skipped
            report.warnings["overload"] = f"overloaded: dropped the oldest {skipped} blocks"

    def _play(self) -> None:
        behind = (time.monotonic_ns() - self._due_ns) // BLOCK_NS + 1
        self._due_ns += behind * BLOCK_NS
        skipped = max(behind - _MOST_BLOCKS_BEHIND, 0)
        self._skipped += skipped
        self._origin_ns += skipped * BLOCK_NS
        for _ in range(behind - skipped):
            self.poll(self._commands)
            block = next(self._blocks, None)
            if block is None:
                self.finished = True
                return
            self._pulse.beat()
            self._publish_body(block)
            stamp_ns = self._origin_ns + block.stamp_ns
            self.emit(AudioPacket(stamp_ns, block.samples, SAMPLE_RATE, block.reference))
            for watcher in self.watchers:
                watcher(block, self._origin_ns)

    def _publish_body(self, block: Block) -> None:
        for stamp_ns, angle in zip(block.neck_stamp_ns.tolist(), block.neck.tolist(), strict=True):
            header = to_header(self._origin_ns + stamp_ns, "")
            self._joint_states.publish(
                JointState(header=header, name=[self._joint], position=[angle])
            )
        if self._odometry:
            header = to_header(self._origin_ns + int(block.truth.stamp_ns[-1]), "odom")
            odometry = Odometry(header=header, child_frame_id="base_link")
            odometry.pose.pose.orientation = to_quaternion(block.base[-1])
            point, at = odometry.pose.pose.position, complex(block.base_position[-1])
            point.x, point.y = at.real, at.imag
            self._odometry.publish(odometry)
        if self._voice:
            self._voice.publish(Bool(data=block.robot_speaking))

    def _obey(self, message: Any) -> None:
        duration_s = 0.0
        if isinstance(message, Float64):
            positions = {self._joint: message.data}
        elif isinstance(message, Float64MultiArray):
            names = self.settings[CommandSettings].command_joints or (self._joint,)
            positions = dict(zip(names, message.data, strict=False))
        elif message.points:
            goal = message.points[-1]
            positions = dict(zip(message.joint_names, goal.positions, strict=False))
            duration_s = goal.time_from_start.sec + goal.time_from_start.nanosec / 1e9
        else:
            return
        if math.isfinite(angle := positions.get(self._joint, math.nan)):
            self._simulation.command(angle, duration_s)
