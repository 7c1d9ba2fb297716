"""The README's install on a robot, rehearsed on the likenesses that ubuntu/create makes.

22.04 is held to the oldest libraries that setup.py allows, and 24.04 gets the newest.
"""

import os
import re
import shutil
import subprocess

import pytest
from installing import CHECKOUT, Workspace, files_in
from packaging.version import Version

pytestmark = pytest.mark.ubuntu

COMMAND = "src/binloc_ros/tools/install"
LOWER_BOUNDS = re.findall(r'"([\w.-]+)>=([\d.]+)', (CHECKOUT / "setup.py").read_text())
FROM_THE_TESTS_OWN_ROS = ("AMENT_", "LD_LIBRARY_PATH", "PYTHONPATH", "ROS_", "_ROS_", "VIRTUAL_ENV")
NUMPY = "import numpy; print(numpy.__version__)"
TRACKING = (
    "ros/test_capture.py::test_a_file_played_to_the_robot_gives_its_bearing_in_another_process"
)
EACH_LIBRARY_AT_WORK = [
    "bags/test_writing.py",
    "cli/test_manual.py::test_the_commands_run_and_print_the_json_that_is_shown",
    "cli/test_manual.py::test_the_python_examples_run",
    "display",
    "files",
    "training/test_gmm_training.py",
    "web/test_server.py",
]


class Robot(Workspace):
    """A workspace on one Ubuntu. Commands run as in a new terminal, after sourcing both."""

    def __init__(self, root, release):
        super().__init__(root)
        self.ubuntu = CHECKOUT / ".ubuntu" / release
        self.prefix, self.venv = root / "install/binloc_ros", self.source / ".venv-robot"
        unset = [f"--unset={x}" for x in os.environ if x.startswith(FROM_THE_TESTS_OWN_ROS)]
        settings = ["PATH=/usr/sbin:/usr/bin", f"ROS_HOME={root}/.ros"]
        if release == "22.04":
            (root / "oldest.txt").write_text("\n".join(map("==".join, LOWER_BOUNDS)))
            settings.append(f"PIP_CONSTRAINT={root}/oldest.txt")
        script = '. "$0" && if [ -f install/setup.bash ]; then . install/setup.bash; fi && "$@"'
        self.shell = ["env", *unset, *settings, "bash", "-c", script, self.ubuntu / "setup.bash"]

    def attempt(self, script):
        """The status and the errors of a command that may fail."""
        command = [*self.shell, "bash", "-c", script]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        return done.returncode, done.stderr

    def system(self):
        return files_in(self.ubuntu / "usr"), self.run("python3", "-c", NUMPY)

    def pytest(self, *tests, options=()):
        """Run some of the project's tests on what was installed, after adding their own tools."""
        self.run("binloc-python", "-I", "-m", "pip", "install", "binloc_ros[test]")
        command = self.source / "tools/isolated", "binloc-python", "-m", "pytest", "--timeout=600"
        paths = (f"{self.source}/test/{test}" for test in tests)
        print(self.run(*command, "--require=pulseaudio,ros", *options, *paths))


@pytest.fixture(scope="module")
def robot(request, tmp_path_factory):
    """After the README's command, on a workspace that `colcon build` had been through."""
    robot = Robot(tmp_path_factory.mktemp("workspace"), request.param)
    robot.untouched = robot.system()
    options = ["--symlink-install"] if request.param == "22.04" else []
    robot.first_build = robot.attempt(" ".join(["colcon", "build", *options]))
    robot.run(COMMAND, *options)
    return robot


def on(*releases):
    return pytest.mark.parametrize("robot", releases, indirect=True)


on_both = on("22.04", "24.04")


@on_both
def test_the_systems_python_is_guarded_and_is_left_as_it_was(robot):
    assert "externally-managed" in robot.attempt("PIP_QUIET=0 python3 -m pip install rich")[1]
    assert robot.system() == robot.untouched
    assert robot.run("binloc-python", "-c", NUMPY).startswith("1.")


@on_both
def test_a_build_without_the_command_succeeds_and_names_it(robot):
    status, errors = robot.first_build
    assert status == 0 and f"run {robot.root / COMMAND}" in errors


@on_both
def test_binloc_is_on_the_path_and_runs_the_workspaces_build(robot):
    package = robot.check_that_all_arrived("binloc-python", robot.prefix)
    assert not package.is_relative_to(robot.source)
    robot.run("binloc", "demo", "--out", "demo")
    assert list((robot.root / "demo").glob("*.png"))
    robot.run("binloc-python", "-c", "import rclpy.node, sounddevice, binloc_ros.ros.tracker")


@on_both
def test_the_robot_tracks_a_talker_from_a_capture_device(robot):
    robot.pytest(TRACKING)


@on("22.04")
def test_the_oldest_libraries_that_are_allowed_work(robot):
    robot.pytest(*EACH_LIBRARY_AT_WORK)
    script = "import sys, importlib.metadata as m; print(*map(m.version, sys.argv[1:]))"
    bounds = {name: version for name, version in LOWER_BOUNDS if name != "torch"}
    installed = robot.run("binloc-python", "-c", script, *bounds).split()
    assert list(map(Version, installed)) == list(map(Version, bounds.values()))


@on("24.04")
def test_the_nodes_pass_their_tests_on_jazzy(robot):
    build, messages = robot.source / "tools/build_messages", robot.source / "tools/messages"
    robot.run(build, messages / "audio_utils_msgs", robot.ubuntu / "ros")
    robot.run(build, messages / "typed_audio/audio_common_msgs", robot.venv / "typed_audio")
    robot.pytest("ros", options=["--numprocesses=2", "--dist=loadfile", "--require=other_audio"])


@on("22.04")
@pytest.mark.parametrize(
    ("before", "advice"),
    [
        ("cd src/binloc_ros", "from the workspace"),
        ("unset ROS_DISTRO", "source ROS 2 first"),
        ("unset PYTHONPATH", "cannot import rclpy"),
    ],
)
def test_a_wrong_start_gets_one_line_of_advice(robot, before, advice):
    status, errors = robot.attempt(f"{before} && {robot.root / COMMAND}")
    assert status == 1 and advice in errors and errors.count("\n") == 1


@on_both
def test_it_outlasts_a_second_run_and_plain_builds(robot):
    def check_after(*command):
        robot.run(*command)
        robot.check_that_all_arrived("binloc-python", robot.prefix)
        for binloc in "binloc", robot.prefix / "lib/binloc_ros/binloc":
            assert "--head-angles" in robot.run(binloc, "track", "--help")

    check_after(COMMAND)
    check_after("colcon", "build", "--symlink-install")
    check_after("colcon", "build")
    for folder in "build", "install":
        shutil.rmtree(robot.root / folder)
    check_after("colcon", "build")
