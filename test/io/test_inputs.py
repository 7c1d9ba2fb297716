"""Finding recordings, and naming their results."""

from pathlib import Path

from binloc_ros.io.inputs import find_recordings, names_of


def test_a_folder_gives_its_audio_and_its_bags_once_each(tmp_path):
    found = ["a.WAV", "one.mcap", "phone.m4a", "bag", "cut", "day/b.flac"]
    others = ["._a.WAV", "a.csv", "metadata.yaml.bak", "day/metadata.yaml", ".trash/c.wav"]
    for name in [*found[:3], found[5], *others, "bag/metadata.yaml", "bag/x.db3", "cut/cut_0.mcap"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_recordings([tmp_path, tmp_path / "a.WAV"]) == [tmp_path / name for name in found]


def test_every_result_has_a_name_of_its_own():
    names = {
        "x/take.1.wav": "take.1",
        "x/a/audio.wav": "a_audio",
        "x/b/audio.wav": "b_audio.wav",
        "x/b/audio.flac": "b_audio.flac",
        "x/run.2/metadata.yaml": "run.2",
        "x/c d.wav": "c d",
        "x/c_d.wav": "c_d_",
    }
    assert names_of(list(map(Path, names))) == list(names.values())
