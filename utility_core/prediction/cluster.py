"""The same units of work on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from utility_core.errors import InputError
from utility_core.prediction.engines import Fit
from utility_core.prediction.models.base import Predictions

_CONNECT_SECONDS = 10


@contextmanager
def cluster_workers(
    address: str, run_unit: Callable[..., Predictions]
) -> Iterator[tuple[Callable[[Fit, int], Future[Predictions]], int]]:
    """How to submit a unit, and how many to keep under way."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError('A scheduler needs Dask. Install the extra: pip install ".[cluster]".') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}'. Start one with `dask scheduler` and give its "
            "address, such as tcp://127.0.0.1:8786."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The scheduler has no worker. Start one: dask worker {address}") from error
        executor = client.get_executor(pure=False)
        sent: dict[str, Any] = {}

        def submit(task: Fit, fold: int) -> Future[Predictions]:
            if task.dataset.digest not in sent:
                sent[task.dataset.digest] = client.scatter(task.dataset, hash=False)
            return executor.submit(run_unit, sent[task.dataset.digest], task.recipe, fold)

        try:
            yield submit, 2 * sum(client.nthreads().values())
        except (KilledWorker, OSError, ImportError) as error:
            raise InputError(
                f"The cluster at '{address}' failed: {error}. Check that every worker has this version of "
                "Utility Lens and memory enough."
            ) from error
