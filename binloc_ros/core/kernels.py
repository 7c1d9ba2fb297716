"""How hot loops are compiled: kernels, which Python calls, and the subroutines that they call.

Neither may make an array, so callers pass in room to work in. In return no references are counted,
which makes calls, slices and the compiler faster.
"""

import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

Record = Any
"""One element of a structured array, whose fields kernels read as attributes."""

_OPTIONS: dict[str, Any] = {
    "fastmath": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
_CACHE_LINE_BYTES = 64
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (binloc_ros[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit`, cached on disk. Only with `fastmath=False` may it meet NaN or infinity."""
    if function is None:
        return partial(kernel, **options)
    # numba renews a cached kernel only when its own file changes, though it draws on what that
    # imports. With the checksum of them all in its name, it never runs stale code.
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename)):08x}"
    compiled: Any = numba.njit(function, nogil=True, **_OPTIONS | options)
    with suppress(RuntimeError):  # Neither the package's folder nor the user's cache is writable.
        compiled._cache = _Cache(function)
    return compiled


def subroutine(function: Callable[..., Any]) -> Any:
    """Compiled only as part of a kernel. From Python it runs as it is written."""
    return register_jitable(**_OPTIONS)(function)


def typed_like(compiled: Any, *arguments: Any) -> Callable[..., Any]:
    """A kernel, ready for arguments of exactly these types, which it no longer checks.

    For named tuples of many fields, the check takes longer than most kernels do.
    """
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return compiled
    return compiled.compile(tuple(map(numba.typeof, arguments)))


def aligned_zeros(shape: int | tuple[int, ...], dtype: Any = np.float32) -> np.ndarray:
    """As `np.zeros`, but starting on a cache line, from which vectors load up to a third faster."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    spare = np.zeros(size + _CACHE_LINE_BYTES, np.uint8)
    start = -spare.ctypes.data % _CACHE_LINE_BYTES
    return spare[start : start + size].view(dtype).reshape(shape)


class _Cache(FunctionCache):
    """That of `cache=True`, but it loads a kernel without first loading the whole compiler."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


@cache
def _checksum(file: Path) -> int:
    """Of a file, and of all that it imports from this package, directly or not."""
    source = file.read_bytes()
    checksum = zlib.crc32(source)
    for module, names in _IMPORT.findall(source.decode()):
        path = _ROOT.joinpath(*module.split("."))
        for imported in path, *(path / name for name in re.findall(r"\w+", names)):
            if (imported := imported.with_suffix(".py")).is_file():
                checksum = zlib.crc32(_checksum(imported).to_bytes(4, "big"), checksum)
    return checksum
