"""The original table with its columns' roles."""

import re
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Message, quoted
from utility_core.tables.codebook.codebook import Codebook, spelled_once
from utility_core.tables.codebook.contradictions import (
    Contradiction,
    contradiction,
    contradiction_message,
    first_contradictions,
)
from utility_core.tables.columns.column import Column, Kind, original_column
from utility_core.tables.columns.doubts import (
    CodeProposal,
    Doubt,
    code_proposal,
    column_doubts,
    marks_summary,
)
from utility_core.tables.columns.marks import MARK
from utility_core.tables.columns.released import released_column
from utility_core.tables.columns.spellings import in_originals_terms, merges
from utility_core.tables.columns.values import matches
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.keys import key_codes, unkeyed
from utility_core.tables.reading import Variable
from utility_core.tables.roles import Roles, column_names
from utility_core.tables.table import Table

MOST_NUMERIC_CLASSES = 30


class Original:
    """Checks the roles against the table, and reads each column when it is first asked for.

    `hierarchies` are those that the user gave. `holdout` has people of the same population who are not in
    the table, under the same columns. `declared` is the codebook that was given; a table that contradicts it
    is refused.
    """

    def __init__(
        self,
        table: Table,
        roles: Roles,
        hierarchies: Mapping[str, Hierarchy] | None = None,
        holdout: Table | None = None,
        declared: Codebook | None = None,
    ) -> None:
        self._source, self.roles, self.holdout = table, roles.resolved(table), holdout
        self.declared = (declared or Codebook()).resolved(table)
        table = spelled_once(self.declared.applied(table))
        self.table = table.respelled({name: merges(table, name) for name in self.roles.merge_spellings})
        self.codebook = with_settings(self.declared, table, self.roles)
        """All that is declared: by the file, then by the codebook, then by the user's settings."""
        self.hierarchies = {table.resolve(name): hierarchy for name, hierarchy in (hierarchies or {}).items()}
        self.quasi_identifiers = self.roles.quasi_identifiers
        self._columns: dict[str, Column] = {}
        self.known: dict[object, Any] = {}
        """What its assessment has worked out so far."""
        check_table(self.table, self.codebook, self.declared.variables)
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

    @property
    def source(self) -> Table:
        """The table as it was read, with nothing declared or respelled."""
        return self._source

    def with_roles(self, **changes: Any) -> "Original":
        return Original(
            self._source, replace(self.roles, **changes), self.hierarchies, self.holdout, self.declared
        )

    def with_codebook(self, declared: Codebook) -> "Original":
        return Original(self._source, self.roles, self.hierarchies, self.holdout, declared)

    def with_column(self, name: str, cells: pd.Categorical, kind: Kind) -> "Original":
        """With one more column, which has no role. The others are not read again."""
        wider, variables = copy(self), {**self.codebook.variables, name: Variable(kind=kind)}
        wider.table, wider.codebook = (
            self.table.with_column(name, cells),
            replace(self.codebook, variables=variables),
        )
        vars(wider).update(known={}, _columns=dict(self._columns))
        return wider

    def take(self, rows: np.ndarray) -> "Original":
        """Those rows, with every column read as the same kind as in the whole table."""
        kinds = {name: self.column(name).kind for name in self.table.columns}
        taken = self.table.take(rows)
        # A type cannot be forced on a column that is empty in these rows.
        kinds = {
            n: k for n, k in kinds.items() if not self.column(n).missing[self.column(n).codes[rows]].all()
        }
        return Original(
            taken, replace(self.roles, kinds=kinds), self.hierarchies, self.holdout, self.declared
        )

    def column(self, name: str) -> Column:
        if name not in self._columns:
            column = self._read(name)
            if name in (*self.roles.keys, self.roles.id_column):
                column = self._as_key(column)
            self._columns[name] = self._as_labels(column) if name == self.roles.target else column
        return self._columns[name]

    def key_column(self, name: str) -> Column:
        """The column with a value of its own for each key."""
        return self._as_key(self.column(name))

    def _as_key(self, column: Column) -> Column:
        """Numbers serve, and are quicker to pair, only if they tell all the keys apart."""
        keys = ~unkeyed(column.labels)
        return self._read(column.name, "categorical") if len(column.distinct) < keys.sum() else column

    def _read(self, name: str, kind: Kind | None = None) -> Column:
        return original_column(self.table, name, self.codebook.variable(name).overruled(kind))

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
    def marked(self) -> frozenset[str]:
        """The columns with words such as `N` among their numbers. Most need not be read to tell."""
        words = {name: matches(self.table.labels(name), MARK) for name in self.table.columns}
        mixed = (self.column(name) for name, found in words.items() if found.any() and not found.all())
        return frozenset(column.name for column in mixed if column.ordered and column.marks)

    @cached_property
    def blank(self) -> np.ndarray:
        """The rows that have no quasi-identifier even in the original."""
        columns = map(self.column, self.quasi_identifiers)
        return np.logical_and.reduce([column.blank[column.codes] for column in columns])

    @cached_property
    def people(self) -> np.ndarray:
        """Shape (n_rows,). Each row's person, numbered from 0. A row without a key is a person of its own."""
        return self._keys(self.roles.person)

    @cached_property
    def households(self) -> np.ndarray:
        """As `people`, for the household key."""
        return self._keys(column_names(self.roles.household))

    def _keys(self, names: tuple[str, ...]) -> np.ndarray:
        if not names:
            return np.arange(self.table.rows)
        return key_codes(self.table, names, self.roles.missing).astype(np.int64)

    @cached_property
    def weights(self) -> np.ndarray | None:
        """Shape (n_rows,). The sample weights, if a column holds them."""
        name = self.roles.sample_weight
        return None if name is None else sample_weights(self.column(name), self.table.name)

    @cached_property
    def doubts(self) -> tuple[Doubt, ...]:
        """Likely missing codes and second spellings, in the columns that have a role."""
        return tuple(doubt for name in self._named for doubt in column_doubts(self.table, self.column(name)))

    @property
    def _named(self) -> list[str]:
        roles = self.roles
        names = (*self.quasi_identifiers, roles.target, *roles.sensitive, *roles.features)
        return list(dict.fromkeys(filter(None, names)))

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        found = list(self.table.reading.warnings)
        for name in self.quasi_identifiers:
            column = self.column(name)
            found += column.warnings
            if column.blank.all():
                found.append(f"'{name}' is empty in '{self.table.name}', so it tells the models nothing.")
            elif looks_like_id(column):
                found.append(
                    f"'{name}' differs in nearly every row, like an id. A model learns nothing true from it: "
                    "take it out of the quasi-identifiers."
                )
        found += self.contradicted_by(self.holdout) if self.holdout else ()
        found += [warning for hierarchy in self.hierarchies.values() for warning in hierarchy.warnings]
        return (*found, *(doubt.message for doubt in self.doubts), *self.guesses(self.columns_in_use))

    @property
    def columns_in_use(self) -> list[str]:
        return self.table.columns if self.roles.all_features else self._named

    def guesses(self, names: Iterable[str]) -> list[Message]:
        """How the marks of these columns were read, and which of them may be codes: each said once."""
        names = [name for name in names if name not in self._keys_and_weights]
        summary = marks_summary(self.table, list(map(self.column, names)), self.roles.target)
        proposal = self.proposed_codes(names)
        return [*filter(None, [summary, proposal.message if proposal else None])]

    def proposed_codes(self, names: Iterable[str]) -> CodeProposal | None:
        """Those of `names` whose type is a guess, and may be wrong. A target's numbers are classes anyway."""
        settled = {*self._keys_and_weights, self.roles.target}
        guessed = [name for name in names if name not in settled and not self.codebook.variable(name).kind]
        return code_proposal(self.table, map(self.column, guessed))

    @property
    def _keys_and_weights(self) -> set[str | None]:
        roles = self.roles
        return {*roles.identifiers, roles.id_column, *roles.keys, roles.sample_weight}

    def contradicted_by(self, table: Table) -> tuple[str, ...]:
        """A warning if a release or the holdout has cells that the codebook rules out."""
        names = {name: own for name in self.declared.variables if (own := table.find(name))}
        table = in_originals_terms(table, self.table, self.roles.merge_spellings)

        def find(name: str, variable: Variable) -> Contradiction | None:
            levels = self.hierarchies[name].levels[1:] if name in self.hierarchies else ()
            allowed = (label for level in levels for label in level.categories)
            column = released_column(table, names[name], self.column(name))
            return contradiction(column, variable, released=True, allowed=allowed)

        found = first_contradictions(self.codebook, names, find)
        remedy = "Check that this is meant."
        return (contradiction_message(found, table.name, self.codebook.name, remedy),) if found else ()


def with_settings(declared: Codebook, table: Table, roles: Roles) -> Codebook:
    """`table` has `declared` applied to it. The roles' types, missing codes and constraints come last."""
    variables = {
        name: table.variable(name).overruled(roles.kinds.get(name), roles.missing.get(name, ()))
        for name in table.columns
    }
    constraints = tuple(dict.fromkeys((*declared.constraints, *roles.constraints)))
    return replace(declared, variables=variables, constraints=constraints)


def check_table(table: Table, codebook: Codebook, names: Iterable[str]) -> None:
    """Raises InputError if one of these columns contradicts the codebook."""
    found = first_contradictions(
        codebook,
        names,
        lambda name, variable: contradiction(original_column(table, name, variable), variable),
    )
    if found:
        remedy = "Correct the table or the codebook. A code for 'not recorded' belongs in missingValues."
        raise InputError(contradiction_message(found, table.name, codebook.name, remedy))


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
