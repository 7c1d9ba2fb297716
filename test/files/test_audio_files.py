"""Audio files as people have them."""

import struct
import tracemalloc

import numpy as np
import pytest
import soundfile

from binloc_ros import BinlocError
from binloc_ros.io.atomic import atomic_path
from binloc_ros.io.audio import AudioFile, read_mono, speech_files, write_audio

TONES = 0.5 * np.sin(2 * np.pi * np.outer(np.arange(48000) / 16000, [300, 500]))


def read(path, channels=None):
    return np.concatenate(list(AudioFile(path, channels).blocks()))


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        *(("a.wav", subtype) for subtype in ("PCM_U8", "PCM_24", "PCM_32", "DOUBLE", "ULAW")),
        ("é [1].flac", "PCM_16"),
        ("a.aiff", "PCM_16"),
        ("a.ogg", "VORBIS"),
        ("a.mp3", "MPEG_LAYER_III"),
    ],
)
def test_every_format_gives_the_same_samples(tmp_path, name, subtype, caplog):
    soundfile.write(tmp_path / name, TONES, 16000, subtype)
    assert np.std(read(tmp_path / name) - TONES) < 0.02
    assert not caplog.text


def test_ears_are_chosen_among_many_channels(tmp_path):
    samples = np.zeros((len(TONES), 6))
    samples[:, [4, 2]] = TONES
    write_audio(tmp_path / "six.wav", samples)
    np.testing.assert_allclose(read(tmp_path / "six.wav", (4, 2)), TONES, atol=1e-6)


@pytest.mark.parametrize(
    ("shape", "rate", "channels", "cause"),
    [
        ((100, 1), 16000, None, "mono"),
        ((100, 6), 16000, None, "--channels"),
        ((100, 6), 16000, (2, 6), "channels 0 to 5"),
        ((100, 2), 16000, (1, 1), "two different"),
        ((100, 65), 16000, (0, 1), "limit is 64"),
        ((100, 2), 4000, None, "8000 to 192000"),
        ((0, 2), 16000, None, "empty"),
    ],
)
def test_audio_without_two_usable_ears_is_refused(tmp_path, shape, rate, channels, cause):
    soundfile.write(tmp_path / "a.wav", np.zeros(shape), rate)
    with pytest.raises(BinlocError, match=cause):
        AudioFile(tmp_path / "a.wav", channels)


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"", "empty"), (b"RIFF....", "as audio")]
)
def test_a_file_that_is_not_audio_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(BinlocError, match=cause):
        AudioFile(tmp_path / "a.wav")


def truncated(path):
    soundfile.write(path, TONES, 16000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_an_ogg_stream_that_was_cut_off_is_read_with_a_warning(tmp_path, subtype, caplog):
    path = tmp_path / "a.ogg"
    soundfile.write(path, np.random.default_rng(0).uniform(-0.5, 0.5, (96000, 2)), 16000, subtype)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 16000 < len(read(path)) <= 48000
    assert "truncated" in caplog.text


def killed(path, declared):
    """A WAV file whose header was last brought up to date at this many bytes of samples."""
    soundfile.write(path, TONES, 16000, "PCM_16")
    data = bytearray(path.read_bytes())
    data[4:8], data[40:44] = struct.pack("<I", 36 + declared), struct.pack("<I", declared)
    path.write_bytes(data)
    return path


def test_a_wav_file_whose_recorder_was_killed_says_how_to_repair_it(tmp_path, caplog):
    with pytest.raises(BinlocError, match=r"killed.*ffmpeg -ignore_length 1 -i '.*my take.wav' '"):
        read(killed(tmp_path / "my take.wav", 0))
    assert len(read(killed(tmp_path / "a.wav", 64000))) == 16000
    assert "only 1.00 s" in caplog.text and "-ignore_length" in caplog.text


def test_a_format_that_cannot_be_read_says_how_to_convert_it(tmp_path):
    (tmp_path / "a.m4a").write_bytes(b"\0\0\0\x1cftypM4A \0\0\2\0M4A isomiso2" + bytes(99))
    with pytest.raises(BinlocError, match=r"ffmpeg -i \S+a.m4a \S+a.flac"):
        read(tmp_path / "a.m4a")


@pytest.mark.parametrize("name", ["a.wav", "a.aiff", "a.mp3"])
def test_a_recording_that_was_cut_off_is_read_with_a_warning(tmp_path, name, caplog):
    assert 16000 < len(read(truncated(tmp_path / name))) < 30000
    assert "truncated" in caplog.text


def test_a_truncated_flac_is_an_error(tmp_path):
    with pytest.raises(BinlocError, match="truncated"):
        read(truncated(tmp_path / "a.flac"))


def test_nan_samples_are_reported_once_with_their_time(tmp_path, caplog):
    samples = TONES.copy()
    samples[[24000, 40000], 1] = np.nan
    write_audio(tmp_path / "a.wav", samples)
    assert len(read(tmp_path / "a.wav")) == len(samples)
    assert len(caplog.records) == 1
    assert "NaN" in caplog.text and "1.50 s" in caplog.text
    with pytest.raises(BinlocError, match="NaN"):
        read_mono(tmp_path / "a.wav")


def test_a_long_file_streams_in_little_memory(tmp_path):
    soundfile.write(tmp_path / "long.flac", np.zeros((300 * 16000, 2), np.int16), 16000)
    tracemalloc.start()
    count = sum(map(len, AudioFile(tmp_path / "long.flac").blocks()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 300 * 16000 and peak < 2e6


def test_speech_is_found_in_subfolders_and_read_at_16_khz(tmp_path):
    write_audio(tmp_path / "anna" / "ONE.WAV", np.sin(np.arange(44100) * np.pi / 50), 44100)
    (tmp_path / "notes.txt").write_text("not audio")
    (path,) = speech_files(tmp_path)
    assert np.abs(np.fft.rfft(read_mono(path))).argmax() == 441
    assert len(read_mono(path)) == 16000


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(tmp_path / "a.txt") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.data
def test_published_audio_is_read_or_refused_with_the_cause(data):
    folder = data / "as_published"
    assert AudioFile(folder / "turtlebot_24414Hz_clipped.wav").sample_rate == 24414
    assert len(read(folder / "amt_rendered_two_speakers.flac")) == 48000
    with pytest.raises(BinlocError, match="720 channels"):
        AudioFile(folder / "hrirs_kemar_720ch_24bit.wav")
