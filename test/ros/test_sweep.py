"""The launch file that drives and records a calibration sweep."""

import time

import numpy as np
import pytest
from launching import Run, launch, node_command, read_launch
from neck_bench import Bench
from pulse import Pulse
from ros_probe import Driver
from trajectory_msgs.msg import JointTrajectory

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.bags import read_bag
from binloc_ros.io.events import AudioBlock, HeadAngles
from binloc_ros.ros.sweep import SweepNode


def test_the_sweep_turns_the_neck_both_ways_and_writes_a_bag(probe, scene_file, tmp_path):
    fast = "/**/sweep: {ros__parameters: {sweep_speed_deg: 120, stale_s: 10}}"
    (tmp_path / "fast.yaml").write_text(fast)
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
    (tmp_path / "patient.yaml").write_text("/**: {ros__parameters: {stale_s: 10}}")
    with (
        Pulse() as pulse,
        launch(
            "calibrate.launch.xml",
            env=pulse.env,
            device="pulse",
            params=tmp_path / "patient.yaml",
            out=tmp_path / "sweep",
            **arguments,
        ) as run,
    ):
        probe.wait_until(
            lambda: "sent to 10 degrees but reads 0" in run.output,
            lambda: driver.send_joints(time.time_ns(), head_yaw=0),
        )
        probe.wait_until(lambda: len(commands) > 1)
        assert np.degrees([x.points[0].positions[0] for x in commands]) == pytest.approx([10, 0])


def sweeping(probe, tmp_path, command_type="trajectory"):
    """A bench whose sweep is 15 degrees into its first turn."""
    bench = Bench(probe, command_type)
    bench.host(
        SweepNode, out=str(tmp_path / "sweep"), command_type=command_type, sweep_speed_deg=60
    )
    bench.until(lambda: bench.angle > 15)
    return bench


@pytest.mark.parametrize("command_type", ["trajectory", "float"])
def test_a_sweep_whose_neck_is_held_lets_go_and_exits(probe, tmp_path, command_type):
    bench = sweeping(probe, tmp_path, command_type)
    bench.held = True
    with pytest.raises(BinlocError, match="sent to 80 degrees but reads 1"):
        bench.until(lambda: False)
    probe.wait_until(lambda: bench.goals[-1] == pytest.approx(bench.angle))


def test_policy_off_holds_a_sweep_and_ends_it(probe, tmp_path):
    bench = sweeping(probe, tmp_path)
    with pytest.raises(BinlocError, match="policy is off"):
        probe.set_parameter("sweep", policy=False)
        probe.wait_until(lambda: False)
    probe.wait_until(lambda: len(bench.commands) == 2)
    assert bench.goals[-1] == pytest.approx(bench.angle, abs=3)


def test_a_sweep_keeps_to_limits_that_tighten(probe, tmp_path):
    bench = sweeping(probe, tmp_path)
    assert probe.set_parameter("sweep", max_angle_deg=30).successful
    bench.until(lambda: len(bench.commands) >= 4)
    assert bench.goals[:4] == pytest.approx([80, 16, 30, -30], abs=3)


@pytest.mark.parametrize("section", ["/**", "/**/sweep", "/**/head_controller"])
def test_a_sweep_does_not_begin_with_policy_off(tmp_path, section):
    (tmp_path / "off.yaml").write_text(section + ": {ros__parameters: {policy: off}}")
    arguments = {"params": tmp_path / "off.yaml", "out": tmp_path / "sweep", "capture": "false"}
    with Run(read_launch("calibrate.launch.xml", head_command="/neck", **arguments)) as run:
        assert run.wait() == [1]
        assert run.output == "error: policy is off, so the neck may not turn for a sweep\n"


def test_a_sweep_keeps_to_the_head_controllers_limits(probe, tmp_path):
    (tmp_path / "robot.yaml").write_text(
        "/**: {ros__parameters: {max_angle_deg: 80, use_sim_time: true}}\n"
        "/**/head_controller: {ros__parameters: {max_angle_deg: 25, max_speed_deg: 10}}"
    )
    arguments = {"params": tmp_path / "robot.yaml", "out": tmp_path / "sweep", "capture": "false"}
    topics = {"head_command": "head_command", "joint_states": "joint_states"}
    bench = Bench(probe)
    with launch("calibrate.launch.xml", **arguments, **topics):
        bench.connect(audio=True)
        probe.wait_until(lambda: bench.commands, lambda: (bench.driver.describe(), bench.publish()))
    assert bench.commands[0] == pytest.approx((25, 2.5, 0))
