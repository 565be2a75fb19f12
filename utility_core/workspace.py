"""Private. All that one visitor has loaded, set and computed: what a saved study holds."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from utility_core.classification.config import ClassificationConfig
from utility_core.classification.evaluation import Plan
from utility_core.classification.results import Evaluation
from utility_core.classification.runner import Runner
from utility_core.errors import InputError
from utility_core.progress import Progress, silent
from utility_core.tables.original import Original, Roles
from utility_core.tables.read import free_name
from utility_core.tables.release import Release
from utility_core.tables.suggest import suggest_roles
from utility_core.tables.table import Table


@dataclass
class Workspace:
    table: Table | None = None
    """The original. Change it with `set_original`."""
    release_tables: list[Table] = field(default_factory=list)
    roles: Roles = field(default_factory=Roles)
    roles_chosen: bool = False
    """Whether the user has set the roles. Until then they follow the suggestions."""
    config: ClassificationConfig = field(default_factory=ClassificationConfig)
    evaluation: Evaluation | None = None
    example: bool = False
    """Whether the original is the built-in one, which has hierarchies of its own."""
    pages: dict[str, Any] = field(default_factory=dict)
    """Each page's own settings and results under its name, in JSON's types only."""
    files: dict[str, bytes] = field(default_factory=dict)
    """Bulky content that `pages` refers to by name. Never pickles."""

    runner: Runner = field(default_factory=Runner)
    unfinished: Plan | None = None
    """An evaluation that was started and cancelled."""
    _original: tuple[Table, Roles, Original] | None = None
    _releases: dict[Table, Release] = field(default_factory=dict)

    def set_original(self, table: Table) -> None:
        """Releases stay, as they may have been loaded first, unless they were made from the old original."""
        same_columns = self.table is not None and self.table.columns == table.columns
        if self.table is None or self.table.digest != table.digest:
            self.release_tables = [held for held in self.release_tables if not held.made_from]
            self.example = False
        self.table, self.evaluation, self.unfinished = table, None, None
        self.roles_chosen &= same_columns
        self._suggest()

    def add_release(self, table: Table) -> str:
        """Add a release, unless it is there already. Returns the name that it has here."""
        for held in self.release_tables:
            if held.digest == table.digest and held.name.startswith(table.name):
                return held.name
        name = free_name(table.name, [held.name for held in self.release_tables])
        self.release_tables.append(replace(table, name=name))
        self._suggest()
        return name

    def remove_release(self, name: str) -> None:
        self.release_tables = [table for table in self.release_tables if table.name != name]

    def set_roles(self, **changes: Any) -> None:
        changed = replace(self.roles, **changes)
        self.roles_chosen |= changed != self.roles
        self.roles = changed

    def use_config(self, config: ClassificationConfig) -> None:
        """Take a configuration file's settings, and the roles that it names."""
        if self.table is not None:
            roles: dict[str, Any] = {"target": self.table.resolve(config.target)} if config.target else {}
            if config.feature_cols:
                roles["quasi_identifiers"] = tuple(map(self.table.resolve, config.feature_cols))
            self.set_roles(**roles)
        self.config = config.replace(target=None, feature_cols=None)

    def set_tolerance(self, tolerance: float) -> None:
        """Verdicts follow at once, as they need no fitting."""
        if tolerance != self.config.tolerance:
            self.config = self.config.replace(tolerance=tolerance)
        if self.evaluation and tolerance != self.evaluation.config.tolerance:
            self.evaluation = replace(
                self.evaluation,
                config=self.evaluation.config.replace(tolerance=tolerance),
                releases=tuple(replace(own, _tolerance=tolerance) for own in self.evaluation.releases),
            )

    def _suggest(self) -> None:
        if (
            self.table is not None
            and not self.roles_chosen
            and not any(t.made_from for t in self.release_tables)
        ):
            self.roles = suggest_roles(self.table, self.release_tables)

    def original(self) -> Original:
        """The original with its roles. Raises InputError if there is none or the roles do not fit."""
        if self.table is None:
            raise InputError("No original table is loaded. Load one on the Data page.")
        if self._original is None or self._original[:2] != (self.table, self.roles):
            self._original, self._releases = (self.table, self.roles, Original(self.table, self.roles)), {}
        return self._original[2]

    def release(self, table: Table) -> Release:
        """A loaded release, read and paired once for the current roles."""
        original = self.original()
        self._releases = {held: own for held, own in self._releases.items() if held in self.release_tables}
        if table not in self._releases:
            self._releases[table] = Release(table, original)
        return self._releases[table]

    def releases(self) -> list[Release]:
        return [self.release(table) for table in self.release_tables]

    def evaluate(self, progress: Progress = silent) -> Evaluation:
        """Evaluate every loaded release. If `progress` cancels it, `keep_finished` salvages what it can."""
        self.unfinished = Plan(self.original(), self.releases(), self.config, progress)
        try:
            self.evaluation = self.unfinished.run(self.runner, progress)
        except InputError:
            self.unfinished = None
            raise
        self.unfinished = None
        return self.evaluation

    def keep_finished(self) -> list[str]:
        """After a cancelled run, make its finished models the evaluation. Returns their names."""
        plan, self.unfinished = self.unfinished, None
        finished = plan.finished(self.runner.cache) if plan else []
        if plan and finished:
            self.evaluation = plan.run(self.runner, models=finished)
        return finished

    @property
    def stale(self) -> bool:
        """Whether the evaluation is of other data or settings than the current ones."""
        if self.evaluation is None:
            return False
        config = self.config
        if config.random_state is None:
            config = config.replace(random_state=self.evaluation.config.random_state)
        return evaluation_digest(self.evaluation) != _digest(
            self.table, self.roles, self.release_tables, config
        )


def evaluation_digest(evaluation: Evaluation) -> str:
    """Identifies the data and settings behind an evaluation."""
    original, tables = evaluation._conditions.original, [r._release.source for r in evaluation.releases]
    return _digest(original.table, original.roles, tables, evaluation.config)


def _digest(
    table: Table | None, roles: Roles, releases: Sequence[Table], config: ClassificationConfig
) -> str:
    written = config._written_out()
    settings = [written[key] for key in ("n_folds", "shuffle", "random_state", "engine")]
    settings += [{name: own for name, own in written["classifiers"].items() if own["enabled"]}]
    tables = [(own.name, own.digest, asdict(own.options)) for own in (table, *releases) if own]
    used = [roles.target, roles.quasi_identifiers, roles.id_column, dict(roles.kinds)]
    return hashlib.sha256(json.dumps([settings, tables, used], sort_keys=True).encode()).hexdigest()
