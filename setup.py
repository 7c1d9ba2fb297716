"""One description for pip and colcon. The version and summary come from package.xml."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "binloc_ros"
MANIFEST = ElementTree.parse("package.xml")
# `colcon build --symlink-install` runs this without models/, and the checkout's then serves.
MODELS = {f"{NAME}.models": "models"} if Path("models").is_dir() else {}
NODES = [
    "robot",
    "hearing",
    "simulation",
    "calibration",
    "capture",
    "localiser",
    "tracker",
    "head_controller",
    "simulated_head",
    "sweep",
]
EXECUTABLES = {
    "binloc": "cli.main:main",
    **{f"{node}_node": f"ros.main:{node}" for node in NODES},
    "gazebo_node": "ros.gazebo_main:gazebo",
    "gazebo_bridge_node": "ros.gazebo_main:bridge",
}
# colcon would write executables for the system's Python, whose libraries are too old. Where
# tools/install has made an environment, colcon installs that one's executables instead.
ROBOT_BIN = Path(".venv-robot/bin")
UNDER_COLCON = "COLCON" in os.environ
ON_ROBOT = UNDER_COLCON and (ROBOT_BIN / "binloc-python").exists()


def files_under(folder: str) -> list[Path]:
    """At any depth. The setuptools of Ubuntu 22.04 has no `**`."""
    return sorted(path for path in Path(folder).rglob("*") if path.is_file())


def shared(folder: str) -> list[tuple[str, list[str]]]:
    """Every file under `folder`, bound for the same place in the package's share directory."""
    return [(f"share/{NAME}/{path.parent}", [str(path)]) for path in files_under(folder)]


def robot_executables() -> list[tuple[str, list[str]]]:
    """Bound for where `ros2 run` looks, and for the one folder that colcon puts on PATH."""
    places = {f"lib/{NAME}": EXECUTABLES, "bin": ["binloc", "binloc-python"]}
    made = sorted(ROBOT_BIN.iterdir())  # One that an upgrade adds waits for tools/install.
    return [(to, [str(x) for x in made if x.name in names]) for to, names in places.items()]


building = UNDER_COLCON and "--help" not in sys.argv and {"install", "develop"} & set(sys.argv)
if building and not ON_ROBOT and not all(map(find_spec, ["numba", "sounddevice"])):
    script = Path(__file__).resolve().parent / "tools/install"
    print(f"{NAME} lacks its libraries: run {script} from the workspace", file=sys.stderr)

setup(
    name=NAME,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=[*find_packages(include=[f"{NAME}*"]), *MODELS],
    package_dir=MODELS,
    package_data={
        f"{NAME}.models": ["*.npz", "*.md"],
        f"{NAME}.sim": [
            str(path.relative_to(f"{NAME}/sim")) for path in files_under(f"{NAME}/sim/data")
        ],
        f"{NAME}.web": ["page/*"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *shared("launch"),
        *shared("config"),
        *(robot_executables() if ON_ROBOT else []),
    ],
    zip_safe=False,
    # `make test-ubuntu` runs on exactly these lower bounds.
    install_requires=[
        "aiohttp>=3.9.1",
        "backports.zstd>=1.0; python_version < '3.14'",
        "h5py>=3.10",
        "joblib>=1.3.2",
        "matplotlib>=3.8",
        "numba>=0.60,<0.69",  # core/kernels.py uses its private parts.
        "numpy>=1.26",
        "PyYAML>=6.0.1",
        "rich>=13.7",
        "rosbags>=0.11",
        "scikit-learn>=1.4",
        "scipy>=1.11.4",
        "sounddevice>=0.4.6",
        "soundfile>=0.13",
    ],
    extras_require={
        "robot": [
            "numpy<2; python_version < '3.13'",  # Up to Kilted, messages are compiled against it.
            "typing-extensions>=4.10",  # For Kilted's rclpy.
        ],
        "train": ["torch>=2.13"],
        "test": [
            "coverage>=7.6.1",  # numba fails to import beside an older one.
            "hypothesis>=6.100",
            "pytest>=8.2",
            "pytest-timeout>=2.3.1",
            "pytest-xdist>=3.6.1",
        ],
        "dev": [
            "build",
            "colcon-bash",
            "colcon-package-selection",
            "colcon-recursive-crawl",
            "colcon-ros",
            "import-linter",
            "mypy==2.5.*",
            "playwright",
            "pyannote.metrics",  # Not in test, which a robot installs beside numpy 1.
            "pyroomacoustics",
            "ruff==0.17.*",
            "setuptools<80",  # colcon calls `setup.py develop`.
            "types-PyYAML",
        ],
    },
    entry_points={
        "console_scripts": [
            f"{name} = {NAME}.{function}" for name, function in EXECUTABLES.items() if not ON_ROBOT
        ]
    },
)
