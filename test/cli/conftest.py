"""Runs `binloc` as a user does, on recordings that the simulator makes."""

import json
from typing import NamedTuple

import pytest

from binloc_ros.cli.main import main

SCENE = """\
neck: {path: [[1.0, 0], [1.5, 40]]}
talkers:
  - {name: behind, azimuth_deg: -140, speech: [{start_s: 0.2, sound: reader_2}]}
  - {name: left, azimuth_deg: 70, speech: [{start_s: 4.1, sound: cards_5}]}
"""


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def binloc(capsys):
    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        lines = [line for line in err.splitlines(keepends=True) if "compiling" not in line]
        return Outcome(status, out, "".join(lines))

    return run


@pytest.fixture(scope="session")
def take(tmp_path_factory):
    """A folder with `scene.yaml`, and the files and the bag that it renders to."""
    folder = tmp_path_factory.mktemp("take")
    (folder / "scene.yaml").write_text(SCENE)
    for options in ([], ["--bag"]):
        assert main(["simulate", str(folder / "scene.yaml"), "--out", str(folder), *options]) == 0
    return folder
