"""How hot loops are compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit`, cached on disk and free to vectorise. Kernels must not meet NaN or infinity."""
    if function is None:
        return partial(kernel, **options)
    options = {"fastmath": True, "error_model": "numpy", "nogil": True, **options}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return numba.njit(function, **options)
