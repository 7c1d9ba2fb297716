"""The tracking scores, on runs small enough to work out on paper."""

import numpy as np
import pytest

from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.evaluation.tracking.scores import Run
from binloc_ros.sim.simulation import Truth


def state(frame, current, *degrees, head_deg=0):
    talkers = (
        Talker(k, np.radians(angle), 0.0, k == current, 1.0, False, 0.0, 1.0)
        for k, angle in enumerate(degrees)
    )
    return TrackState(frame * 10**7, np.radians(head_deg), current, tuple(talkers))


@pytest.fixture
def run():
    """Talker 0 at 30 degrees has frames 2 to 5, and talker 1 at 180 degrees has 6 to 11."""
    speaking = np.array([[2 <= frame < 6, frame >= 6] for frame in range(12)])
    truth = Truth(
        np.arange(12) * 10**7, np.zeros(12), np.radians([[30, 180]] * 12), speaking, speaking
    )
    states = [
        state(3, 0, 150, head_deg=3),
        state(7, 1, 30, -176),
        state(11, 1, 30, 165, head_deg=-3),
    ]
    return Run(truth, states)


def test_a_frame_is_judged_by_the_last_state_before_it(run):
    assert run.current().tolist() == [-1] * 3 + [0] * 4 + [1] * 5
    assert run.diarisation_error() == pytest.approx(2 / 10)


def test_the_speakers_error_wraps_and_is_missing_until_there_is_one(run):
    expected = [np.nan, 120, 120, 120, 30, 4, 4, 4, 4, 15]
    assert np.degrees(run.speaker_errors()) == pytest.approx(expected, nan_ok=True)


def test_only_talkers_who_speak_are_counted_as_reported(run):
    assert run.detections().tolist() == [1, 3, 3]


def test_the_heads_error_is_a_root_mean_square(run):
    assert np.degrees(run.head_error()) == pytest.approx(np.sqrt(18 / 3))


def test_a_newcomer_is_timed_from_their_first_sound_and_a_mirror_image_is_the_wrong_side(run):
    assert run.delay_s() == pytest.approx(0.01)
    assert run.side_after(0.02) == (False, True)
