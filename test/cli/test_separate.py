"""`binloc separate`."""

import shutil

import numpy as np
import pytest
import soundfile
from scipy import signal

from binloc_ros.io.audio import write_audio


def read(folder):
    return {path.stem: soundfile.read(path)[0] for path in sorted(folder.glob("*.wav"))}


def separate(binloc, take, out, *more):
    log = "--head-angles", take / "head_angles.csv"
    assert (
        done := binloc("separate", *(more or [take / "audio.wav"]), *log, "--out", out)
    ).status == 0, done
    return read(out)


def test_each_talker_gets_a_file_as_long_as_the_input_and_silent_between_turns(
    binloc, take, tmp_path
):
    files, ears = separate(binloc, take, tmp_path), soundfile.read(take / "audio.wav")[0]
    assert list(files) == ["speaker", "talker_0", "talker_1"]
    assert {samples.shape for samples in files.values()} == {(len(ears),)}
    assert soundfile.info(tmp_path / "speaker.wav").samplerate == 16_000
    first, second = slice(3200, 40_000), slice(68_000, None)
    for name, turn, other, ear in ("talker_0", first, second, 1), ("talker_1", second, first, 0):
        for samples in files[name], files["speaker"]:
            assert np.corrcoef(samples[turn], ears[turn, ear])[0, 1] > 0.9
        assert np.abs(files[name][other]).max() < 0.01 * np.abs(ears).max()
    rows = [line.split() for line in (tmp_path / "turns.rttm").read_text().splitlines()]
    assert [row[7] for row in rows] == ["talker_0", "talker_1"]


@pytest.mark.parametrize("options", [[], ["--latency", 0.05]])
def test_audio_at_another_rate_comes_out_aligned_to_the_sample(binloc, take, tmp_path, options):
    ears = soundfile.read(take / "audio.wav")[0][:-7]
    write_audio(tmp_path / "fast.wav", signal.resample_poly(ears, 3, 1), 48_000)
    speaker = separate(binloc, take, tmp_path / "out", tmp_path / "fast.wav", *options)["speaker"]
    assert len(speaker) == len(ears)
    assert (
        signal.correlate(speaker, ears[:, 0] * (np.arange(len(ears)) > 64_000)).argmax()
        == len(ears) - 1
    )


def test_a_bag_gives_what_its_file_gives(binloc, take, tmp_path):
    files = separate(binloc, take, tmp_path / "file")
    assert binloc("separate", take / "bag", "--out", tmp_path / "bag").status == 0
    for name, samples in read(tmp_path / "bag").items():
        assert np.corrcoef(samples, files[name])[0, 1] > 0.99


def test_a_second_run_leaves_no_stale_talker_and_another_input_is_refused(binloc, take, tmp_path):
    shutil.copy(take / "audio.wav", recording := tmp_path / "talk.wav")
    separate(binloc, take, out := tmp_path / "out", recording)
    assert "will not replace" in binloc("separate", take / "audio.wav", "--out", out).err
    write_audio(recording, np.random.default_rng(0).normal(0, 0.01, (16_000, 2)))
    assert "Nobody spoke" in binloc("separate", recording, "--out", out).out
    assert list(files := read(out)) == ["speaker"] and not files["speaker"].any()


def test_an_input_is_never_written_over(binloc, take, tmp_path):
    shutil.copy(take / "audio.wav", recording := tmp_path / "talker_0.wav")
    assert "it is an input" in binloc("separate", recording, "--out", tmp_path).err
    assert recording.read_bytes() == (take / "audio.wav").read_bytes()
    assert list(tmp_path.iterdir()) == [recording]
