"""How hot loops are compiled."""

import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit`, cached on disk and free to vectorise. Kernels must not meet NaN or infinity."""
    if function is None:
        return partial(kernel, **options)
    # numba renews a cached kernel only when its own file changes, though it may call kernels from
    # the files beside it. With their checksum in its name, an upgrade never runs stale code.
    function.__qualname__ += _checksum(Path(function.__code__.co_filename).parent)
    options = {"fastmath": True, "error_model": "numpy", "nogil": True, **options}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return numba.njit(function, **options)


@cache
def _checksum(folder: Path) -> str:
    sources = b"".join(map(Path.read_bytes, sorted(folder.glob("*.py"))))
    return f"_{zlib.crc32(sources):08x}"
