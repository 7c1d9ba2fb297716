"""Joint states, clocks and head commands as robots have them, over real rclpy."""

import time
from dataclasses import replace

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from ros_probe import Driver, values
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import Marker, MarkerArray

from binloc_ros.core.angles import lateral
from binloc_ros.io.orientation import yaw_of
from binloc_ros.io.pcm import stamp_of
from binloc_ros.io.scene import load_scene
from binloc_ros.ros.detections import from_detections
from binloc_ros.ros.main import with_hearing
from binloc_ros.ros.messages import to_header, to_quaternion
from binloc_ros.sim.simulation import Simulation

ORIGIN_NS = 1000 * 10**9
TO_AND_FRO = {"path": [[0, 0], [1, 50], [2, -30], [3, 50], [4, -30]]}


class Robot:
    """The three stages on the audio topic, and a simulation played to them as fast as they go."""

    def __init__(self, probe, scene, **parameters):
        self.talkers = probe.subscribe(Detection3DArray, "talkers")
        # With no /clock, time passes only in the data, so a busy machine makes no reading stale.
        probe.host(*with_hearing(None, **probe.options(use_sim_time=True, **parameters)))
        self.simulation = Simulation(replace(load_scene(scene), repeat=True))
        self.driver = Driver(probe)
        probe.wait_until(self.driver.joints.get_subscription_count)
        probe.wait_until(lambda: probe.node.count_publishers("talkers"))

    def play(self, seconds=0.04, **options):
        for _ in range(round(seconds / 0.04)):
            self.driver.play(self.simulation.step(), ORIGIN_NS, **options)

    def obey(self, command):
        goal = command.points[0]
        duration_s = goal.time_from_start.sec + goal.time_from_start.nanosec / 1e9
        self.simulation.command(goal.positions[command.joint_names.index("head_yaw")], duration_s)

    def azimuths_deg(self, last=40):
        speakers = (from_detections(message).speaker for message in self.talkers[-last:])
        return np.degrees([speaker.azimuth for speaker in speakers if speaker])


@pytest.mark.parametrize("every", [100, 10])
def test_lost_blocks_are_counted_and_audio_stays_aligned_with_the_neck(probe, scene_file, every):
    robot = Robot(probe, scene_file(20, neck=TO_AND_FRO))
    for number in range(1, 106):
        robot.play(audio=number % every > 0)
    assert np.abs(robot.azimuths_deg() - 20).mean() < 6
    status = probe.wait_for_report("localiser")
    assert int(values(status)["lost_blocks"]) == 105 // every and "lost" in status.message


def test_nothing_is_lost_under_a_fast_clock_and_crowded_joint_states(probe, scene_file):
    robot = Robot(probe, scene_file(20, neck=TO_AND_FRO))
    clock = probe.publisher(Clock, "/clock", subscribers=3)
    wheels, empty = (probe.publisher(JointState, "joint_states", subscribers=1) for _ in range(2))
    for _ in range(75):
        block = robot.simulation.step()
        for ms in range(40):
            now_ns = ORIGIN_NS + block.stamp_ns + ms * 10**6
            clock.publish(Clock(clock=to_header(now_ns, "").stamp))
            if ms % 2:
                angle = np.interp(now_ns - ORIGIN_NS, block.neck_stamp_ns, block.neck)
                robot.driver.send_joints(now_ns, arm=2.0, head_yaw=angle)
                wheels.publish(JointState(header=to_header(now_ns, ""), name=["a"], position=[1.0]))
                empty.publish(JointState(name=["head_yaw"]))
        robot.driver.play(block, ORIGIN_NS, joints=False)
    assert values(probe.wait_for_report("tracker"))["joint_readings"] == str(75 * 20)
    assert values(probe.wait_for_report("localiser"))["lost_blocks"] == "0"
    assert set(np.diff([stamp_of(message) for message in robot.talkers])) == {40_000_000}
    assert np.abs(robot.azimuths_deg(20) - 20).mean() < 6


