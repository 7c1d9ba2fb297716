"""Posteriors from ears that know the angle from the median plane, and nothing of front or back."""

import numpy as np

from binloc_ros.core.angles import AZIMUTHS, mirror, wrap
from binloc_ros.core.frames import HOP_NS, HOP_S, Frames
from binloc_ros.core.tracking.settings import TrackerSettings
from binloc_ros.core.tracking.tracker import Tracker


def times(duration_s):
    return np.arange(round(duration_s / HOP_S)) * HOP_S


def stamps(time_s):
    return np.rint(time_s / HOP_S).astype(np.int64) * HOP_NS


def ramp(time_s, *points):
    """Radians along straight lines through (time_s, degrees) points."""
    return np.radians(np.interp(time_s, *np.transpose(points)))


def hear(time_s, talkers, head=0.0):
    """Frames of talkers, each (degrees or degrees per frame, start_s, end_s[, level_db])."""
    intensity = np.full((len(time_s), len(AZIMUTHS)), 1e-6)
    power = np.full(len(time_s), 1e-3, np.float32)
    for degrees, start_s, end_s, *level_db in talkers:
        speaking = (start_s <= time_s) & (time_s < end_s)
        power += speaking * 10 ** (sum(level_db) / 10)
        relative = np.radians(degrees) - head + 0 * time_s
        for image in (relative, mirror(relative)):
            bump = np.exp(-0.5 * (wrap(AZIMUTHS - image[:, None]) / np.radians(3)) ** 2)
            intensity += 0.48 * speaking[:, None] * bump / bump.sum(1, keepdims=True)
    count = intensity.sum(1).astype(np.float32)
    probability = (intensity / count[:, None]).astype(np.float32)
    return Frames(stamps(time_s), probability, np.minimum(count, 1), count, power)


def track(frames, head=None, **settings):
    tracker = Tracker(TrackerSettings(**settings))
    if head is not None:
        tracker.push_head(frames.stamp_ns[: len(head)], head)
    return tracker.push(frames) + tracker.flush()


def state_at(states, time_s):
    return next(state for state in states if state.stamp_ns >= time_s * 1e9)


def degrees_off(angle, degrees):
    return abs(np.degrees(wrap(angle - np.radians(degrees))))
