"""How the room filter is compiled: a few kernels that call subroutines from many files."""

from collections.abc import Callable
from typing import Any

from numba.extending import register_jitable

from binloc_ros.core.kernels import kernel

stage = kernel(fastmath=False)
"""A kernel that calls subroutines, and may test for NaN."""


def subroutine(function: Callable[..., Any]) -> Any:
    """A function that only stages call. It compiles in half the time, but cannot make arrays."""
    return register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function)
