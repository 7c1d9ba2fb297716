"""What the tests of installs share."""

import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]
_LIST_PACKAGE = """
import binloc_ros, os
from binloc_ros.io.archives import models_dir
from binloc_ros.io.models import load_model
from binloc_ros.io.scene import load_scene
load_model("default"), load_model("gmm"), load_scene("demo")
print(binloc_ros.__path__[0], models_dir(), sep=os.linesep)
"""


def run(*command, **options):
    """The output of a command that must succeed."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    found = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}


class Workspace:
    """A folder with a copy of the tracked files under src/. `shell` goes before each command."""

    def __init__(self, root):
        self.root, self.source, self.shell = root, root / "src/binloc_ros", []
        for name in run("git", "ls-files", cwd=CHECKOUT).splitlines():
            (self.source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, self.source / name)

    def run(self, *command):
        return run(*self.shell, *command, cwd=self.root)

    def check_that_all_arrived(self, python, prefix):
        """Returns the folder from which `python` imports the package."""
        package, models = map(Path, self.run(python, "-c", _LIST_PACKAGE).splitlines())
        for folder in package, models:
            assert folder.is_relative_to(self.root)
        assert files_in(self.source / "binloc_ros") <= files_in(package)
        for folder in "launch", "config":
            assert files_in(self.source / folder) == files_in(prefix / "share/binloc_ros" / folder)
        assert not (self.source / "binloc_ros/models").exists()
        return package
