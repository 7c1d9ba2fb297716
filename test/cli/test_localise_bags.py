"""`localise` knows all that `track` knows of the robot."""

import numpy as np
import pytest

from binloc_ros import AudioBlock, BaseYaw, HeadAngles, RobotSpeaking
from binloc_ros.io.bags import write_bag
from binloc_ros.io.events import Recording
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise


def test_localise_heeds_a_bags_odometry_and_the_robots_own_voice(binloc, tmp_path):
    second = spatialise(demo_head(), demo_speech()[0][8000:24000], np.radians(90)) / 2

    def events():
        for number in range(3):
            stamp_ns = (number + 1) * 10**9
            yield HeadAngles(np.array([stamp_ns]), np.zeros(1))
            yield BaseYaw(stamp_ns, np.radians(-120))
            yield RobotSpeaking(stamp_ns, number == 2)
            yield AudioBlock(stamp_ns, second)

    write_bag(tmp_path / "bag", Recording(16000, events()))
    first, _, last = binloc("localise", tmp_path / "bag", "--chunk", 1, "--json").records
    assert first["azimuth_deg"] == pytest.approx([-30], abs=15)
    assert last["azimuth_deg"] == []
