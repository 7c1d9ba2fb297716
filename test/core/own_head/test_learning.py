from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from binloc_ros import Localiser, Tracker
from binloc_ros.core import pipeline
from binloc_ros.core.angles import AZIMUTHS, lateral
from binloc_ros.core.events import AudioBlock, BasePose, HeadAngles, RobotSpeaking
from binloc_ros.core.frames import Frames
from binloc_ros.io.models import load_model
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.scene import Faults, Neck, Noise, Room, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation
from binloc_ros.training.heads import sphere_head, stretch
from binloc_ros.training.recipes import Recipe

MODEL = load_model("default")
SPEECH = (Utterance(np.concatenate(demo_speech("reader")), 0.3),)
ANGLES_DEG = 25.0, -15.0, 40.0, 0.0, -35.0, 15.0, 50.0, -25.0
TURNS = Neck(
    path=tuple((2 * k + hold, ANGLES_DEG[k]) for k in range(8) for hold in (0.0, 1.7)),
)


def bare(width_mm):
    return sphere_head(width_mm / 1000, shadow=0)


def scaled(by):
    return replace(demo_head(), responses=stretch(demo_head().responses, by))


def record(head, azimuth_deg=40.0, duration_s=8.0, room=Room(), path=(), **more):  # noqa: B008
    talker = Talker("a", SPEECH, azimuth_deg, path=path)
    scene = Scene(head, (talker,), room=room, duration_s=duration_s, **more)
    return Simulation(scene).step(round(duration_s * 16000))


@cache
def turning_pair():
    """With no room, so that only the turns can show its width."""
    return record(bare(90), 10.0, 14.0, None, neck=TURNS)


def listen(block, model=MODEL, *, before=(), with_neck=True):
    stages = pipeline.Pipeline(Localiser(model))
    for event in [HeadAngles(block.neck_stamp_ns, block.neck)] * with_neck + list(before):
        stages.feed(event)
    return stages.localiser, stages.feed(AudioBlock(0, block.samples)).frames


def lateral_deg(frames):
    return np.degrees(lateral(AZIMUTHS[frames.intensity.sum(0).argmax()]))


@pytest.mark.parametrize("width_mm", [40, 65, 120, 250])
def test_a_bare_pair_learns_its_spacing_from_a_room_without_a_turn(width_mm):
    localiser, frames = listen(record(bare(width_mm), duration_s=12.0))
    assert localiser.head.kind == "bare"
    assert localiser.head.width_m == pytest.approx(width_mm / 1000, rel=0.15)
    assert lateral_deg(frames[-100:]) == pytest.approx(40, abs=8)


def test_a_small_head_is_in_doubt_and_then_right():
    _, frames = listen(record(scaled(0.5), duration_s=12.0))
    assert lateral_deg(frames[:60]) < 30
    assert frames.doubt[:400].max() > 0.4 > 2 * frames.doubt[-1]
    assert lateral_deg(frames[-200:]) == pytest.approx(40, abs=8)


def test_turns_alone_show_the_width():
    localiser, frames = listen(turning_pair())
    assert localiser.head.width_m == pytest.approx(0.09, rel=0.08)
    assert localiser.head.turns > 0
    assert frames.doubt[-1] < 0.15


def test_a_base_that_turns_teaches_as_a_neck_does():
    block = turning_pair()
    still = replace(block, neck=0 * block.neck)
    localiser, _ = listen(still, before=[BasePose(block.neck_stamp_ns, block.neck)])
    assert localiser.head == listen(block)[0].head


def test_its_own_voice_teaches_nothing_about_turns():
    localiser, _ = listen(turning_pair(), before=[RobotSpeaking(0, True)])
    assert localiser.head.turns == 0


@pytest.mark.parametrize("by", [0.8, 1.2])
def test_the_error_on_a_person_s_head_of_another_size_shrinks(by):
    block = record(scaled(by), 35.0, 16.0, neck=TURNS)
    unlearnt = Localiser(learn=False).push(block.samples)
    at_sixty = (block.neck < -0.43) & (block.neck_stamp_ns > 14.2e9)
    before, after = (abs(lateral_deg(x[at_sixty]) - 60) for x in (unlearnt, listen(block)[1]))
    assert after < before
    assert after <= 5.1


