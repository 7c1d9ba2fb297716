"""What every reader asks of a path before it opens it."""

from pathlib import Path

from binloc_ros.core.errors import BinlocError


def existing_file(path: str | Path, kind: str, max_bytes: int | None = None) -> Path:
    """`path`, if it is a file with something in it. `kind` names it in messages."""
    path = Path(path)
    try:
        size = path.stat().st_size
    except OSError as error:
        raise BinlocError(f"cannot read the {kind} {path}: {error.strerror}") from error
    except ValueError as error:
        raise BinlocError(
            f"cannot read the {kind} {str(path)!r}: no file can be so named"
        ) from error
    if not path.is_file():
        raise BinlocError(f"the {kind} {path} is not an ordinary file")
    if size == 0:
        raise BinlocError(f"the {kind} {path} is empty")
    if max_bytes is not None and size > max_bytes:
        raise BinlocError(
            f"the {kind} {path} has {size / 1e6:.0f} MB; the limit is {max_bytes / 1e6:.0f} MB"
        )
    return path
