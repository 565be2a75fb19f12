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

from utility_core.tables.columns.column import Column
from utility_core.tables.table import group_rows, people_in_classes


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
    states: np.ndarray | None = None
    """For each of `values`, the number of its missing code, or -1."""
    name: str | None = None
    """Its column's; None for an indicator."""
    labels: tuple[str, ...] = ()
    """What each number of a categorical one stands for."""
    state_labels: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: Column, rows: np.ndarray) -> "Feature":
        """The column in those rows, where row -1 is missing."""
        codes = np.append(column.codes.astype(np.int32), np.int32(len(column.value)))[rows]
        values, states = np.append(column.value, np.nan), np.append(column.state, -1)
        labels = tuple(column.categories.tolist()), tuple(column.state_labels())
        return cls(codes, values, not column.ordered, states, column.name, *labels)

    def take(self, rows: np.ndarray) -> "Feature":
        return replace(self, codes=self.codes[rows])

    def followed_by(self, other: "Feature", rows: np.ndarray) -> "Feature":
        """This feature's rows, and then those `rows` of `other`."""
        codes = np.concatenate([self.codes, other.codes[rows].astype(np.int32) + len(self.values)])
        states = [np.full(len(f.values), -1) if f.states is None else f.states for f in (self, other)]
        return replace(
            self, codes=codes, values=np.append(self.values, other.values), states=np.concatenate(states)
        )

    def with_states(self) -> list["Feature"]:
        """What the models see. A missing code is a category, or an indicator beside the missing number."""
        if self.states is None or (self.states < 0).all():
            return [self]
        used = np.unique(self.states[np.bincount(self.codes, minlength=len(self.values)) > 0])
        if self.categorical:
            first = np.nanmax(self.values, initial=-1) + 1
            values = np.where(self.states < 0, self.values, first + self.states)
            return [replace(self, values=values, labels=self.labels[: int(first)] + self.state_labels)]
        indicators = [Feature(self.codes, (self.states == state) * 1.0, True) for state in used[used >= 0]]
        return [self, *indicators]


@dataclass(frozen=True, eq=False)
class Rows:
    """A condition's test rows; each array has the shape (n_rows,)."""

    slot: np.ndarray
    """Which prediction is the row's. Rows of one fold and pattern share it."""
    y_true: np.ndarray
    weight: np.ndarray | None = None
    person: np.ndarray | None = None
    """Numbered from 0, where rows are not independent."""
    household: np.ndarray | None = None
    """Likewise. It holds all the rows of each of its people."""

    @property
    def clusters(self) -> np.ndarray | None:
        """The units that intervals take as independent; None for the rows themselves."""
        return self.person if self.household is None else self.household

    def people(self, group: np.ndarray, groups: int) -> np.ndarray:
        """Shape (groups,). How many people have a row in each group."""
        if self.person is None:
            return np.bincount(group, minlength=groups)
        return people_in_classes(group, self.person, groups)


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
    headings: tuple[tuple[str | None, tuple[str, ...]], ...] = ()
    """Each feature's name and labels."""

    def frame(self, patterns: np.ndarray) -> pd.DataFrame:
        """Those patterns under their columns' names: numbers as floats, and categories as their labels."""
        columns = {}
        for values, text, (name, labels) in zip(
            self.patterns[patterns].T, self.categorical, self.headings, strict=True
        ):
            if name is not None and text:
                cells = np.array([*labels, None], object)[np.nan_to_num(values, nan=-1).astype(int)]
                columns[name] = pd.array(cells, dtype="str")
            elif name is not None:
                columns[name] = values
        return pd.DataFrame(columns)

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
        digest = hashlib.sha256(repr((self.classes, self.headings)).encode())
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


def _in_range(feature: Feature) -> np.ndarray:
    """Its values, with very small or large ones in another unit.

    Trees work in single precision, and take numbers within 1e-7 for equal. A power of two rounds nothing.
    """
    sizes = np.abs(feature.values[np.abs(feature.values) > 0])
    usual = np.median(sizes) if len(sizes) else 1
    values = feature.values if 1e-4 < usual < 1e20 else np.ldexp(feature.values, -np.frexp(usual)[1])
    return np.clip(values, -1e30, 1e30)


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
    features = [seen for feature in features for seen in feature.with_states()]
    # Several labels may have one value, as `[30, 40[` and `35` do.
    distinct = [pd.factorize(f.values, use_na_sentinel=False)[0].astype(np.int32)[f.codes] for f in features]
    pattern, member = group_rows(distinct)
    slot, first = group_rows([folds, pattern])
    order = np.argsort(folds[first], kind="stable")
    place = np.empty(len(order), np.int32)
    place[order] = np.arange(len(order))
    slot, first = place[slot], first[order]
    return Dataset(
        patterns=np.column_stack([_in_range(feature)[feature.codes[member]] for feature in features]),
        categorical=np.array([feature.categorical for feature in features]),
        classes=classes,
        y_train=y_train,
        slot_pattern=pattern[first],
        slot_fold=folds[first],
        priors=priors,
        rows=Rows(slot[: len(y_true)], y_true),
        real_rows=None if y_real is None else Rows(slot[len(y_true) :], y_real),
        headings=tuple((feature.name, feature.labels) for feature in features),
    )
