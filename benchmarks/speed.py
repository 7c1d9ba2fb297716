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
from statistics import median
from tempfile import TemporaryDirectory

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


def run(*words: object, **variables: str) -> tuple[float, float]:
    """The seconds and the peak megabytes that a `binloc` command takes."""
    began = time.perf_counter()
    command = [*BINLOC, *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=AS_A_USER | variables) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def typical(*words: object) -> float:
    """The median time of five runs, after one that fills the caches."""
    return median([run(*words)[0] for _ in range(6)][1:])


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
    yield "`binloc --help`", typical("--help"), "s", 0.2
    yield "`binloc localise` on a 3 s file", typical("localise", short), "s", 1
    yield "`binloc track` on a 3 s file", typical("track", short), "s", None
    seconds, _ = run("track", short, NUMBA_CACHE_DIR=str(folder / "cache"))
    yield "The first `binloc track`, which compiles", seconds, "s", 15


def long(folder: Path) -> Iterator[Row]:
    """`binloc track --json` on long recordings"""
    script("speed_inputs.py", folder, 3, 360, 3600)
    run("track", folder / "3.bag")
    for kind in ("file", "bag"):
        for seconds, length in ((360, "Six minutes"), (3600, "An hour")):
            stem = folder / str(seconds)
            file = [f"{stem}.wav", "--head-angles", f"{stem}.csv"]
            spent, megabytes = run(
                "track", "--json", *(file if kind == "file" else [f"{stem}.bag"])
            )
            yield f"{length} as a {kind}", spent, "s", 25 if seconds == 3600 else None
            yield f"{length} as a {kind}, peak memory", megabytes, "MB", 300


def train(folder: Path) -> Iterator[Row]:
    """Training"""
    if not (data := os.environ.get("BINLOC_DATA")):
        print("Set BINLOC_DATA to a data folder to time `binloc train`.", file=sys.stderr)
        return
    head, speech = Path(data, "train/heads/kemar_tuberlin_3m.sofa"), Path(data, "train/speech")
    options = "--sofa", head, "--speech", speech, "--out", folder / "model.npz"
    yield (
        "`binloc train` for the paper's model",
        run("train", "--model", "gmm", *options)[0],
        "s",
        180,
    )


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
                digits = 0 if value >= 30 else 1 if value >= 2 else 2
                cells = label, f"{value:.{digits}f} {unit}", verdict(value, unit, target)
                print(f"| {' | '.join(cells)} |", flush=True)
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
