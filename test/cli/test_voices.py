"""`--voices`, and `binloc train --voices`."""

import numpy as np
import pytest

from binloc_ros.cli.main import main
from binloc_ros.io.audio import write_audio
from binloc_ros.io.voices import load_voice_model
from binloc_ros.sim.bundled import SPEECH, demo_speech

KEMAR = "/usr/share/libmysofa/default.sofa"
SCENE = """\
talkers:
  - {name: right, azimuth_deg: -40, speech: [{start_s: 0.2, sound: reader_2}]}
  - {name: left, azimuth_deg: 70, speech: [{start_s: 4.1, sound: orders_2}]}
"""


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two_voices")
    (folder / "scene.yaml").write_text(SCENE)
    assert main(["simulate", str(folder / "scene.yaml"), "--out", str(folder)]) == 0
    return folder


def test_talkers_have_a_voice_in_json_only_if_that_is_asked_for(binloc, take):
    talkers = [
        [
            talker
            for line in binloc("track", take / "audio.wav", "--json", *options).records
            for talker in line["talkers"]
        ]
        for options in ([], ["--voices"])
    ]
    assert not any("voice" in talker for talker in talkers[0])
    assert talkers[1][0]["voice"] is None
    assert {talker["voice"] for talker in talkers[1]} == {None, 0, 1}


def test_the_turns_beside_the_separated_files_are_named_by_voice(binloc, take, tmp_path):
    assert binloc("separate", take / "audio.wav", "--voices", "--out", tmp_path).status == 0
    rows = [line.split() for line in (tmp_path / "turns.rttm").read_text().splitlines()]
    assert [row[7] for row in rows] == ["voice_0", "voice_1"]
    assert {path.suffix for path in tmp_path.glob("[!.]*")} == {".wav", ".rttm"}


@pytest.fixture
def training(tmp_path):
    for name in "a.sofa", "b.sofa":
        (tmp_path / name).symlink_to(KEMAR)
    return ["train", "--voices", "--heads", tmp_path, "--steps", 2, "--out", tmp_path / "mine.npz"]


def test_voices_are_trained_further_and_then_used(binloc, take, training):
    dev = "--leave-out", "b", "--dev-speech", SPEECH
    done = binloc(*training, "--speech", SPEECH, "--model", "default", *dev)
    assert "--voice-model" in done.out and "equal error" in done.err
    before, after = (load_voice_model(x).weights["wide_weight"] for x in ("default", training[-1]))
    assert 0 < np.abs(after - before).max() < 0.01
    assert (
        binloc("track", take / "audio.wav", "--voices", "--voice-model", training[-1]).status == 0
    )


def test_one_speaker_is_too_few_to_train_on(binloc, training, tmp_path):
    for index, speech in enumerate(demo_speech("cards")):
        write_audio(tmp_path / f"speech/ann/chapter/take{index}_a.wav", speech)
    write_audio(tmp_path / "speech/bob_1.wav", np.zeros(16_000))
    assert "two speakers or more" in binloc(*training, "--speech", tmp_path / "speech").err


def test_a_teacher_is_only_for_voices(binloc):
    assert "goes with --voices" in binloc("train", "--ear-spacing", 0.1, "--teacher").err
