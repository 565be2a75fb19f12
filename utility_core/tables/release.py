"""A release read in the light of its original, and paired with it."""

from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Message, quoted
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.released import released_column
from utility_core.tables.columns.spellings import in_originals_terms
from utility_core.tables.columns.values import also_in
from utility_core.tables.formats.read_back import undo_format, with_whole_names
from utility_core.tables.original import Original
from utility_core.tables.pairing import Pairing, pair
from utility_core.tables.pairing.reshape import reshape
from utility_core.tables.table import Table


class Release:
    """Row arrays here follow the release's own rows, after any counts are expanded."""

    def __init__(self, table: Table, original: Original, pairing: Pairing | None = None) -> None:
        """`pairing` is one that a study stored; by default the rows are paired when first needed."""
        self.name = table.name
        self.source = table
        self.original = original
        self.table, self.notes = reshape(with_whole_names(table, original.table), original.table)
        self.table = undo_format(self.table, original.table)
        self.table = in_originals_terms(self.table, original.table, original.roles.merge_spellings)
        self.absent = [name for name in original.quasi_identifiers if name not in self.table.frame.columns]
        self._columns: dict[str, Column] = {}
        self.known: dict[object, Any] = {}
        """What its assessment has worked out so far."""
        if pairing is not None:
            self.pairing = pairing
        if len(self.absent) == len(original.quasi_identifiers) and not self.has(original.roles.target):
            raise InputError(
                f"'{self.name}' has none of the chosen columns of '{original.table.name}': its own are "
                f"{quoted(table.columns)}. It seems to come from another table; if not, check its header "
                "row and separator."
            )

    def with_column(self, original: Original, name: str, cells: pd.Categorical) -> "Release":
        """With one more column, which `original` has too. The rows stay paired as they are."""
        wider = copy(self)
        wider.original, wider.table, wider.pairing = (
            original,
            self.table.with_column(name, cells),
            self.pairing,
        )
        vars(wider).update(known={}, _columns=dict(self._columns))
        return wider

    @property
    def new_columns(self) -> list[str]:
        """Those that the original lacks."""
        return [name for name in self.table.columns if name not in self.original.table.frame.columns]

    def has(self, name: str | None) -> bool:
        return name in self.table.frame.columns

    def column(self, name: str) -> Column:
        """The release's reading of a column of the original. One that it lacks is all missing."""
        if name not in self._columns:
            if self.has(name):
                column = released_column(self.table, name, self.original.column(name))
                if hierarchy := self.original.hierarchies.get(name):
                    column = hierarchy.with_groups(column, self.original.column(name))
            else:
                nothing, codes = np.full(1, np.nan), np.zeros(self.table.rows, np.int8)
                kind = self.original.column(name).kind
                column = Column(name, kind, codes, pd.Index(["*"], dtype="str"), nothing, nothing, nothing)
            self._columns[name] = column
        return self._columns[name]

    @cached_property
    def blank(self) -> np.ndarray:
        """The rows whose quasi-identifiers are all blank. A missing code is not."""
        columns = map(self.column, self.original.quasi_identifiers)
        return np.logical_and.reduce([column.blank[column.codes] for column in columns])

    @cached_property
    def pairing(self) -> Pairing:
        return pair(self.original, self.table, self.column, self.blank)

    @cached_property
    def suppressed(self) -> np.ndarray:
        """The blank rows, but for those that were as blank in the original: nothing was done to them."""
        rows = self.pairing.original_rows
        return self.blank if rows is None else self.blank & ~self.original.blank[rows]

    def blanked(self, name: str) -> np.ndarray:
        """The rows that are not suppressed, but whose cell in this column was emptied."""
        column, original, rows = self.column(name), self.original.column(name), self.pairing.original_rows
        if rows is None:  # only a mark that the original lacks can be told from a missing value
            emptied = (
                column.missing & column.labels.str.startswith("*") & ~also_in(column.labels, original.labels)
            )[column.codes]
        else:
            emptied = column.missing[column.codes] & ~original.missing[original.codes[rows]]
        return emptied & ~self.suppressed

    @property
    def dropped_rows(self) -> int:
        return max(0, self.original.table.rows - self.table.rows)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        found = list(self.source.reading.warnings)
        if self.absent:
            found.append(f"'{self.name}' lacks {quoted(self.absent)}, which counts as fully suppressed.")
            if new := self.new_columns:
                found[-1] += f" If it was renamed to one of {quoted(new)}, give it its old name."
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
        found += () if self.source.made_from else self.original.contradicted_by(self.table)
        return (*found, *self.pairing.warnings)
