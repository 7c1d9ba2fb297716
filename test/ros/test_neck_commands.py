"""What reaches the motor over real rclpy, for every type of command, when things go wrong."""

import numpy as np
import pytest
from launching import Run, node_command
from neck_bench import Bench
from ros_probe import Driver
from std_msgs.msg import Float64MultiArray

from binloc_ros.ros.head_controller import HeadControllerNode

EVERY_TYPE = pytest.mark.parametrize("command_type", ["trajectory", "array", "float"])
RAMPS = pytest.mark.parametrize("command_type", ["array", "float"])
LEAD_DEG = 8.001


def facing(probe, command_type="trajectory", start=0, zero=0, **parameters):
    """A bench whose head controller wants to face a talker at 70 degrees."""
    bench = Bench(probe, command_type, start, zero)
    bench.host(HeadControllerNode, policy="face", command_type=command_type, **parameters)
    return bench


def keeps_to(bench, speed_deg):
    """Whether every goal leaves time enough, and every step of a ramp is one of 50 ms or less."""
    (_, duration_s, first_reading), *_ = bench.commands
    if duration_s is None:
        return np.abs(np.diff([first_reading, *bench.goals])).max() <= speed_deg * 0.05 + 1e-6
    return all(abs(goal - at) <= speed_deg * time_s + 1e-6 for goal, time_s, at in bench.commands)


@pytest.mark.parametrize("command_type", ["trajectory", "float"])
@pytest.mark.parametrize(
    ("zero", "start", "limits"),
    [(360, -10, {}), (360, 10, {}), (0, -120, {"min_angle_deg": 0, "max_angle_deg": 170})],
)
def test_commands_are_on_the_joints_own_scale(probe, command_type, zero, start, limits):
    bench = facing(probe, command_type, start, zero, **limits)
    bench.until(lambda: abs(bench.angle - 70) < 2)
    assert keeps_to(bench, 120)
    assert zero + start <= bench.goals.min() <= bench.goals.max() <= zero + 70.001


@EVERY_TYPE
@pytest.mark.parametrize(
    "change", [{"policy": False}, {"max_angle_deg": 30}, {"max_speed_deg": 10}]
)
def test_a_change_in_mid_move_holds_the_neck_at_once(probe, command_type, change):
    bench = facing(probe, command_type, max_speed_deg=40, settle_s=10)
    bench.until(lambda: bench.angle > 15)
    assert probe.set_parameter("head_controller", **change).successful
    probe.settle()
    before, stays_at = bench.angle, bench.goals[-1]
    if command_type == "trajectory":
        probe.wait_until(lambda: len(bench.commands) == 2)
        stays_at = before
    bench.step(50)
    assert bench.angle == pytest.approx(stays_at, abs=0.1)
    assert bench.angle < before + LEAD_DEG
    assert keeps_to(bench, 40)


@EVERY_TYPE
def test_the_neck_is_held_when_joint_states_stop_even_if_the_audio_does_too(probe, command_type):
    bench = facing(probe, command_type, max_speed_deg=20)
    bench.until(lambda: bench.angle > 10)
    last_read = bench.angle
    bench.step(14, joints=False, heard=False)
    if command_type == "trajectory":
        probe.wait_until(lambda: len(bench.commands) == 2)
    bench.step(75, joints=False, heard=False)
    assert bench.angle < last_read + (13 if command_type == "trajectory" else LEAD_DEG)


@RAMPS
def test_a_ramp_stays_near_a_neck_that_is_held_and_then_draws_back(probe, command_type):
    bench = facing(probe, command_type)
    bench.held = True
    bench.until(lambda: bench.commands and bench.goals[-1] > 7)
    probe.wait_for_report("head_controller", "did not follow", bench.step)
    assert bench.goals.max() < LEAD_DEG and bench.goals[-1] == 0
    assert keeps_to(bench, 120)


def test_a_ramp_goes_at_the_speed_limit_by_the_ros_clock_and_holds_the_tilt(probe):
    arrays = probe.subscribe(Float64MultiArray, "head_command")
    bench = facing(probe, "array", max_speed_deg=50, command_joints=["head_yaw", "tilt"])
    bench.publish(tilt=0.3)
    for steps in (1, 2, 3):
        bench.step(tilt=0.3)
        probe.wait_until(lambda: len(arrays) == steps)  # noqa: B023
        assert list(arrays[-1].data) == pytest.approx([np.radians(2 * steps), 0.3])


@pytest.mark.parametrize("joint", ["head_yaw", "tilt"])
def test_two_robots_with_the_same_joint_name_get_no_commands_and_the_cause(probe, joint):
    bench = facing(probe, command_joints=["head_yaw", "tilt"])
    rival = Driver(probe, info=False)
    probe.wait_until(rival.joints.get_subscription_count)

    def both():
        rival.send_joints(bench.now_ns, **{joint: np.radians(67)})
        bench.step(tilt=0)

    status = probe.wait_for_report("head_controller", "several publishers", both)
    assert f"the readings of {joint} jump" in status.message
    assert not bench.commands
    bench.until(lambda: bench.commands, tilt=0)


def test_ctrl_c_in_mid_move_holds_the_neck(probe):
    bench = Bench(probe, start=10)
    with Run([node_command("head_controller_node", policy="face", use_sim_time=True)]) as run:
        bench.connect()
        probe.wait_until(lambda: bench.commands, bench.publish)
        run.interrupt()
        probe.wait_until(lambda: len(bench.commands) == 2)
    assert bench.goals == pytest.approx([70, 10])
