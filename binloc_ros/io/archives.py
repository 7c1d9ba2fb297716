"""Model files: versioned `.npz` archives of plain arrays and a JSON header, never pickles."""

import json
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.atomic import atomic_path
from binloc_ros.io.files import existing_file

FORMAT = 2
"""Files in format 1 open too."""
MAX_BYTES = 64_000_000
"""The limit on a model file, both packed and unpacked."""

_HEADER = "binloc"
_KINDS = ("gmm", "network", "separator", "suppressor", "voices")
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
    *(LookupError, ValueError, TypeError),
)


def models_dir() -> Path:
    """The folder of the shipped models: in the installed package, or else in the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "models" if (package / "models").is_dir() else package.parent / "models"


@contextmanager
def read_archive(
    path: Path, kinds: Collection[str]
) -> Iterator[tuple[dict[str, Any], dict[str, np.ndarray]]]:
    """Its header and arrays. Whatever then fails to fit is put down to damage."""
    existing_file(path, "model", MAX_BYTES)
    try:
        yield _read(path, kinds)
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise BinlocError(f"{path} is damaged, or is not a binloc model: {cause}") from error


def write_archive(
    path: str | Path, kind: str, arrays: Mapping[str, np.ndarray], **header: Any
) -> None:
    """Write a file that `read_archive` reads. The `header` must be fit for JSON."""
    text = json.dumps({"format": FORMAT, "kind": kind, **header})
    members: dict = {_HEADER: np.array(text), **arrays}
    with atomic_path(path) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **members)


def _read(path: Path, kinds: Collection[str]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise BinlocError(f"{path} unpacks to more than the limit of {MAX_BYTES / 1e6:.0f} MB")
    with np.load(path, allow_pickle=False) as file:
        arrays = {name: np.asarray(array) for name, array in file.items()}
    header = json.loads(str(arrays.pop(_HEADER)))
    kind = header["kind"]
    if header["format"] not in (1, FORMAT) or kind not in _KINDS:
        raise BinlocError(
            f"{path} holds a {kind} model in format {header['format']}, which this version of "
            "binloc_ros cannot read: upgrade it, or make the model again"
        )
    if kind not in kinds:
        raise BinlocError(f"{path} holds a {kind} model, not a {' or '.join(kinds)} one")
    for name, array in arrays.items():
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise ValueError(f"{name} is not finite")
    return header, arrays
