"""A recording gives true bearings, or none and the cause."""

import numpy as np
import pytest
import soundfile

from binloc_ros import BinlocError, Pipeline
from binloc_ros.io.events import AudioBlock
from binloc_ros.io.head_log import write_head_log
from binloc_ros.io.recording import open_recording
from binloc_ros.sim.bundled import demo_head, demo_speech
from binloc_ros.sim.scene import Noise, Scene, Talker, Utterance
from binloc_ros.sim.simulation import Simulation

TIME_S = np.arange(800) / 100


def seconds_heard(folder, time_s, degrees):
    soundfile.write(folder / "a.wav", np.zeros((8 * 16000, 2)), 16000)
    write_head_log(folder / "a.csv", np.multiply(time_s, 1e9), np.radians(degrees))
    events = open_recording(folder / "a.wav", folder / "a.csv")
    return [event.stamp_ns // 10**9 for event in events if isinstance(event, AudioBlock)]


def test_audio_is_left_out_where_the_head_turned_in_a_gap_of_its_log(tmp_path, caplog):
    time_s = TIME_S[(TIME_S < 2.5) | (TIME_S > 4.5)]
    assert seconds_heard(tmp_path, time_s, 45 * (time_s > 3)) == [0, 1, 5, 6, 7]
    (message,) = caplog.messages
    assert "a.csv has a gap" in message and "from 2.0 to 5.0 s" in message


def test_audio_is_left_out_beyond_the_ends_of_a_log(tmp_path):
    assert seconds_heard(tmp_path, TIME_S[250:550], TIME_S[250:550] * 9) == [2, 3, 4, 5]


def test_a_log_that_is_nearly_all_gap_is_refused(tmp_path):
    time_s = TIME_S[(TIME_S < 0.5) | (TIME_S > 7.5)]
    with pytest.raises(BinlocError, match=r"has a gap.*all of the audio"):
        seconds_heard(tmp_path, time_s, 45 * (time_s > 3))


@pytest.mark.parametrize(
    "time_s",
    [TIME_S[(TIME_S < 2) | (TIME_S > 6)], TIME_S[::50], [0, 1, 1.5, 8]],
    ids=["only while it moves", "slow", "corners"],
)
def test_a_log_may_skip_what_is_not_in_doubt(tmp_path, time_s, caplog):
    assert seconds_heard(tmp_path, time_s, np.interp(time_s, [1, 1.5], [0, 40])) == list(range(8))
    assert not caplog.text


@pytest.fixture(scope="module")
def compress(tmp_path_factory):
    talker = Talker(speech=(Utterance(demo_speech()[0]),), azimuth_deg=-40)
    samples = Simulation(Scene(demo_head(), (talker,), (Noise(level_db=-60),))).step(64000).samples

    def compress(codec, level):
        path = tmp_path_factory.mktemp("lossy") / ("a.mp3" if "MPEG" in codec else "a.ogg")
        soundfile.write(path, samples, 16000, codec, compression_level=level)
        return path

    return compress


@pytest.mark.parametrize("codec", ["VORBIS", "OPUS", "MPEG_LAYER_III"])
def test_lossy_stereo_with_bits_to_spare_gives_the_true_bearing(compress, codec, caplog):
    pipeline, states = Pipeline(), []
    for block in open_recording(compress(codec, 0.05)):
        states += pipeline.push(block.samples, block.stamp_ns).states
    (talker,) = states[-1].talkers
    assert np.degrees(np.arcsin(np.sin(talker.azimuth))) == pytest.approx(-40, abs=5)
    assert not caplog.text


@pytest.mark.parametrize("codec", ["VORBIS", "OPUS", "MPEG_LAYER_III"])
def test_lossy_stereo_that_has_lost_its_phase_is_refused(compress, codec):
    with pytest.raises(BinlocError, match="kbit/s, which loses the phase"):
        open_recording(compress(codec, 0.95))


def test_lossy_stereo_in_between_is_read_with_a_warning(compress, caplog):
    open_recording(compress("OPUS", 0.9))
    assert "phantoms may appear" in caplog.text


def test_an_mp3_that_was_cut_off_is_not_taken_for_a_poor_one(compress, caplog):
    path = compress("MPEG_LAYER_III", 0)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    assert list(open_recording(path))
    (message,) = caplog.messages
    assert "truncated" in message
