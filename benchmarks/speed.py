"""Time the Python API and the commands, and print the tables of docs/performance.md.

    python benchmarks/speed.py [api] [speech] [no-avx] [start-up] [commands] [long] [train]

With no names it runs them all. Everything is measured in child processes, and this one imports
nothing large, since a child's peak memory starts from its parent's.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

HERE = Path(__file__).parent
BINLOC = [sys.executable, "-m", "binloc_ros"]
AS_A_USER = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
WITHOUT_AVX = {
    "NUMBA_CPU_NAME": "nehalem",
    "NUMBA_CPU_FEATURES": "",
    "OPENBLAS_CORETYPE": "Nehalem",
}

Row = tuple[str, float, str, float | None]
"""What was measured, its value, its unit and its target."""


class Cost(NamedTuple):
    """What a command took by the clock, and its peak memory."""

    seconds: float
    peak_mb: float

    def row(self, label: str, target: float | None) -> Row:
        return label, self.seconds, f"s, {self.peak_mb:.0f} MB", target


def run(*words: object, **variables: str) -> Cost:
    """Run `binloc` with these arguments and environment variables."""
    began = time.perf_counter()
    command = [*BINLOC, *map(str, words)]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=AS_A_USER | variables, **streams) as child:
        messages = child.stderr.read()
        _, status, use = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{messages}failed: {' '.join(command)}")
    return Cost(time.perf_counter() - began, use.ru_maxrss / 1024)


def typical(*words: object) -> Cost:
    """The median of five runs, after one that fills the caches."""
    return sorted([run(*words) for _ in range(6)][1:])[2]


def script(name: str, *words: object, **variables: str) -> list[Row]:
    command = [sys.executable, str(HERE / name), *map(str, words)]
    lines = subprocess.check_output(command, env=AS_A_USER | variables).splitlines()
    return [json.loads(line) for line in lines]


def api(folder: Path) -> list[Row]:
    """Python API"""
    return script("speed_api.py", "everything")


def speech(folder: Path) -> Iterator[Row]:
    """Each talker's speech"""
    yield from script("speed_api.py", "speech")
    script("speed_inputs.py", folder, 3, "two")
    short = typical("separate", folder / "3.wav", "--out", folder / "short")
    yield short.row("`binloc separate` on a 3 s file", None)
    hour = run("separate", folder / "two.wav", "--out", folder / "hour")
    yield hour.row("`binloc separate` on an hour of two talkers", 60)


def no_avx(folder: Path) -> list[Row]:
    """Without AVX, as a stand-in for a small ARM board"""
    return script("speed_api.py", "without-avx", **WITHOUT_AVX)


def start_up(folder: Path) -> Iterator[Row]:
    """Starting"""
    script("speed_inputs.py", folder, 3)
    short = folder / "3.wav"
    yield typical("--help").row("`binloc --help`", 0.2)
    yield typical("localise", short).row("`binloc localise` on a 3 s file", 1)
    for command, *options in ("localise", short), ("track", short), ("demo", "--out", folder):
        cold = run(command, *options, NUMBA_CACHE_DIR=str(folder / command))
        yield cold.row(f"The first `binloc {command}`, which compiles", 15)


def commands(folder: Path) -> Iterator[Row]:
    """Every command"""
    script("speed_inputs.py", folder, 3, 360, "sweep")
    scratch = folder / "out"

    def hearing(*words: object) -> Callable[[int], list]:
        return lambda s: [*words, folder / f"{s}.wav", "--head-angles", folder / f"{s}.csv"]

    for label, words in {
        "`localise`": hearing("localise"),
        "`localise --model gmm`": hearing("localise", "--model", "gmm"),
        "`track`": hearing("track"),
        "`track --plot`": hearing("track", "--plot", scratch / "plot.png"),
        "`check`": hearing("check"),
        "`simulate`": lambda s: ["simulate", "demo", "--duration", s, "--out", scratch],
    }.items():
        run(*words(3))
        for seconds, length in (3, "3 s"), (360, "six minutes"):
            yield run(*words(seconds)).row(f"{label}, {length}", None)
    yield run("demo", "--out", scratch).row("`demo`", None)
    sweep = folder / "sweep.bag", "--out", scratch / "calibrated.npz"
    yield run("calibrate", *sweep).row("`calibrate`, a sweep of 60 s", None)
    spacing = "--ear-spacing", 0.12, "--out", scratch / "spaced.npz"
    yield run("train", *spacing).row("`train --ear-spacing`", None)


def long(folder: Path) -> Iterator[Row]:
    """`binloc track --json` on long recordings"""
    script("speed_inputs.py", folder, 3, 360, 3600)
    run("track", folder / "3.bag")
    for kind in ("file", "bag"):
        for seconds, length in ((360, "Six minutes"), (3600, "An hour")):
            stem = folder / str(seconds)
            file = [f"{stem}.wav", "--head-angles", f"{stem}.csv"]
            cost = run("track", "--json", *(file if kind == "file" else [f"{stem}.bag"]))
            yield cost.row(f"{length} as a {kind}", 25 if seconds == 3600 else None)


def train(folder: Path) -> Iterator[Row]:
    """Training"""
    options = ["--ear-spacing", 0.18]  # The work is the same for any head and any speech.
    if data := os.environ.get("BINLOC_DATA"):
        head = Path(data, "train/heads/kemar_tuberlin_3m.sofa")
        options = ["--sofa", head, "--speech", Path(data, "train/speech")]
    cost = run("train", "--model", "gmm", *options, "--out", folder / "model.npz")
    yield cost.row("`binloc train` for the paper's model", 180)


def rounded(value: float) -> str:
    return f"{value:.{0 if value >= 30 else 1 if value >= 2 else 2}f}"


def verdict(value: float, unit: str, target: float | None) -> str:
    if target is None:
        return ""
    is_met = value >= target if unit.startswith("times") else value <= target
    return f"{target:g}" if is_met else f"{target:g}, missed"


def main(names: list[str]) -> None:
    every = api, speech, no_avx, start_up, commands, long, train
    parts = {part.__name__.replace("_", "-"): part for part in every}
    if not parts.keys() >= set(names):
        raise SystemExit(__doc__)
    for name in names or parts:
        print(f"| {parts[name].__doc__} | Measured | Target |\n|---|---|---|", flush=True)
        with TemporaryDirectory() as folder:
            for label, value, unit, target in parts[name](Path(folder)):
                cells = label, f"{rounded(value)} {unit}", verdict(value, unit, target)
                print(f"| {' | '.join(cells)} |", flush=True)
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
