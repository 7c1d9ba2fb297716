"""The manual's examples run. Those that need a robot or the data are at least well formed."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from xml.etree import ElementTree

import pytest

from binloc_ros.cli.main import parse
from binloc_ros.sim import scene

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found
    return found


def commands(start):
    """The words of every command in the manual that begins so."""
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES).replace("\\\n", " ")
    lines = re.findall(rf"(?:^ *|^\$ |&& )({start} .*)", text, re.MULTILINE)
    assert lines
    return [shlex.split(line, comments=True) for line in lines]


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples("python.md", "python")), {})


def test_the_commands_run_and_print_the_json_that_is_shown(binloc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scene.yaml").write_text(examples("reference.md", "yaml")[0])
    printed = []
    for line in "".join(examples("reference.md", "sh")).splitlines():
        outcome = binloc(*shlex.split(line)[1:])
        assert outcome.status == 0, outcome.err
        if "--json" in line:
            printed.append(list(outcome.records[-1]))
    assert printed == [list(json.loads(shown)) for shown in examples("reference.md", "json")]


@pytest.mark.parametrize("words", commands("binloc"), ids=" ".join)
def test_every_command_has_the_options_that_are_shown(words):
    assert parse(words[1:]).command == words[1]


@pytest.mark.parametrize("words", commands("ros2 launch"), ids=" ".join)
def test_every_launch_file_has_the_arguments_that_are_shown(words):
    root = ElementTree.parse(ROOT / "launch" / words[3]).getroot()
    included = (Path(item.get("file")).name for item in root.iter("include"))
    ours = [ROOT / "launch" / name for name in included if name.endswith(".launch.xml")]
    files = [root, *map(ElementTree.parse, ours)]
    declared = {item.get("name") for file in files for item in file.iter("arg")}
    assert {word.partition(":=")[0] for word in words[4:]} <= declared


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\(([^):]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], link


def test_every_key_of_a_scene_is_described():
    text = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    text = text[text.index("## Scene files") : text.index("## Executables")]
    described = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\| [^|]+", text, re.MULTILINE))))
    kinds = scene.Scene, scene.Talker, scene.Noise, scene.Room, scene.Neck, scene.Faults
    assert {item.name for kind in kinds for item in fields(kind)} <= described


def test_the_short_endurance_run_passes():
    command = [sys.executable, ROOT / "benchmarks" / "endurance.py", "--hours", "0.17"]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert finished.stdout.startswith("0.17 hours")
