"""One visitor's state, and the ways to change it and to undo a change."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from utility_core.prediction.config import ClassificationConfig
from utility_core.prediction.runner import Runner
from utility_core.tables.codebook.codebook import Codebook
from utility_core.tables.formats.read import free_name
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.original import Original
from utility_core.tables.reading import Variable
from utility_core.tables.release import Release
from utility_core.tables.roles import Roles
from utility_core.tables.table import Table
from utility_core.workspace.example import example_state
from utility_core.workspace.inputs import BasketSource, table_key
from utility_core.workspace.job import Job
from utility_core.workspace.loading import roles_beside, with_codebook, with_original
from utility_core.workspace.reader import Reader
from utility_core.workspace.request import Request, Run
from utility_core.workspace.requests import request_kinds
from utility_core.workspace.scheduler import Scheduler
from utility_core.workspace.state import State, still_loaded

T = TypeVar("T")
UNDONE = "The last change of tables was undone."


class Workspace(Scheduler):
    def __init__(self, state: State | None = None, runner: Runner | None = None) -> None:
        super().__init__(state, runner)
        self.undoable: tuple[str, State] | None = None
        """What the last replacement or removal was, and the state before it."""
        self._after_undoable = State()
        self.undo_offered = False
        self.notices: list[str] = []
        """What has just happened, for the top of every page."""
        self.scratch: dict[str, Any] = {}
        """What pages hold but no study does, such as an upload that failed. It goes with any table."""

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
            requests = {**self.state.requests, kind.slot: request}
            chosen = changes.get(kind.release_field or "")
            if any(table.name == chosen for table in self.inputs.releases):
                for slot, other in request_kinds().items():
                    if other.release_field and other is not kind:
                        requests[slot] = replace(self.state.request(other), **{other.release_field: chosen})
            self._set(requests=requests)

    def remember(self, name: str, value: Any) -> None:
        with self._lock:
            self._set(memory={**self.state.memory, name: value})

    def set_roles(self, **changes: Any) -> None:
        with self._lock:
            self._take_roles(replace(self.inputs.roles, **changes))

    def _take_roles(self, roles: Roles) -> None:
        """Results for another target answer another question, so they go and are not merely outdated."""
        old, runs = self.inputs.roles.target, self.state.runs
        stay = (None, roles.target) if roles.target != old else None
        kept = {slot: run for slot, run in runs.items() if not stay or run.inputs.roles.target in stay}
        with self._replacing(len(kept) < len(runs) and "The results for the earlier target were removed."):
            self._set(inputs=replace(self.inputs, roles=roles), roles_chosen=True, runs=kept)
        for job in list(self.jobs.values()):
            if stay and job.request.reads(job.inputs).roles.target not in stay:
                self.cancel(type(job.request), quietly=True)

    def set_hierarchy(self, column: str, hierarchy: Hierarchy | None) -> None:
        with self._lock:
            others = {name: held for name, held in self.inputs.hierarchies.items() if name != column}
            self._set_inputs(hierarchies=others | ({column: hierarchy} if hierarchy else {}))

    def set_config(self, config: ClassificationConfig) -> None:
        """Take the settings, and any roles that a configuration file names, with or without a table."""
        with self._lock:
            if named := config.role_arguments():
                whole = config.roles is not None
                roles = Roles.from_arguments(named if whole else self.inputs.roles.arguments() | named)
                roles = roles.resolved(self.inputs.table) if self.inputs.table else roles
                self._take_roles(roles)
            self._set_inputs(config=config.with_roles(None))

    # Tables

    def set_original(
        self, table: Table, roles: Roles | None = None, hierarchies: Mapping[str, Hierarchy] | None = None
    ) -> None:
        """Releases stay, as they may have been loaded first, unless they were made from the old original."""
        with self._lock:
            old, codebook = self.inputs.table, self.inputs.codebook
            if old and table_key(old) == table_key(table) and roles is None:
                self._set_inputs(table=table)
                return
            state = with_original(self.state, table, roles, hierarchies)
            done = "read again" if old and old.digest == table.digest else "replaced"
            lost = None if state.inputs.codebook else codebook
            also = f" '{lost.name}' describes other columns, and was removed." if lost else ""
            with self._replacing(old and f"'{old.name}' was {done}.{also}"):
                self._set(**vars(state))

    def set_codebook(self, codebook: Codebook | None) -> None:
        """Raises InputError, and changes nothing, if the original contradicts it.

        It replaces the types that were chosen for the columns to which it gives one.
        """
        with self._lock:
            old, inputs = self.inputs.codebook, with_codebook(self.inputs, codebook)
            done = "replaced" if codebook else "removed"
            with self._replacing(f"'{old.name}' was {done}." if old and old != inputs.codebook else ""):
                self._set(inputs=inputs)

    def set_missing_codes(self, column: str, codes: Sequence[str]) -> None:
        """All that the user can change: those of the codebook that are to stay, and any others."""
        with self._lock:
            codebook = self.inputs.codebook
            declared = codebook.variable(column) if codebook else Variable()
            kept = tuple(code for code in declared.missing if code in codes)
            if codebook and kept != declared.missing:
                variables = {**codebook.variables, column: replace(declared, missing=kept)}
                self._set_inputs(codebook=replace(codebook, variables=variables))
            missing = {**self.inputs.roles.missing, column: tuple(code for code in codes if code not in kept)}
            self.set_roles(missing={name: codes for name, codes in missing.items() if codes})

    def add_release(self, table: Table) -> str:
        """Add a release, unless it is there already. Returns the name that it has here."""
        with self._lock:
            for held in self.inputs.releases:
                if held.name.startswith(table.name) and table_key(
                    replace(table, name=held.name)
                ) == table_key(held):
                    return held.name
            name = free_name(table.name, [held.name for held in self.inputs.releases])
            releases = (*self.inputs.releases, replace(table, name=name))
            self._set_inputs(releases=releases, roles=roles_beside(self.state, releases))
            return name

    def replace_release(self, name: str, table: Table | None) -> None:
        """Put another reading of a release in its place, or with None remove it."""
        with self._lock:
            new = [replace(table, name=name)] if table else []
            held = self.inputs.releases
            releases = tuple(kept for old in held for kept in (new if old.name == name else [old]))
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

    def load_example(self, name: str) -> None:
        """With the results that other visitors have already waited for."""
        with self._lock:
            if (state := example_state(self.state, name)) is self.state:
                return
            self.replace_all(self._with_shared_runs(state), "The example replaced your tables.")

    def undo(self) -> None:
        """Bring back the state before the last replacement. Work done since can be had back the same way."""
        with self._lock:
            if self.undoable:
                before, self.undoable = self.undoable[1], None
                self.replace_all(before, UNDONE)

    @property
    def undo_warning(self) -> str:
        """What else an undo would take back, if anything has been done since."""
        later = self.state.changes_since(self._after_undoable) if self.undoable else []
        return f"Going back also takes away what came since: {', '.join(later)}." if later else ""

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
            self.undoable, self._after_undoable = None, State()

    def _ended(self, job: Job, run: Run[Any] | None) -> None:
        with self._lock:
            if run and self.jobs.get(job.request.slot) is job:
                self.undo_offered = False  # work has moved on; the Undo at the foot stays
            super()._ended(job, run)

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
            self.undoable, self.undo_offered, self._after_undoable = (what, before), True, self.state
        if what is None or what:
            self.scratch, self.failures, self.cancelled, self.notices = {}, {}, set(), []
        for job in list(self.jobs.values()):
            if not still_loaded(job.request.reads(job.inputs), self.inputs):
                self.cancel(type(job.request), quietly=True)
