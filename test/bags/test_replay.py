"""Recording and replaying through the nodes, on real rclpy."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from launching import PATIENCE_S, Run, launch, node_command
from pulse import Pulse
from ros_probe import Driver, Probe
from rosbags.rosbag2 import Reader
from trajectory_msgs.msg import JointTrajectory
from vision_msgs.msg import Detection3DArray

from binloc_ros.core.angles import lateral, wrap
from binloc_ros.io.bags import write_bag
from binloc_ros.io.events import AudioBlock, HeadAngles, Recording
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.detections import from_detections
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.scene import Neck, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation

AZIMUTH_DEG = 130
DURATION_S = 3.2
SETTLED_S = 2.2, 3.0
"""After the turn, and before the end of the recording."""


@pytest.fixture(scope="module")
def blocks():
    """A talker behind the head, which turns by 60 degrees."""
    talker = Talker(speech=(Utterance(demo_speech()[0], 0.2),), azimuth_deg=AZIMUTH_DEG)
    neck = Neck(path=((1.0, 0), (1.5, 60)))
    scene = Scene(demo_head(), (talker,), neck=neck, duration_s=DURATION_S)
    return list(Simulation(scene).blocks())


@pytest.fixture(scope="module")
def bag(blocks, tmp_path_factory):
    events = []
    for block in blocks:
        events += (
            HeadAngles(block.neck_stamp_ns, block.neck),
            AudioBlock(block.stamp_ns, block.samples),
        )
    path = tmp_path_factory.mktemp("replay") / "a bag"
    write_bag(path, Recording(16000, iter(events)))
    return path


@pytest.fixture(scope="module")
def rosbag2(tmp_path_factory):
    """An environment in which `ros2 bag` works."""
    if shutil.which("ros2"):
        return {}
    script = tmp_path_factory.mktemp("bin") / "ros2"
    stand_in = Path(__file__).with_name("ros2_stand_in.py")
    script.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{stand_in}" "$@"\n')
    script.chmod(0o755)
    return {"PATH": f"{script.parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture
def probe():
    with Probe() as probe:
        yield probe


def binloc(command, *arguments):
    line = [sys.executable, "-m", "binloc_ros", command, *map(str, arguments), "--json"]
    return list(map(json.loads, subprocess.check_output(line, text=True).splitlines()))


def tracked(bag):
    """Times and the current talker's degrees, from `binloc track`."""
    return [
        (line["time_s"], talker["azimuth_deg"])
        for line in binloc("track", bag)
        for talker in line["talkers"]
        if talker["id"] == line["current"]
    ]


def passes(messages, origin_ns):
    """The same from the talkers topic, in a list for each time through the recording."""
    found, previous_s = [], np.inf
    for state in map(from_detections, messages):
        time_s = (state.stamp_ns - origin_ns) / 1e9
        if time_s < previous_s:
            found.append([])
        if state.speaker:
            found[-1].append((time_s, np.degrees(state.speaker.azimuth)))
        previous_s = time_s
    return found


def ended(messages, origin_ns, count=1):
    """Whether this many passes have reached their settled part's end."""
    late = np.array([stamp_of(message) - origin_ns > SETTLED_S[1] * 1e9 for message in messages])
    return np.count_nonzero(late[1:] > late[:-1]) >= count


def assert_agree(track, reference):
    """Both find the talker at the same moment, and then the true direction."""
    assert track[0][0] == pytest.approx(reference[0][0], abs=0.09)
    times = np.linspace(*SETTLED_S, 20)
    ours, theirs = (np.interp(times, *np.transpose(rows)) for rows in (track, reference))
    np.testing.assert_allclose(ours, theirs, atol=1.5)
    assert np.all(np.abs(wrap(np.radians(ours - AZIMUTH_DEG))) < np.radians(8))


