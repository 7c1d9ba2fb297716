"""Latency, CPU and memory of the default robot launch, beside a bare rclpy process.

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

import numpy as np
import ros_common as common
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


def measure(probe, run, seconds, begin=lambda: None):
    """The process's share of a core in percent, and its memory, once it is warm."""
    pid = run.processes[0].pid
    common.spin(probe, 2)
    begin()
    before, began = sum(common.cpu_s(pid).values()), time.monotonic()
    common.spin(probe, seconds)
    used = sum(common.cpu_s(pid).values()) - before
    return 100 * used / (time.monotonic() - began), common.memory_mb(pid)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--joint-rate", type=float, default=100, metavar="HZ")
    args = parser.parse_args()
    ages, heard = [], {topic: [] for topic in OUTPUTS}

    def forget():
        for messages in (ages, *heard.values()):
            messages.clear()

    with common.Probe() as probe, common.Pulse() as pulse, tempfile.NamedTemporaryFile() as file:
        subscribe = partial(probe.node.create_subscription, qos_profile=100)
        subscribe(
            PointCloud2,
            "/binloc/posterior",
            lambda cloud: ages.append(common.age_ms(cloud, time.time_ns())),
        )
        for topic, kind in OUTPUTS.items():
            subscribe(kind, topic, heard[topic].append, raw=True)
        common.publish_still_neck(probe, args.joint_rate)
        with common.Run(common.read_launch("robot.launch.xml", device="pulse"), pulse.env) as run:
            probe.wait_until(lambda: ages)
            common.play_demo(probe, pulse)
            cpu, memory = measure(probe, run, args.seconds, forget)
        median, p99 = np.percentile(ages, [50, 99])
        sent = [(x, OUTPUTS[x], heard[x], len(heard[x]) / args.seconds) for x in OUTPUTS]
        pickle.dump(sent, file)
        file.flush()
        with common.Run([[sys.executable, "-c", BARE, file.name]]) as run:
            forget()
            probe.wait_until(lambda: ages)
            bare_cpu, bare_memory = measure(probe, run, args.seconds)

    print(f"Last sample to posterior at a subscriber: median {median:.1f} ms, p99 {p99:.1f} ms")
    print(f"Robot launch: {cpu:.1f}% of a core, {memory:.0f} MB")
    print(f"Bare rclpy:   {bare_cpu:.1f}% of a core, {bare_memory:.0f} MB")
    print(f"CPU ratio:    {cpu / bare_cpu:.2f}")


if __name__ == "__main__":
    main()
