"""From the tracker's states to turns."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ideal_ears import hear, times

from binloc_ros import Forget, Tracker, TrackerSettings
from binloc_ros.core.pipeline import Pipeline
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.core.turns import Turns, whole_turns

STEP_NS = 40_000_000


def states_of(*scripts, current=None):
    """A character for each 40 ms: # speaks, a digit speaks with that voice, . is silent."""
    return [
        TrackState(
            step * STEP_NS,
            0.0,
            current,
            tuple(
                Talker(id, step / 100, 0.1, mark != ".", 1.0, False, 0.0, 1.0, voice_of(mark))
                for id, mark in enumerate(marks)
                if mark != " "
            ),
        )
        for step, marks in enumerate(zip(*scripts, strict=True), 1)
    ]


def voice_of(mark):
    return int(mark) if mark.isdigit() else None


def events_of(states):
    turns = Turns()
    return turns.push(states) + turns.flush()


def turns_of(*scripts):
    turns = whole_turns(events_of(states_of(*scripts)))
    return [(turn.label, turn.start_ns // STEP_NS, turn.end_ns // STEP_NS) for turn in turns]


def test_a_short_pause_is_part_of_a_turn_and_a_long_one_ends_it():
    script = ".##" + "." * 16 + "#" + "." * 17 + "#"
    assert turns_of(script) == [("talker_0", 1, 20), ("talker_0", 37, 38)]


def test_a_turn_is_told_at_once_and_ends_where_its_talker_last_spoke():
    started, ended = events_of(states_of(".###" + "." * 30))
    assert (started.kind, started.stamp_ns, started.end_ns) == ("turn_started", 2 * STEP_NS, None)
    assert (ended.kind, ended.stamp_ns, ended.azimuth) == ("turn_ended", 22 * STEP_NS, 0.04)


def test_an_aside_comes_after_the_turn_that_it_fell_into_and_never_had_the_floor():
    events = events_of(states_of("#" * 40, ".##" + "." * 37, current=0))
    assert [event.id for event in events] == [0, 1, 1, 0]
    assert [(turn.id, turn.floor) for turn in whole_turns(events)] == [(0, True), (1, False)]


def test_a_voice_that_becomes_known_names_the_whole_turn():
    assert turns_of("###44##") == [("voice_4", 0, 7)]


def test_another_voice_in_the_same_place_starts_another_turn():
    assert turns_of("#44#77") == [("voice_4", 0, 4), ("voice_7", 4, 6)]


def test_turns_end_when_time_starts_again():
    events = events_of(states_of("###") * 2)
    assert [event.kind for event in events] == ["turn_started", "turn_ended"] * 2


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from([*"#12. ", "." * 18]), max_size=20), max_size=3))
def test_every_turn_ends_and_all_speech_is_in_one_turn(pieces):
    scripts = ["".join(each).ljust(360) for each in pieces]
    events = events_of(states_of(*scripts))
    turns = list(whole_turns(events))
    assert 2 * len(turns) == len(events)
    assert [turn.start_ns for turn in turns] == sorted(turn.start_ns for turn in turns)
    for state in states_of(*scripts):
        inside = [turn.id for turn in turns if turn.start_ns < state.stamp_ns <= turn.end_ns]
        assert all(inside.count(talker.id) == 1 for talker in state.talkers if talker.speaking)


@pytest.mark.parametrize("seats", [(), (30, -40)])
def test_a_pipeline_ends_turns_at_forget_and_flush_however_the_audio_is_cut(seats):
    frames, runs = hear(times(3), [(30, 0, 3)]), []
    for size in (300, 7):
        pipeline = Pipeline(tracker=Tracker(TrackerSettings(seats_deg=seats)))
        pipeline.feed(Forget(1_500_000_000))
        updates = [pipeline.feed(frames[first : first + size]) for first in range(0, 300, size)]
        runs.append([event for update in [*updates, pipeline.flush()] for event in update.events])
    assert runs[0] == runs[1]
    ends_s = [turn.end_ns / 1e9 for turn in whole_turns(runs[0])]
    assert ends_s == pytest.approx([1.5, 3.0], abs=0.05)
