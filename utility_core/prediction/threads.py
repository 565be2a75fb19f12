"""Keeping BLAS to one thread: its others spin, which slows small products many times on a busy machine."""

import sys
import threading
from contextlib import ContextDecorator
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController


@lru_cache(maxsize=1)
def _controller(modules: int) -> ThreadpoolController:
    """Made again after any import, which may have loaded another BLAS."""
    # SciPy has a BLAS of its own. If a fit were the first to load it, it would escape the limit.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()


class _OneBlasThread(ContextDecorator):
    """The limit is the whole process's, so it is lifted only when the last thread has left."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running = 0
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._running:
                self._limit = _controller(len(sys.modules)).limit(limits=1, user_api="blas")
            self._running += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._running -= 1
            if not self._running:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()
