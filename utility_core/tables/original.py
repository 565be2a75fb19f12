"""The original table with its columns' roles."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from utility_core.errors import InputError, quoted
from utility_core.tables.columns import Column, Kind, original_column
from utility_core.tables.table import Table, rows_decided

MAX_CLASSES = 200
_MOST_NUMERIC_CLASSES = 30


@dataclass(frozen=True, kw_only=True)
class Roles:
    quasi_identifiers: tuple[str, ...] = ()
    target: str | None = None
    sensitive: str | None = None
    identifiers: tuple[str, ...] = ()
    """Direct identifiers, which are removed from the releases made here."""
    id_column: str | None = None
    """The column that pairs a release's rows with the original's, if it is not to be guessed."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)


class Original:
    """Checks the roles against the table, and reads each column when it is first asked for."""

    def __init__(self, table: Table, roles: Roles) -> None:
        def resolve(name: str | None) -> str | None:
            return None if name is None else table.resolve(name)

        self.table = table
        self.roles = replace(
            roles,
            target=resolve(roles.target),
            quasi_identifiers=tuple(dict.fromkeys(map(table.resolve, roles.quasi_identifiers))),
            sensitive=resolve(roles.sensitive),
            identifiers=tuple(map(table.resolve, roles.identifiers)),
            kinds={table.resolve(name): kind for name, kind in roles.kinds.items()},
        )
        self.quasi_identifiers = self.roles.quasi_identifiers
        self._columns: dict[str, Column] = {}
        if not self.quasi_identifiers:
            raise InputError(
                f"No quasi-identifier is chosen. Choose (--qi) from {quoted(table.columns, 20)}."
            )
        if self.roles.target in self.quasi_identifiers:
            raise InputError(
                f"The target '{self.roles.target}' is also a quasi-identifier, so it would predict itself. "
                "Take it out of the quasi-identifiers."
            )

    def column(self, name: str) -> Column:
        if name not in self._columns:
            column = original_column(self.table, name, self.roles.kinds.get(name))
            if name == self.roles.target and column.ordered and len(column.distinct) <= _MOST_NUMERIC_CLASSES:
                # A class is its label: `3+` is no range, and 1.10 is not 1.1.
                merged = len(column.distinct) < (~column.missing).sum()
                if merged or len(column.unread) or (column.low < column.high).any():
                    column = original_column(self.table, name, "categorical")
            self._columns[name] = column
        return self._columns[name]

    @property
    def target(self) -> str:
        if self.roles.target is None:
            raise InputError("No target is chosen. Choose the column to predict (--target).")
        return self.roles.target

    @cached_property
    def classes(self) -> tuple[str, ...]:
        """The target's classes. Raises if it cannot be predicted by a classifier."""
        column, where = self.column(self.target), f"The target '{self.target}' in '{self.table.name}'"
        count, rows = len(column.distinct), int(column.counts[~column.missing].sum())
        if count < 2:
            has = f"only the class '{column.show(column.distinct[0])}'" if count else "no values"
            raise InputError(f"{where} has {has}. Choose a column with at least two classes.")
        fractional = column.ordered and (column.distinct % 1).any() and count > min(10, max(2, rows / 3))
        if column.ordered and (count > _MOST_NUMERIC_CLASSES or fractional):
            raise InputError(
                f"{where} is continuous, with {count:,} different values. Choose a column of classes, or cut "
                "this one into bands. If its numbers are codes, make it categorical (--categorical)."
            )
        if count > MAX_CLASSES or count > max(2, rows / 2):
            raise InputError(
                f"{where} has {count:,} classes in {rows:,} rows, too many to learn. "
                "Choose another column, or merge its classes."
            )
        first = np.unique(column.rank, return_index=True)[1][:count]
        return tuple(column.labels[first].tolist())

    @cached_property
    def truth(self) -> np.ndarray:
        """Each row's class, or -1 where it has none."""
        column = self.column(self.target)
        return np.where(column.rank < len(self.classes), column.rank, -1).astype(np.int16)[column.codes]

    @cached_property
    def blank(self) -> np.ndarray:
        """The rows that have no quasi-identifier even in the original."""
        columns = map(self.column, self.quasi_identifiers)
        return np.logical_and.reduce([column.missing[column.codes] for column in columns])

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
            elif self.roles.target and self._gives_away(column):
                found.append(
                    f"'{name}' gives the target away: it alone decides '{self.target}' in nearly every row. "
                    "If it is the target under another name, take it out of the quasi-identifiers."
                )
        if self.roles.target:
            found += self.column(self.target).warnings
            if unlabelled := int((self.truth < 0).sum()):
                found.append(f"{unlabelled:,} row(s) of '{self.table.name}' have no target and are left out.")
            if tokens := [name for name in self.classes if re.fullmatch(r"\?|NA|N/A|NULL|nan", name)]:
                found.append(
                    f"{quoted(tokens)} counts as a class of '{self.target}'. If it means unknown, empty "
                    "those cells."
                )
        return tuple(found)

    def _gives_away(self, column: Column) -> bool:
        labelled = self.truth >= 0
        truth, rank = self.truth[labelled], column.rank[column.codes][labelled]
        baseline_errors = len(truth) - np.bincount(truth).max()
        if len(column.distinct) > len(truth) / 5:
            # Values that never repeat decide the target only if its classes follow their order.
            changes = np.count_nonzero(np.diff(truth[np.argsort(rank, kind="stable")]))
            return column.ordered and len(truth) >= 30 and changes < len(self.classes) + baseline_errors / 100
        return bool(len(truth) - rows_decided(rank, truth) <= 0.02 * baseline_errors)


def looks_like_id(column: Column) -> bool:
    """Nearly unique labels, or nearly unique whole numbers that run almost without a gap or are called id."""
    rows = int(column.counts[~column.missing].sum())
    if rows < 20 or len(column.distinct) < 0.95 * rows or column.kind == "date":
        return False
    if not column.ordered:
        return True
    named = re.search(r"(?i)(^|[\W_])(id|no|nr|number|key|index|ssn|phone)$|[a-z](?-i:I[Dd])$", column.name)
    return not (column.distinct % 1).any() and (bool(named) or bool(np.ptp(column.distinct) < 2 * rows))