def test_joints_on_another_clock_are_diagnosed_and_not_used(probe, scene_file):
    commands = probe.subscribe(JointTrajectory, "head_command")
    robot = Robot(probe, scene_file(40), policy="face")

    def play():
        robot.driver.send_joints(time.time_ns(), head_yaw=1.0)
        robot.play(joints=False)

    status = probe.wait_for_report("tracker", "different clocks", play)
    assert status.level == DiagnosticStatus.ERROR
    probe.wait_until(lambda: len(robot.azimuths_deg()), play)
    assert from_detections(robot.talkers[-1]).head == pytest.approx(0, abs=0.1)
    assert not commands


def test_joint_states_with_zero_stamps_are_diagnosed(probe, scene_file):
    robot = Robot(probe, scene_file(40))
    probe.wait_for_report("tracker", "zero stamps", lambda: robot.driver.send_joints(0, head_yaw=0))


def test_commands_stop_when_joint_states_do(probe, scene_file):
    commands = probe.subscribe(JointTrajectory, "head_command")
    robot = Robot(probe, scene_file(40), policy="off")
    robot.play(0.2)
    robot.play(1.0, joints=False)
    assert probe.set_parameter("head_controller", policy="face").successful
    robot.play(2.0, joints=False)
    probe.wait_for_report("tracker", "no joint states", lambda: robot.play(joints=False))
    assert probe.wait_for_report("head_controller", "head angle").level != DiagnosticStatus.OK
    probe.wait_until(lambda: len(robot.azimuths_deg(1000)))
    assert not commands
    probe.wait_until(lambda: commands, robot.play)


def test_a_backlog_of_old_audio_turns_no_head(probe, scene_file):
    commands = probe.subscribe(JointTrajectory, "head_command")
    robot = Robot(probe, scene_file(40), policy="face")
    blocks = [robot.simulation.step() for _ in range(75)]
    for block in blocks:
        robot.driver.play(block, ORIGIN_NS, audio=False)
    for block in blocks[:60]:
        robot.driver.play(block, ORIGIN_NS, joints=False)
    probe.wait_until(lambda: len(robot.azimuths_deg()))
    assert not commands
    probe.wait_until(lambda: commands, robot.play)


def test_a_motor_that_does_not_follow_gets_one_turn_a_hold_and_a_diagnostic(probe, scene_file):
    commands = probe.subscribe(JointTrajectory, "head_command")
    robot = Robot(probe, scene_file(40), policy="face")
    robot.play(8.0)
    status = probe.wait_for_report("head_controller", "did not follow", robot.play)
    assert status.level == DiagnosticStatus.ERROR
    assert [x.points[0].positions[0] != 0 for x in commands] == [True, False]


@pytest.mark.parametrize("fault", ["swap_ears", "reverse_encoder"])
def test_a_miswired_head_does_not_run_away(probe, scene_file, fault):
    commands = probe.subscribe(JointTrajectory, "head_command")
    robot = Robot(probe, scene_file(40, faults={fault: True}), policy="face")
    probe.node.create_subscription(JointTrajectory, "head_command", robot.obey, 10)
    robot.play(12.0)
    count = len(commands)
    robot.play(6.0)
    assert 0 < count == len(commands) <= 5
    assert all(abs(np.degrees(x.points[0].positions[0])) <= 80.01 for x in commands)


def test_swapped_ears_are_put_right_by_a_parameter(probe, scene_file):
    robot = Robot(
        probe, scene_file(40, faults={"swap_ears": True}), policy="face", **{"ears.swap": True}
    )
    probe.node.create_subscription(JointTrajectory, "head_command", robot.obey, 10)
    robot.play(4.0)
    assert np.degrees(robot.simulation.step().truth.head[0]) == pytest.approx(40, abs=12)


