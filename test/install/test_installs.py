"""However it is installed, the package is whole and works away from the checkout.

Dependencies are borrowed from the running environment, so nothing here needs the network.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

CHECKOUT = Path(__file__).parents[2]
LIST_PACKAGE = """
import binloc_ros, os
from binloc_ros.io.models import load_model, models_dir
from binloc_ros.io.scene import load_scene
load_model("default"), load_model("gmm"), load_scene("demo")
print(binloc_ros.__path__[0], models_dir(), sep=os.linesep)
"""


def run(*command, cwd):
    """The output of a command that must succeed."""
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    found = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}


class Install:
    """A copy of the tracked files, and an environment that has only their dependencies."""

    def __init__(self, root):
        self.root, self.source = root, root / "src/binloc_ros"
        for name in run("git", "ls-files", cwd=CHECKOUT).splitlines():
            (self.source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, self.source / name)
        self.prefix, self.programs, self.shell = root / "venv", root / "venv/bin", []
        venv.create(self.prefix, symlinks=True)
        self.python = self.prefix / "bin/python"
        # A folder named in a .pth file has its own .pth files ignored, the editable install's too.
        borrowed = [path for path in sys.path if path.endswith("-packages")]
        packages = sysconfig.get_path("purelib", vars={"base": self.prefix})
        Path(packages, "borrowed.pth").write_text("\n".join(borrowed))

    def run(self, *command):
        return run(*self.shell, *command, cwd=self.root)

    def pip(self, requirement):
        options = "--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"
        self.run(self.python, "-m", "pip", "install", *options, requirement)

    def built(self, kind):
        self.run(self.python, "-m", "build", "--no-isolation", kind, "--outdir=dist", self.source)
        return next((self.root / "dist").iterdir())

    def git_url(self):
        identity = "-c", "user.name=test", "-c", "user.email=test@example.com"
        for command in ("init",), ("add", "."), (*identity, "commit", "--message=test"):
            run("git", *command, cwd=self.source)
        return f"git+{self.source.as_uri()}"

    def colcon(self, *options):
        self.run(self.python, "-m", "colcon", "build", "--base-paths", "src", *options)
        self.prefix = self.root / "install/binloc_ros"
        self.programs = self.prefix / "lib/binloc_ros"
        self.shell = ["bash", "-c", '. install/local_setup.bash && exec "$@"', "sourced"]


WAYS = {
    "wheel": lambda install: install.pip(install.built("--wheel")),
    "sdist": lambda install: install.pip(install.built("--sdist")),
    "git": lambda install: install.pip(install.git_url()),
    "colcon": lambda install: install.colcon(),
    "symlinks": lambda install: install.colcon("--symlink-install"),
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    made = {}

    def installed(way):
        if way not in made:
            made[way] = Install(tmp_path_factory.mktemp(way))
            WAYS[way](made[way])
        return made[way]

    return installed


@pytest.mark.parametrize("way", WAYS)
def test_code_models_and_launch_files_all_arrive(installed, way):
    install = installed(way)
    package, models = map(Path, install.run(install.python, "-c", LIST_PACKAGE).splitlines())
    assert package.is_relative_to(install.root)
    assert models.is_relative_to(install.root)
    assert files_in(install.source / "binloc_ros") <= files_in(package)
    for folder in "launch", "config":
        shared = install.prefix / "share/binloc_ros" / folder
        assert files_in(install.source / folder) == files_in(shared)
    assert os.access(install.programs / "robot_node", os.X_OK)
    assert not (install.source / "binloc_ros/models").exists()


@pytest.mark.parametrize("way", [way for way in WAYS if way != "wheel"])
def test_the_demo_runs(installed, way):
    install = installed(way)
    install.run(install.programs / "binloc", "demo", "--out", "demo")
    assert list((install.root / "demo").glob("*.png"))


def test_the_demo_runs_when_the_install_and_the_home_folder_are_read_only(installed):
    install = installed("wheel")
    (install.root / "home").mkdir()
    read_only = "for f in venv home; do mount --bind -o ro $f $f || exit; done"
    script = f'{read_only}; unset XDG_CACHE_HOME NUMBA_CACHE_DIR; HOME=$PWD/home exec "$@" 2>&1'
    demo = install.programs / "binloc", "demo", "--out", "demo"
    namespace = "unshare", "--mount", "--map-root-user"
    assert "compiling" in install.run(*namespace, "bash", "-c", script, "read-only", *demo)
    assert list((install.root / "demo").glob("*.png"))


def test_colcon_finds_and_runs_the_tests(installed):
    install = installed("colcon")
    colcon = install.python, "-m", "colcon"
    install.run(
        *colcon, "test", "--base-paths", "src", "--pytest-args", "test/bags/test_writing.py"
    )
    summary = install.run(*colcon, "test-result")
    assert "0 errors, 0 failures, 0 skipped" in summary
    assert "Summary: 0 tests" not in summary
