"""The examples in the manual run, its endurance command included, and it covers every scene key."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

from binloc_ros.sim import scene

ROOT = Path(__file__).parents[2]


def examples(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found
    return found


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples("python.md", "python")), {})


def test_the_commands_run_and_print_the_json_that_is_shown(binloc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scene.yaml").write_text(examples("cli.md", "yaml")[0])
    printed = []
    for line in "".join(examples("cli.md", "sh")).splitlines():
        outcome = binloc(*shlex.split(line)[1:])
        assert outcome.status == 0, outcome.err
        if "--json" in line:
            printed.append(list(outcome.records[-1]))
    assert printed == [list(json.loads(shown)) for shown in examples("cli.md", "json")]


def test_every_key_of_a_scene_is_described():
    text = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    described = set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\| [^|]+", text, re.MULTILINE))))
    kinds = scene.Scene, scene.Talker, scene.Noise, scene.Room, scene.Neck, scene.Faults
    assert {item.name for kind in kinds for item in fields(kind)} <= described


def test_the_short_endurance_run_passes():
    command = [sys.executable, ROOT / "benchmarks" / "endurance.py", "--hours", "0.17"]
    finished = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert finished.stdout.startswith("0.17 hours")
