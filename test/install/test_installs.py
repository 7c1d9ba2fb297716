"""However it is installed, the package is whole and works away from the checkout.

Dependencies are borrowed from the running environment, so nothing here needs the network.
The install on a robot, which does, is in test_ubuntu.py.
"""

import os
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from installing import Workspace, run

pytestmark = pytest.mark.install


class Install(Workspace):
    """With an environment that has only the package's dependencies."""

    def __init__(self, root):
        super().__init__(root)
        self.prefix, self.programs = root / "venv", root / "venv/bin"
        venv.create(self.prefix, symlinks=True)
        self.python = self.prefix / "bin/python"
        # A folder named in a .pth file has its own .pth files ignored, the editable install's too.
        borrowed = [path for path in sys.path if path.endswith("-packages")]
        packages = sysconfig.get_path("purelib", vars={"base": self.prefix})
        Path(packages, "borrowed.pth").write_text("\n".join(borrowed))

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

    def colcon(self):
        self.run(self.python, "-m", "colcon", "build", "--base-paths", "src")
        self.prefix = self.root / "install/binloc_ros"
        self.programs = self.prefix / "lib/binloc_ros"
        self.shell = ["bash", "-c", '. install/local_setup.bash && exec "$@"', "sourced"]


WAYS = {
    "wheel": lambda install: install.pip(install.built("--wheel")),
    "sdist": lambda install: install.pip(install.built("--sdist")),
    "git": lambda install: install.pip(install.git_url()),
    "colcon": lambda install: install.colcon(),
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
    install.check_that_all_arrived(install.python, install.prefix)
    assert "track" in install.run(install.programs / "binloc", "--help")
    assert os.access(install.programs / "robot_node", os.X_OK)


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
