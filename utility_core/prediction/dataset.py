"""One condition's rows as the models see them: distinct patterns, labels and folds.

A label is a class's number, or for a regression a float. A row without one has -1, or NaN.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from utility_core.tables.columns import Column
from utility_core.tables.table import group_rows


def labelled(y: np.ndarray) -> np.ndarray:
    return ~np.isnan(y) if y.dtype.kind == "f" else y >= 0


def without_labels(y: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    return np.where(hidden, np.nan if y.dtype.kind == "f" else -1, y).astype(y.dtype)


@dataclass(frozen=True, eq=False)
class Feature:
    """One predictor: row i has the value `values[codes[i]]`, and NaN is missing."""

    codes: np.ndarray
    values: np.ndarray
    categorical: bool

    @classmethod
    def of(cls, column: Column, rows: np.ndarray) -> "Feature":
        """The column in those rows, where row -1 is missing."""
        codes = np.append(column.codes.astype(np.int32), np.int32(len(column.value)))[rows]
        return cls(codes, np.append(column.value, np.nan), not column.ordered)

    def followed_by(self, other: "Feature", rows: np.ndarray) -> "Feature":
        """This feature's rows, and then those `rows` of `other`."""
        codes = np.concatenate([self.codes, other.codes[rows].astype(np.int32) + len(self.values)])
        return Feature(codes, np.append(self.values, other.values), self.categorical)


@dataclass(frozen=True, eq=False)
class Rows:
    """A condition's test rows; each array has the shape (n_rows,)."""

    slot: np.ndarray
    """Which prediction is the row's. Rows of one fold and pattern share it."""
    y_true: np.ndarray
    weight: np.ndarray | None = None
    person: np.ndarray | None = None
    """Numbered from 0, where rows are not independent."""

    def people(self, group: np.ndarray, groups: int) -> np.ndarray:
        """Shape (groups,). How many people have a row in each group."""
        if self.person is not None:
            group = group[group_rows([group, self.person])[1]]
        return np.bincount(group, minlength=groups)


class TrainingGroups(NamedTuple):
    """The training rows of one pattern, label and weight form a group. All but `cells` are (n_groups,)."""

    pattern: np.ndarray
    y_train: np.ndarray
    weight: np.ndarray
    size: np.ndarray
    cells: np.ndarray
    """Shape (3, n_cells): a group, a fold, and the group's rows in that fold."""


@dataclass(frozen=True, eq=False)
class Dataset:
    patterns: np.ndarray
    """Shape (n_patterns, n_features). The distinct rows. Categories are numbered in their labels' order."""
    categorical: np.ndarray
    """Shape (n_features,)."""
    classes: tuple[str, ...]
    """Empty for a regression."""
    y_train: np.ndarray
    """Shape (n_rows,). A row without a label is left out of training."""
    slot_pattern: np.ndarray
    slot_fold: np.ndarray
    """Shape (n_slots,), as `slot_pattern`. Ascending. A fold that `priors` lacks is only trained on."""
    priors: np.ndarray
    """Shape (n_folds, n_outputs). The baseline's prediction, for a model that has nothing to learn from."""
    rows: Rows
    real_rows: Rows | None = None
    """The original's rows in the release's labels, which the same models also predict."""
    train_weight: np.ndarray | None = None
    """Shape (n_rows,)."""

    @property
    def prediction_shape(self) -> tuple[int, int]:
        return int((self.slot_fold < len(self.priors)).sum()), self.priors.shape[1]

    @cached_property
    def groups(self) -> TrainingGroups:
        used = labelled(self.y_train)
        slot, y_train = self.rows.slot[used], self.y_train[used]
        weight = np.ones(len(slot)) if self.train_weight is None else self.train_weight[used]
        kind = group_rows([pd.factorize(y_train)[0], pd.factorize(weight)[0]])[0]
        cell, member = group_rows([slot, kind])
        group, first = group_rows([self.slot_pattern[slot[member]], kind[member]])
        cells = np.stack([group, self.slot_fold[slot[member]], np.bincount(cell, minlength=len(member))])
        row, count = member[first], np.bincount(group, cells[2], len(first))
        return TrainingGroups(self.slot_pattern[slot[row]], y_train[row], weight[row], count, cells)

    @cached_property
    def digest(self) -> str:
        """Covers all that the predictions depend on, but for the model and its settings."""
        digest = hashlib.sha256("\x00".join(self.classes).encode())
        wholes = [self.slot_pattern, self.slot_fold, self.rows.slot, self.categorical]
        floats = [self.patterns, self.priors, *([] if self.train_weight is None else [self.train_weight])]
        (wholes if self.classes else floats).insert(0, self.y_train)
        for part in wholes:
            digest.update(b"%d:" % len(part) + part.astype("<i4").tobytes())
        for numbers in floats:
            digest.update(np.nan_to_num(numbers, nan=-np.inf).astype("<f8").tobytes())
        return digest.hexdigest()

    def weighted(self, weight: np.ndarray | None) -> "Dataset":
        """With weights for training, scaled to a mean of 1 so that penalties keep their strength."""
        if weight is None:
            return self
        y_train = without_labels(self.y_train, weight == 0)
        used = labelled(y_train)
        return replace(
            self, y_train=y_train, train_weight=weight / (weight[used].mean() if used.any() else 1)
        )


def build_dataset(
    features: Sequence[Feature],
    classes: tuple[str, ...],
    y_train: np.ndarray,
    y_true: np.ndarray,
    folds: np.ndarray,
    priors: np.ndarray,
    y_real: np.ndarray | None = None,
) -> Dataset:
    """`y_real`: shape (n_real,). Labels of the test rows that are appended to `features` and `folds`."""
    # Several labels may have one value, as `[30, 40[` and `35` do.
    distinct = [pd.factorize(f.values, use_na_sentinel=False)[0].astype(np.int32)[f.codes] for f in features]
    pattern, member = group_rows(distinct)
    slot, first = group_rows([folds, pattern])
    order = np.argsort(folds[first], kind="stable")
    place = np.empty(len(order), np.int32)
    place[order] = np.arange(len(order))
    slot, first = place[slot], first[order]
    return Dataset(
        patterns=np.column_stack([feature.values[feature.codes[member]] for feature in features]),
        categorical=np.array([feature.categorical for feature in features]),
        classes=classes,
        y_train=y_train,
        slot_pattern=pattern[first],
        slot_fold=folds[first],
        priors=priors,
        rows=Rows(slot[: len(y_true)], y_true),
        real_rows=None if y_real is None else Rows(slot[len(y_true) :], y_real),
    )
