"""Run a call in a process of its own, which can be stopped at once and keeps its warnings to itself."""

import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor

from utility_core.errors import InputError
from utility_core.progress import Cancelled

Result = TypeVar("Result")

_IDLE_SECONDS = 120
_POLL_SECONDS = 0.1
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Each has one worker, so that stopping one visitor's fit leaves the others' alone.
_idle: deque[ProcessPoolExecutor] = deque()


def _prepare_worker(parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":  # elsewhere a launcher may stand between the two
        threading.Thread(target=end_with_parent, daemon=True).start()
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def call_in_process(stopped: Callable[[], bool], function: Callable[..., Result], *arguments: Any) -> Result:
    try:
        executor = _idle.pop()
    except IndexError:
        executor = ProcessPoolExecutor(
            1, timeout=_IDLE_SECONDS, initializer=_prepare_worker, initargs=(os.getpid(),), env=_ONE_THREAD
        )
    try:
        future = executor.submit(function, *arguments)
        while not wait([future], _POLL_SECONDS).done:
            if stopped():
                executor.shutdown(kill_workers=True)
                raise Cancelled
        if not isinstance(future.exception(), BrokenProcessPool):
            _idle.append(executor)
        return future.result()
    except BrokenProcessPool as error:
        raise InputError(
            "A model's process ended early, most likely for want of memory. Use fewer cores or a smaller "
            "model.",
            "jobs",
        ) from error
