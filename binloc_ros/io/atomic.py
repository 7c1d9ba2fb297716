"""Outputs appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from binloc_ros.core.errors import BinlocError


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """A path to write a file or folder to, which takes the place of `path` if all goes well.

    It has the same name as `path`. Missing parent folders are made.
    """
    target = Path(os.path.realpath(path))
    with drafts_for(target.parent, path) as drafts:
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise BinlocError(f"cannot write {path}: it is not an ordinary file")
        draft = drafts / Path(path).name
        yield draft
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(target)


@contextmanager
def drafts_for(folder: Path, output: str | Path) -> Iterator[Path]:
    """A scratch folder on the disk where `folder` is or will be. Errors name `output`."""
    try:
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        with TemporaryDirectory(prefix=".binloc-", dir=nearest) as drafts:
            yield Path(drafts)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BinlocError(f"cannot write {output}: {error.strerror or error}") from error
