"""A checkpoint is an ordinary model file, whose record says how many steps are done."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from binloc_ros.core.errors import BinlocError
from binloc_ros.core.hearing.localiser import TrainedModel
from binloc_ros.io.models import load_model


def beside(out: Path) -> Path:
    """Where a run keeps its checkpoint until it has written `out`."""
    return out.with_name(f"{out.stem}.checkpoint.npz")


def to_resume(
    path: Path, record: Mapping[str, Any], steps: int, *, resume: bool
) -> TrainedModel | None:
    """What a run of `steps` goes on from, if it is to `resume`. Another run's is never lost."""
    if not resume:
        if path.exists():
            raise BinlocError(f"{path} holds an unfinished run: --resume it, or remove it")
        return None
    if not path.exists():
        raise BinlocError(f"there is nothing to resume: {path} does not exist")
    kept = load_model(path)
    if any(kept.training.get(name) != value for name, value in record.items()):
        raise BinlocError(f"{path} is from a run with other heads or another start")
    done = kept.training.get("steps")
    if not (isinstance(done, int) and done <= steps):
        raise BinlocError(f"{path} is at step {done}: give at least so many --steps")
    return kept
