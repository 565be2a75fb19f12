"""The original table with its columns' roles."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from utility_core.errors import InputError, quoted
from utility_core.tables.columns import Column, Kind, original_column
from utility_core.tables.doubts import Doubt, column_doubts
from utility_core.tables.hierarchy import Hierarchy
from utility_core.tables.roles import Roles
from utility_core.tables.spellings import merges
from utility_core.tables.table import Table

MOST_NUMERIC_CLASSES = 30


class Original:
    """Checks the roles against the table, and reads each column when it is first asked for.

    `hierarchies` are those that the user gave. `holdout` has people of the same population who are not in
    the table, under the same columns.
    """

    def __init__(
        self,
        table: Table,
        roles: Roles,
        hierarchies: Mapping[str, Hierarchy] | None = None,
        holdout: Table | None = None,
    ) -> None:
        self._source, self.roles, self.holdout = table, roles.resolved(table), holdout
        self.table = table.respelled({name: merges(table, name) for name in self.roles.merge_spellings})
        self.hierarchies = {table.resolve(name): own for name, own in (hierarchies or {}).items()}
        self.quasi_identifiers = self.roles.quasi_identifiers
        self._columns: dict[str, Column] = {}
        if self.roles.target in self.quasi_identifiers:
            raise InputError(
                f"The target '{self.roles.target}' is also a quasi-identifier, so it would predict itself. "
                "Take it out of the quasi-identifiers.",
                "quasi_identifiers",
            )
        if not self.quasi_identifiers:
            raise InputError(
                f"No quasi-identifier is chosen. Choose from {quoted(table.columns, 20)}.",
                "quasi_identifiers",
            )

    def with_roles(self, **changes: Any) -> "Original":
        return Original(self._source, replace(self.roles, **changes), self.hierarchies, self.holdout)

    def take(self, rows: np.ndarray) -> "Original":
        """Those rows, with every column read as the same kind as in the whole table."""
        kinds = {name: self.column(name).kind for name in self.table.columns}
        taken = self.table.take(rows)
        # A type cannot be forced on a column that is empty in these rows.
        kinds = {
            n: k for n, k in kinds.items() if not self.column(n).missing[self.column(n).codes[rows]].all()
        }
        return Original(taken, replace(self.roles, kinds=kinds), self.hierarchies, self.holdout)

    def column(self, name: str) -> Column:
        if name not in self._columns:
            column = self._read(name, self.roles.kinds.get(name))
            self._columns[name] = self._as_labels(column) if name == self.roles.target else column
        return self._columns[name]

    def _read(self, name: str, kind: Kind | None) -> Column:
        return original_column(self.table, name, kind, self.roles.missing.get(name, ()))

    def class_column(self, name: str) -> Column:
        """The column as a classifier's target."""
        return self._as_labels(self.column(name))

    def _as_labels(self, column: Column) -> Column:
        """A class is its label: `3+` is no range, and 1.10 is not 1.1."""
        if (
            column.ordered
            and len(column.distinct) <= MOST_NUMERIC_CLASSES
            and self.roles.task != "regression"
        ):
            merged = len(column.distinct) < (~column.missing).sum()
            if merged or len(column.unread) or (column.low < column.high).any():
                return self._read(column.name, "categorical")
        return column

    @cached_property
    def blank(self) -> np.ndarray:
        """The rows that have no quasi-identifier even in the original."""
        columns = map(self.column, self.quasi_identifiers)
        return np.logical_and.reduce([column.missing[column.codes] for column in columns])

    @cached_property
    def people(self) -> np.ndarray:
        """Shape (n_rows,). Each row's person, numbered from 0. A row without a key is a person of its own."""
        return self._keys(self.roles.person)

    @cached_property
    def households(self) -> np.ndarray:
        """As `people`, for the household key."""
        return self._keys(self.roles.household)

    def _keys(self, name: str | None) -> np.ndarray:
        alone = np.arange(self.table.rows)
        if name is None:
            return alone
        column = self.column(name)
        keys = np.where(column.missing[column.codes], len(column.labels) + alone, column.codes)
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def weights(self) -> np.ndarray | None:
        """Shape (n_rows,). The sample weights, if a column holds them."""
        name = self.roles.sample_weight
        return None if name is None else sample_weights(self.column(name), self.table.name)

    @cached_property
    def doubts(self) -> tuple[Doubt, ...]:
        """Likely missing codes and second spellings, in the columns that have a role."""
        roles = self.roles
        names = dict.fromkeys(
            filter(None, (*self.quasi_identifiers, roles.target, *roles.sensitive, *roles.features))
        )
        return tuple(doubt for name in names for doubt in column_doubts(self.table, self.column(name)))

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        found = list(self.table.reading.warnings)
        for name in self.quasi_identifiers:
            column = self.column(name)
            found += column.warnings
            if column.missing.all():
                found.append(f"'{name}' is empty in '{self.table.name}', so it tells the models nothing.")
            elif looks_like_id(column):
                found.append(
                    f"'{name}' differs in nearly every row, like an id. A model learns nothing true from it: "
                    "take it out of the quasi-identifiers."
                )
        return (*found, *(doubt.message for doubt in self.doubts))


def sample_weights(column: Column, table_name: str) -> np.ndarray:
    """Each row's weight. Raises unless all are numbers of 0 or more, and some are above 0."""
    weights = column.row_values() if column.kind == "numeric" else np.full(len(column.codes), np.nan)
    if (bad := ~(weights >= 0)).any() or not weights.any():
        raise InputError(
            f"'{column.name}' in '{table_name}' cannot be the sample weight: data row "
            f"{int(bad.argmax()) + 1:,} holds '{column.labels[column.codes[bad.argmax()]]}'. Give every row "
            "a number of 0 or more, and some more than 0.",
            "sample_weight",
        )
    return weights


def looks_like_id(column: Column) -> bool:
    """Nearly unique labels, or nearly unique whole numbers that run almost without a gap or are called id."""
    rows = int(column.counts[~column.missing].sum())
    if rows < 20 or len(column.distinct) < 0.95 * rows or column.kind == "date":
        return False
    if not column.ordered:
        return True
    named = re.search(r"(?i)(^|[\W_])(id|no|nr|number|key|index|ssn|phone)$|[a-z](?-i:I[Dd])$", column.name)
    return not (column.distinct % 1).any() and (bool(named) or bool(np.ptp(column.distinct) < 2 * rows))