@pytest.mark.parametrize(
    "scene",
    [
        {"azimuth_deg": 3.0},
        {"azimuth_deg": 8.0, "room": None, "noises": (Noise("pink", "room", -8.0, 1.0, -42.0),)},
        {"room": None, "noises": (Noise("white", "head", 5.0, level_db=-36.0),), "neck": TURNS},
        {"room": Room(head_position_m=(2.0, 0.5, 1.2), near_wall=0.9)},
        {"faults": Faults(right_gain_db=5)},
        {"path": ((0, -50), (8, 14)), "neck": Neck(path=((0, -50), (3, -50), (3.3, -24)))},
    ],
    ids=["ahead", "a fan", "its own fan", "a wall", "unequal ears", "a walker"],
)
def test_a_person_s_head_is_not_taken_for_another(scene):
    localiser, frames = listen(record(demo_head(), **scene))
    assert localiser.model.familiar
    assert localiser.head.width_m == pytest.approx(Localiser().head.width_m, rel=0.07)
    assert frames.doubt.max() < 0.15


def test_neither_block_size_nor_late_readings_change_what_is_learnt():
    block = turning_pair()
    whole, expected = listen(block)
    stages, parts, read = pipeline.Pipeline(Localiser()), [], 0
    edges = np.cumsum(np.random.default_rng(0).integers(1, 4000, 100))
    for first, samples in zip([0, *edges], np.split(block.samples, edges), strict=True):
        for start in range(0, len(samples), 4000):
            until = max((first + start) // 160 - 10, 0)
            stages.feed(HeadAngles(block.neck_stamp_ns[read:until], block.neck[read:until]))
            read = until
            parts.append(stages.feed(AudioBlock(None, samples[start : start + 4000])).frames)
    np.testing.assert_array_equal(Frames.join(parts).probability, expected.probability)
    np.testing.assert_array_equal(Frames.join(parts).doubt, expected.doubt)
    assert stages.localiser.head == whole.head


def test_the_head_outlasts_a_break_and_silence_but_not_a_reset():
    localiser, _ = listen(turning_pair())
    learnt = localiser.model
    localiser.push(np.zeros((20 * 16000, 2)), stamp_ns=0)
    assert localiser.model is learnt is not MODEL.model
    localiser.reset()
    assert localiser.model is MODEL.model
    assert localiser.head == Localiser().head


def test_a_chunk_from_a_fresh_start_is_heard_as_without_learning():
    samples = record(bare(65), duration_s=2.0).samples[-8000:]
    with_it, without = (Localiser(learn=learn).push(samples) for learn in (True, False))
    np.testing.assert_array_equal(with_it.probability, without.probability)


def test_one_microphone_on_both_channels_teaches_nothing():
    localiser, _ = listen(record(bare(65), faults=Faults(copy_left=True)))
    assert localiser.model is MODEL.model


@pytest.mark.parametrize("training", [{"calibration": {}}, {"head": "measured"}])
def test_a_model_for_a_measured_head_is_left_as_it_is(training):
    localiser, frames = listen(turning_pair(), replace(MODEL, training=training))
    assert localiser.model is MODEL.model
    assert localiser.head is None
    assert not frames.doubt.any()


@pytest.mark.parametrize("width_mm", [40, 150])
def test_a_model_that_was_told_the_spacing_finds_that_there_is_no_head(width_mm):
    told = Recipe().for_ear_spacing(width_mm / 1000)
    localiser, frames = listen(record(bare(width_mm), 55.0), told)
    assert localiser.head.kind == "bare"
    assert lateral_deg(frames[-300:]) == pytest.approx(55, abs=6)


def test_doubt_about_a_person_s_head_does_not_move_a_talker_aside():
    block, errors = record(scaled(1.1), 60.0), []
    frames = listen(block)[1]
    for doubt in 0.0, 0.09:
        stages = pipeline.Pipeline(tracker=Tracker())
        stages.feed(HeadAngles(block.neck_stamp_ns, block.neck))
        states = stages.feed(replace(frames, doubt=0 * frames.doubt + doubt)).states
        errors.append(np.degrees(lateral(states[-1].talkers[0].azimuth)) - 60)
    assert errors[1] == pytest.approx(errors[0], abs=1)
