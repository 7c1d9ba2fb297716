"""The whole loop over real rclpy, started from the launch files."""

import sys
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from launching import ROOT, Run, launch, read_launch
from ros_probe import Watch, frames_of, near

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.io.models import load_model, save_model
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.detections import from_detections


@pytest.mark.parametrize("split", ["false", "true"])
def test_a_talker_behind_is_ambiguous_until_a_turn_settles_the_side(
    probe, scene_file, tmp_path, split
):
    # The network has trained on the simulated head and can tell its sides apart, so forbid that.
    trained, model = load_model(), tmp_path / "no_side.npz"
    save_model(model, replace(trained, model=replace(trained.model, side_trust=0.0)))
    watch = Watch(probe)
    scene = scene_file(140, duration_s=10)
    # The neck stays still until every node is up and has heard the talker.
    with launch("sim.launch.xml", scene=scene, split=split, policy="off", model=model) as run:
        probe.wait_until_seen_by("simulated_head", "localiser", "tracker", "head_controller")
        probe.wait_until(lambda: frames_of(watch.posteriors).count.sum() > 40)
        probe.wait_until(lambda: sum(bool(x.detections) for x in watch.talkers) > 10)
        talker = from_detections(watch.talkers[-1]).talkers[0]
        assert talker.side_open
        assert sorted(np.degrees([talker.azimuth, talker.mirror])) == pytest.approx(
            [40, 140], abs=12
        )
        heard = frames_of(watch.posteriors).intensity.sum(axis=0)
        assert min(heard[near(AZIMUTHS, side)].sum() for side in (40, 140)) > 0.2 * heard.sum()
        assert not watch.commands

        assert probe.set_parameter("head_controller", policy="resolve").successful
        command = probe.wait_until(lambda: watch.commands)[0]
        assert command.joint_names == ["head_yaw"] and stamp_of(command) == 0
        (target,) = command.points[0].positions
        assert abs(np.degrees(target)) > 5
        probe.wait_until(
            lambda: any(abs(x.position[0] - target) < 0.02 for x in watch.joints[-20:])
        )
        probe.wait_until(lambda: watch.settled_at(140))
        run.interrupt()


def test_two_heads_side_by_side_each_face_their_own_talker(probe, scene_file):
    left, right = Watch(probe, "/left"), Watch(probe, "/right")
    with (
        launch("sim.launch.xml", namespace="left", scene=scene_file(50, name="left.yaml")),
        launch("sim.launch.xml", namespace="right", scene=scene_file(-50, name="right.yaml")),
    ):
        for watch, azimuth in ((left, 50), (right, -50)):
            probe.wait_until(lambda: watch.faces(azimuth))  # noqa: B023
            probe.wait_until(lambda: watch.settled_at(azimuth))  # noqa: B023


def test_ctrl_c_during_start_up_is_quiet(probe):
    with Run(read_launch("sim.launch.xml")) as run:
        probe.wait_until(lambda: "simulated_head" in probe.node.get_node_names())
        run.interrupt()


COUNT_THREADS = """
from binloc_ros.ros.main import run

def build():
    import numba, numpy, scipy.linalg, threadpoolctl

    pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    raise SystemExit(f"threads: {max(*pools, numba.config.NUMBA_NUM_THREADS)}")

run(build)
"""


def test_no_library_keeps_a_pool_of_threads_in_a_node():
    unset = ["env", "-u", "OMP_NUM_THREADS", "-u", "OPENBLAS_NUM_THREADS"]
    with Run([[*unset, sys.executable, "-c", COUNT_THREADS]]) as run:
        run.wait_for_output("threads: 1\n")


def test_the_demo_shows_a_talker_behind_resolved_and_writes_a_picture(probe, scene_file, tmp_path):
    arguments = ["--out", tmp_path / "out", "--scene", scene_file(135, duration_s=3)]
    with Run([[sys.executable, "-m", "binloc_ros.ros.demo", *arguments]]) as run:
        probe.wait_until(lambda: probe.node.count_publishers("/binloc/talkers"))
        assert run.wait() == [0]
        assert "in front or behind?" in run.output and "the head" in run.output
    assert (tmp_path / "out/demo.png").read_bytes().startswith(b"\x89PNG")
    assert soundfile.read(tmp_path / "out/talker_0.wav")[0].std() > 0.001


@pytest.mark.pulseaudio
def test_a_short_endurance_run_finds_nothing_wrong():
    command = [sys.executable, ROOT / "benchmarks/ros_endurance.py", "--minutes=0.1", "--no-load"]
    with Run([command]) as run:
        assert run.wait() == [0]
