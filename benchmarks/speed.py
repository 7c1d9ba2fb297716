"""Time the Python API and the commands, and print the tables of docs/performance.md.

    python benchmarks/speed.py [api] [no-avx] [start-up] [long] [train]

With no names it runs them all. Everything is measured in child processes, and this one imports
nothing large, since a child's peak memory starts from its parent's.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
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
    """What a command took."""

    seconds: float
    cpu_s: float
    peak_mb: float

    def row(self, label: str, target: float | None) -> Row:
        return label, self.seconds, f"s ({rounded(self.cpu_s)} of CPU)", target


def run(*words: object, **variables: str) -> Cost:
    """Run `binloc` with these arguments and environment variables."""
    began = time.perf_counter()
    command = [*BINLOC, *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=AS_A_USER | variables) as child:
        _, status, use = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - began, use.ru_utime + use.ru_stime, use.ru_maxrss / 1024)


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


def no_avx(folder: Path) -> list[Row]:
    """Without AVX, as a stand-in for a small ARM board"""
    return script("speed_api.py", "without-avx", **WITHOUT_AVX)


def start_up(folder: Path) -> Iterator[Row]:
    """Starting"""
    script("speed_inputs.py", folder, 3)
    short = folder / "3.wav"
    yield typical("--help").row("`binloc --help`", 0.2)
    yield typical("localise", short).row("`binloc localise` on a 3 s file", 1)
    cold = run("track", short, NUMBA_CACHE_DIR=str(folder / "cache"))
    yield cold.row("The first `binloc track`, which compiles", 15)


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
            yield f"{length} as a {kind}, peak memory", cost.peak_mb, "MB", 300


def train(folder: Path) -> Iterator[Row]:
    """Training"""
    if not (data := os.environ.get("BINLOC_DATA")):
        print("Set BINLOC_DATA to a data folder to time `binloc train`.", file=sys.stderr)
        return
    head, speech = Path(data, "train/heads/kemar_tuberlin_3m.sofa"), Path(data, "train/speech")
    options = "--sofa", head, "--speech", speech, "--out", folder / "model.npz"
    yield run("train", "--model", "gmm", *options).row("`binloc train` for the paper's model", 180)


def rounded(value: float) -> str:
    return f"{value:.{0 if value >= 30 else 1 if value >= 2 else 2}f}"


def verdict(value: float, unit: str, target: float | None) -> str:
    if target is None:
        return ""
    is_met = value >= target if unit.startswith("times") else value <= target
    return f"{target:g}" if is_met else f"{target:g}, missed"


def main(names: list[str]) -> None:
    parts = {part.__name__.replace("_", "-"): part for part in (api, no_avx, start_up, long, train)}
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
