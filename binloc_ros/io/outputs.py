"""A command replaces only what binloc made, and never what it reads.

A model or a picture says in itself that it is ours. Audio and tables cannot, so a folder of them
holds a hidden list with each file's checksum and the job that made it.
"""

import hashlib
import json
import os
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.atomic import drafts_for

SIGNATURE = "Drawn by binloc_ros"
"""A picture's Creator."""
LIST_NAME = ".binloc.json"
_LARGEST_PICTURE = 100_000_000


def check_output(
    path: str | Path, kind: Literal["model", "picture"], inputs: Collection[str | Path] = ()
) -> None:
    """Refuse a `path` that holds one of `inputs`, or anything but a `kind` that binloc made."""
    path = Path(path)
    _check_not_read(path, inputs)
    with drafts_for(path.parent, path):  # Fail before the work if nothing can be written there.
        is_ours = _is_model if kind == "model" else _is_picture
        if path.exists() and not (path.is_file() and (not path.stat().st_size or is_ours(path))):
            raise _refusal(path, f"it is not a {kind} that binloc made")


def check_folder(folder: Path, job: str, names: Collection[str]) -> None:
    """Refuse now what a later `output_folder` would."""
    with drafts_for(folder, folder):
        _check_entries(folder, job, names, ())


@contextmanager
def output_folder(
    folder: Path,
    job: str,
    names: Collection[str] = (),
    inputs: Collection[Path] = (),
    *,
    is_whole: bool = False,
) -> Iterator[Path]:
    """An empty folder to write to, whose entries all move to `folder` if all goes well.

    They replace only files that the same `job` made, and that nobody has changed since. Entries
    that are known by `names` beforehand are checked before the work too. If the result `is_whole`,
    the job's other files go, since they would pass for part of it.
    """
    with drafts_for(folder, folder) as drafts:
        _check_entries(folder, job, names, inputs)
        yield drafts
        entries = sorted(drafts.iterdir())
        earlier = _read_list(folder / LIST_NAME).items() if is_whole else ()
        stale = {Path(name).name for name, (maker, _) in earlier if maker == job}
        stale -= {entry.name for entry in entries}
        made = _check_entries(folder, job, [*(entry.name for entry in entries), *stale], inputs)
        made = {name: record for name, record in made.items() if name not in stale}
        made |= {entry.name: [job, _checksum(entry)] for entry in entries if entry.is_file()}
        (drafts / LIST_NAME).write_text(json.dumps(made, indent=1), encoding="ascii")
        folder.mkdir(parents=True, exist_ok=True)
        for entry in [*entries, drafts / LIST_NAME]:
            entry.replace(folder / entry.name)
        for name in stale:
            (folder / name).unlink(missing_ok=True)


def _check_entries(
    folder: Path, job: str, names: Collection[str], inputs: Collection[Path]
) -> dict[str, list[str]]:
    """Refuse names that are not this job's to replace. Returns the folder's list."""
    made = _read_list(folder / LIST_NAME)
    for path in (folder / name for name in names if os.path.lexists(folder / name)):
        _check_not_read(path, inputs)
        if path.is_dir():
            raise _refusal(path, "it exists already, and a bag or a folder is never overwritten")
        if path.name not in made or not path.is_file():
            raise _refusal(path, "binloc has no record of making it")
        maker, checksum = made[path.name]
        if maker != job:
            raise _refusal(path, f"it is the result of {maker}")
        if checksum != _checksum(path):
            raise _refusal(path, "it has changed since binloc made it")
    return made


def _read_list(path: Path) -> dict[str, list[str]]:
    if not path.is_file():
        return {}
    try:
        entries = dict(json.loads(path.read_bytes())).items()
        return {name: [job, checksum] for name, (job, checksum) in entries}
    except (ValueError, TypeError) as error:
        raise _refusal(path, "it is damaged") from error


def _check_not_read(path: Path, inputs: Collection[str | Path]) -> None:
    if path.exists() and any(Path(item).exists() and path.samefile(item) for item in inputs):
        raise BinlocError(f"will not replace {path}: it is an input. Write somewhere else")


def _is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "binloc.npy" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _is_picture(path: Path) -> bool:
    """PNG and SVG name their creator near the start. A PDF names its own after those it embeds."""
    if path.stat().st_size > _LARGEST_PICTURE:
        return False
    return SIGNATURE.encode() in path.read_bytes().rpartition(b"/Creator (")[2][:2048]


def _checksum(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while part := file.read(1 << 20):
            digest.update(part)
    return digest.hexdigest()


def _refusal(path: Path, reason: str) -> BinlocError:
    return BinlocError(f"will not replace {path}: {reason}. Remove it, or write somewhere else")
