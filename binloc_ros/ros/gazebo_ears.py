"""Ears for a head in Gazebo, which makes no sound of its own."""

import cmath
from dataclasses import replace

from tf2_msgs.msg import TFMessage

from binloc_ros.core.frames import SAMPLE_RATE
from binloc_ros.core.tracking.head_history import RESTART_NS, AngleHistory
from binloc_ros.io.orientation import yaw_of
from binloc_ros.io.pcm import AudioPacket
from binloc_ros.io.scene import load_scene
from binloc_ros.ros.audio_source import AudioSource
from binloc_ros.ros.diagnostics import Report
from binloc_ros.ros.joints import JointInput
from binloc_ros.ros.settings import GazeboSettings, SceneSettings
from binloc_ros.sim.simulation import BLOCK_NS, Simulation

_MOST_BEHIND_NS = 2 * 10**9


class GazeboEarsNode(AudioSource):
    """Plays a scene's voices from where Gazebo has the models of the same names.

    Joint states drive it, so the sound pauses, slows and starts again with the world.
    """

    def __init__(self, alone: bool = True) -> None:
        super().__init__("gazebo_ears", alone=alone)
        settings = self.settings[SceneSettings]
        self._scene = replace(load_scene(settings.scene), repeat=settings.loop)
        self._head_model = self.settings[GazeboSettings].head_model
        self._simulation = Simulation(self._scene, settings.seed)
        self._simulation.step()  # Compile now, not while the world runs on.
        self._neck = AngleHistory()
        self._next_ns: int | None = None
        self._played_ns = 0
        self._places: dict[str, complex] = {}
        self._base_yaw = 0.0

        if self._scene.robot_voice and self._scene.loudspeaker.reference:
            self.expect_reference()
        self._joints = JointInput(self)
        self._poses = self.subscribe(TFMessage, "poses", self._note_poses, polled=True)
        self.every(BLOCK_NS / 1e9, self._catch_up)

    def report(self, report: Report) -> None:
        self._joints.report(report)
        models = [self._head_model, *(talker.name for talker in self._scene.talkers)]
        if missing := [name for name in models if name not in self._places]:
            report.waiting = f"no pose from Gazebo for {', '.join(missing)}"

    def _note_poses(self, message: TFMessage) -> None:
        for item in message.transforms:
            place = item.transform.translation
            self._places[item.child_frame_id] = complex(place.x, place.y)
            if item.child_frame_id == self._head_model:
                self._base_yaw = yaw_of(item.transform.rotation)

    def _catch_up(self) -> None:
        """Render as far as the neck's angle is known."""
        self.poll(self._poses)
        stamps, angles = self._joints.take(self.now_ns())
        if not len(stamps) or self._head_model not in self._places:
            return
        newest_ns = int(stamps[-1])
        if self._next_ns is None or newest_ns < self._next_ns - RESTART_NS:
            self._simulation = Simulation(self._scene, self.settings[SceneSettings].seed)
            self._neck.reset()
            self._next_ns, self._played_ns = newest_ns, 0
        self._neck.push(stamps, angles)
        self._next_ns = max(self._next_ns, newest_ns - _MOST_BEHIND_NS)
        self._place_talkers()
        while self._next_ns + BLOCK_NS <= newest_ns:
            block = self._simulation.step(head_angle=self._neck.angle_at(self._next_ns + BLOCK_NS))
            self.emit(AudioPacket(self._next_ns, block.samples, SAMPLE_RATE, block.reference))
            self._next_ns += BLOCK_NS
            self._played_ns += BLOCK_NS
        self.finished = not self._scene.repeat and self._played_ns >= self._scene.duration_s * 1e9

    def _place_talkers(self) -> None:
        for talker in self._scene.talkers:
            if talker.name in self._places:
                offset = self._places[talker.name] - self._places[self._head_model]
                offset *= cmath.exp(-1j * self._base_yaw)
                self._simulation.move_talker(talker.name, offset.real, offset.imag)