def test_a_joint_that_counts_to_the_right_is_put_right_by_a_parameter(probe, scene_file):
    scene = scene_file(40, faults={"reverse_encoder": True})
    robot = Robot(probe, scene, policy="face", **{"ears.reverse_neck": True})
    probe.node.create_subscription(
        JointTrajectory,
        "head_command",
        lambda command: robot.simulation.command(-command.points[0].positions[0]),
        10,
    )
    robot.play(4.0)
    assert np.degrees(robot.simulation.step().truth.head[0]) == pytest.approx(40, abs=12)


def test_a_pan_tilt_controller_gets_all_its_joints_and_the_tilt_holds(probe, scene_file):
    commands = probe.subscribe(JointTrajectory, "head_command")
    robot = Robot(probe, scene_file(40), policy="face", command_joints=["tilt", "head_yaw"])
    probe.wait_for_report("head_controller", "joint states lack tilt", robot.play)
    assert not commands
    command = probe.wait_until(lambda: commands, lambda: robot.play(tilt=0.3))[0]
    assert command.joint_names == ["tilt", "head_yaw"]
    assert command.points[0].positions[0] == 0.3 and abs(command.points[0].positions[1]) > 0.1


def test_markers_do_not_blink_when_audio_comes_in_bursts(probe, scene_file):
    arrays = probe.subscribe(MarkerArray, "markers")
    robot = Robot(probe, scene_file(40))
    for _ in range(12):
        robot.play(0.32, settle=False)
        probe.settle()
    balls = [[x for x in array.markers if x.ns == "talkers"] for array in arrays]
    shown = [ball for ball in balls if ball]
    assert len(shown) > 15 and balls[-len(shown) :] == shown
    assert {(x.id, x.action, x.lifetime.sec >= 1) for ball in shown for x in ball} == {
        (shown[0][0].id, Marker.ADD, True)
    }
    assert all(x.action != Marker.DELETEALL for array in arrays for x in array.markers)


def test_a_turning_base_puts_talkers_and_their_frames_in_the_odometry_frame(probe, scene_file):
    speakers, frames = probe.subscribe(PoseStamped, "speaker"), probe.subscribe(TFMessage, "/tf")
    scene = scene_file(150, base_path=[[0, 0], [1, 0], [3, 70]])
    robot = Robot(probe, scene, publish_tf=True, head_position_m=[0, 0, 1], range_m=2)
    odometry = probe.publisher(Odometry, "odom", subscribers=1)
    for _ in range(100):
        block = robot.simulation.step()
        message = Odometry(header=to_header(ORIGIN_NS + block.truth.stamp_ns[-1], "odom"))
        message.pose.pose.position.x = 10.0
        message.pose.pose.orientation = to_quaternion(block.base[-1])
        odometry.publish(message)
        robot.driver.play(block, ORIGIN_NS)
    pose, (voice,) = speakers[-1].pose, frames[-1].transforms
    assert speakers[-1].header.frame_id == voice.header.frame_id == "odom"
    assert np.degrees(yaw_of(pose.orientation)) == pytest.approx(150, abs=10)
    for point in (pose.position, voice.transform.translation):
        assert (point.x, point.y, point.z) == pytest.approx((10 - 1.73, 1, 1), abs=0.35)
    assert voice.child_frame_id == f"voice_{robot.talkers[-1].detections[0].id}"
    assert np.degrees(yaw_of(voice.transform.rotation)) == pytest.approx(-30, abs=10)


def test_the_robots_own_voice_is_no_talker(probe, scene_file):
    speakers = probe.subscribe(PoseStamped, "speaker")
    robot = Robot(probe, scene_file(40))
    voice = probe.publisher(Bool, "robot_speaking", subscribers=1)
    voice.publish(Bool(data=True))
    robot.play(2.0)
    assert robot.talkers and not speakers
    voice.publish(Bool(data=False))
    robot.play(2.0)
    assert np.degrees(lateral(yaw_of(speakers[-1].pose.orientation))) == pytest.approx(40, abs=8)
