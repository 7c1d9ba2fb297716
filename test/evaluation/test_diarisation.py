"""Diarisation error and the scores of bearings over time."""

import numpy as np
import pytest

from binloc_ros.evaluation.bearings import score_bearings
from binloc_ros.evaluation.diarisation import diarisation_error
from binloc_ros.io.labels import Segment


def test_each_kind_of_error_is_counted_under_the_best_pairing_of_names():
    true = [Segment(0, 10, "ada"), Segment(8, 14, "bo")]
    estimated = [Segment(1, 11, "x"), Segment(11, 16, "y")]
    assert diarisation_error(true, estimated) == (16, 3, 2, 1)
    assert diarisation_error(true, estimated, skip_overlap=True) == (12, 1, 2, 1)
    assert diarisation_error(true, estimated, labelled=np.array([[10.0, 12.0]])) == (2, 0, 0, 1)
    assert [diarisation_error(*pair).rate for pair in [(true, []), ([], true), ([], [])]] == [
        1,
        1,
        0,
    ]


def meeting(random, people):
    """People overlap each other, and some turns touch."""
    return [
        Segment(start, end, f"person_{person}")
        for person in range(people)
        for start, end in np.sort(random.uniform(0, 60, 12).round(1)).reshape(-1, 2).tolist()
    ]


@pytest.mark.pyannote
@pytest.mark.filterwarnings("ignore:'uem' was approximated")
@pytest.mark.parametrize("skip_overlap", [False, True])
@pytest.mark.parametrize("collar_s", [0, 0.5])
def test_it_agrees_with_pyannote(collar_s, skip_overlap):
    from pyannote.core import Annotation
    from pyannote.core import Segment as Span
    from pyannote.metrics.diarization import DiarizationErrorRate

    def annotation(segments):
        return Annotation.from_records((Span(*x[:2]), n, x.name) for n, x in enumerate(segments))

    random = np.random.default_rng(0)
    for _ in range(15):
        true, estimated = (
            meeting(random, random.integers(1, 4)),
            meeting(random, random.integers(5)),
        )
        metric = DiarizationErrorRate(collar=collar_s, skip_overlap=skip_overlap)
        theirs = metric(annotation(true), annotation(estimated), detailed=True)
        ours = diarisation_error(true, estimated, collar_s, skip_overlap)
        keys = "total", "missed detection", "false alarm", "confusion", "diarization error rate"
        assert [*ours, ours.rate] == pytest.approx([theirs[key] for key in keys], abs=1e-6)


def bearings(*rows):
    return np.reshape(rows, (-1, 3)) * [1, 1, np.pi / 180]


def test_bearings_are_paired_one_to_one_at_each_moment_and_weighted_by_time():
    true = bearings((0, 4, 178), (3, 6, 30))
    reported = bearings((1, 4, -178), (3, 5, 50), (7, 8, 30))
    score = score_bearings(true, reported, np.radians(10))
    assert (score.precision, score.recall, score.f1) == pytest.approx((3 / 6, 3 / 7, 6 / 13))
    assert np.degrees([score.mean_error, score.median_error]) == pytest.approx([10.4, 4])


def test_no_reports_have_no_error_and_find_nobody():
    score = score_bearings(bearings((0, 4, 10)), bearings(), np.radians(10))
    assert score.f1 == 0 and np.isnan([score.mean_error, score.median_error]).all()
