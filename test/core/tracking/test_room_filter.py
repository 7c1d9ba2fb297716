"""The tracker's reasoning, on posteriors that leave no doubt about what there was to hear."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ideal_ears import degrees_off, hear, ramp, stamps, state_at, times, track

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.frames import Frames
from binloc_ros.core.tracking.settings import MAX_TALKERS, TrackerSettings
from binloc_ros.core.tracking.tracker import Tracker

SEATS = (-50, -25, 0, 25, 50)


def ids(states):
    return {talker.id for state in states for talker in state.talkers}


def test_a_still_head_holds_both_sides_open_however_long_it_listens():
    (talker,) = track(hear(times(60), [(140, 0, 60)]))[-1].talkers
    assert talker.side_open
    assert talker.side_probability == pytest.approx(0.5, abs=0.05)
    assert sorted(np.degrees([talker.azimuth, talker.mirror])) == pytest.approx([40, 140], abs=1)


@pytest.mark.parametrize("azimuth", [0, 35, -60, 120, 180, -150])
@pytest.mark.parametrize("turn", [15, -15])
def test_a_turn_of_the_neck_settles_the_side(azimuth, turn):
    time_s = times(2.5)
    head = ramp(time_s, (1, 0), (1.2, turn))
    states = track(hear(time_s, [(azimuth, 0, 3)], head), head)
    assert state_at(states, 0.9).speaker.side_open
    assert not states[-1].speaker.side_open
    assert degrees_off(states[-1].speaker.azimuth, azimuth) < 3
    assert ids(states) == {0}


def test_a_turn_made_in_silence_counts_once_the_talker_speaks_again():
    time_s = times(5)
    head = ramp(time_s, (2, 0), (2.3, 30))
    states = track(hear(time_s, [(150, 0, 1), (150, 4, 5)], head), head)
    assert degrees_off(states[-1].speaker.azimuth, 150) < 2
    assert ids(states) == {0}


def test_a_turn_of_the_base_settles_the_side_in_the_frame_of_the_odometry():
    time_s = times(3)
    base = ramp(time_s, (1, 170), (2, 210))
    tracker = Tracker()
    tracker.push_base(stamps(time_s), np.angle(np.exp(1j * base)))
    tracker.push_head(stamps(time_s), np.full(len(time_s), 0.2))
    last = tracker.push(hear(time_s, [(30, 0, 3)], base + 0.2))[-1]
    assert not last.speaker.side_open
    assert degrees_off(last.speaker.azimuth, 30) < 2
    assert degrees_off(last.head - 0.2, 210) < 0.1


def test_readings_that_begin_late_move_the_frame_and_keep_the_talker():
    time_s = times(4)
    frames, tracker = hear(time_s, [(20, 0, 4)]), Tracker()
    states = tracker.push(frames[:200])
    tracker.push_head(frames.stamp_ns[200:], np.full(200, np.radians(30)))
    tracker.push_base(frames.stamp_ns[200:], np.full(200, np.radians(70)))
    states += tracker.push(frames[200:])
    talker = states[-1].speaker
    assert min(degrees_off(talker.azimuth, 120), degrees_off(talker.mirror, 120)) < 2
    assert ids(states) == {0}


def test_four_talkers_at_once_are_all_found():
    time_s, places = times(4), (-55, -10, 40, 170)
    head = ramp(time_s, (1, 0), (1.2, -15))
    last = track(hear(time_s, [(place, 0, 4) for place in places], head), head)[-1]
    found = sorted(np.degrees(talker.azimuth) for talker in last.talkers if talker.speaking)
    assert found == pytest.approx(places, abs=3)


def test_the_floor_is_kept_through_a_pause_and_given_up_after_it():
    states = track(hear(times(6), [(20, 0, 2), (20, 3, 4)]), pause_s=1.5)
    assert state_at(states, 2.8).current == 0
    assert not state_at(states, 2.8).speaker.speaking
    assert states[-1].current is None


def test_two_who_talk_together_do_not_snatch_the_floor_back_and_forth():
    states = track(hear(times(8), [(20, 0, 8), (-40, 2, 8)]))
    current = [state.current for state in states if state.current is not None]
    assert np.count_nonzero(np.diff(current)) <= 1


def test_a_crowd_of_places_never_piles_up():
    time_s = times(40)
    head = np.radians(7.0) * (time_s // 0.8)
    talkers = [(47 * turn, 0.8 * turn + 0.2, 0.8 * turn + 0.75) for turn in range(50)]
    states = track(hear(time_s, talkers, head), head, timeout_s=3600)
    assert max(len(state.talkers) for state in states) <= MAX_TALKERS
    assert state_at(states, 39.9).speaker.speaking


def follow_the_meeting(seconds=24):
    time_s, order = times(seconds), [2, 4, 3, 1, 0, 2, 3, 4, 2, 0, 1, 3]
    points = [
        (2 * turn + late, SEATS[order[max(turn - before, 0)]])
        for turn in range(len(order))
        for late, before in ((0.6, 1), (1.0, 0))
    ]
    head = ramp(time_s, *points)
    frames = hear(time_s, [(SEATS[seat], 2 * k, 2 * k + 2) for k, seat in enumerate(order)], head)
    return frames, head, np.repeat(order, 50)


@pytest.mark.parametrize(("sigma_deg", "most_wrong"), [(0, 0.03), (20, 0.05), (50, 0.12)])
def test_seats_are_told_apart_though_the_head_angle_is_noisy(sigma_deg, most_wrong):
    frames, head, seat = follow_the_meeting()
    readings = np.random.default_rng(0).normal(head, np.radians(sigma_deg))
    states = track(frames, readings, seats_deg=SEATS, head_sigma_deg=sigma_deg)
    assert np.mean([state.current for state in states] != seat) <= most_wrong
    error = np.degrees([state.head for state in states] - head[3::4])
    assert np.sqrt(np.mean(error**2)) <= 0.01 + sigma_deg / 5
    assert [talker.id for talker in states[-1].talkers] == [0, 1, 2, 3, 4]


def test_seats_tell_where_a_head_with_no_readings_points():
    time_s = times(4)
    head = ramp(time_s, (1, 0), (2, 35))
    states = track(hear(time_s, [(25, 0, 4)], head), seats_deg=SEATS)
    assert states[-1].current == 3
    assert degrees_off(states[-1].head, 35) < 5


def test_when_readings_stop_a_talker_shows_how_the_head_turns():
    time_s = times(6)
    head = ramp(time_s, (1, 0), (1.3, 25), (4, 25), (4.5, -20))
    states = track(hear(time_s, [(10, 0, 6)], head), head[:300])
    assert ids(states) == {0}
    assert degrees_off(states[-1].speaker.azimuth, 10) < 8
    assert degrees_off(states[-1].head, -20) < 8


def test_noisy_readings_without_seats_still_settle_a_talker_behind():
    time_s = times(6)
    head = ramp(time_s, (2, 0), (2.4, 40))
    readings = np.random.default_rng(0).normal(head, np.radians(10))
    states = track(hear(time_s, [(-170, 0, 6)], head), readings, head_sigma_deg=10)
    assert ids(states) == {0}
    assert degrees_off(states[-1].speaker.azimuth, -170) < 5


@pytest.mark.parametrize("late_s", [-0.06, 0.1])
def test_readings_that_are_stamped_at_the_wrong_time_make_no_second_talker(late_s):
    time_s, path = times(6), ((1, 0), (1.4, 50), (3, 50), (3.2, -30))
    frames = hear(time_s, [(20, 0, 6)], ramp(time_s, *path))
    states = track(frames, ramp(time_s - late_s, *path))
    assert ids(states) == {0}
    assert degrees_off(states[-1].speaker.azimuth, 20) < 3


def test_noise_on_the_head_angle_is_noticed_though_it_was_not_declared():
    time_s = times(8)
    head = ramp(time_s, (4, 0), (4.4, 40))
    readings = np.random.default_rng(0).normal(head, np.radians(15))
    states = track(hear(time_s, [(160, 2, 8)], head), readings)
    assert ids(states) == {0}
    assert degrees_off(states[-1].speaker.azimuth, 160) < 5


def test_an_encoder_that_jitters_does_not_pass_for_a_turn():
    frames = hear(times(30), [(30, 0, 30)])
    frames.probability[:, 18:55] *= 1.8  # The model leans to the front, always in the same way.
    frames.probability /= frames.probability.sum(1, keepdims=True)
    readings = np.radians(np.random.default_rng(0).uniform(-0.5, 0.5, len(frames)))
    assert track(frames, readings)[-1].speaker.side_open


def test_readings_that_always_come_too_late_still_hold_the_frame():
    time_s = times(8)
    head = ramp(time_s, (2, 0), (2.5, 50))
    frames, tracker = hear(time_s, [(20, 4, 8)], head), Tracker()
    for row in range(len(frames)):
        tracker.push_head(int(frames.stamp_ns[row] - 5e8), head[max(row - 50, 0)])
        tracker.push(frames[row : row + 1])
    assert degrees_off(tracker.flush()[-1].head, 50) < 8


def test_a_talker_who_sounds_like_the_mirror_image_of_a_settled_one_opens_the_side_again():
    time_s = times(8)
    head = ramp(time_s, (1, 20), (1.2, 0), (6, 0), (6.2, -20))
    frames = hear(time_s, [(30, 0, 3), (150, 4, 8)], head)
    frames.probability[400:, 18:55] *= 0.1
    frames.probability /= frames.probability.sum(1, keepdims=True)
    states = track(frames, head)
    assert not state_at(states, 2.9).speaker.side_open
    assert state_at(states, 5.5).speaker.side_open
    assert np.degrees([each.azimuth for each in states[-1].talkers]) == pytest.approx(
        [30, 150], abs=4
    )


def test_posteriors_that_are_not_numbers_are_passed_over():
    frames = hear(times(3), [(20, 0, 3)])
    frames.probability[100:110] = np.nan
    (talker,) = track(frames)[-1].talkers
    assert talker.speaking
    assert min(degrees_off(talker.azimuth, 20), degrees_off(talker.mirror, 20)) < 2


def test_seats_that_are_far_apart_need_be_known_only_roughly():
    states = track(hear(times(4), [(-40, 0, 2), (38, 2, 4)]), np.zeros(400), seats_deg=(60, -60))
    assert [state_at(states, time_s).current for time_s in (1, 3)] == [1, 0]
    assert degrees_off(states[-1].speaker.azimuth, 38) < 3


def turning_scene():
    time_s = times(3)
    head = ramp(time_s, (0.8, 0), (1.1, 30))
    return hear(time_s, [(150, 0, 2), (-20, 1.5, 3)], head), head


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(1, 20), st.integers(-9, 50), st.sampled_from([0, 10]))
def test_block_size_and_arrival_order_do_not_change_the_talkers(block, ahead, sigma_deg):
    frames, head = turning_scene()
    tracker, states, sent = Tracker(TrackerSettings(head_sigma_deg=sigma_deg)), [], 0
    for first in range(0, len(frames), block):
        due = max(first + ahead, 0)
        tracker.push_head(frames.stamp_ns[sent:due], head[sent:due])
        states, sent = states + tracker.push(frames[first : first + block]), due
    tracker.push_head(frames.stamp_ns[sent:], head[sent:])
    assert states + tracker.flush() == track(frames, head, head_sigma_deg=sigma_deg)


def test_frames_wait_for_head_angles_only_so_long():
    frames, head = turning_scene()
    tracker = Tracker(TrackerSettings(max_wait_s=0.2))
    tracker.push_head(frames.stamp_ns[:100], head[:100])
    states = [state for row in range(150) for state in tracker.push(frames[row : row + 1])]
    assert frames.stamp_ns[149] - states[-1].stamp_ns == pytest.approx(0.22e9, abs=0.021e9)


def test_a_looped_recording_gives_the_same_talkers_on_each_pass():
    (frames, head), tracker, passes = turning_scene(), Tracker(), []
    for _ in range(2):
        tracker.push_head(frames.stamp_ns, head)
        passes.append(tracker.push(frames))
    assert passes[0] == passes[1]
    assert len(passes[0][-1].talkers) == 2


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 2**31), st.sampled_from([0, 0.01, 180]), st.sampled_from([(), (0,), SEATS]))
def test_any_posteriors_gaps_and_readings_give_finite_talkers(seed, sigma_deg, seats):
    rng = np.random.default_rng(seed)
    stamp_ns = np.cumsum(
        rng.choice([10**6, 10**7, 10**10, 10**14], 600, p=[0.1, 0.89, 0.009, 0.001])
    )
    probability = rng.dirichlet(np.full(72, 0.03), 30).repeat(20, 0).astype(np.float32)
    count = rng.uniform(0, 5, 30).repeat(20).astype(np.float32)
    frames = Frames(stamp_ns, probability, np.minimum(count, 1), count, count)
    head = rng.uniform(-9, 9, 10).repeat(50)
    for state in track(frames, head, head_sigma_deg=sigma_deg, seats_deg=seats):
        assert np.isfinite([state.head, *np.ravel([each[:8] for each in state.talkers])]).all()
        assert len({talker.id for talker in state.talkers}) == len(state.talkers)
        assert (state.speaker is None) == (state.current is None)


@pytest.mark.parametrize(
    ("seats", "cause"), [((10, 370 - 720), "same direction"), (tuple(range(17)), "at most 16")]
)
def test_impossible_seats_are_refused(seats, cause):
    with pytest.raises(BinlocError, match=cause):
        TrackerSettings(seats_deg=seats)


def test_an_even_chance_of_front_and_back_does_not_flicker():
    frames = hear(times(10), [(0, 0, 10)])
    lean = np.random.default_rng(0).normal(0, 0.8, 50).repeat(20)
    frames.probability[:, 18:55] *= np.exp(lean)[:, None]
    frames.probability /= frames.probability.sum(1, keepdims=True)
    talkers = [state.talkers[0] for state in track(frames, np.zeros(len(frames)))[25:]]
    assert all(talker.side_open for talker in talkers)
    assert np.count_nonzero(np.diff([abs(talker.azimuth) > 1 for talker in talkers])) <= 1


def test_with_no_cue_the_side_of_one_who_speaks_again_is_reopened_but_ever_more_seldom():
    time_s = times(60)
    turns = [(0, start_s, start_s + 2) for start_s in range(0, 60, 3)]
    # Each of their turns ends with a shake of the head, which settles the side.
    head = np.radians(np.interp(time_s % 3, [1, 1.2, 1.7, 1.9], [0, 20, 20, 0]))
    head *= time_s % 12 < 3
    states = track(hear(time_s, turns, head), head)
    assert ids(states) == {0}
    assert not state_at(states, 2).speaker.side_open
    assert state_at(states, 10).speaker.side_open
    assert not state_at(states, 58).speaker.side_open


def drive_past(talks_until_s):
    """2 m along x with the nose at 60 degrees, past a talker at (1, 1.5)."""
    time_s, tracker = times(9), Tracker()
    x, head = np.interp(time_s, [3, 8], [0, 2]), ramp(time_s, (1, 0), (1.5, 60))
    degrees = np.degrees(np.arctan2(1.5, 1 - x))
    tracker.push_base(stamps(time_s), 0 * time_s, x + 10, -5.0)
    tracker.push_head(stamps(time_s), head)
    return tracker.push(hear(time_s, [(degrees, 0, talks_until_s), (degrees, 8.4, 9)], head))


def test_driving_past_a_talker_gives_their_position_and_until_then_it_is_unknown():
    states = drive_past(9)
    assert state_at(states, 3).speaker.position is None
    position = states[-1].speaker.position
    error = np.subtract(position[:2], (11, -3.5))
    assert np.hypot(*error) < 0.15
    assert error @ np.linalg.solve(position.covariance, error) < 6
    assert position.range_m == pytest.approx(np.hypot(1, 1.5), abs=0.15)


def test_a_silent_talker_stays_where_they_were_while_the_base_drives_past():
    states = drive_past(2.8)
    before, (after,) = state_at(states, 2.9).talkers[0], state_at(states, 8.3).talkers
    assert degrees_off(after.azimuth, 123.7) < 10
    assert after.sigma > 2 * before.sigma and after.position is None
    assert ids(states) == {0}


def test_odometry_that_is_reset_moves_nobody():
    time_s, tracker = times(3), Tracker()
    tracker.push_base(stamps(time_s), 0 * time_s, np.where(time_s < 2, 7.0, 0.0), 0.0)
    tracker.push_head(stamps(time_s), 0 * time_s)
    states = tracker.push(hear(time_s, [(40, 0, 1)]))
    before = state_at(states, 1.9).talkers[0]
    assert states[-1].talkers[0].azimuth == pytest.approx(before.azimuth, abs=1e-3)


def on_a_small_head(time_s, degrees, head, scale, doubt):
    """Frames in which every sine is `scale` times what it should be."""
    heard = np.degrees(np.arcsin(scale * np.sin(np.radians(degrees) - head)))
    frames = hear(time_s, [(heard, 0, np.inf)])
    frames.doubt[:] = doubt
    return frames


def test_doubt_about_the_head_is_in_the_sigma_however_long_it_listens():
    time_s = times(30)
    talker = track(on_a_small_head(time_s, 50, 0.0, 0.5, 0.5), 0 * time_s)[-1].speaker
    off = min(degrees_off(talker.azimuth, 50), degrees_off(talker.mirror, 50))
    assert 10 < off < 2 * np.degrees(talker.sigma)


@pytest.mark.parametrize("degrees", [50, 130, -20])
def test_a_turn_never_settles_the_wrong_side_of_a_small_head(degrees):
    time_s = times(4)
    head = ramp(time_s, (1, 0), (1.2, 15))
    for state in track(on_a_small_head(time_s, degrees, head, 0.3, 0.7), head):
        for talker in state.talkers:
            assert talker.side_open or (abs(talker.azimuth) < np.pi / 2) == (abs(degrees) < 90)


def test_a_talker_moves_to_the_right_place_as_the_head_is_learnt():
    time_s = times(5)
    head, is_learnt = ramp(time_s, (3.5, 0), (3.7, 20)), time_s > 2
    scale, doubt = np.where(is_learnt, 1, 0.5), np.where(is_learnt, 0.03, 0.5)
    states = track(on_a_small_head(time_s, 50, head, scale, doubt), head)
    assert ids(states) == {0}
    talker = state_at(states, 2.5).speaker
    assert min(degrees_off(talker.azimuth, 50), degrees_off(talker.mirror, 50)) < 4
    assert np.degrees(states[-1].speaker.sigma) < 5


def test_with_no_readings_an_id_follows_an_unbroken_ridge():
    time_s = times(12)
    ridge = np.interp(time_s, [1, 2, 3, 4.5, 6, 7, 9, 9.5], [0, 50, 50, -40, -40, 30, 30, -10])
    assert ids(track(hear(time_s, [(ridge, 0, 12)]))) == {0}


def test_a_cue_is_forgotten_once_the_head_turns_out_to_be_strange():
    frames = hear(times(3), [(30, 0, 3)])
    frames.probability[:, 18:55] *= 5
    frames.probability /= frames.probability.sum(1, keepdims=True)
    frames.doubt[200:] = 0.4
    states = track(frames, np.zeros(len(frames)))
    assert state_at(states, 1.9).speaker.side_probability > 0.8
    assert states[-1].speaker.side_probability == pytest.approx(0.5, abs=0.05)
