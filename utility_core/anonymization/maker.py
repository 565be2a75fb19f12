"""What a release knows of how it was made."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from utility_core.anonymization.guarantee import Guarantee
from utility_core.anonymization.method import Method
from utility_core.anonymization.problem import Problem, Search
from utility_core.serialise import FLAT, OPTIONAL
from utility_core.tables.derived import derived_table
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.original import Original
from utility_core.tables.reading import ReleaseKind
from utility_core.tables.roles import COLUMN_ROLES, Roles
from utility_core.tables.table import Table

_MOST_RERUNS = 48
"""Enough for the folds of a few evaluations and the attacks' run."""


@dataclass(frozen=True, eq=False)
class MethodMaker:
    """A method with the roles and hierarchies that it was run under. Every copy of the release shares it."""

    method: Method
    roles: Roles | None = None
    """None stands for those of whoever asks."""
    hierarchies: Mapping[str, Hierarchy] = field(default_factory=dict)
    reruns: dict[str, Table] = field(default_factory=dict)
    """By the digest of the rows that each was made from. With them, fresh noise gives a release one score."""
    declared: bool = field(default=False, kw_only=True)

    @property
    def kind(self) -> ReleaseKind:
        return self.method.kind

    @property
    def keeps_rows(self) -> bool:
        return self.method.keeps_rows

    @property
    def private(self) -> bool:
        return self.method.fresh_noise

    @property
    def k(self) -> int | None:
        return guarantee.k if (guarantee := self.method.guarantee) else None

    def remake(self, original: Original) -> Table:
        """The method alone, with no check before or after. Its draws are fixed: never publish this."""
        if rerun := self.reruns.get(key := original.table.digest):
            return rerun
        if self.roles:
            names = (*COLUMN_ROLES, "task", "all_features", "constraints")
            original = original.with_roles(**{name: getattr(self.roles, name) for name in names})
            original.hierarchies = dict(self.hierarchies)
        table = self._run(original)
        for oldest in list(self.reruns)[:-_MOST_RERUNS]:
            self.reruns.pop(oldest, None)
        return self.reruns.setdefault(key, table)

    def _run(self, original: Original) -> Table:
        method = self.method
        output = method.run(Problem(original, method.guarantee or Guarantee(), np.random.default_rng(0)))
        return derived_table(
            original, output.columns, method.name, MethodMaker(method), variables=output.variables
        )


@dataclass(frozen=True)
class Treatment:
    """What one step of a recipe did to one column."""

    number: int
    """The step's, from 1."""
    step: str
    column: str
    sentence: str
    outcome: str = ""
    """How many rows it changed, if that is known."""

    def __str__(self) -> str:
        return f"{self.sentence} {self.outcome}".rstrip()


@dataclass(frozen=True)
class Making:
    """What a method did, for those who read of the release."""

    method: str
    settings: Mapping[str, Any] = field(default_factory=dict, metadata=OPTIONAL)
    treatments: tuple[Treatment, ...] = field(default=(), metadata=OPTIONAL, kw_only=True)
    recipe_digest: str = field(default="", metadata=OPTIONAL, kw_only=True)
    promise: str = field(default="", metadata=OPTIONAL)
    levels: Mapping[str, int] | None = field(default=None, metadata=OPTIONAL)
    search: Search | None = field(default=None, metadata=OPTIONAL)
    untouched_columns: tuple[str, ...] = field(default=(), metadata=OPTIONAL)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict, metadata=FLAT)
