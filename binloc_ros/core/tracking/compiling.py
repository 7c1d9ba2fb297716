"""How the room filter is compiled: a few kernels that call subroutines from many files."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.extending import register_jitable

from binloc_ros.core.kernels import kernel

_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def stage(function: Callable[..., Any]) -> Any:
    """A `kernel` that calls subroutines, and may test for NaN.

    numba renews a cached kernel only when its own file changes. The checksum of this folder in its
    name makes that any file here.
    """
    function.__qualname__ += f"_{_SOURCES:08x}"
    return kernel(function, fastmath=False)


def subroutine(function: Callable[..., Any]) -> Any:
    """A function that only stages call. It compiles in half the time, but cannot make arrays."""
    return register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function)
