"""Capture on one host and the rest on another: two network namespaces joined by a lossy cable."""

import json
import subprocess
import sys

import numpy as np
import pytest
from launching import ROOT, Run, launch
from pulse import Pulse

pytestmark = [pytest.mark.hosts, pytest.mark.pulseaudio]

WATCHER = """
import json
from ros_probe import Probe, lateral_deg, values
from sensor_msgs.msg import PointCloud2

with Probe() as probe:
    posteriors = probe.subscribe(PointCloud2, "posterior")
    probe.wait_until(lambda: posteriors)
    print("connected", flush=True)
    probe.wait_for_report("localiser", "lost")
    posteriors.clear()
    probe.wait_until(lambda: len(posteriors) > 40)
    status = probe.wait_for_report("localiser")
    print(json.dumps([lateral_deg(posteriors), int(values(status)["lost_blocks"])]))
"""
DROP_EVERY_TENTH = """
table inet cable {
    chain input { type filter hook input priority 0; iifname "cable" numgen inc mod 10 0 drop; }
}
"""


@pytest.fixture
def hosts():
    """For each of two hosts, what to put before a command to run it there."""
    with Run([["unshare", "--net", "sh", "-c", "echo up; exec sleep 600"]] * 2) as run:
        run.wait_for_output("up", count=2)
        pids = [str(process.pid) for process in run.processes]
        prefixes = [["nsenter", "--net", "--target", pid] for pid in pids]
        cable = f"ip link add name cable type veth peer name cable netns {pids[1]}"
        subprocess.run([*prefixes[0], *cable.split()], check=True)
        for number, prefix in enumerate(prefixes, 1):
            commands = (
                f"address add 192.0.2.{number}/24 dev cable\nlink set cable up\nlink set lo up\n"
                "route add 224.0.0.0/4 dev cable\n"
            )
            subprocess.run([*prefix, "ip", "-batch", "-"], input=commands, text=True, check=True)
        yield prefixes


def test_the_bearing_survives_a_network_that_loses_packets(hosts, speech_from):
    ears, brain = hosts
    network = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
        "ROS_LOCALHOST_ONLY": "0",
        "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4",  # The two share /dev/shm, as real hosts do not.
    }
    watcher = [
        *brain,
        sys.executable,
        "-c",
        f"import sys; sys.path.append({str(ROOT / 'test')!r}){WATCHER}",
    ]
    with (
        Pulse() as pulse,
        launch("capture.launch.xml", ears, network | pulse.env, device="pulse") as capture,
        launch("robot.launch.xml", brain, network, capture="false", joint="none") as robot,
        Run([watcher], network) as watch,
    ):
        watch.wait_for_output("connected")
        pulse.play(np.tile(speech_from(40, seconds=5.0), (12, 1)))
        subprocess.run([*brain, "nft", "-f", "-"], input=DROP_EVERY_TENTH, text=True, check=True)
        assert watch.wait() == [0]
        bearing_deg, lost = json.loads(watch.output.splitlines()[-1])
        assert bearing_deg == pytest.approx(40, abs=6) and lost >= 2
        capture.interrupt()
        robot.interrupt()
