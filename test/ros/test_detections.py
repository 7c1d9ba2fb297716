"""A talker's position, or the want of one, in the talkers message."""

import numpy as np
import pytest

from binloc_ros.core.tracking.talkers import Position, Talker, TrackState
from binloc_ros.ros.detections import Detections, Placement, from_detections

PLACE = Placement("odom", 1.0, 2.0, 0.5, 1.5)
UNPLACED = Talker(3, np.pi / 2, 0.05, True, 1.0, False, -1.0, 1.0)
PLACED = UNPLACED._replace(position=Position(1.0, 4.5, 2.5, ((0.02, 0.01), (0.01, 0.09))))


@pytest.mark.parametrize(
    ("talker", "flag", "y", "variance"),
    [(UNPLACED, "range_unknown", 3.5, 1.5**2), (PLACED, "range_known", 4.5, 0.09)],
)
def test_the_message_says_whether_the_range_is_known(talker, flag, y, variance):
    message = Detections().of(TrackState(0, 0.0, 3, (talker,)), PLACE)
    results = message.detections[0].results
    assert flag in [result.hypothesis.class_id for result in results]
    assert results[0].pose.pose.position.y == pytest.approx(y)
    assert results[0].pose.covariance[7] == pytest.approx(variance)
    assert from_detections(message).speaker.position == talker.position
