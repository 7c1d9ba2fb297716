"""Small cases, worked out on paper."""

import numpy as np
import pytest

from binloc_ros.evaluation import metrics


def errors(true, estimated, tolerance=5):
    return np.degrees(metrics.pair_errors(*map(np.radians, (true, estimated, tolerance))))


def match(true, estimated, tolerance=5):
    return metrics.match(*map(np.radians, (true, estimated, tolerance))).tolist()


def test_an_error_of_exactly_the_tolerance_is_a_hit():
    assert match([-50, -30, 15], [20, -44.9, -30]) == [False, True, True]


def test_one_estimate_between_two_talkers_finds_only_one():
    assert sorted(match([0, 10], [5])) == [False, True]
    assert sorted(match([0, 10], [5, 120])) == [False, True]


def test_the_nearest_pair_is_given_up_if_that_makes_two_hits():
    # 6 is nearest to 10, but 0 has nothing else within reach.
    assert errors([0, 10], [6, 19], tolerance=10) == pytest.approx([6, 9])


def test_a_hit_is_not_given_up_for_less_total_error():
    # Shifting both would total 20 + 22, against 0 + 42: a tie, which the hit decides.
    assert errors([0, 20], [20, 42]) == pytest.approx([42, 0])


def test_errors_go_the_short_way_round():
    assert errors([179], [-178]) == pytest.approx([3])


def test_no_estimate_is_a_miss_and_no_talker_is_nothing():
    assert match([30], []) == [False]
    assert match([], [30]) == []


def test_quadrant_errors_are_the_estimates_over_90_degrees_off():
    found = np.concatenate([errors([30], [150]), errors([45], [135]), errors([0, 60], [2]), [180]])
    assert metrics.quadrant_error_rate(np.radians(found)) == 2 / 4


def test_f1_of_precision_three_quarters_and_recall_one_half():
    assert metrics.f1_score(hits=3, talkers=6, estimates=4) == pytest.approx(0.6)
    assert metrics.f1_score(0, 0, 2) == 0
    assert metrics.f1_score(0, 0, 0) == 1


def test_repeating_a_mixtures_chunks_does_not_narrow_the_interval():
    # Four mixtures score 1, 1, 1 and 0: a standard deviation of 0.5, and a standard error of 0.25.
    hits, mixture = np.array([1, 1, 1, 0], bool), np.arange(4)
    assert metrics.margin(hits, mixture) == pytest.approx(1.96 * 0.25)
    assert metrics.margin(hits.repeat(9), mixture.repeat(9)) == pytest.approx(1.96 * 0.25)


def test_calibration_error_weighs_each_bins_gap():
    # Four claims of 95%, of which three hold, and one of 65%, which fails.
    bins = metrics.reliability(np.array([0.95, 0.95, 0.95, 0.05, 0.35]))
    assert bins.claimed == pytest.approx([0.65, 0.95])
    assert bins.correct == pytest.approx([0, 0.75])
    assert bins.calibration_error == pytest.approx(0.2 * 0.65 + 0.8 * 0.2)


def test_saying_even_odds_is_perfectly_calibrated():
    assert metrics.reliability(np.full(3, 0.5)).calibration_error == 0
