"""What a dialogue manager hears from the tracker."""

import json

import pytest
from ideal_ears import hear, times
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from binloc_ros.ros.messages import to_cloud
from binloc_ros.ros.tracker import TrackerNode


def test_turns_start_and_end_even_if_the_audio_stops(probe):
    probe.host(TrackerNode(**probe.options(joint="none", seats_deg=[30.0, -40.0])))
    messages = probe.subscribe(String, "events")
    posterior = probe.publisher(PointCloud2, "posterior", subscribers=1)
    frames = hear(times(3), [(30, 0.2, 1.0), (-40, 2.2, 3.0)])
    frames.stamp_ns += 1_800_000_000 * 10**9
    for first in range(0, 300, 50):
        posterior.publish(to_cloud(frames[first : first + 50], "head"))
        probe.settle()
    probe.wait_until(lambda: len(messages) == 4)

    assert max(len(message.data) for message in messages) <= 128
    events = [json.loads(message.data) for message in messages]
    assert [event["event"] for event in events] == ["turn_started", "turn_ended"] * 2
    assert events[1] == {
        "event": "turn_ended",
        "id": 0,
        "voice": None,
        "azimuth_deg": pytest.approx(30, abs=3),
        "start_s": pytest.approx(1_800_000_000.2, abs=0.2),
        "end_s": pytest.approx(1_800_000_001.0, abs=0.4),
        "floor": True,
    }
    assert events[3]["end_s"] == pytest.approx(1_800_000_003.0, abs=0.05)
