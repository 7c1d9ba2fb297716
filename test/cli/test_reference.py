"""The robot's own voice in files and bags."""

import numpy as np
import pytest
import soundfile
import talking_robot
from scipy import signal
from talking_robot import assert_only_the_visitor_is_heard

from binloc_ros.io.bags import write_bag
from binloc_ros.io.events import AudioBlock, Recording, RobotAudio
from binloc_ros.io.simulated import save_bag, save_files
from binloc_ros.sim.simulation import Simulation


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, scene = tmp_path_factory.mktemp("robot"), talking_robot.scene()
    for save in save_files, save_bag:
        save(folder, scene, Simulation(scene).blocks())
    return folder


def heard(outcome):
    return [
        (line["time_s"], np.radians(talker["azimuth_deg"]))
        for line in outcome.records
        for talker in line["talkers"]
        if talker["speaking"]
    ]


def test_the_simulators_file_and_its_bag_both_carry_the_reference(binloc, folder):
    file = binloc("track", folder / "with_reference.wav", "--reference-channel", 2, "--json")
    assert_only_the_visitor_is_heard(heard(file))
    assert_only_the_visitor_is_heard(heard(binloc("track", folder / "bag", "--json")))
    assert soundfile.info(folder / "audio.wav").channels == 2


def test_the_reference_may_be_any_channel_at_any_rate(binloc, tmp_path):
    ears, reference = talking_robot.take()
    channels = signal.resample_poly(np.column_stack([reference, ears[:, ::-1], reference]), 3, 1)
    soundfile.write(path := tmp_path / "four.wav", channels, 48000, "FLOAT")
    outcome = binloc("track", path, "--reference-channel", 0, "--channels", "2,1", "--json")
    assert_only_the_visitor_is_heard(heard(outcome))


def test_a_bags_reference_may_be_one_long_message_at_another_rate(binloc, tmp_path):
    ears, reference = talking_robot.take()
    events = [RobotAudio(0, reference.repeat(2), 32000), AudioBlock(0, ears)]
    write_bag(tmp_path / "bag", Recording(16000, iter(events)))
    assert_only_the_visitor_is_heard(heard(binloc("track", tmp_path / "bag", "--json")))


def test_separated_speech_is_the_visitors_alone(binloc, folder, tmp_path):
    options = "--reference-channel", 2, "--out", tmp_path
    assert binloc("separate", folder / "with_reference.wav", *options).status == 0
    (path,) = tmp_path.glob("talker_*.wav")
    speech = soundfile.read(path)[0]
    assert len(speech) == 7 * 16000 and not speech[:48000].any() and speech[64000:].std() > 0.005


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("audio.wav", ["--reference-channel", 2], "no reference on 2"),
        ("audio.wav", ["--reference-channel", 1], "both an ear and the reference"),
        ("bag", ["--reference-channel", 2], "no reference on 2"),
        ("bag", ["--reference-topic", "/tts"], "it has: /binloc/robot_audio"),
        ("audio.wav", ["--reference-topic", "/tts"], "not a bag"),
    ],
)
def test_a_reference_that_is_not_there_is_refused(binloc, folder, name, options, cause):
    outcome = binloc("track", folder / name, *options)
    assert outcome.status == 1 and cause in outcome.err


def test_check_gives_the_delay_and_does_not_blame_the_ears(binloc, folder):
    outcome = binloc("check", folder / "with_reference.wav", "--reference-channel", 2)
    assert outcome.status == 0 and "comes 12" in outcome.out and "dB of it" in outcome.out


@pytest.mark.parametrize(("gain", "cause"), [(0, "silent"), (1, "unrelated")])
def test_check_and_track_name_a_useless_reference(binloc, caplog, tmp_path, gain, cause):
    ears, reference = talking_robot.take()
    path = tmp_path / "wrong.wav"
    soundfile.write(path, np.column_stack([ears, gain * reference[::-1]]), 16000, "FLOAT")
    checked = binloc("check", path, "--reference-channel", 2)
    assert checked.status == 1 and f"reference is {cause}" in checked.out
    tracked = binloc("track", path, "--reference-channel", 2)
    assert tracked.status == 0 and f"reference is {cause}" in caplog.text
