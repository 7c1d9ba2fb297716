"""What `write_bag` writes comes back unchanged, in memory that does not grow."""

import tracemalloc

import numpy as np
import pytest

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.bags import read_bag, write_bag
from binloc_ros.io.events import AudioBlock, BasePose, HeadAngles, Recording, RobotSpeaking

SECOND = np.random.default_rng(0).normal(size=(44100, 2)).astype(np.float32)


def events(seconds):
    for start_ns in range(0, seconds * 10**9, 10**9):
        yield HeadAngles(start_ns + np.array([0, 5 * 10**8]), np.array([0.25, -0.5]))
        yield BasePose(start_ns, 2.5, 1.5, -0.25)
        yield RobotSpeaking(start_ns + 7, True)
        yield AudioBlock(start_ns, SECOND)


def write(path, source):
    write_bag(path, Recording(44100, iter(source)))
    return path


def columns(source, kind):
    rows = [event for event in source if isinstance(event, kind)]
    return [np.concatenate([np.ravel(cell) for cell in cells]) for cells in zip(*rows, strict=True)]


@pytest.mark.parametrize("kind", [AudioBlock, HeadAngles, BasePose, RobotSpeaking])
def test_every_kind_of_event_comes_back(tmp_path, kind):
    recording = read_bag(write(tmp_path / "bag", events(5)))
    assert recording.sample_rate == 44100
    for read, written in zip(columns(recording, kind), columns(events(5), kind), strict=True):
        np.testing.assert_allclose(read, written, rtol=1e-12)


def test_odometry_can_be_named(tmp_path):
    bag = write(tmp_path / "bag", events(2))
    assert columns(read_bag(bag, odom_topic="/binloc/odom"), BasePose)[1] == pytest.approx(2.5)
    with pytest.raises(BinlocError, match="no odom topic /odom; it has: /binloc/odom"):
        read_bag(bag, odom_topic="/odom")


def test_odometry_without_a_heading_is_reported_once(tmp_path, caplog):
    source = [
        item._replace(yaw=np.nan) if isinstance(item, BasePose) else item for item in events(3)
    ]
    list(read_bag(write(tmp_path / "bag", source)))
    (message,) = caplog.messages
    assert "/binloc/odom has NaN" in message


def test_a_long_bag_is_never_held_in_memory(tmp_path):
    recording = read_bag(write(tmp_path / "bag", events(120)))
    tracemalloc.start()
    blocks = sum(isinstance(event, AudioBlock) for event in recording)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert blocks == 120
    assert peak_bytes < 25 * SECOND.nbytes


def test_a_bag_is_never_overwritten(tmp_path):
    bag = write(tmp_path / "bag", events(2))
    with pytest.raises(BinlocError, match="exists already"):
        write(bag, events(1))
    assert len(columns(read_bag(bag), AudioBlock)[0]) == 2


def test_an_interrupted_bag_leaves_nothing_behind(tmp_path):
    def interrupted():
        yield from events(1)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "bag", interrupted())
    assert not list(tmp_path.iterdir())
