"""What the graph does when it is overloaded, stopped or killed."""

import signal
import sys
import time

import numpy as np
import pytest
from audio_common_msgs.msg import AudioDataStamped
from diagnostic_msgs.msg import DiagnosticStatus
from launching import Run, node_command, read_launch
from pulse import Pulse
from ros_probe import Watch, values

from binloc_ros.io.pcm import stamp_of

NODES = ["simulated_head", "localiser", "tracker", "head_controller"]


def test_the_rest_carry_on_when_any_node_is_killed_and_started_again(probe, scene_file):
    watch = Watch(probe)
    with Run(read_launch("sim.launch.xml", scene=scene_file(40), split="true")) as run:
        probe.wait_until(lambda: watch.settled_at(40))
        # A neck that is killed in the middle of a turn has not followed, and is left alone a while.
        assert probe.set_parameter("head_controller", retry_s=1.0).successful
        for index, name in enumerate(NODES):
            run.restart(index)
            probe.settle()
            probe.reports.clear()
            probe.wait_for_report(name)
            watch.talkers.clear()
            probe.wait_until(lambda: watch.settled_at(40))
            assert [process.poll() for process in run.processes] == [None] * 4
        probe.wait_until(lambda: watch.faces(40, within=15))
        run.interrupt()


OVERLOADED = """
import time
from binloc_ros.ros.main import run

def build():
    from binloc_ros.ros.capture import CaptureNode

    capture = CaptureNode(alone=False)
    stalls = iter([0] * 10 + [1.0])
    capture.listeners.append(lambda packet: time.sleep(next(stalls, 0)))
    return [capture]

run(build)
"""


@pytest.mark.pulseaudio
def test_overload_drops_the_oldest_audio_says_so_and_recovers(probe):
    audio = probe.subscribe(AudioDataStamped, "audio")
    _, *arguments = node_command("capture_node", device="pulse", queue_s=0.2, publish_audio=True)
    with Pulse() as pulse, Run([[sys.executable, "-c", OVERLOADED, *arguments]], pulse.env) as run:
        run.wait_for_output("overloaded: dropped the oldest")
        status = probe.wait_for_report("capture", "listening", level=DiagnosticStatus.OK)
        assert int(values(status)["dropped_blocks"]) >= 15
        probe.wait_until(lambda: audio and time.time_ns() - stamp_of(audio[-1]) < 150e6)


@pytest.mark.pulseaudio
def test_a_robot_that_gets_no_cpu_for_seconds_says_so_and_catches_up(probe):
    watch = Watch(probe)
    robot = read_launch("robot.launch.xml", device="pulse", joint="none")
    with Pulse() as pulse, Run(robot, pulse.env) as run:
        probe.wait_until(lambda: watch.talkers)
        run.signal(signal.SIGSTOP)
        time.sleep(2.5)
        run.signal(signal.SIGCONT)
        probe.wait_until(lambda: time.time_ns() - stamp_of(watch.talkers[-1]) < 150e6)
        # Now and then the sound server keeps it all, and nothing is lost.
        has_gap = np.diff([*map(stamp_of, watch.talkers)]).max() > 200e6
        probe.settle()
        status = probe.wait_for_report("localiser")
        assert int(values(status)["lost_blocks"]) > 0 or not has_gap
