"""Run units of work on this machine's cores or on a Dask cluster, and keep what they give."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TypeVar

import numpy as np
from joblib import cpu_count

from utility_core.errors import InputError
from utility_core.prediction.cache import PredictionCache
from utility_core.prediction.cluster import cluster_workers
from utility_core.prediction.dataset import Dataset
from utility_core.prediction.engines import Fit, Learner, fit_fold
from utility_core.prediction.models.base import Predictions
from utility_core.prediction.pace import Pace, Work
from utility_core.prediction.processes import call_in_process
from utility_core.prediction.scores import ScoredPredictions
from utility_core.prediction.split import StopFlag
from utility_core.prediction.threads import one_blas_thread
from utility_core.progress import Doing, Progress, silent

Result = TypeVar("Result")
Submit = Callable[[Fit, int], Future[Predictions]]

_REPORT_SECONDS = 0.25


def run_unit(dataset: Dataset, learner: Learner, fold: int, stop: StopFlag | None = None) -> Predictions:
    with one_blas_thread:
        return fit_fold(dataset, learner, fold, stop)


def _run_here(stop: StopFlag, task: Fit, fold: int) -> Predictions:
    """The fast engine watches `stop`. scikit-learn cannot, so it runs where it can be ended.

    A user's estimator stays here, as another process may be unable to load what a notebook defined.
    """
    if task.learner.engine != "reference":
        return run_unit(task.dataset, task.learner, fold, stop)
    return call_in_process(lambda: stop[0], fit_fold, task.dataset, task.learner, fold)


def _work(task: Fit) -> Work:
    return task.learner.model, task.key


def while_reporting(call: Callable[[], Result], report: Callable[[], None]) -> Result:
    """Wait for a call that reports no progress. If `report` raises, the call is left to end unseen."""
    report()
    thread = ThreadPoolExecutor(1)
    future = thread.submit(call)
    thread.shutdown(wait=False)
    while not wait([future], _REPORT_SECONDS).done:
        report()
    return future.result()


class Runner:
    def __init__(
        self, *, jobs: int | None = None, scheduler: str | None = None, cache: PredictionCache | None = None
    ) -> None:
        if jobs is not None and jobs < 1 and jobs != -1:
            raise InputError(f"The number of cores cannot be {jobs}. Give 1 or more, or -1 for all.", "jobs")
        self.jobs = cpu_count() if jobs in (None, -1) else min(jobs or 1, cpu_count())
        self.scheduler = scheduler
        self.cache = cache or PredictionCache()
        self.fitted: deque[tuple[str, str]] = deque(maxlen=1000)
        """The model and data of the latest tasks that the cache did not have."""

    def run(self, tasks: Sequence[Fit], progress: Progress = silent) -> list[Predictions]:
        """Each task's predictions for every slot. If `progress` raises, finished tasks stay cached."""
        done = {task.key: hit for task in tasks if (hit := self.cache.get(task.key))}
        waiting: dict[str, Fit] = {}
        for task in tasks:
            if task.key not in done:
                waiting.setdefault(task.key, task)
        if waiting:
            with self._workers() as (submit, most):
                self._fit(list(waiting.values()), submit, most, progress, done)
        return [done[task.key] for task in tasks]

    def scored(self, tasks: Sequence[Fit], progress: Progress = silent) -> Iterator[ScoredPredictions]:
        """Run the tasks now, and score each as it is asked for."""
        return map(Fit.scored, tasks, self.run(tasks, progress))

    def _fit(
        self, tasks: list[Fit], submit: Submit, most: int, progress: Progress, done: dict[str, Predictions]
    ) -> None:
        units = deque((task, fold) for task in tasks for fold in range(len(task.dataset.priors)))
        total, pace = len(units), Pace(Counter(_work(task) for task, _ in units), most)
        running: dict[Future[Predictions], tuple[Fit, int]] = {}
        parts: dict[str, dict[int, Predictions]] = {task.key: {} for task in tasks}
        while units or running:
            while units and len(running) < most:
                task, fold = unit = units.popleft()
                pace.start(_work(task), fold)
                running[submit(*unit)] = unit
            task, fold = next(iter(running.values()))
            doing, count = f"{task.learner.definition.title} on {task.about}", len(task.dataset.priors)
            share = 1 - (len(units) + len(running)) / total
            progress(
                share, Doing(f"{doing}, fold {fold + 1} of {count}" if count > 1 else doing, pace.left())
            )
            for future in wait(running, _REPORT_SECONDS, FIRST_COMPLETED).done:
                task, fold = running.pop(future)
                pace.end(_work(task), fold)
                folds = parts[task.key]
                folds[fold] = future.result()
                if len(folds) == len(task.dataset.priors):
                    values = np.concatenate([folds[f].values for f in sorted(folds)])
                    done[task.key] = Predictions(values, all(f.converged for f in folds.values()))
                    self.cache.put(task.key, done[task.key])
                    self.fitted.append((task.learner.model, task.about))
                    folds.clear()

    @contextmanager
    def _workers(self) -> Iterator[tuple[Submit, int]]:
        """Each run has threads of its own, so that no visitor queues behind another's fold."""
        stop = np.zeros(1, bool)
        with ExitStack() as stack:
            fit: Callable[[Fit, int], Predictions] = partial(_run_here, stop)
            most = self.jobs
            if self.scheduler:
                fit, most = stack.enter_context(cluster_workers(self.scheduler, run_unit, stop))
            threads = ThreadPoolExecutor(most, thread_name_prefix="fit")
            try:
                yield lambda task, fold: threads.submit(fit, task, fold), most
            finally:
                stop[0] = True
                threads.shutdown(wait=False, cancel_futures=True)
