"""Latency, CPU and memory of the launch files, beside a bare rclpy process.

    tools/isolated .venv/bin/in-venv python benchmarks/ros_speed.py

The robot hears a conversation through PulseAudio and gets joint states, while this process
subscribes to all its outputs. The bare process opens no device and computes nothing: it takes the
same joint states, and republishes messages that the robot sent, at the rates it sent them.
"""

import argparse
import pickle
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import ros_common as common
import yaml
from audio_common_msgs.msg import AudioDataStamped
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import PointCloud2
from vision_msgs.msg import Detection3DArray
from visualization_msgs.msg import MarkerArray

OUTPUTS = {
    "/binloc/posterior": PointCloud2,
    "/binloc/talkers": Detection3DArray,
    "/binloc/speaker": PoseStamped,
    "/binloc/markers": MarkerArray,
    "/binloc/speaker/audio": AudioDataStamped,
    "/diagnostics": DiagnosticArray,
}
BARE = """
import itertools, pickle, sys, rclpy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState

rclpy.init()
node = rclpy.create_node("bare")
qos = rclpy.qos.qos_profile_sensor_data
node.create_subscription(JointState, "/joint_states", lambda message: None, qos)
outputs = [
    (node.create_publisher(kind, topic, 100), [deserialize_message(x, kind) for x in sent], rate)
    for topic, kind, sent, rate in pickle.load(open(sys.argv[1], "rb"))
]
ticks = itertools.count()

def publish():
    tick = next(ticks)
    for publisher, messages, rate in outputs:
        for number in range(int(tick * rate / 25), int((tick + 1) * rate / 25)):
            publisher.publish(messages[number % len(messages)])

node.create_timer(1 / 25, publish)
rclpy.spin(node)
"""


class Bench:
    """Listens to every output, and prints a row for each run."""

    def __init__(self, probe, seconds):
        self._probe, self._seconds = probe, seconds
        self._ages, self.heard = [], {topic: [] for topic in OUTPUTS}
        subscribe = partial(probe.node.create_subscription, qos_profile=100)
        subscribe(PointCloud2, "/binloc/posterior", self._note_age)
        for topic, kind in OUTPUTS.items():
            subscribe(kind, topic, self.heard[topic].append, raw=True)

    def measure(self, label, commands, env=None, *, timed=True):
        """All the processes together, once they are warm. Returns their share of a core."""
        with common.Run(commands, env) as run:
            self._forget()
            self._probe.wait_until(lambda: self.heard["/binloc/talkers"] or "time_s" in run.output)
            common.spin(self._probe, 2)
            self._forget()
            pids = [process.pid for process in run.processes]
            before, began = sum(map(common.cpu_s, pids)), time.monotonic()
            common.spin(self._probe, self._seconds)
            cpu = 100 * (sum(map(common.cpu_s, pids)) - before) / (time.monotonic() - began)
            memory = sum(map(common.memory_mb, pids))
        latency = (
            "{:.1f} ms, {:.1f} ms".format(*np.percentile(self._ages, [50, 99])) if timed else ""
        )
        print(f"| {label} | {latency} | {cpu:.1f}% | {memory:.0f} MB |", flush=True)
        return cpu

    def _note_age(self, cloud):
        self._ages.append(common.age_ms(cloud, time.time_ns()))

    def _forget(self):
        self._probe.settle()
        for messages in (self._ages, *self.heard.values()):
            messages.clear()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=30, help="for each row")
    parser.add_argument("--joint-rate", type=float, default=100, metavar="HZ")
    args = parser.parse_args()
    print("| ROS | Latency: median, p99 | Of one core | Memory |\n|---|---|---|---|")
    with common.Probe() as probe, common.Pulse() as pulse, tempfile.TemporaryDirectory() as folder:
        bench, file = Bench(probe, args.seconds), Path(folder, "file")
        common.publish_still_neck(probe, args.joint_rate)
        common.play_demo(probe, pulse)

        def robot(**parameters):
            file.write_text(yaml.safe_dump({"/**": {"ros__parameters": {"seed": 0, **parameters}}}))
            return common.read_launch("robot.launch.xml", device="pulse", params=file)

        cpu = bench.measure("Robot launch", robot(), pulse.env)
        sent = [
            (x, OUTPUTS[x], bench.heard[x], len(bench.heard[x]) / args.seconds)
            for x in OUTPUTS
            if bench.heard[x]
        ]
        file.write_bytes(pickle.dumps(sent))
        bare = [[sys.executable, "-c", BARE, file]]
        bare_cpu = bench.measure("Bare rclpy, on the same messages", bare, timed=False)
        bench.measure("Robot launch with `separate`", robot(separate=True), pulse.env)
        bench.measure("Robot launch at 48 kHz", robot(sample_rate=48_000), pulse.env)
        brisk = robot(block_s=0.01, posterior_period_s=0.01)
        bench.measure("Robot launch, a posterior every 10 ms", brisk, pulse.env)
        compiling = pulse.env | {"NUMBA_CACHE_DIR": folder}
        bench.measure("Robot launch, after a start that compiled", robot(), compiling)
        bench.measure("Simulation launch, rendering included", common.read_launch("sim.launch.xml"))
        split = common.read_launch("sim.launch.xml", split="true")
        bench.measure("The same as four processes", split)
        listen = [[sys.executable, "-m", "binloc_ros", "listen", "--device", "pulse", "--json"]]
        bench.measure("`binloc listen --json`, with no ROS", listen, pulse.env, timed=False)
    print(f"\nThe robot launch takes {cpu / bare_cpu:.2f} times the CPU of bare rclpy.")


if __name__ == "__main__":
    main()
