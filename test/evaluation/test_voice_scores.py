"""The scenes and scores of the protocols for voices, on states that are made from the truth."""

import numpy as np
import pytest

from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.evaluation.voices import scenes
from binloc_ros.evaluation.voices.protocol import meeting_scores, seat_scores
from binloc_ros.evaluation.voices.scores import Hearing
from binloc_ros.sim.bundled import demo_head, demo_speech


def heard(make, voice_of):
    """By a perfect tracker, which gives each turn `voice_of` it from its second second on."""
    script, states = make(demo_head(), demo_speech()[:6], np.random.default_rng(0)), []
    for time_s in np.arange(0, script.scene.duration_s, 0.04):
        talkers = [
            Talker(
                x.seat, 0, 0, True, 1, False, 0, 1, voice_of(x) if time_s > x.start_s + 1 else None
            )
            for x in script.turns
            if x.start_s < time_s <= x.end_s
        ]
        states.append(TrackState(round(time_s * 1e9), 0, None, tuple(talkers)))
    return [Hearing(script, states)]


def test_everybody_moves_twice_and_then_strangers_take_their_seats():
    turns = heard(scenes.changing_seats, lambda turn: None)[0].script.turns
    for person in range(4):
        seats = [turn.seat for turn in turns if turn.person == person]
        assert len(seats) == 3 and np.diff(seats).all()
    assert [turn.person for turn in turns[12:]] == [4, 5]


def test_voices_that_follow_people_score_perfectly():
    scores = seat_scores(heard(scenes.changing_seats, lambda turn: 9 - turn.person))
    assert scores == pytest.approx([100, 100, 100, 1, 0, 0, 0], abs=0.05)
    by_place, by_voice, *_ = meeting_scores(heard(scenes.meeting, lambda turn: turn.person))
    assert by_voice < 1 and by_place > 30


def test_voices_that_stay_with_the_seats_or_are_never_given_earn_nothing_after_a_move():
    by_seat = seat_scores(heard(scenes.changing_seats, lambda turn: turn.seat))
    assert by_seat[1] <= 50 <= by_seat[4] and by_seat[6] == 100
    assert seat_scores(heard(scenes.changing_seats, lambda turn: None))[:3] == [0, 0, 0]
