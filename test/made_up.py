"""Talkers, states and frames for the displays' tests. Angles are in degrees."""

from math import radians

import numpy as np

from binloc_ros.core.angles import AZIMUTHS
from binloc_ros.core.frames import HOP_NS, Frames
from binloc_ros.core.tracking.talkers import Talker, TrackState


def talker(degrees, id=7, side_open=False):
    return Talker(id, radians(degrees), 0.03, True, 1.0, side_open, radians(180 - degrees), 0.6)


def state(step, head_deg, *talkers):
    return TrackState(
        step * 4 * HOP_NS, radians(head_deg), talkers[0].id if talkers else None, talkers
    )


def frames_from_ahead(stamp_ns):
    ones = np.ones(len(stamp_ns), np.float32)
    return Frames(stamp_ns, ones[:, None] * np.isclose(AZIMUTHS, 0), ones, ones, ones)
