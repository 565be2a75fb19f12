"""Work on the built-in examples, done once for all visitors. Nothing of a user's own comes here."""

import hashlib
import threading
from dataclasses import dataclass, fields, replace
from typing import Any

from utility_core.errors import InputError
from utility_core.prediction.runner import Runner
from utility_core.workspace.inputs import Inputs, is_built_in
from utility_core.workspace.job import Job
from utility_core.workspace.reader import Reader
from utility_core.workspace.request import Context, Request, Run

_MOST_RESULTS = 32
_REPORT_SECONDS = 0.25


@dataclass
class _Running:
    job: Job
    waiting: int = 0
    run: Run[Any] | None = None
    ended: bool = False


class SharedWork:
    """A result is computed by a job of its own, which runs for as long as any visitor waits for it."""

    def __init__(self) -> None:
        self.runner = Runner()
        self.results: dict[str, Any] = {}
        """The one that was asked for longest ago comes first, and goes first."""
        self._running: dict[str, _Running] = {}
        self._changed = threading.Condition()

    def finished(self, request: Request[Any], inputs: Inputs) -> Any:
        """The result, if it may be shared and is there."""
        if not is_shared(request, inputs):
            return None
        with self._changed:
            if (key := _key(request, inputs)) in self.results:
                self.results[key] = self.results.pop(key)
            return self.results.get(key)

    def compute(self, request: Request[Any], context: Context) -> Any:
        """As `request.compute`, with the same progress and provisional results for all who ask."""
        key, shown = _key(request, context.inputs), None
        with self._changed:
            if (result := self.finished(request, context.inputs)) is not None:
                return result
            running = self._running.get(key) or self._start(key, request, context.inputs)
            running.waiting += 1
        job = running.job
        try:
            while not running.ended:
                context.progress(job.share, job.doing)
                if job.provisional is not shown and context.show:
                    context.show(shown := job.provisional)
                with self._changed:
                    if not running.ended and (job.provisional is shown or not context.show):
                        self._changed.wait(_REPORT_SECONDS)
        finally:
            with self._changed:
                running.waiting -= 1
                if not running.waiting:
                    del self._running[key]
                    job.cancel(keep_finished=False)
        if running.run is None:
            assert job.error is not None
            raise InputError(job.error)
        return running.run.result

    def _start(self, key: str, request: Request[Any], inputs: Inputs) -> _Running:
        def wake() -> None:
            with self._changed:
                self._changed.notify_all()

        def end(job: Job, run: Run[Any] | None) -> None:
            with self._changed:
                running.run, running.ended = run, True
                if run:
                    self.results[key] = run.result
                    for oldest in list(self.results)[:-_MOST_RESULTS]:
                        del self.results[oldest]
                self._changed.notify_all()

        context = Context(replace(inputs, baskets=None), Reader(), self.runner)
        running = self._running[key] = _Running(Job(request, context, end, wake))
        running.job.start()
        return running


def is_shared(request: Request[Any], inputs: Inputs) -> bool:
    if not (request.repeatable and is_built_in(inputs)):
        return False
    config = request.reads(inputs).config
    return config is None or config.random_state is not None  # an empty seed asks for a draw of one's own


def _key(request: Request[Any], inputs: Inputs) -> str:
    """With all of the configuration, as a result repeats even the settings that did not shape it."""
    read = request.reads(inputs)
    asked = [getattr(request, one.name) for one in fields(request) if one.compare]
    parts = request.slot, asked, read.digest, read.config and read.config.to_json()
    return hashlib.sha256(repr(parts).encode()).hexdigest()


SHARED = SharedWork()
