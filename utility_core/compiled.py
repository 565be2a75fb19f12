"""The one way to compile a kernel with numba."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit` without the GIL, cached on disk wherever a folder can be written to.

    Use it bare, or with numba's options: `@compiled(error_model="numpy")`.
    """
    if function is None:
        return partial(compiled, **options)
    options = {"nogil": True} | options
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # a read-only install and home: each process compiles for itself
        return njit(**options)(function)
