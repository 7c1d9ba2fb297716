"""Fixtures for tests on real rclpy and a real PulseAudio server."""

import numpy as np
import pytest
import yaml
from ros_probe import Probe

from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise


@pytest.fixture
def probe():
    with Probe() as probe:
        yield probe


@pytest.fixture(scope="session")
def speech_from():
    """Makes a whole number of 40 ms blocks of speech from an azimuth in degrees."""

    def make(azimuth_deg, seconds=1.6):
        speech = np.concatenate(demo_speech())[: round(seconds * 16000)]
        ears = spatialise(demo_head(), speech, np.radians(azimuth_deg))[: len(speech)]
        return (0.5 * ears / np.abs(ears).max()).astype(np.float32)

    return make


@pytest.fixture
def scene_file(tmp_path):
    """Writes a scene in which one talker speaks almost without a pause."""

    def write(azimuth_deg, duration_s=5, name="scene.yaml", **more):
        speech = [{"start_s": start, "sound": "reader_3"} for start in range(0, duration_s, 5)]
        talker = {"name": "talker", "azimuth_deg": azimuth_deg, "speech": speech}
        scene = {"duration_s": duration_s, "talkers": [talker], **more}
        (tmp_path / name).write_text(yaml.safe_dump(scene))
        return str(tmp_path / name)

    return write
