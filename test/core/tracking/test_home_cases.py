"""What a home holds, through the simulated head, the default model and the whole loop."""

import numpy as np
import pytest
from scipy import signal

from binloc_ros import Pipeline
from binloc_ros.evaluation.protocols import PROTOCOLS
from binloc_ros.evaluation.study import Study
from binloc_ros.evaluation.tracking.scenes import tune
from binloc_ros.evaluation.tracking.scores import TOLERANCE, play
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.scene import Noise, Room, Scene, Talker, Utterance

RATE = 16_000
TIME = np.arange(5 * RATE) / RATE
SPEECH = np.concatenate(demo_speech("reader"))[: 6 * RATE]


def hiss(low_hz, high_hz):
    band = signal.butter(2, [low_hz, high_hz], "band", fs=RATE, output="sos")
    sound = signal.sosfilt(band, np.random.default_rng(0).standard_normal(len(TIME)))
    return sound / sound.std()


def buzz(hertz, harmonics):
    phase = 2 * np.pi * np.cumsum(hertz + 0 * TIME) / RATE
    return sum(np.sin(n * phase) / n for n in range(1, harmonics + 1))


SOUNDS = {
    "a tune": tune(np.random.default_rng(1)),
    "a siren": buzz(900 + 300 * np.sin(2 * np.pi * 0.6 * TIME), 4),
    "a vacuum cleaner": hiss(200, 6000) + 0.7 * buzz(310, 12),
    "sneezes": hiss(900, 5000) * np.exp(-(TIME % 1.25) / 0.09),
    "a train": hiss(60, 1500) * (1 + 3 * np.exp(-(TIME % 0.4) / 0.04)),
}


def talker(azimuth_deg, sound=SPEECH, start_s=1.0, name="A", **options):
    return Talker(name, (Utterance(sound, start_s),), azimuth_deg, **options)


def hear(*talkers, noise=None, room=None, duration_s=7.0):
    noises = (Noise("pink", level_db=-55), *([noise] if noise else []))
    scene = Scene(demo_head(), talkers, noises, room=room or Room(), duration_s=duration_s)
    return play(scene, Pipeline())


def right(run):
    return np.mean(run.speaker_errors() <= TOLERANCE)


@pytest.mark.parametrize("fixed_to", ["room", "diffuse"])
@pytest.mark.parametrize("sound", SOUNDS)
def test_a_sound_alone_is_nobody_and_turns_no_head(sound, fixed_to):
    run = hear(noise=Noise(SOUNDS[sound], fixed_to, 50, level_db=-30))
    assert not run.ids and not run.commands


@pytest.mark.parametrize("sound", SOUNDS)
def test_a_sound_6_db_under_a_talker_is_no_second_talker(sound):
    run = hear(talker(-30), noise=Noise(SOUNDS[sound], "room", 50, level_db=-36))
    assert len(run.ids) == 1 and right(run) > 0.85


def test_a_train_just_after_speech_does_not_hold_the_floor():
    train = np.concatenate([np.zeros(3 * RATE), SOUNDS["a train"]])
    run = hear(talker(-30, SPEECH[: 2 * RATE]), noise=Noise(train, "room", 50, level_db=-32))
    assert len(run.ids) == 1 and run.states[-1].speaker is None


def test_a_newcomer_is_found_within_half_a_second_over_a_vacuum_cleaner():
    run = hear(talker(-30), noise=Noise(SOUNDS["a vacuum cleaner"], "room", 50, level_db=-41))
    assert run.found_after_s(0) < 0.5


@pytest.mark.parametrize("reflection", [0.85, 0.95])
def test_a_hard_wall_beside_the_head_neither_hides_a_talker_nor_makes_a_ghost(reflection):
    room = Room((6, 5, 2.8), head_position_m=(2, 4.5, 1.2), near_wall=reflection)
    # For as long as in the wall protocol, whose target this is.
    run = hear(talker(-20, np.tile(SPEECH, 2), distance_m=3), room=room, duration_s=12.0)
    assert len(run.ids) == 1 and right(run) > 0.85


def test_two_at_once_near_one_ear_are_both_heard():
    other = np.concatenate(demo_speech("cards"))[: 6 * RATE]
    run = hear(talker(-60), talker(-90, other, name="B"))
    assert len(run.ids) == 2 and min(run.reported(k).mean() for k in range(2)) > 0.5


def test_a_soft_talker_beside_a_loud_one_is_still_a_talker():
    other = np.concatenate(demo_speech("cards"))[: 6 * RATE]
    run = hear(talker(-30), talker(45, other, name="B", level_db=-39))
    assert len(run.ids) == 2 and run.found_after_s(1) < 1.5


@pytest.mark.data
def test_a_child_is_heard_as_an_adult_is(data):
    heads = [data / "dev/heads/fabian.sofa"]
    study = Study(data, "dev", ["default"], head_files=heads, quick=True, jobs=1)
    (row,) = PROTOCOLS["voices"](study).tables[0].records()
    assert row["A child"][0] > row["An adult"][0] - 5
