"""A checkpoint is an ordinary model file, whose record says how many steps are done."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.archives import read_archive


def beside(out: Path) -> Path:
    """Where a run keeps its checkpoint until it has written `out`."""
    return out.with_name(f"{out.stem}.checkpoint.npz")


def steps_done(
    path: Path, kind: str, record: Mapping[str, Any], steps: int, *, resume: bool
) -> int | None:
    """How far a run of `steps` has got, if it is to `resume`. Another run's work is never lost."""
    if not resume:
        if path.exists():
            raise BinlocError(f"{path} holds an unfinished run: --resume it, or remove it")
        return None
    if not path.exists():
        raise BinlocError(f"there is nothing to resume: {path} does not exist")
    with read_archive(path, [kind]) as (header, _):
        kept = dict(header["training"])
    if any(kept.get(name) != value for name, value in record.items()):
        raise BinlocError(f"{path} is from a run with other heads or another start")
    done = kept.get("steps")
    if not (isinstance(done, int) and done <= steps):
        raise BinlocError(f"{path} is at step {done}: give at least so many --steps")
    return done
