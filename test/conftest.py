"""Tests are never skipped. Those whose needs this machine lacks are left out, and listed."""

import os
import shutil
import sys
from ctypes.util import find_library
from importlib.util import find_spec
from pathlib import Path

import pytest

DATA = os.environ.get("BINLOC_DATA")


def on_path(*programs):
    return all(map(shutil.which, programs))


def has_whisper():
    from huggingface_hub import try_to_load_from_cache

    return isinstance(try_to_load_from_cache("openai/whisper-base", "model.safetensors"), str)


AVAILABLE = {
    "browser": on_path("chromium") and bool(find_spec("playwright")),
    "data": bool(DATA),
    "gazebo": on_path("gz") and (bool(find_spec("gz")) or "ROS_DISTRO" in os.environ),
    "hosts": os.geteuid() == 0 and on_path("ip", "nft"),
    "hri": bool(find_spec("hri_msgs")),
    "mysofa": Path("/usr/share/libmysofa/default.sofa").exists(),
    "other_audio": Path(sys.prefix, "typed_audio").is_dir(),
    "pulseaudio": on_path("pulseaudio", "paplay") and bool(find_library("portaudio")),
    "pyannote": bool(find_spec("pyannote")),
    "ros": bool(find_spec("rclpy")),
    "torch": bool(find_spec("torch")),
    "whisper": bool(find_spec("torch") and find_spec("transformers")) and has_whisper(),
}
MISSING = {marker for marker, available in AVAILABLE.items() if not available}
collect_ignore = ["ros", "gazebo", "bags/test_replay.py"] if "ros" in MISSING else []


def pytest_addoption(parser):
    parser.addoption(
        "--require",
        default="",
        metavar="MARKER,...",
        help="stop if the tests with these markers cannot run here",
    )


def pytest_configure(config):
    if lacking := MISSING.intersection(config.getoption("require").split(",")):
        raise pytest.UsageError(f"this machine cannot run: {', '.join(sorted(lacking))}")
    # Two cores run two tests at once, so no library may start threads of its own.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")


def pytest_report_header():
    return f"left out here (see pytest --markers): {', '.join(sorted(MISSING)) or 'nothing'}"


def pytest_collection_modifyitems(config, items):
    left_out = [item for item in items if any(map(item.get_closest_marker, MISSING))]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skip((yield))


def refuse_skip(report):
    if report.skipped:
        report.outcome = "failed"
        report.longrepr = f"Skipped: {report.longrepr}. Give the test a marker instead."
    return report


@pytest.fixture(scope="session")
def data():
    """The data folder, for tests marked `data`."""
    return Path(DATA)
