"""`binloc evaluate`, on a user's own files and on the data folder."""

import json

import h5py
import numpy as np
import pytest

from binloc_ros.cli.main import main
from binloc_ros.io.audio import write_audio
from binloc_ros.io.models import load_model, save_model
from binloc_ros.sim.bundled import SPEECH, demo_head


@pytest.fixture
def own(tmp_path):
    """Arguments for a head and speech that are in no data folder."""
    head = demo_head().ring()
    path = tmp_path / "my $head$ [v2].sofa"
    with h5py.File(path, "w") as file:
        file["Data.IR"], file["Data.SamplingRate"] = head.responses, [16000]
        file["SourcePosition"] = [[azimuth, 0, 1] for azimuth in np.degrees(head.azimuth)]
    return ["--head", path, "--speech", SPEECH, "--out", tmp_path / "out", "--mixtures", 1]


def evaluate(*arguments):
    return main(["evaluate", "--jobs", "1", *map(str, arguments)])


def results(capsys, *arguments):
    """The rows of each protocol's first table."""
    assert evaluate("--json", *arguments) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    return {line["protocol"]: line["rows"] for line in reversed(lines)}


def test_own_files_and_any_model_give_tables_json_and_figures(own, tmp_path, capsys):
    model = tmp_path / r"$\bad$.npz"
    save_model(model, load_model("gmm"))
    write_audio(tmp_path / "noise/hiss.wav", np.random.default_rng(0).uniform(-1, 1, 30000))
    protocols = ["paper", "all-round", "noise", "count"]
    options = ["--model", model, "--noise", tmp_path / "noise", "--quick"]
    assert evaluate(*own, *options, "--protocol", *protocols) == 0

    printed, out = capsys.readouterr().out, tmp_path / "out"
    assert "my $head$ [v2]" in printed
    for protocol in protocols:
        assert (out / f"{protocol}.md").read_text(encoding="utf-8") in printed
    assert {path.stem for path in out.glob("*.png")} == {
        "paper_quadrant_errors",
        "all_round",
        "noise",
    }
    still = json.loads((out / "paper.json").read_text())["tables"][0]["rows"][0]
    assert (still["Model"], still["Head"], still["Turned"]) == (str(model), "still", 0)
    assert still["Lateral angle"] > 60


def test_results_follow_the_seed_and_not_the_number_of_processes(own, capsys):
    arguments = [*own, "--model", "gmm", "--protocol", "all-round"]
    first = results(capsys, *arguments)
    assert results(capsys, *arguments, "--jobs", 2) == first
    assert results(capsys, *arguments, "--seed", 1) != first


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--protocol", "noise"], "there are no noises"),
        (["--protocol", "variants"], "train/speech"),
        (["--model", "best"], "there is no model"),
        (["--seed=-1"], "--seed must be"),
        (["--mixtures", 0], "--mixtures must be"),
        (["--room", "nowhere.sofa"], "nowhere.sofa"),
    ],
)
def test_what_is_missing_or_wrong_is_named(own, capsys, arguments, cause):
    assert evaluate(*own, *arguments) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [([], "no speech"), (["--speech", SPEECH], "no heads"), (["nowhere"], "not a folder")],
)
def test_without_data_it_says_what_to_give(capsys, arguments, cause):
    assert evaluate(*arguments) == 1
    assert cause in capsys.readouterr().err
