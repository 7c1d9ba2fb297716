"""What `Pipeline(separate=True)` hands to a recogniser."""

import gc
import tracemalloc
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from binloc_ros import Pipeline, TurnSettings
from binloc_ros.core.angles import lateral
from binloc_ros.core.hearing.front_end import Hops
from binloc_ros.core.separation.network import Forward
from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.evaluation.separation import scenes
from binloc_ros.evaluation.separation.scores import record, sdr_db, streams_of
from binloc_ros.io.models import load_model
from binloc_ros.io.separator import separator_for
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.loop import closed_loop
from binloc_ros.sim.render import spatialise
from binloc_ros.sim.scene import Room
from binloc_ros.sim.simulation import Simulation
from binloc_ros.training.heads import sphere_head

RATE = 16_000
STILL = TurnSettings("off")


def speech(which, seconds):
    """One of two voices, at unit RMS."""
    joined = np.concatenate(demo_speech()[8:] if which else demo_speech()[:5])
    return np.resize(joined / joined.std(), round(seconds * RATE))


def two_at_once(places=(40, -30), head=None, seconds=4):
    said = speech(0, seconds), speech(1, seconds)
    return scenes.placed(head or demo_head(), said, places, np.random.default_rng(0))


@cache
def in_turn():
    """Dry speech [2, n] and the ears: the first talks, then the second, and then the first."""
    dry = np.zeros((2, 10 * RATE), np.float32)
    for talker, start_s in (0, 0.5), (1, 3.5), (0, 7):
        dry[talker, int(start_s * RATE) :][: 2 * RATE] = (
            0.03 * speech(talker, 3)[RATE // 2 : -RATE // 2]
        )
    ears = sum(map(spatialise, [demo_head()] * 2, dry, np.radians([40, -30])))
    return dry, ears


def updates(ears, block=640, **options):
    pipeline = Pipeline(separate=True, turning=STILL, **options)
    return [*map(pipeline.push, np.split(ears, range(block, len(ears), block))), pipeline.flush()]


def streams(ears, block=640, kind="speech"):
    pieces = [piece for update in updates(ears, block) for piece in getattr(update, kind)]
    return streams_of(pieces, len(ears))


def level_db(samples):
    return 10 * np.log10(np.mean(samples.astype(float) ** 2) + 1e-20)


@pytest.mark.parametrize(("room", "least_db"), [(None, 10), (Room(t60_s=0.35), 5)])
def test_two_who_talk_at_once_each_get_their_own_speech(room, least_db):
    take = record(replace(two_at_once(), room=room), Pipeline(separate=True, turning=STILL))
    gains_db = take.scores_db(take.own()) - take.scores_db(take.better_ears())
    assert gains_db.mean() > least_db and gains_db.min() > least_db - 2


def test_a_small_head_is_steered_by_its_own_cues():
    head, trained = sphere_head(0.08), load_model()
    model = replace(trained, model=trained.model.for_head(head))
    take = record(two_at_once(head=head), Pipeline(model, separate=True, turning=STILL))
    assert min(take.scores_db(take.own()) - take.scores_db(take.better_ears())) > 8


def test_nothing_is_separated_unless_it_is_asked_for():
    update = Pipeline().push(in_turn()[1])
    assert update.states[-1].talkers and update.speech == update.speaker == []


def test_the_network_rests_while_nobody_speaks(monkeypatch):
    pipeline = Pipeline(separate=True)
    monkeypatch.delattr(Forward, "push")
    update = pipeline.push(np.random.default_rng(0).normal(0, 0.01, (3 * RATE, 2)))
    assert update.states and not update.speech


def test_a_stream_is_silent_while_only_others_speak():
    first, second = streams(in_turn()[1])
    theirs, others = slice(RATE // 2, 5 * RATE // 2), slice(7 * RATE // 2, 11 * RATE // 2)
    assert level_db(first[others]) < level_db(first[theirs]) - 40
    assert level_db(second[theirs]) < level_db(second[others]) - 30


@pytest.mark.parametrize("kind", ["speech", "speaker"])
def test_every_turn_begins_with_its_first_word(kind):
    dry, ears = in_turn()
    heard = streams(ears, kind=kind)
    for talker, start_s in (0, 0.5), (1, 3.5), (0, 7):
        first_word = slice(int(start_s * RATE), int((start_s + 0.3) * RATE))
        assert level_db(heard[talker, first_word]) > level_db(ears[first_word]) - 3
        assert sdr_db(dry[talker, first_word], heard[talker, first_word]) > 10


def test_a_known_talkers_audio_is_out_within_100_ms():
    late_ms = [
        (index + 1) * 40 - piece.stamp_ns / 1e6
        for index, update in enumerate(updates(in_turn()[1]))
        for piece in update.speech
        if 1500 < index * 40 < 2500
    ]
    assert len(late_ms) > 20 and max(late_ms) <= 100


@pytest.mark.parametrize("kind", ["speech", "speaker"])
@pytest.mark.parametrize("block", [160, 1234, 10 * RATE])
def test_block_size_does_not_change_the_speech(block, kind):
    ears = in_turn()[1]
    np.testing.assert_allclose(streams(ears, block, kind), streams(ears, kind=kind), atol=1e-5)


def test_a_turn_across_the_nose_brings_no_click_and_no_jump_in_level():
    scene = scenes.placed(demo_head(), [speech(1, 6)], [2], np.random.default_rng(0))
    take = record(scenes.turning(scene), Pipeline(separate=True))
    own, ears = take.own()[0].reshape(-1, 800), take.ears.reshape(2, -1, 800)
    loud = ears.std((0, 2)) > 0.5 * ears.std()
    gain_db = 20 * np.log10(own.std(1) / ears.std(2).max(0))[loud]
    assert np.abs(gain_db).max() < 4
    steps = np.abs(np.diff(own)).max(1) / np.abs(np.diff(ears)).max((0, 2))
    assert steps[loud].max() < 1.5


def test_the_head_turns_until_two_in_mirror_image_sound_unlike():
    scene = replace(two_at_once((30, 150), seconds=8), room=Room(t60_s=0.3))
    *_, (block, _) = played = list(closed_loop(Simulation(scene), Pipeline(separate=True)))
    apart = np.ptp(lateral(np.radians([30, 150]) - block.neck[-1]))
    assert np.degrees(apart) > 40
    assert sum(bool(update.command) for _, update in played) <= 4


def test_a_long_run_takes_the_memory_of_a_short_one():
    pipeline, blocks = Pipeline(separate=True, turning=STILL), np.split(in_turn()[1], 10)

    def held_after(passes):
        for block in blocks * passes:
            pipeline.push(block)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    short, long = held_after(2), held_after(5)
    tracemalloc.stop()
    assert long - short < 500_000  # A second of audio is 128 kB.


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    seed=st.integers(0, 10**6),
    level=st.sampled_from([0.0, 1e-9, 1e-4, 1.0, 30.0, 1e6]),
    cuts=st.lists(st.integers(1, 99), max_size=4),
)
@example(seed=7900, level=1.0, cuts=[11])  # The floor passes to one who has not yet spoken.
def test_any_states_and_any_level_give_the_same_sound_samples_however_they_come(seed, level, cuts):
    rng, stamps = np.random.default_rng(seed), np.arange(400) * 10**7
    ears = (level * rng.uniform(-1, 1, (400, 160, 2))).astype(np.float32)
    ears[rng.integers(400) :][:150] = 0
    spells = np.repeat(rng.random((10, 3)), 10, axis=0)
    states = [
        TrackState(
            int(stamp),
            rng.normal(),
            [None, 0, 1, 2][int(4 * spell[0] * 10) % 4],
            tuple(Talker(k, 2.0 * k, 0.1, x > 0.6, x, False, 0, 1) for k, x in enumerate(spell)),
        )
        for stamp, spell in zip(stamps[3::4], spells, strict=True)
    ]

    def heard(edges):
        separator, parts = separator_for(load_model().model), []
        for start, stop in zip([0, *edges], [*edges, 100], strict=True):
            rows = slice(4 * start, 4 * stop)
            separator.hear(Hops(stamps[rows], ears[rows].reshape(-1, 2), None, None))
            parts.append(separator.push(states[start:stop]))
        parts.append(separator.flush())
        return [streams_of([*chain(*pieces)], 64_000) for pieces in zip(*parts, strict=True)]

    for whole, in_parts in zip(heard([]), heard(sorted(cuts)), strict=True):
        assert (np.abs(whole) < 1).all()
        np.testing.assert_allclose(in_parts, whole, atol=1e-4)
