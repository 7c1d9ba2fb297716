"""Attention's topics, parameters and service, with each node on its own."""

import numpy as np
import pytest
from geometry_msgs.msg import Point, Pose, PoseArray
from ideal_ears import hear, times
from ros_probe import near, values
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Float64, Int32
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection3DArray

from binloc_ros.ros.detections import Placement, from_detections
from binloc_ros.ros.faces import to_faces
from binloc_ros.ros.head_controller import HeadControllerNode
from binloc_ros.ros.messages import from_cloud, to_cloud, to_header
from binloc_ros.ros.settings import OutputSettings
from binloc_ros.ros.tracker import TrackerNode


class Room:
    """A fixed head's tracker and controller, which are fed posteriors."""

    def __init__(self, probe):
        self._probe, self.now_ns = probe, 10**12
        nodes = (node(**probe.options(joint="none")) for node in (TrackerNode, HeadControllerNode))
        probe.host(*nodes)
        self._talkers = probe.subscribe(Detection3DArray, "talkers")
        self.base_turns = probe.subscribe(Float64, "base_turn")
        self._posterior = probe.publisher(PointCloud2, "posterior", subscribers=1)
        probe.wait_until_seen_by("tracker", "head_controller")

    def hear(self, duration_s, *talkers):
        """The last state, once these (degrees, level_db) have talked for so long."""
        frames = hear(times(duration_s), [(degrees, 0, 9, db) for degrees, db in talkers])
        frames.stamp_ns += self.now_ns
        self.now_ns += round(duration_s * 1e9)
        self._posterior.publish(to_cloud(frames, "head"))
        last_ns = frames.stamp_ns[-1]
        self._probe.wait_until(lambda: self._talkers and self._state().stamp_ns == last_ns)
        return self._state()

    def _state(self):
        return from_detections(self._talkers[-1])


def seen(stamp_ns, frame, x, y):
    return PoseArray(header=to_header(stamp_ns, frame), poses=[Pose(position=Point(x=x, y=y))])


def test_the_floor_follows_level_attend_live_parameters_and_reset(probe):
    room, attend = Room(probe), probe.publisher(Int32, "attend", subscribers=1)
    television, visitor = (-40, -10), (30, 0)
    for _ in range(5):  # A posterior of several seconds is too large to arrive.
        assert room.hear(1, television).current == 0
    for _ in range(2):
        assert room.hear(1, television, visitor).current == 1
    assert room.hear(1, television).current == 1
    assert probe.set_parameter("tracker", pause_s=0.5, min_hold_s=0, timeout_s=600).successful
    assert room.hear(0.04, television).current is None

    attend.publish(Int32(data=7))
    probe.wait_for_report("tracker", "there is no talker 7")
    attend.publish(Int32(data=0))
    probe.wait_until(lambda: room.hear(0.04, visitor).current == 0)
    assert room.hear(1, visitor).current == 0
    assert values(probe.wait_for_report("tracker"))["attended"] == "0"
    attend.publish(Int32(data=-1))
    probe.wait_until(lambda: room.hear(0.04, visitor).current == 1)

    assert not probe.set_parameter("tracker", ignore_deg=[10.0]).successful
    assert probe.set_parameter("tracker", ignore_deg=[10, 170]).successful
    assert room.hear(0.2, visitor).current is None
    assert probe.set_parameter("tracker", ignore_deg=[]).successful
    assert room.hear(0.2, visitor).current == 1

    client = probe.node.create_client(Trigger, "reset")
    probe.wait_until(client.service_is_ready)
    reply = client.call_async(Trigger.Request())
    probe.wait_until(reply.done)
    assert reply.result().success
    assert not room.hear(0.04).talkers


def test_a_face_settles_the_side_and_the_base_is_told_how_far_to_turn(probe):
    room, faces = Room(probe), probe.publisher(PoseArray, "faces", subscribers=1)
    assert room.hear(1, (45, 0)).speaker.side_open

    def show(frame):
        faces.publish(seen(room.now_ns, frame, -1.0, 1.0))
        return room.hear(0.04, (45, 0)).speaker

    probe.wait_for_report("tracker", "transform them to base_link or head", lambda: show("camera"))
    probe.wait_until(lambda: not show("head").side_open)
    assert near(show("head").azimuth, 135)
    probe.wait_until(lambda: room.base_turns and near(room.base_turns[-1].data, 135))
    room.hear(2)
    probe.wait_until(lambda: room.base_turns[-1].data == 0)


@pytest.mark.parametrize(("frame", "degrees"), [("head", 26.6), ("base_link", 135), ("odom", -90)])
def test_faces_are_seen_from_where_the_head_is(frame, degrees):
    output, place = OutputSettings(head_position_m=(1, 0, 1)), Placement("odom", 2, 5, 1, 1.5)
    faces = to_faces(seen(0, frame, 2.0, 1.0), "head", output, place, np.pi / 2)
    assert np.degrees(faces.azimuth) == pytest.approx([degrees], abs=0.1)
    assert faces.from_nose == (frame == "head")


def test_a_posterior_without_power_still_opens():
    frames = hear(times(0.04), [(30, 0, 1)])
    cloud = to_cloud(frames, "head")
    cloud.fields = cloud.fields[:7]
    cloud.data = np.reshape(cloud.data, (-1, cloud.point_step))[:, :28].tobytes()
    opened = from_cloud(cloud)
    assert np.array_equal(opened.probability, frames.probability)
    assert not opened.power.any()
    assert not opened.doubt.any()


def test_a_posterior_carries_the_doubt_about_the_head():
    frames = hear(times(0.04), [(30, 0, 1)])
    frames.doubt[2:] = 0.5
    assert from_cloud(to_cloud(frames, "head")).doubt.tolist() == [0, 0, 0.5, 0.5]
