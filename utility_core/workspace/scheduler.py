"""The jobs that bring a state's results up to date."""

import itertools
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from utility_core.errors import Message
from utility_core.prediction.runner import Runner
from utility_core.workspace.inputs import Inputs, is_built_in
from utility_core.workspace.job import Job
from utility_core.workspace.reader import Reader
from utility_core.workspace.request import Context, Request, Run
from utility_core.workspace.requests import request_kinds
from utility_core.workspace.shared import SHARED, is_shared
from utility_core.workspace.state import State

_VERSIONS = itertools.count()


class Scheduler:
    """Tabs and jobs share it, so every change takes the lock and replaces `state` whole."""

    def __init__(self, state: State | None = None, runner: Runner | None = None) -> None:
        self.state = state or State()
        self.version = next(_VERSIONS)
        """Rises with every change, so that another tab can tell that it must redraw."""
        self.reader, self.runner = Reader(), runner or Runner()
        self.jobs: dict[str, Job] = {}
        """Those that are running, by slot."""
        self.failures: dict[str, Message] = {}
        """Why the last job of a slot failed."""
        self.cancelled: set[str] = set()
        self.durations: dict[str, float] = {}
        """The seconds that the last job of a slot ran for."""
        self.waits: dict[str, float] = {}
        """The seconds that it took to show anything."""
        self.first_runs: set[str] = set()
        """The slots whose last job had no earlier result."""
        self._lock = threading.RLock()

    @property
    def inputs(self) -> Inputs:
        return self.state.inputs

    def start(self, kind: type[Request[Any]], secret: str | None = None) -> Job:
        """Compute the current request in a thread. An earlier job for the same slot is stopped."""
        with self._lock:
            state, request = self.state, self.state.request(kind)
            self.cancel(kind, quietly=True)
            results = {slot: state.current(type(run.request)) for slot, run in state.runs.items()}
            current = {slot: result for slot, result in results.items() if result is not None}
            context = Context(state.inputs, self.reader, self.runner, secret=secret, current=current)
            compute = None
            if is_shared(request, state.inputs):
                context, compute = replace(context, runner=SHARED.runner), partial(SHARED.compute, request)
            elif is_built_in(Inputs(table=state.inputs.table)):  # so that the example is not fitted again
                self.runner.cache.take_from(SHARED.runner.cache)
            job = self.jobs[kind.slot] = Job(request, context, self._ended, self._changed, compute)
            self._clear_ending(kind)
        job.start()
        return job

    def running(self) -> dict[str, Job]:
        """The jobs by slot. One that is missing here has its result in the state already."""
        with self._lock:
            return dict(self.jobs)

    def remake(self, kind: type[Request[Any]], secret: str | None) -> None:
        """After a change of secret, which no request holds: the result is outdated, and is made again."""
        with self._lock:
            if run := self.state.runs.get(kind.slot):
                self._set(runs={**self.state.runs, kind.slot: replace(run, outdated=True)})
        self.start(kind, secret)

    def follow(
        self, kind: type[Request[Any]], quick: Callable[[], bool], secret: str | None = None
    ) -> Job | None:
        """After a change of settings: stop the work on earlier ones, and start afresh if that is `quick`."""
        if self.is_working_on(kind):
            return None
        if self.state.status(kind) == "current":
            with self._lock:
                self.cancel(kind, quietly=True)
                self._clear_ending(kind)
            return None
        return self.start(kind, secret) if quick() else None

    def provisional(self, kind: type[Request[Any]]) -> Any:
        """What the job that is computing just what is asked now has to show so far, if anything."""
        job = self.jobs.get(kind.slot)
        return job.provisional if job and self.is_working_on(kind) else None

    def is_working_on(self, kind: type[Request[Any]]) -> bool:
        """Whether a job is computing just what is asked now."""
        job, request = self.jobs.get(kind.slot), self.state.request(kind)
        if job is None or job.cancelled or job.request != request:
            return False
        return request.reads(job.inputs).digest == request.reads(self.inputs).digest

    def cancel(self, kind: type[Request[Any]], *, quietly: bool = False) -> None:
        """Stop a job. Unless `quietly`, what it had finished is kept."""
        with self._lock:
            if job := self.jobs.get(kind.slot):
                job.cancel(keep_finished=not quietly)
                if quietly:
                    del self.jobs[kind.slot]

    def _with_shared_runs(self, state: State) -> State:
        context, runs = Context(state.inputs, self.reader, self.runner), dict(state.runs)
        for slot, kind in request_kinds().items():
            if (result := SHARED.finished(request := state.request(kind), state.inputs)) is not None:
                runs[slot] = Run.of(request, context, result)
        return replace(state, runs=runs)

    def _ended(self, job: Job, run: Run[Any] | None) -> None:
        slot = job.request.slot
        with self._lock:
            if self.jobs.get(slot) is job:
                del self.jobs[slot]
                self.durations[slot] = time.monotonic() - job.started
                self.waits[slot] = (job.first_shown or time.monotonic()) - job.started
                self.first_runs = (self.first_runs - {slot}) | ({slot} - self.state.runs.keys())
                if job.error:
                    self.failures[slot] = job.error
                elif job.cancelled:
                    self.cancelled.add(slot)
                self._set(runs={**self.state.runs, **({slot: run} if run else {})})
                self.state = self.state.pruned()
            self.reader.keep_only(self.inputs)

    def _clear_ending(self, kind: type[Request[Any]]) -> None:
        self.failures.pop(kind.slot, None)
        self.cancelled.discard(kind.slot)
        self._changed()

    def _changed(self) -> None:
        self.version = next(_VERSIONS)

    def _set(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        self._changed()
