"""What every method is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from utility_core.anonymize.hierarchy import Hierarchy
from utility_core.anonymize.settings import Settings
from utility_core.measures.cells import cell_codes, sensitive_codes
from utility_core.progress import Progress
from utility_core.tables.columns import Column
from utility_core.tables.original import Original
from utility_core.tables.table import Table

if TYPE_CHECKING:
    from utility_core.anonymize.for_target import Judge

TOLERANCE = 1e-9
"""Rounding must not fail a class that is exactly at l or t."""


@dataclass(frozen=True, eq=False)
class Job:
    original: Original
    settings: Settings
    hierarchies: Mapping[str, Hierarchy]
    random: np.random.Generator
    judge: "Judge | None"
    progress: Progress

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
        name = self.original.roles.sensitive
        if name is None or (self.settings.l is None and self.settings.t is None):
            return np.zeros(self.original.table.rows, np.int32), False
        column = self.original.column(name)
        return sensitive_codes(column), column.ordered

    @property
    def most_suppressed(self) -> int:
        return int(self.settings.suppression * self.original.table.rows + TOLERANCE)


@dataclass(frozen=True, eq=False)
class Outcome:
    columns: Mapping[str, pd.Categorical | np.ndarray]
    """The cells of the columns that changed."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Keys for the JSON document."""
    hierarchies: Mapping[str, Hierarchy] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def finished_table(original: Original, columns: Mapping[str, Any], name: str) -> Table:
    """The original without its direct identifiers, and with `columns` in place of its own."""
    changed = Table.from_frame(pd.DataFrame(dict(columns)), name).frame
    kept = [column for column in original.table.columns if column not in original.roles.identifiers]
    frame = pd.DataFrame({c: (changed if c in columns else original.table.frame)[c] for c in kept})
    return Table(name, frame, made_from=original.table.digest)
