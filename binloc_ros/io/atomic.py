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
    try:
        if target.exists() and not (target.is_file() or target.is_dir()):
            raise BinlocError(f"cannot write {path}: it is not an ordinary file")
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".binloc-", dir=target.parent) as folder:
            draft = Path(folder, Path(path).name)
            yield draft
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BinlocError(f"cannot write {path}: {error.strerror or error}") from error
