"""Silence a library's warning for one short call. Long fits run in processes of their own."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# The filters belong to the process: two threads that swapped them at once would leave the wrong ones behind.
_lock = threading.RLock()


@contextmanager
def ignoring(message: str = "") -> Iterator[None]:
    """Ignore the warnings that start with this pattern."""
    with _lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", message)
        yield
