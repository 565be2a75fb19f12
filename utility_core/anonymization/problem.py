"""What every method is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from utility_core.errors import InputError
from utility_core.progress import Progress, silent
from utility_core.tables.cells import cell_codes, sensitive_codes
from utility_core.tables.columns import Column
from utility_core.tables.hierarchy import Hierarchy
from utility_core.tables.original import Original

if TYPE_CHECKING:
    from utility_core.prediction.config import ClassificationConfig
    from utility_core.prediction.runner import Runner

TOLERANCE = 1e-9
"""Rounding must not fail a class that is exactly at l or t."""


class CannotMeet(InputError):
    """Valid parameters that this table cannot meet. The message says what would work."""


@dataclass(frozen=True, kw_only=True)
class Guarantee:
    """What every equivalence class of the release must meet. The default asks nothing."""

    k: int = 1
    l: float | None = None  # noqa: E741
    diversity: str = "distinct"
    t: float | None = None
    suppression: float = 0.0
    """The largest share of rows that may be suppressed."""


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

    @cached_property
    def sensitive(self) -> tuple[np.ndarray, bool]:
        """Each row's sensitive value (all 0 unless l or t is asked for), and whether values are ordered."""
        name = self.original.roles.first_sensitive
        if name is None or (self.guarantee.l is None and self.guarantee.t is None):
            return np.zeros(self.original.table.rows, np.int32), False
        column = self.original.column(name)
        return sensitive_codes(column), column.ordered

    @property
    def most_suppressed(self) -> int:
        return int(self.guarantee.suppression * self.original.table.rows + TOLERANCE)


@dataclass(frozen=True, eq=False)
class MethodOutput:
    columns: Mapping[str, pd.Categorical | np.ndarray]
    """The cells of the columns that changed; of every column, if the method does not keep the rows."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Keys for the JSON document."""
    hierarchies: Mapping[str, Hierarchy] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


Outcome = MethodOutput
