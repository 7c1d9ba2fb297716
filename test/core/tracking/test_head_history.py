import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binloc_ros.core.angles import wrap
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.tracking.head_history import AngleHistory


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.permutations(range(12)), st.integers(0, 2**61))
def test_readings_in_any_order_interpolate_as_numpy_does_across_the_wrap(order, origin_ns):
    stamps, angles = np.arange(12) * 10**7, np.arange(12) ** 1.2 * 0.5
    history = AngleHistory()
    for row in order:
        history.push(origin_ns + int(stamps[row]), float(wrap(angles[row])))
    wanted = np.arange(-20, 140) * 10**6
    error = history.at(origin_ns + wanted) - np.interp(wanted, stamps, angles)
    assert np.abs(wrap(error)).max() < 1e-9


def test_with_no_readings_the_head_points_ahead():
    assert AngleHistory().at(np.array([5, 6])).tolist() == [0, 0]


def test_readings_that_are_not_numbers_are_left_out():
    history = AngleHistory()
    history.push(np.array([0, 10, 20]), np.array([0.0, np.nan, 1.0]))
    assert history.angle_at(10) == pytest.approx(0.5)


def test_readings_either_side_of_the_wrap_average_to_behind():
    history = AngleHistory()
    history.push(np.array([10, 20]), np.array([3.1, -3.1]))
    angle, worth = history.mean(0, 20)
    assert abs(angle) == pytest.approx(np.pi)
    assert worth == pytest.approx(2, abs=0.01)


def test_time_that_starts_again_forgets_the_earlier_pass():
    history = AngleHistory()
    history.push(np.arange(50) * 10**8, np.ones(50))
    history.push(0, 0.25)
    assert history.angle_at(3 * 10**9) == 0.25


def test_a_long_run_keeps_only_recent_readings():
    history = AngleHistory()
    for second in range(600):
        history.push(second * 10**9 + np.arange(100) * 10**7, np.full(100, second / 1000))
        assert history.angle_at(second * 10**9) == pytest.approx(second / 1000)
    assert len(history) < 4000


def test_stamps_and_angles_must_pair_up():
    with pytest.raises(BinlocError, match=r"stamps of shape \(3,\)"):
        AngleHistory().push(np.arange(3), np.zeros(2))
