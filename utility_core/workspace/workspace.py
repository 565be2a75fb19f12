"""One visitor's state, the ways to change it, and the jobs that work on it."""

import itertools
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from utility_core.errors import InputError, Message
from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.tables.hierarchy import Hierarchy
from utility_core.tables.original import Original
from utility_core.tables.read import free_name
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles
from utility_core.tables.suggest import suggest_roles
from utility_core.tables.table import Table
from utility_core.workspace.inputs import BasketSource, Inputs, table_key
from utility_core.workspace.job import Job
from utility_core.workspace.reader import Reader
from utility_core.workspace.request import Context, Request, Run
from utility_core.workspace.state import State, still_loaded

T = TypeVar("T")
_VERSIONS = itertools.count()
UNDONE = "The last change of tables was undone."


class Workspace:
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
        self.undoable: tuple[str, State] | None = None
        """What the last replacement or removal was, and the state before it."""
        self.undo_offered = False
        self.notices: list[str] = []
        """What has just happened, for the top of every page."""
        self.scratch: dict[str, Any] = {}
        """What pages hold but no study does, such as an upload that failed. It goes with any table."""
        self._lock = threading.RLock()

    @property
    def inputs(self) -> Inputs:
        return self.state.inputs

    @property
    def config(self) -> ClassificationConfig:
        assert self.inputs.config is not None
        return self.inputs.config

    def original(self) -> Original:
        """The original with its roles. Raises InputError if there is none or the roles do not fit."""
        return self.reader.original(self.inputs)

    def release(self, table: Table) -> Release:
        return self.reader.release(self.inputs, table)

    def memo(self, name: str, version: object, make: Callable[[], T]) -> T:
        """`make()`, made again only when `version` changes."""
        held = self.scratch.get(f"memo {name}")
        if held is None or held[0] != version:
            self.scratch[f"memo {name}"] = held = version, make()
        return held[1]

    # Settings

    def ask(self, kind: type[Request[Any]], **changes: Any) -> None:
        """Change fields of a request. Raises InputError, and changes nothing, if it refuses them."""
        with self._lock:
            request = replace(self.state.request(kind), **changes)
            self.failures.pop(kind.slot, None)
            self._set(requests={**self.state.requests, kind.slot: request})

    def remember(self, name: str, value: Any) -> None:
        with self._lock:
            self._set(memory={**self.state.memory, name: value})

    def set_roles(self, **changes: Any) -> None:
        with self._lock:
            self._set(
                inputs=replace(self.inputs, roles=replace(self.inputs.roles, **changes)), roles_chosen=True
            )

    def set_hierarchy(self, column: str, hierarchy: Hierarchy | None) -> None:
        with self._lock:
            others = {name: own for name, own in self.inputs.hierarchies.items() if name != column}
            self._set_inputs(hierarchies=others | ({column: hierarchy} if hierarchy else {}))

    def set_config(self, config: ClassificationConfig) -> None:
        """Take the settings, and any roles that a configuration file names, with or without a table."""
        with self._lock:
            if named := config._role_arguments():
                whole = config.roles is not None
                roles = Roles.from_arguments(named if whole else self.inputs.roles.arguments() | named)
                roles = roles.resolved(self.inputs.table) if self.inputs.table else roles
                self._set(inputs=replace(self.inputs, roles=roles), roles_chosen=True)
            self._set_inputs(config=config._with_roles(None))

    # Tables

    def set_original(
        self, table: Table, roles: Roles | None = None, hierarchies: Mapping[str, Hierarchy] | None = None
    ) -> None:
        """Releases stay, as they may have been loaded first, unless they were made from the old original."""
        with self._lock:
            old, inputs = self.inputs.table, self.inputs
            if old and table_key(old) == table_key(table) and roles is None:
                self._set_inputs(table=table)
                return
            same = old is not None and old.digest == table.digest
            releases = tuple(own for own in inputs.releases if same or not own.made_from)
            chosen = roles is not None or ((self.state.roles_chosen or same) and _fit(inputs.roles, table))
            roles = roles or (
                inputs.roles.resolved(table) if chosen else suggest_roles(table, list(releases))
            )
            baskets = inputs.baskets if same or not (inputs.baskets and inputs.baskets.made_from) else None
            inputs = replace(inputs, table=table, roles=roles, releases=releases, baskets=baskets)
            if not same:
                inputs = replace(inputs, holdout=inputs.holdout if old is None else None, hierarchies={})
            with self._replacing(old and f"'{old.name}' was {'read again' if same else 'replaced'}."):
                self._set(
                    inputs=replace(inputs, hierarchies=hierarchies or inputs.hierarchies),
                    roles_chosen=chosen,
                    credit=self.state.credit if same else None,
                )

    def add_release(self, table: Table) -> str:
        """Add a release, unless it is there already. Returns the name that it has here."""
        with self._lock:
            for held in self.inputs.releases:
                if held.name.startswith(table.name) and table_key(
                    replace(table, name=held.name)
                ) == table_key(held):
                    return held.name
            name = free_name(table.name, [held.name for held in self.inputs.releases])
            self._set_inputs(releases=(*self.inputs.releases, replace(table, name=name)))
            return name

    def replace_release(self, name: str, table: Table | None) -> None:
        """Put another reading of a release in its place, or with None remove it."""
        with self._lock:
            new = [replace(table, name=name)] if table else []
            held = self.inputs.releases
            releases = tuple(own for old in held for own in (new if old.name == name else [old]))
            changed = list(map(table_key, releases)) != list(map(table_key, held))
            with self._replacing(changed and f"'{name}' was {'read again' if table else 'removed'}."):
                self._set_inputs(releases=releases)

    def set_holdout(self, table: Table | None) -> None:
        with self._lock:
            old = self.inputs.holdout
            changed = old and (table is None or table_key(old) != table_key(table))
            with self._replacing(
                old and changed and f"'{old.name}' was {'replaced' if table else 'removed'}."
            ):
                self._set_inputs(holdout=table)

    def set_baskets(self, source: BasketSource | None, *requests: Request[Any]) -> None:
        """`requests` take the place of those that named the old baskets' items."""
        with self._lock:
            old = self.inputs.baskets
            if old != source:
                with self._replacing(
                    old and f"The baskets '{old.name}' were {'replaced' if source else 'removed'}."
                ):
                    asked = {**self.state.requests, **{request.slot: request for request in requests}}
                    self._set(inputs=replace(self.inputs, baskets=source), requests=asked)

    def replace_all(self, state: State, what: str, reader: Reader | None = None) -> None:
        """Take a study's or the example's state. `what` says so, for the undo."""
        with self._lock, self._replacing(not self.state.is_empty and what):
            self.reader = reader or self.reader
            self._set(**vars(state))

    def undo(self) -> None:
        """Bring back the state before the last replacement. Work done since can be had back the same way."""
        with self._lock:
            if self.undoable:
                before, self.undoable = self.undoable[1], None
                self.replace_all(before, UNDONE)

    def close_notices(self) -> None:
        self.notices, self.undo_offered = [], False
        self._changed()

    def forget(self) -> None:
        """Stop all work, and let go of all data, with no undo."""
        with self._lock:
            for job in self.jobs.values():
                job.cancel(keep_finished=False)
            self.jobs, self.runner = {}, Runner()
            with self._replacing(None):
                self._set(**vars(State()))
            self.undoable = None

    # Work

    def start(self, kind: type[Request[Any]], secret: str | None = None) -> Job:
        """Compute the current request in a thread. An earlier job for the same slot is stopped."""
        with self._lock:
            state, request = self.state, self.state.request(kind)
            self.cancel(kind, quietly=True)
            results = {slot: state.current(type(run.request)) for slot, run in state.runs.items()}
            current = {slot: result for slot, result in results.items() if result is not None}
            context = Context(state.inputs, self.reader, self.runner, secret=secret, current=current)
            job = self.jobs[kind.slot] = Job(request, context, self._ended, self._changed)
            self._clear_ending(kind)
        job.start()
        return job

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

    def _ended(self, job: Job, run: Run[Any] | None) -> None:
        slot = job.request.slot
        with self._lock:
            if self.jobs.get(slot) is job:
                del self.jobs[slot]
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

    def _set_inputs(self, **changes: Any) -> None:
        self._set(inputs=replace(self.inputs, **changes))

    @contextmanager
    def _replacing(self, what: object) -> Iterator[None]:
        """Around a change of tables. If `what` is a sentence, the change can be undone."""
        before = self.state
        yield
        self.state = self.state.pruned()
        self.reader.keep_only(self.inputs)
        if what and isinstance(what, str):
            self.undoable, self.undo_offered = (what, before), True
        if what is None or what:
            self.scratch, self.failures, self.cancelled, self.notices = {}, {}, set(), []
        for job in list(self.jobs.values()):
            if not still_loaded(job.request.reads(job.inputs), self.inputs):
                self.cancel(type(job.request), quietly=True)


def _fit(roles: Roles, table: Table) -> bool:
    try:
        roles.resolved(table)
    except InputError:
        return False
    return True
