"""Run the ROS graph in real time with another core loaded, and check that it stays steady.

    tools/isolated .venv/bin/in-venv python benchmarks/ros_endurance.py --minutes 30

Two graphs run at once: the closed loop on the simulated head, and the robot launch on a
PulseAudio device. The exit status is 1 if any check fails.
"""

import argparse
import sys
import time

import numpy as np
import ros_common as common
from sensor_msgs.msg import PointCloud2
from vision_msgs.msg import Detection3DArray

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import HOP_NS
from binloc_ros.io.pcm import stamp_of
from binloc_ros.ros.detections import from_detections
from binloc_ros.ros.diagnostics import Gaps

LIMITS = {
    "memory growth, MB": 10,
    "lost blocks": 0,
    "stamps against the clock, ms": 15,
    "stamps against the count, ms": 10,
    "messages with NaN": 0,
    "most tracks at once": 8,
    "seconds without output": 2,
}
OWN_MEMORY = ("RssAnon", "VmSwap")
"""Not the pages of libraries, which the kernel may drop, and so hide a leak."""
BUSY = [sys.executable, "-c", "while True: pass"]


class Watch:
    """The outputs of the graph in one namespace."""

    def __init__(self, probe, namespace):
        self.namespace = namespace
        probe.node.create_subscription(PointCloud2, f"{namespace}/posterior", self._posterior, 500)
        probe.node.create_subscription(Detection3DArray, f"{namespace}/talkers", self._talkers, 500)
        self.begin()

    def begin(self):
        self.ages_ms, self.stamps, self.memory_mb, self.gaps = [], [], [], Gaps()
        self.broken = self.most_tracks = self.states = 0
        self._heard_at, self._longest_silence_s = time.monotonic(), 0.0

    def results(self):
        """Each of `LIMITS`.

        Against the clock: the age of a minute's freshest frame, in the worst minute. Up to 10 ms of
        that is a frame's wait for its last samples. Against the count: how far the stamps stray
        from a steady rate.
        """
        minutes = np.array_split(self.ages_ms, max(len(self.ages_ms) // 1500, 2))
        stamp_ns, frames = np.transpose(self.stamps)
        count, stamp_ms = np.cumsum(frames) - frames, (stamp_ns - stamp_ns[0]) / 1e6
        stray_ms = stamp_ms - np.polynomial.Polynomial.fit(count, stamp_ms, 1)(count)
        return {
            "memory growth, MB": self.memory_mb[-1] - self.memory_mb[len(self.memory_mb) // 10],
            "lost blocks": self.gaps.lost,
            "stamps against the clock, ms": max(abs(minute.min()) for minute in minutes),
            "stamps against the count, ms": np.abs(stray_ms).max(),
            "messages with NaN": self.broken,
            "most tracks at once": self.most_tracks,
            "seconds without output": max(self._longest_silence_s, self._silence_s()),
        }

    def _silence_s(self):
        return time.monotonic() - self._heard_at

    def _posterior(self, cloud, info):
        self.gaps.push(stamp_of(cloud), cloud.height * HOP_NS)
        self.stamps.append((stamp_of(cloud), cloud.height))
        try:
            self.ages_ms.append(common.age_ms(cloud, info["source_timestamp"]))
        except BinlocError:
            self.broken += 1

    def _talkers(self, message):
        self._longest_silence_s = max(self._longest_silence_s, self._silence_s())
        self._heard_at = time.monotonic()
        talkers = from_detections(message).talkers
        self.states += 1
        self.broken += not np.isfinite(
            [(x.azimuth, x.sigma, x.score, x.mirror) for x in talkers]
        ).all()
        self.most_tracks = max(self.most_tracks, len(talkers))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--no-load", action="store_true", help="do not load another core")
    args = parser.parse_args()
    commands = [
        *common.read_launch("sim.launch.xml", namespace="simulated"),
        *common.read_launch("robot.launch.xml", namespace="robot", device="pulse"),
        *([] if args.no_load else [BUSY]),
    ]
    with common.Probe() as probe, common.Pulse() as pulse, common.Run(commands, pulse.env) as run:
        watches = [Watch(probe, "/simulated"), Watch(probe, "/robot")]
        common.publish_still_neck(probe, 50)
        common.play_demo(probe, pulse)
        probe.wait_until(lambda: all(x.states > 50 and x.ages_ms[-1] < 20 for x in watches))
        for watch in watches:
            watch.begin()
        for _ in range(30):
            common.spin(probe, 60 * args.minutes / 30)
            for watch, process in zip(watches, run.processes, strict=False):
                assert process.poll() is None, f"{watch.namespace} has died"
                watch.memory_mb.append(common.memory_mb(process.pid, OWN_MEMORY))
        results = [watch.results() for watch in watches]
        print(run.output, file=sys.stderr)

    print(f"{f'{args.minutes:g} minutes':30}{'simulated':>10}{'robot':>10}{'limit':>10}")
    for name, limit in LIMITS.items():
        print(f"{name:30}" + "".join(f"{x:10.3g}" for x in (*(r[name] for r in results), limit)))
    return any(result[name] > limit for result in results for name, limit in LIMITS.items())


if __name__ == "__main__":
    sys.exit(int(main()))
