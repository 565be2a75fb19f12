"""What every method is given, and what it gives back."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from utility_core.anonymization.guarantee import TOLERANCE, Guarantee
from utility_core.disclosure.diversity import Sensitive
from utility_core.errors import InputError
from utility_core.progress import Progress, silent
from utility_core.serialise import FLAT, OPTIONAL
from utility_core.tables.columns.cells import cell_codes
from utility_core.tables.columns.column import Column
from utility_core.tables.constant import Constant, constant_columns, tied_cells
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.original import Original
from utility_core.tables.reading import Variable
from utility_core.tables.table import group_rows

if TYPE_CHECKING:
    from utility_core.prediction.config import ClassificationConfig
    from utility_core.prediction.runner import Runner


class CannotMeet(InputError):
    """Valid parameters that this table cannot meet. The message says what would work."""


@dataclass(frozen=True, eq=False)
class Problem:
    original: Original
    guarantee: Guarantee = field(default_factory=Guarantee)
    random: np.random.Generator = field(default_factory=np.random.default_rng)
    progress: Progress = silent
    config: "ClassificationConfig | None" = None
    """How releases will be evaluated, for a method that fits models to choose among candidates."""
    runner: "Runner | None" = None

    @cached_property
    def columns(self) -> list[Column]:
        return [self.original.column(name) for name in self.original.quasi_identifiers]

    @cached_property
    def shown(self) -> np.ndarray:
        """The rows that have any quasi-identifier. The others read as suppressed, and join no class."""
        return np.logical_or.reduce([cell_codes(column) > 0 for column in self.columns])

    @property
    def people(self) -> np.ndarray | None:
        """Shape (n_rows,). Each row's person, if a key tells them: k and l are then counted in people."""
        return self.original.people if self.original.roles.person else None

    @cached_property
    def constants(self) -> list[Constant]:
        """The quasi-identifiers that must get one label in all rows of a household, and then of a person."""
        return constant_columns(self.original, self.original.quasi_identifiers)

    @cached_property
    def tied(self) -> dict[str, np.ndarray]:
        """For each of those columns, the groups of rows whose cells must stay equal."""
        return tied_cells(self.original, self.constants)

    def stage_size(self, now: Collection[str], later: Collection[str]) -> int:
        """The fewest rows in a group by the columns `now`, if it is to be split by the columns `later`.

        Each column gets an equal part of the halvings that k allows, and none more than it has values for.
        """
        if not later:
            return self.guarantee.k
        rows = self.original.table.rows
        smallest = self.guarantee.k * rows / (int(self.original.people.max()) + 1)
        values = len(group_rows([self.original.column(name).codes for name in later])[1])
        groups = min(values, max(rows / smallest, 1) ** (len(later) / (len(now) + len(later))))
        return int(smallest * groups)

    @cached_property
    def sensitive(self) -> list[Sensitive]:
        """The columns in which l and t must hold; none unless one of those is asked for."""
        original, asked = self.original, self.guarantee.l is not None or self.guarantee.t is not None
        names = original.roles.sensitive if asked else ()
        return [Sensitive.of(original.column(name), original.hierarchies.get(name)) for name in names]

    def kept(self, names: Iterable[str]) -> set[str]:
        """The columns that must not be blanked, as the table spells them."""
        return set(map(self.original.table.resolve, names))

    @property
    def most_suppressed(self) -> int:
        return int(self.guarantee.suppression * self.original.table.rows + TOLERANCE)


@dataclass(frozen=True)
class Shortlisted:
    levels: Mapping[str, int]
    least_loss: bool
    scores: Mapping[str, float] = field(metadata=FLAT)
    """The quick estimate and then the model's, each under its metric's name."""


@dataclass(frozen=True)
class Search:
    """How the levels were chosen."""

    goal: str
    lattice_size: int | None = field(default=None, metadata=OPTIONAL)
    optimal: bool | None = field(default=None, metadata=OPTIONAL)
    shortlist: tuple[Shortlisted, ...] = field(default=(), metadata=OPTIONAL)
    details: Mapping[str, Any] = field(default_factory=dict, metadata=FLAT)


@dataclass(frozen=True, eq=False)
class MethodOutput:
    columns: Mapping[str, pd.Categorical | np.ndarray]
    """The cells of the columns that changed; of every column, if the method does not keep the rows."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Keys for the JSON document, which nothing reads."""
    hierarchies: Mapping[str, Hierarchy] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    levels: Mapping[str, int] | None = None
    search: Search | None = None
    variables: Mapping[str, Variable] | None = None
    """How to store the columns, if nothing of that may be taken from the original."""
    refusal: str | None = None
    """Why this must not become a release. A second run, for a score or an attack, uses it all the same."""
