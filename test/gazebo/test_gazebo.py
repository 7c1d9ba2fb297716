"""The closed loop with Gazebo's physics turning the neck."""

import math
import os
import subprocess

import pytest
from launching import PATIENCE_S, launch
from ros_probe import Probe
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64
from vision_msgs.msg import Detection3DArray

from binloc_ros.core.angles import wrap
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.detections import from_detections

pytestmark = pytest.mark.gazebo

PARTITION = {"GZ_PARTITION": f"binloc-test-{os.getpid()}"}
# The scene puts the talker ahead, so any other bearing can only have come from Gazebo.
SCENE = """
duration_s: 5
room: {t60_s: 0.25}
talkers: [{name: behind, azimuth_deg: 0, speech: [{start_s: 0, sound: reader_3}]}]
"""


def move(model, x, y):
    request = f'name: "{model}", position: {{x: {x}, y: {y}}}'
    command = ["gz", "service", "-s", "/world/room/set_pose", "--req", request]
    command += ["--reqtype", "gz.msgs.Pose", "--reptype", "gz.msgs.Boolean"]
    command += ["--timeout", str(1000 * PATIENCE_S)]
    assert "true" in subprocess.check_output(command, env=os.environ | PARTITION, text=True)


def near(angle, expected_deg, within_deg):
    return abs(wrap(angle - math.radians(expected_deg))) < math.radians(within_deg)


def test_the_head_turns_to_a_talker_behind_it_and_follows_when_they_are_moved(tmp_path):
    scene = tmp_path / "scene.yaml"
    scene.write_text(SCENE)
    with Probe() as probe:
        talkers = probe.subscribe(Detection3DArray, "talkers")
        joints = probe.subscribe(JointState, "joint_states")
        commands = probe.subscribe(Float64, "head_command")

        def faces(azimuth_deg):
            speaker = talkers and joints and from_detections(talkers[-1]).speaker
            settled = speaker and not speaker.side_open and near(speaker.azimuth, azimuth_deg, 8)
            return settled and near(joints[-1].position[0], azimuth_deg, 20)

        with launch("gazebo.launch.xml", env=PARTITION, gui="false", scene=scene) as run:
            probe.wait_until(lambda: faces(135))
            assert commands
            assert stamp_of(talkers[-1]) - stamp_of(talkers[0]) < 15e9
            assert abs(stamp_of(talkers[-1]) - stamp_of(joints[-1])) < 3e9, "not in Gazebo's time"
            assert max(abs(message.velocity[0]) for message in joints) < 3.3, "the neck jumped"

            move("behind", 0.75, -1.3)
            probe.wait_until(lambda: faces(-60))
            run.interrupt(PATIENCE_S)
