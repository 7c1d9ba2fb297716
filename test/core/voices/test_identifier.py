"""What `Pipeline(voices=True)` makes of people who change seats."""

from functools import cache

import numpy as np
import pytest
from scipy import signal

from binloc_ros import Localiser, Pipeline, Tracker, TurnSettings
from binloc_ros.core.events import Forget
from binloc_ros.core.voices.gallery import KEPT_NS
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.render import spatialise

RATE, TURN_S = 16_000, 4
LEFT, RIGHT = 40, -30
SWAP = ("reader", LEFT), ("cards", RIGHT), ("reader", RIGHT), ("cards", LEFT), ("child", LEFT)


@cache
def ears_for(turns, pause_s=1):
    """Everybody says something new in each of their turns. Speed makes two of the voices."""
    speech = {name: np.concatenate(demo_speech(name)) for name in ("reader", "cards")}
    speech["cards"] = signal.resample_poly(speech["cards"], 6, 5)
    speech["child"] = signal.resample_poly(speech["reader"][-7 * RATE :], 2, 3)
    parts = []
    for name, degrees in turns:
        said, speech[name] = np.split(speech[name], [TURN_S * RATE])
        parts.append(
            spatialise(demo_head(), np.pad(said, (pause_s * RATE, 0)), np.radians(degrees))
        )
    ears = np.concatenate(parts)
    return ears + np.random.default_rng(0).normal(0, 1e-4, ears.shape)


def listener(**options):
    return Pipeline(turning=TurnSettings("off"), voices=True, **options)


def play(pipeline, ears, block=4000):
    return [*map(pipeline.push, np.split(ears, range(block, len(ears), block))), pipeline.flush()]


@cache
def swap():
    return play(listener(), ears_for(SWAP))


def states_of(updates):
    return [state for update in updates for state in update.states]


def ended(updates):
    return [x for update in updates for x in update.events if x.kind == "turn_ended"]


def voices_between(updates, start_s, end_s):
    states = (state for state in states_of(updates) if start_s < state.stamp_ns / 1e9 < end_s)
    return {talker.voice for state in states for talker in state.talkers if talker.speaking}


def test_a_voice_follows_the_person_and_an_id_stays_with_the_place():
    turns = [(turn.id, turn.voice) for turn in ended(swap())]
    assert turns == [(0, 0), (1, 1), (1, 0), (0, 1), (0, 2)]


@pytest.mark.parametrize(("start_s", "voice"), [(11, 0), (16, 1)])
def test_a_known_voice_is_null_at_first_and_named_within_two_seconds(start_s, voice):
    assert voices_between(swap(), start_s, start_s + 2) == {None, voice}
    assert voices_between(swap(), start_s + 2, start_s + TURN_S) == {voice}


def test_a_stranger_is_never_given_the_voice_of_the_seat():
    assert voices_between(swap(), 21, 25) == {None, 2}


def test_a_silent_talker_keeps_their_voice_until_it_speaks_elsewhere():
    at = {round(state.stamp_ns / 1e9): state for state in states_of(swap())}
    assert [[talker.voice for talker in at[s].talkers] for s in (9, 14)] == [[0, 1], [None, 0]]


def test_somebody_who_takes_over_without_a_pause_gets_a_turn_of_their_own():
    updates = play(listener(), ears_for((("reader", LEFT), ("child", LEFT)), pause_s=0))
    assert [(turn.id, turn.voice) for turn in ended(updates)] == [(0, 0), (0, 1)]


@pytest.mark.parametrize("block", [333, 100_000])
def test_block_size_changes_no_voice(block):
    def voices(updates):
        return [[talker.voice for talker in state.talkers] for state in states_of(updates)][:370]

    assert voices(play(listener(), ears_for(SWAP)[: 15 * RATE], block)) == voices(swap())


def test_voices_alone_give_no_speech_and_do_not_turn_the_neck_to_part_talkers():
    assert not any(update.speech or update.speaker for update in swap())
    assert not Pipeline(voices=True).controller.separating


def test_voices_leave_the_separated_speech_as_it_is():
    def speech(pipeline):
        updates = play(pipeline, ears_for(SWAP)[: 4 * RATE])
        return np.concatenate([piece.samples for update in updates for piece in update.speech])

    plain = speech(Pipeline(turning=TurnSettings("off"), separate=True))
    assert speech(listener(separate=True)) == pytest.approx(plain, abs=1e-6)


def test_forgetting_drops_every_print_and_no_number_is_used_again():
    pipeline = listener()
    pipeline.feed(Forget(5_500_000_000))
    assert [turn.voice for turn in ended(play(pipeline, ears_for(SWAP[:3:2])))] == [0, 1]
    assert len(pipeline.speech.identifier.gallery) == 1
    pipeline.reset()
    assert not len(pipeline.speech.identifier.gallery)


def test_a_voice_that_is_not_heard_for_an_hour_is_forgotten():
    pipeline, known = listener(), []
    pipeline.push(np.pad(ears_for(SWAP)[: 5 * RATE], ((0, 2 * RATE), (0, 0))), 0)
    for stamp_ns in KEPT_NS - 10**9, KEPT_NS + 10**10:
        pipeline.push(ears_for(SWAP)[: RATE // 2], stamp_ns)
        known.append(len(pipeline.speech.identifier.gallery))
    assert known == [1, 0]


def test_another_voice_from_a_settled_place_casts_doubt_on_its_side():
    frames = Localiser().push(ears_for(SWAP)[: 5 * RATE])

    def side_after(later_voice):
        def name(state):
            voice = later_voice if state.stamp_ns > 4e9 else 0
            settled = (talker._replace(voice=voice, side_open=False) for talker in state.talkers)
            return state._replace(talkers=tuple(settled))

        return min(x.talkers[0].side_probability for x in Tracker().push(frames, name)[100:104])

    assert side_after(1) < side_after(0) == side_after(None)
