"""The same units of work on a Dask cluster."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from utility_core.errors import InputError
from utility_core.prediction.engines import Fit
from utility_core.prediction.models.base import Predictions
from utility_core.prediction.split import StopFlag
from utility_core.progress import Cancelled

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.02
_ATTEMPTS = 4


@contextmanager
def cluster_workers(
    address: str, run_unit: Callable[..., Predictions], stop: StopFlag
) -> Iterator[tuple[Callable[[Fit, int], Predictions], int]]:
    """A call that fits one fold there and waits for it, and how many such calls to keep under way."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError('A scheduler needs Dask. Install the extra: pip install ".[cluster]".') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}'. Start one with `dask scheduler` and give its "
            "address, such as tcp://127.0.0.1:8786.",
            "scheduler",
        ) from error
    sent: dict[str, Any] = {}

    def attempt(task: Fit, fold: int) -> Predictions:
        if (data := sent.get(task.dataset.digest)) is None:
            data = sent[task.dataset.digest] = client.scatter(
                task.dataset, hash=False, timeout=_CONNECT_SECONDS
            )
        future = client.submit(run_unit, data, task.learner, fold, pure=False)
        while not future.done():
            if stop[0]:
                raise Cancelled
            time.sleep(_POLL_SECONDS)
        return future.result()

    def fit(task: Fit, fold: int) -> Predictions:
        # Dask reruns a lost worker's tasks, but cannot make again the data that only that worker held.
        for _ in range(_ATTEMPTS - 1):
            try:
                return attempt(task, fold)
            except (CancelledError, OSError):
                sent.pop(task.dataset.digest, None)
        return attempt(task, fold)

    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The scheduler has no worker. Start one: dask worker {address}") from error
        try:
            yield fit, 2 * sum(client.nthreads().values())
        except (KilledWorker, CancelledError, OSError, ImportError) as error:
            raise InputError(
                f"The cluster at '{address}' failed: {error}. Check that every worker has this version of "
                "Utility Lens and memory enough."
            ) from error
        finally:
            stop[0] = True
