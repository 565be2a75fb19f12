"""The one way to compile a kernel with numba."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from numba import boolean, njit
from numba.core import event
from numba.extending import intrinsic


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


class NotOnDisk(Exception):
    pass


class _OnlyLoading(event.Listener):
    def __init__(self) -> None:
        self._thread = threading.current_thread()

    def on_start(self, event: event.Event) -> None:
        if threading.current_thread() is self._thread:
            raise NotOnDisk

    def on_end(self, event: event.Event) -> None:
        pass


def only_loading() -> AbstractContextManager[object]:
    """Within it, a kernel that this thread would have to compile raises `NotOnDisk`."""
    return event.install_listener("numba:compile", _OnlyLoading())


@intrinsic
def lowest_bit(context: Any, word: Any) -> Any:
    """For kernels alone: the place of the lowest bit that is set in `word`, in one instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), generate
