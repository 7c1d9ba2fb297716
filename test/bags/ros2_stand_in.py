"""`ros2 bag play` and `ros2 bag record`, as far as the tests need them where ROS has no rosbag2.

The options, the 40 Hz clock and the jump back at each loop are rosbag2's, from Humble on.
"""

import argparse
import re
import signal
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from rosbags.rosbag2 import Reader, StoragePlugin, Writer
from rosbags.typesys import get_types_from_msg
from rosgraph_msgs.msg import Clock

from binloc_ros.io.bags.types import known_types

CLOCK_PERIOD_NS = 25_000_000


def imported(name):
    package, _, message = name.split("/")
    return getattr(import_module(f"{package}.msg"), message)


def play(node, options):
    clock = node.create_publisher(Clock, "/clock", 10) if options.clock else None
    with Reader(options.bag) as reader:
        topics = options.topics or reader.topics
        chosen = [item for item in reader.connections if item.topic in topics]
        publishers = {
            item.id: node.create_publisher(imported(item.msgtype), item.topic, 1000)
            for item in chosen
        }
        # Unlike rosbag2, wait for the nodes, so that a slow machine fails no test.
        wanted = [item.id for item in chosen if re.search("audio|joint", item.topic)]
        while not all(publishers[key].get_subscription_count() for key in wanted):
            time.sleep(0.05)
        while True:
            time.sleep(options.delay)
            began_s, tick_ns = time.monotonic(), reader.start_time
            for item, recorded_ns, data in reader.messages(chosen):
                due_s = began_s + (recorded_ns - reader.start_time) / 1e9 / options.rate
                time.sleep(max(due_s - time.monotonic(), 0))
                if clock and recorded_ns >= tick_ns:
                    clock.publish(Clock(clock=Time(nanoseconds=recorded_ns).to_msg()))
                    tick_ns = recorded_ns + CLOCK_PERIOD_NS * options.rate
                publishers[item.id].publish(bytes(data))
            if not options.loop:
                break
        for publisher in publishers.values():
            publisher.wait_for_all_acked(rclpy.duration.Duration(seconds=1))


def record(node, options):
    store, recorded = known_types(), set()
    for path in options.definitions.glob("vision_msgs/msg/*.msg"):
        store.register(get_types_from_msg(path.read_text(), f"vision_msgs/msg/{path.stem}"))

    def subscribe(topic, name):
        connection = writer.add_connection(topic, name, typestore=store)
        offers = {item.qos_profile.durability for item in node.get_publishers_info_by_topic(topic)}
        qos = QoSProfile(
            depth=1000, durability=offers.pop() if len(offers) == 1 else DurabilityPolicy.VOLATILE
        )

        def write(data):
            writer.write(connection, time.time_ns(), data)

        node.create_subscription(imported(name), topic, write, qos, raw=True)
        print(f"Subscribed to topic '{topic}'", flush=True)

    def discover():
        for topic, (name, *_) in node.get_topic_names_and_types():
            new = topic not in recorded and node.count_publishers(topic)
            if new and re.search(options.regex, topic):
                recorded.add(topic)
                subscribe(topic, name)

    with Writer(options.output, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        node.create_timer(0.1, discover)
        with suppress(KeyboardInterrupt):
            rclpy.spin(node, SingleThreadedExecutor())


def interrupt_once(*_):
    """Ctrl-C comes twice under `ros2 launch`, and the bag must still be closed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=["bag"])
    verbs = parser.add_subparsers(required=True)
    player, recorder = verbs.add_parser("play"), verbs.add_parser("record")
    player.add_argument("bag")
    player.add_argument("--topics", nargs="+")
    player.add_argument("--clock", action="store_true")
    player.add_argument("--loop", action="store_true")
    player.add_argument("--rate", type=float, default=1.0)
    player.add_argument("--delay", type=float, default=0.0)
    player.set_defaults(verb=play)
    recorder.add_argument("--output", required=True)
    recorder.add_argument("--regex", required=True)
    recorder.set_defaults(verb=record, definitions=Path(__file__).parents[2] / "tools/messages")
    options = parser.parse_args()

    signal.signal(signal.SIGINT, interrupt_once)
    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    with suppress(KeyboardInterrupt):
        options.verb(rclpy.create_node("rosbag2_stand_in"), options)


if __name__ == "__main__":
    main()
