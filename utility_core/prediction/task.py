"""A prediction task: which column is predicted, and from which others. A table alone has no classes."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from utility_core.errors import InputError, Message, quoted
from utility_core.prediction.dataset import labelled
from utility_core.prediction.predictors import choose_features, decides_class, decides_number
from utility_core.prediction.scoring import scoring_of
from utility_core.tables.original import MOST_NUMERIC_CLASSES, Original, looks_like_id
from utility_core.tables.release import Release

MAX_CLASSES = 200
_CALLED = {"target": "The target", "sensitive": "The sensitive column"}


class PredictionTask:
    """By default, predict the original's target as its roles say: with their features, task and weights.

    Any other task is an unweighted classification, by default from the quasi-identifiers. `role` is the
    target's role in the table, by which messages call it. Guessing a sensitive column is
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
        self._own = role == "target" and target == original.roles.target
        features, self._skipped = choose_features(original) if self._own and predictors is None else ((), ())
        self.predictors = (
            (*original.quasi_identifiers, *features) if predictors is None else tuple(predictors)
        )
        self.weight_column = original.roles.sample_weight if self._own else None
        self.weights = original.weights if self._own else None
        self.column = original.class_column(target)
        self.classes = self._classes()
        self.scoring = scoring_of(self.classes)

    @property
    def features(self) -> tuple[str, ...]:
        """The predictors that are no quasi-identifiers."""
        return tuple(name for name in self.predictors if name not in self.original.quasi_identifiers)

    def _classes(self) -> tuple[str, ...]:
        """Empty for a regression."""
        column, asked = self.column, self.original.roles.task if self._own else None
        where = f"{_CALLED[self.role]} '{self.target}' in '{self.original.table.name}'"
        count, rows = len(column.distinct), int(column.counts[~column.missing].sum())
        if count < 2:
            has = f"only the class '{column.show(column.distinct[0])}'" if count else "no values"
            raise InputError(f"{where} has {has}. Choose a column with at least two classes.", self.role)
        if asked == "regression" and not column.ordered:
            raise InputError(
                f"{where} holds categories, and a regression needs numbers. Choose classification, or make "
                "the column numeric.",
                "task",
            )
        fractional = column.ordered and (column.distinct % 1).any() and count > min(10, max(2, rows / 3))
        continuous = column.ordered and (count > MOST_NUMERIC_CLASSES or fractional)
        if asked == "regression" or (continuous and self._own and asked is None):
            return ()
        if continuous and asked is None:
            raise InputError(
                f"{where} is continuous, with {count:,} different values. Choose a column of classes, or cut "
                "this one into bands. If its numbers are codes, make it categorical.",
                "categorical",
            )
        if count > MAX_CLASSES or count > max(2, rows / 2):
            regression = column.ordered and self._own
            raise InputError(
                f"{where} has {count:,} classes in {rows:,} rows, too many to learn. Choose "
                f"{'regression or ' * regression}another column, or merge its classes.",
                "task" if regression else self.role,
            )
        first = np.unique(column.rank, return_index=True)[1][:count]
        return tuple(column.labels[first].tolist())

    @cached_property
    def y_true(self) -> np.ndarray:
        """Shape (n_original_rows,). Each row's class (-1 where it has none), or its number (NaN)."""
        column = self.column
        if not self.classes:
            return column.row_values().astype(float)
        return np.where(column.rank < len(self.classes), column.rank, -1).astype(np.int16)[column.codes]

    def y_released(self, release: Release) -> np.ndarray:
        """Shape (n_release_rows,). As `y_true`, as the release gives it. A range of numbers is its middle."""
        if not release.has(self.target):
            raise InputError(
                f"'{release.name}' has no column '{self.target}', so nothing can be learnt from it. Its "
                f"columns are {quoted(release.source.columns, 12)}. Release the target too, or choose "
                "another.",
                self.role,
            )
        column, source = release.column(self.target), self.column
        if not self.classes:
            if not column.ordered:
                raise InputError(
                    f"The target '{self.target}' in '{release.name}' holds labels such as "
                    f"{quoted(column.labels[:3])}, where the original has numbers. Release numbers or ranges."
                )
            return column.row_values().astype(float)
        value = column.single_values()
        place = np.minimum(np.searchsorted(source.distinct, value), len(source.distinct) - 1)
        classes = np.where(source.distinct[place] == value, place, -1)
        if (classes < 0).all() and not column.missing.all():
            raise InputError(
                f"The target '{self.target}' in '{release.name}' has {quoted(column.labels[~column.missing])}"
                f", but in the original it has {quoted(self.classes)}. Give both files the same labels, or "
                "check that this is a release of this table."
            )
        return classes.astype(np.int16)[column.codes]

    def released_weights(self, release: Release) -> np.ndarray | None:
        """Shape (n_release_rows,). The weights that a recipient has; an unusable one becomes their mean."""
        if self.weight_column is None or not (column := release.column(self.weight_column)).ordered:
            return None
        weights = column.row_values()
        usable = weights >= 0
        return np.where(usable, weights, weights[usable].mean()) if (weights > 0).any() else None

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        found: list[str] = [
            f"'{name}' gives the target away: it alone decides '{self.target}' in nearly every row. If it is "
            "the target under another name, take it out of the "
            f"{'further predictors' if name in self.features else 'quasi-identifiers'}."
            for name in self.predictors
            if self._gives_away(name)
        ]
        found += self.column.warnings
        for column in map(self.original.column, self.features):
            found += column.warnings
            if looks_like_id(column):
                found.append(f"The predictor '{column.name}' differs in nearly every row, like an id.")
        if self._skipped:
            found.append(f"Left out of the predictors as likely ids: {quoted(self._skipped)}.")
        if unlabelled := int((~labelled(self.y_true)).sum()):
            name, what = self.original.table.name, "target" if self.role == "target" else f"'{self.target}'"
            found.append(f"{unlabelled:,} row(s) of '{name}' have no {what} and are left out.")
        if tokens := [name for name in self.classes if re.fullmatch(r"\?|NA|N/A|NULL|nan", name)]:
            found.append(
                f"{quoted(tokens)} counts as a class of '{self.target}'. If it means unknown, empty those "
                "cells."
            )
        return tuple(found)

    def release_warnings(self, release: Release) -> list[str]:
        found = [warning for name in self.features for warning in release.column(name).warnings]
        if absent := [name for name in self.features if not release.has(name)]:
            found.append(f"'{release.name}' lacks {quoted(absent)}, so its models do without.")
        if self.weight_column and self.released_weights(release) is None:
            found.append(f"'{release.name}' has no usable '{self.weight_column}': its models are unweighted.")
        hidden, column = ~labelled(self.y_released(release)), release.column(self.target)
        strange = np.unique(column.codes[hidden & ~column.missing[column.codes]])
        hidden &= ~release.blank
        if (rows := release.pairing.original_rows) is not None:
            hidden &= labelled(self.y_true[rows])
        # A synthetic release imitates the original's own gaps.
        imitated = (
            rows is None and not len(strange) and hidden.mean() <= 1.5 * (~labelled(self.y_true)).mean()
        )
        if imitated or not hidden.any():
            return found
        cells = f"cells such as {quoted(column.labels[strange][:3])}" if len(strange) else ""
        warning = (
            f"'{release.name}' hides the target in {int(hidden.sum()):,} row(s){cells and f', in {cells}'}. "
            "They are left out of training."
        )
        return [*found, Message(warning, cells=cells)]

    def _gives_away(self, name: str) -> bool:
        column, rows = self.original.column(name), np.flatnonzero(labelled(self.y_true))
        if column.blank.all() or looks_like_id(column):
            return False
        return (decides_class if self.classes else decides_number)(column, rows, self.y_true[rows])
