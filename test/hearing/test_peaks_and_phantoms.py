import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from binloc_ros.core.angles import AZIMUTHS, mirror, wrap
from binloc_ros.core.hearing.peaks import find_peaks, rotate
from binloc_ros.core.turning.phantoms import average_across_turn

seeded = settings(derandomize=True, deadline=None, max_examples=60)


def bump(azimuth, width_deg=3.0):
    """[..., 72], each row summing to 1."""
    height = np.exp(
        -0.5 * (np.degrees(wrap(AZIMUTHS - np.asarray(azimuth)[..., None])) / width_deg) ** 2
    )
    return height / height.sum(-1, keepdims=True)


def fooled(talker, head):
    """Posteriors that give more to a talker's mirror image than to the talker."""
    return 0.3 * bump(talker - head) + 0.7 * bump(mirror(talker - head))


def off_deg(azimuth, true):
    return np.abs(np.degrees(wrap(azimuth - true)))


def test_a_parabola_through_1_4_3_peaks_a_quarter_step_on():
    distribution = np.zeros(72)
    distribution[35:38] = 1, 4, 3
    azimuth, height = find_peaks(distribution)
    assert np.degrees(azimuth) == pytest.approx([1.25])
    assert height == [4]


def test_peaks_come_strongest_first_and_only_from_above_the_threshold():
    distribution = 0.3 * bump(0.0) + 0.68 * bump(-np.pi) + 0.02 * bump(1.0)
    assert off_deg(find_peaks(distribution, 0.05)[0], [np.pi, 0]) == pytest.approx([0, 0], abs=1e-6)


def test_a_flat_distribution_has_no_peak_and_a_flat_top_has_one():
    assert len(find_peaks(np.ones(72))[0]) == 0
    assert np.degrees(find_peaks(np.isin(np.arange(72), [36, 37]))[0]) == pytest.approx([2.5])


@seeded
@given(st.floats(-np.pi, np.pi), st.floats(-20, 20))
def test_rotation_by_any_angle_keeps_the_mass_and_moves_the_peak(azimuth, angle):
    rotated = rotate(bump(azimuth, 6), angle)
    assert rotated.sum() == pytest.approx(1)
    assert off_deg(find_peaks(rotated, 0.01)[0], azimuth + angle) == pytest.approx([0], abs=0.5)


def test_a_still_head_averages_the_frames_and_cannot_lose_the_phantom():
    head = np.full(50, np.radians(20))
    average = average_across_turn(fooled(np.radians(50), head), head)
    assert average == pytest.approx(0.3 * bump(np.radians(50)) + 0.7 * bump(np.radians(170)))


@seeded
@given(
    talker_deg=st.floats(-35, 35) | st.floats(145, 215),
    start=st.floats(-np.pi, np.pi),
    turn_deg=st.floats(12, 30) | st.floats(-30, -12),
    frames_moving=st.integers(1, 30),
)
def test_a_turn_of_any_angle_and_speed_removes_the_phantom(
    talker_deg, start, turn_deg, frames_moving
):
    progress = np.clip((np.arange(50) - 24.5) / frames_moving + 0.5, 0, 1)
    head, talker = wrap(start + np.radians(turn_deg) * progress), start + np.radians(talker_deg)
    azimuth, height = find_peaks(average_across_turn(fooled(talker, head), head))
    assert off_deg(azimuth[0], talker) < 1.5
    assert height[1:].max(initial=0) < 0.7 * height[0]


def test_a_talker_who_is_silent_after_the_turn_is_not_taken_for_a_phantom():
    head = np.repeat([0, np.radians(20)], 25)
    probability = fooled(np.radians(30), head)
    probability[25:] = 1 / 72
    azimuth, _ = find_peaks(average_across_turn(probability, head), 0.05)
    assert np.degrees(azimuth) == pytest.approx([150, 30])