def test_a_live_run_its_replay_and_the_command_line_agree(probe, blocks, rosbag2, tmp_path):
    talkers = probe.subscribe(Detection3DArray, "talkers")
    recorded = tmp_path / "live"
    robot = {"env": rosbag2, "bag": recorded, "joint_states": "joint_states"}
    with launch("record.launch.xml", **robot, capture="false", policy="face") as run:
        driver = Driver(probe, info=False)
        for topic in "audio", "audio_info", "joint_states", "talkers", "head_command":
            run.wait_for_output(f"Subscribed to topic '/binloc/{topic}'")
        probe.wait_for_report("head_controller")
        driver.describe()
        origin_ns = time.time_ns()
        for block in blocks:
            probe.wait_until(lambda due=origin_ns + block.stamp_ns: time.time_ns() > due + 4e7)
            driver.play(block, origin_ns)
        probe.wait_until(lambda: ended(talkers, origin_ns))
        run.interrupt(PATIENCE_S)
    [live] = passes(talkers, origin_ns)
    with Reader(recorded) as reader:
        assert reader.topics["/binloc/head_command"].msgcount
    for publisher in driver.audio, driver.info, driver.joints:
        probe.node.destroy_publisher(publisher)

    probe.settle()
    talkers.clear()
    commands = probe.subscribe(JointTrajectory, "head_command")
    with launch("replay.launch.xml", **robot, delay=2):
        probe.wait_until(lambda: ended(talkers, origin_ns))
    [replayed] = passes(talkers, origin_ns)

    assert not commands
    offline = tracked(recorded)
    assert_agree(live, offline)
    assert_agree(replayed, offline)


def test_a_bag_looped_three_times_gives_the_same_bearings_on_each_pass(probe, bag, rosbag2):
    talkers = probe.subscribe(Detection3DArray, "talkers")
    with launch("replay.launch.xml", env=rosbag2, bag=bag, rate=2, loop="true", delay=1) as run:
        probe.wait_until(lambda: ended(talkers, 10**9, count=4))
        run.interrupt(PATIENCE_S)
    offline = tracked(bag)
    # Playing may begin before the nodes and the probe are ready, so the first pass is left out.
    for track in passes(talkers, 10**9)[1:4]:
        assert_agree(track, offline)


@pytest.mark.parametrize("use_sim_time", [True, False])
def test_neither_rate_nor_clock_changes_the_bearings(probe, bag, rosbag2, use_sim_time):
    talkers, offline = probe.subscribe(Detection3DArray, "talkers"), tracked(bag)
    ways = [("2",), ("0.5", "--clock")] if use_sim_time else [("0.5",), ("2", "--clock")]
    hearing = node_command("hearing_node", "joint_states:=/joint_states", use_sim_time=use_sim_time)
    with Run([hearing]):
        probe.wait_for_report("head_controller")
        for count, way in enumerate(ways, 1):
            with Run([["ros2", "bag", "play", bag, "--delay", "1", "--rate", *way]], rosbag2):
                probe.wait_until(lambda count=count: ended(talkers, 10**9, count))
    first, second = passes(talkers, 10**9)
    assert_agree(first, offline)
    assert_agree(second, offline)


@pytest.mark.pulseaudio
def test_what_the_microphones_hear_can_be_localised_from_the_bag(probe, blocks, rosbag2, tmp_path):
    options = {"bag": tmp_path / "bag", "device": "pulse", "joint": "none"}
    with Pulse() as pulse, launch("record.launch.xml", env=pulse.env | rosbag2, **options) as run:
        run.wait_for_output("Subscribed to topic '/binloc/audio'")
        probe.wait_for_report("head_controller")
        before_the_turn = np.concatenate([block.samples for block in blocks[:25]])
        pulse.play(np.tile(before_the_turn, (2, 1))).wait()
        run.interrupt(PATIENCE_S)
    chunks = binloc("localise", tmp_path / "bag", "--talkers", 1)
    heard = np.radians([azimuth for chunk in chunks for azimuth in chunk["azimuth_deg"]])
    assert np.degrees(np.median(lateral(heard))) == pytest.approx(180 - AZIMUTH_DEG, abs=8)
