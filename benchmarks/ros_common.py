"""What the ROS benchmarks share: the tests' launcher, a room to listen to, and /proc."""

import sys
import time
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))

from launching import Run, read_launch
from pulse import Pulse
from ros_probe import Probe
from sensor_msgs.msg import JointState

from binloc_ros.core.frames import HOP_NS
from binloc_ros.io.scene import load_scene
from binloc_ros.ros.messages import from_cloud, to_header
from binloc_ros.sim.simulation import Simulation

__all__ = ["Probe", "Pulse", "Run", "read_launch"]


def play_demo(probe, pulse):
    """Keep playing the demo's conversation, as a still head hears it, into the device."""
    blocks = Simulation(load_scene("demo")).blocks(16000)
    samples = np.concatenate([block.samples for block in blocks])
    players = [pulse.play(samples)]

    def again():
        if players[-1].poll() is not None:
            players[-1] = pulse.play(samples)

    probe.node.create_timer(0.5, again)


def publish_still_neck(probe, rate_hz):
    """Publish /joint_states, as ros2_control's broadcaster would."""
    publisher = probe.publisher(JointState, "/joint_states")
    message = JointState(name=["head_yaw", "head_pitch"], position=[0.0, 0.0])

    def publish():
        message.header = to_header(time.time_ns(), "")
        publisher.publish(message)

    probe.node.create_timer(1 / rate_hz, publish)


def age_ms(cloud, now_ns):
    """How long before `now_ns` the last sample behind a posterior message was taken."""
    return (now_ns - int(from_cloud(cloud).stamp_ns[-1]) - HOP_NS) / 1e6


def spin(probe, seconds):
    end = time.monotonic() + seconds
    probe.wait_until(lambda: time.monotonic() > end, patience_s=seconds + 60)


def cpu_s(pid):
    """The time on a core of all of a process's threads."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def memory_mb(pid, kinds=("VmRSS",)):
    """The resident size of a process, or the sum of other lines of its status."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(kinds)) / 1e3
