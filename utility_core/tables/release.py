"""A release read in the light of its original, and paired with it."""

from functools import cached_property

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Message, quoted
from utility_core.tables.columns import Column
from utility_core.tables.original import Original
from utility_core.tables.pairing import Pairing, pair
from utility_core.tables.released import released_column
from utility_core.tables.reshape import reshape
from utility_core.tables.spellings import in_originals_terms
from utility_core.tables.table import Table


class Release:
    """Row arrays here follow the release's own rows, after any counts are expanded."""

    def __init__(self, table: Table, original: Original, pairing: Pairing | None = None) -> None:
        """`pairing` is one that a study stored; by default the rows are paired when first needed."""
        self.name = table.name
        self.source = table
        self.original = original
        self.table, self.notes = reshape(table, original.table)
        self.table = in_originals_terms(self.table, original.table, original.roles.merge_spellings)
        self.absent = [name for name in original.quasi_identifiers if name not in self.table.frame.columns]
        self._columns: dict[str, Column] = {}
        if pairing is not None:
            self.pairing = pairing
        if len(self.absent) == len(original.quasi_identifiers) and not self.has(original.roles.target):
            raise InputError(
                f"'{self.name}' has none of the chosen columns of '{original.table.name}': its own are "
                f"{quoted(table.columns)}. It seems to come from another table; if not, check its header "
                "row and separator."
            )

    def has(self, name: str | None) -> bool:
        return name in self.table.frame.columns

    def column(self, name: str) -> Column:
        """The release's reading of a column of the original. One that it lacks is all missing."""
        if name not in self._columns:
            if self.has(name):
                column = released_column(self.table, name, self.original.column(name))
            else:
                nothing, codes = np.full(1, np.nan), np.zeros(self.table.rows, np.int8)
                kind = self.original.column(name).kind
                column = Column(name, kind, codes, pd.Index(["*"], dtype="str"), nothing, nothing, nothing)
            self._columns[name] = column
        return self._columns[name]

    @cached_property
    def blank(self) -> np.ndarray:
        """The rows whose quasi-identifiers are all missing."""
        columns = map(self.column, self.original.quasi_identifiers)
        return np.logical_and.reduce([column.missing[column.codes] for column in columns])

    @cached_property
    def pairing(self) -> Pairing:
        return pair(self.original, self.table, self.column, self.blank)

    @cached_property
    def suppressed(self) -> np.ndarray:
        """The blank rows, but for those that were as blank in the original: nothing was done to them."""
        rows = self.pairing.original_rows
        return self.blank if rows is None else self.blank & ~self.original.blank[rows]

    @property
    def dropped_rows(self) -> int:
        return max(0, self.original.table.rows - self.table.rows)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        found = list(self.source.reading.warnings)
        if self.absent:
            found.append(f"'{self.name}' lacks {quoted(self.absent)}, which counts as fully suppressed.")
        if self.dropped_rows > self.table.rows:
            found.append(
                Message(
                    f"'{self.name}' has under half of the original's rows, and the rest count as suppressed. "
                    "If each row stands for several people, name the column that says how many.",
                    "count_column",
                )
            )
        for name in self.original.quasi_identifiers:
            found += self.column(name).warnings
        return (*found, *self.pairing.warnings)
