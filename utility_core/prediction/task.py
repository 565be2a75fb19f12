"""A prediction task: which column is predicted, and from which others. A table alone has no classes."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from utility_core.errors import InputError, Message, quoted
from utility_core.tables.columns import Column
from utility_core.tables.original import MOST_NUMERIC_CLASSES, Original, looks_like_id
from utility_core.tables.release import Release
from utility_core.tables.table import rows_decided

MAX_CLASSES = 200
_CALLED = {"target": "The target", "sensitive": "The sensitive column"}


class PredictionTask:
    """By default, predict the original's target from its quasi-identifiers.

    `role` is the target's role in the table, by which messages call it. Guessing a sensitive column is
    `PredictionTask(original, name, role="sensitive")`.
    """

    def __init__(
        self,
        original: Original,
        target: str | None = None,
        predictors: Sequence[str] | None = None,
        *,
        role: str = "target",
    ) -> None:
        target = original.roles.target if target is None else target
        if target is None:
            raise InputError("No target is chosen. Choose the column to predict.", "target")
        self.original, self.target, self.role = original, target, role
        self.predictors = original.quasi_identifiers if predictors is None else tuple(predictors)
        self.column = original.class_column(target)
        self.classes = self._classes()

    def _classes(self) -> tuple[str, ...]:
        column = self.column
        where = f"{_CALLED[self.role]} '{self.target}' in '{self.original.table.name}'"
        count, rows = len(column.distinct), int(column.counts[~column.missing].sum())
        if count < 2:
            has = f"only the class '{column.show(column.distinct[0])}'" if count else "no values"
            raise InputError(f"{where} has {has}. Choose a column with at least two classes.", self.role)
        fractional = column.ordered and (column.distinct % 1).any() and count > min(10, max(2, rows / 3))
        if column.ordered and (count > MOST_NUMERIC_CLASSES or fractional):
            raise InputError(
                f"{where} is continuous, with {count:,} different values. Choose a column of classes, or cut "
                "this one into bands. If its numbers are codes, make it categorical.",
                "categorical",
            )
        if count > MAX_CLASSES or count > max(2, rows / 2):
            raise InputError(
                f"{where} has {count:,} classes in {rows:,} rows, too many to learn. "
                "Choose another column, or merge its classes.",
                self.role,
            )
        first = np.unique(column.rank, return_index=True)[1][:count]
        return tuple(column.labels[first].tolist())

    @cached_property
    def y_true(self) -> np.ndarray:
        """Shape (n_original_rows,). Each row's class, or -1 where it has none."""
        column = self.column
        return np.where(column.rank < len(self.classes), column.rank, -1).astype(np.int16)[column.codes]

    def y_released(self, release: Release) -> np.ndarray:
        """Shape (n_release_rows,). Each row's class as the release gives it, or -1 where it hides it."""
        if not release.has(self.target):
            raise InputError(
                f"'{release.name}' has no column '{self.target}', so nothing can be learnt from it. Its "
                f"columns are {quoted(release.source.columns, 12)}. Release the target too, or choose "
                "another.",
                self.role,
            )
        column, own = release.column(self.target), self.column
        value = column.single_values()
        place = np.minimum(np.searchsorted(own.distinct, value), len(own.distinct) - 1)
        classes = np.where(own.distinct[place] == value, place, -1)
        if (classes < 0).all() and not column.missing.all():
            raise InputError(
                f"The target '{self.target}' in '{release.name}' has {quoted(column.labels[~column.missing])}"
                f", but in the original it has {quoted(self.classes)}. Give both files the same labels, or "
                "check that this is a release of this table."
            )
        return classes.astype(np.int16)[column.codes]

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        found = [
            f"'{name}' gives the target away: it alone decides '{self.target}' in nearly every row. "
            "If it is the target under another name, take it out of the quasi-identifiers."
            for name in self.predictors
            if self._gives_away(self.original.column(name))
        ]
        found += self.column.warnings
        if unlabelled := int((self.y_true < 0).sum()):
            name, what = self.original.table.name, "target" if self.role == "target" else f"'{self.target}'"
            found.append(f"{unlabelled:,} row(s) of '{name}' have no {what} and are left out.")
        if tokens := [name for name in self.classes if re.fullmatch(r"\?|NA|N/A|NULL|nan", name)]:
            found.append(
                f"{quoted(tokens)} counts as a class of '{self.target}'. If it means unknown, empty those "
                "cells."
            )
        return tuple(found)

    def release_warnings(self, release: Release) -> list[str]:
        hidden, column = self.y_released(release) < 0, release.column(self.target)
        strange = np.unique(column.codes[hidden & ~column.missing[column.codes]])
        hidden &= ~release.blank
        if (rows := release.pairing.original_rows) is not None:
            hidden &= self.y_true[rows] >= 0
        if not hidden.any():
            return []
        cells = f"cells such as {quoted(column.labels[strange][:3])}" if len(strange) else ""
        warning = (
            f"'{release.name}' hides the target in {int(hidden.sum()):,} row(s){cells and f', in {cells}'}. "
            "They are left out of training."
        )
        return [Message(warning, cells=cells)]

    def _gives_away(self, column: Column) -> bool:
        if column.missing.all() or looks_like_id(column):
            return False
        labelled = self.y_true >= 0
        y_true, rank = self.y_true[labelled], column.rank[column.codes][labelled]
        baseline_errors = len(y_true) - np.bincount(y_true).max()
        if len(column.distinct) > len(y_true) / 5:
            # Values that never repeat decide the target only if its classes follow their order.
            changes = np.count_nonzero(np.diff(y_true[np.argsort(rank, kind="stable")]))
            return (
                column.ordered and len(y_true) >= 30 and changes < len(self.classes) + baseline_errors / 100
            )
        return bool(len(y_true) - rows_decided(rank, y_true) <= 0.02 * baseline_errors)
