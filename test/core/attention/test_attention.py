"""Who has the floor, given ideal ears."""

from dataclasses import replace

import numpy as np
import pytest
from ideal_ears import degrees_off, hear, ramp, state_at, times

from binloc_ros import Attend, BinlocError, Faces, Forget, HeadAngles, Tracker, TrackerSettings
from binloc_ros.core.pipeline import Pipeline

VISITOR = [(30, 3, 6), (30, 8.5, 11), (30, 14, 16)]


def run(talkers, duration_s, *events, head=0.0, rows=None, **settings):
    time_s = times(duration_s)
    frames, pipeline = (
        hear(time_s, talkers, head),
        Pipeline(None, Tracker(TrackerSettings(**settings))),
    )
    for event in (HeadAngles(frames.stamp_ns, head + 0 * time_s), *events):
        pipeline.feed(event)
    rows = rows or len(frames)
    blocks = (frames[first : first + rows] for first in range(0, len(frames), rows))
    return [state for block in blocks for state in pipeline.feed(block).states]


def holders(states, start_s, end_s=np.inf):
    return {state.current for state in states if start_s <= state.stamp_ns / 1e9 < end_s}


@pytest.mark.parametrize("under_db", [6, 20])
def test_a_television_does_not_get_the_floor_in_a_visitors_pauses(under_db):
    later = [(degrees, start_s + 3, end_s + 3) for degrees, start_s, end_s in VISITOR]
    states = run([(-40, 0, 21, -under_db), *later], 21)
    assert holders(states, 1, 6) == {0}
    assert holders(states, 6.8) == {1, None}


def test_a_soft_talker_whose_sentence_is_talked_over_still_gets_their_next_turn():
    states = run([(-40, 0, 3.5, -10), (30, 2.5, 6), (-40, 6.1, 9, -10)], 9)
    assert holders(states, 6.6) == {0}


def test_a_fixed_source_that_never_stops_is_background_even_if_it_is_as_loud():
    states = run([(-40, 0, 36), (30, 25, 28), (30, 31, 33)], 36)
    assert holders(states, 1, 25) == {0}
    assert holders(states, 26) == {1, None}


def test_one_who_talked_under_another_gets_the_floor_once_they_have_stopped():
    states = run([(-40, 0, 6, -10), (30, 3, 6), (-40, 13, 15, -10)], 15)
    assert holders(states, 13.2) == {0}


@pytest.mark.parametrize("under_db", [0, 12])
def test_people_in_turn_get_the_floor_promptly_however_soft(under_db):
    soft = [(-40, start_s, end_s, -under_db) for start_s, end_s in ((3, 6), (7.5, 7.9), (8.8, 12))]
    states = run([(30, 0, 3), (30, 6, 6.6), (30, 7.2, 9), *soft], 12)
    assert holders(states, 3.3, 6) == holders(states, 9.2) == {1}
    assert holders(states, 6.2, 7.5) == {0}


def test_a_word_put_in_does_not_take_the_floor_from_one_in_full_flow():
    assert holders(run([(30, 0, 5), (-40, 2, 2.4)], 5), 0.5) == {0}


@pytest.mark.parametrize(("min_hold_s", "holder"), [(0, 1), (3, 0)])
def test_the_floor_is_held_for_the_least_time(min_hold_s, holder):
    states = run([(30, 0, 1), (-40, 1, 5)], 5, min_hold_s=min_hold_s)
    assert holders(states, 1.5, 3) == {holder}
    assert holders(states, 3.4) == {1}


@pytest.mark.parametrize("kind", ["room", "paper"])
@pytest.mark.parametrize(
    ("sectors", "holder"),
    [((10, 50), None), ((-90, -20, 0, 40), None), ((50, 10), 0), ((300, 45), None)],
)
def test_an_ignored_sector_never_gets_the_floor(sectors, holder, kind):
    states = run([(30, 0, 2)], 2, ignore_deg=sectors, seats_deg=(30,), filter=kind)
    assert holders(states, 0) == {holder}
    assert states[-1].talkers[0].speaking


@pytest.mark.parametrize("sectors", [(10,), (10, 10), (0, 400), (0, np.nan)])
def test_bad_sectors_are_refused(sectors):
    with pytest.raises(BinlocError, match="ignore_deg"):
        TrackerSettings(ignore_deg=sectors)


def test_attend_stays_with_a_talker_until_it_lets_go():
    states = run([(30, 0, 1), (-40, 1, 6)], 6, Attend(2 * 10**9, 0), Attend(5 * 10**9, None))
    assert holders(states, 1.5, 2) == holders(states, 5.1) == {1}
    assert holders(states, 2.1, 5) == {0}


def test_attend_ends_when_its_talker_is_forgotten():
    states = run([(30, 0, 1), (-40, 1, 5)], 5, Attend(10**9, 0), timeout_s=2)
    assert holders(states, 1, 2.9) == {0}
    assert holders(states, 3.3) == {1}


def test_forgotten_talkers_are_gone_and_their_ids_are_not_used_again():
    states = run([(30, 0, 1), (30, 3, 4)], 4, Attend(10**9, 0), Forget(2 * 10**9))
    assert state_at(states, 1.9).talkers
    assert state_at(states, 2.1)[2:] == (None, ())
    assert states[-1].current == 1


@pytest.mark.parametrize("degrees", [30, 150])
@pytest.mark.parametrize("from_nose", [False, True])
def test_a_face_settles_the_side_without_a_turn_and_for_good(degrees, from_nose):
    face = Faces(10**9, np.radians([degrees + 20 * (not from_nose), -100]), from_nose)
    states = run([(50, 0, 4)], 4, face, head=np.radians(20))
    assert state_at(states, 0.9).speaker.side_open
    assert not states[-1].speaker.side_open
    assert degrees_off(states[-1].speaker.azimuth, degrees + 20) < 3


@pytest.mark.parametrize("faces", [[], [30, 150], [-60], [np.nan]])
def test_faces_on_both_sides_or_on_neither_settle_nothing(faces):
    assert run([(30, 0, 1)], 1, Faces(10**9 // 2, np.radians(faces)))[-1].speaker.side_open


def test_a_turn_overrules_a_silent_face_in_the_mirror_image():
    faces = [Faces(step * 10**8, [np.radians(30)]) for step in range(40)]
    states = run([(150, 0, 4)], 4, *faces, head=ramp(times(4), (2, 0), (2.3, 30)))
    assert degrees_off(states[-1].speaker.azimuth, 150) < 5


def test_block_size_does_not_change_who_has_the_floor():
    events = Faces(4 * 10**9, [0.5]), Attend(7 * 10**9, 0), Forget(9 * 10**9)
    whole, cut = (run([(-40, 0, 12, -9), *VISITOR], 12, *events, rows=n) for n in (None, 3))
    assert whole == cut


def test_live_settings_apply_at_once_and_the_others_are_refused():
    frames, tracker = hear(times(8), [(30, 0, 1)]), Tracker(TrackerSettings(pause_s=9))
    assert tracker.push(frames[:400])[-1].current == 0
    tracker.settings = replace(tracker.settings, pause_s=1)
    assert tracker.push(frames[400:500])[-1].current is None
    tracker.settings = replace(tracker.settings, timeout_s=5)
    assert not tracker.push(frames[500:])[-1].talkers
    with pytest.raises(BinlocError, match="seats_deg cannot change"):
        tracker.settings = replace(tracker.settings, seats_deg=(0,))
