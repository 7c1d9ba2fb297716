"""The launch file that drives and records a calibration sweep."""

import time

import numpy as np
import pytest
from launching import Run, launch, node_command
from pulse import Pulse
from ros_probe import Driver
from trajectory_msgs.msg import JointTrajectory

from binloc_ros.io.bags import read_bag
from binloc_ros.io.events import AudioBlock, HeadAngles


def test_the_sweep_turns_the_neck_both_ways_and_writes_a_bag(probe, scene_file, tmp_path):
    (tmp_path / "fast.yaml").write_text("/**/sweep: {ros__parameters: {sweep_speed_deg: 120}}")
    arguments = {"params": tmp_path / "fast.yaml", "out": tmp_path / "sweep", "capture": "false"}
    topics = {"head_command": "/binloc/head_command", "joint_states": "/binloc/joint_states"}
    with (
        Run([node_command("simulated_head_node", scene=scene_file(20))]),
        launch("calibrate.launch.xml", sweep_deg=40, sweep_s=1, **arguments, **topics) as run,
    ):
        assert run.wait() == [0]
        assert "binloc calibrate" in run.output
    events = list(read_bag(tmp_path / "sweep"))
    neck = np.degrees(np.concatenate([x.angle for x in events if isinstance(x, HeadAngles)]))
    assert (neck.min(), neck.max(), neck[-1]) == pytest.approx((-40, 40, 0), abs=6)
    assert sum(len(x.samples) for x in events if isinstance(x, AudioBlock)) > 16000


@pytest.mark.pulseaudio
def test_a_sweep_stops_when_the_neck_does_not_follow(probe, tmp_path):
    commands = probe.subscribe(JointTrajectory, "/neck")
    driver = Driver(probe, info=False)
    arguments = {"head_command": "/neck", "joint_states": "/binloc/joint_states", "sweep_deg": 10}
    with (
        Pulse() as pulse,
        launch(
            "calibrate.launch.xml",
            env=pulse.env,
            device="pulse",
            out=tmp_path / "sweep",
            **arguments,
        ) as run,
    ):
        probe.wait_until(
            lambda: "sent to 10 degrees but reads 0" in run.output,
            lambda: driver.send_joints(time.time_ns(), head_yaw=0),
        )
        assert len(commands) == 1
