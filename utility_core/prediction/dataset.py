"""One condition's rows as the models see them: distinct patterns, labels and folds."""

import hashlib
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from utility_core.tables.table import group_rows

warnings.filterwarnings("ignore", "The least populated class in y", UserWarning)  # we say so ourselves


@dataclass(frozen=True, eq=False)
class Feature:
    """One quasi-identifier: row i has the value `values[codes[i]]`, and NaN is missing."""

    codes: np.ndarray
    values: np.ndarray
    categorical: bool


@dataclass(frozen=True, eq=False)
class Rows:
    """A condition's test rows. Those of one fold and pattern share a slot (a prediction)."""

    slot: np.ndarray
    y_true: np.ndarray


@dataclass(frozen=True, eq=False)
class Dataset:
    patterns: np.ndarray
    """The distinct rows of features. Categories are numbered in the order of their labels."""
    categorical: np.ndarray
    classes: tuple[str, ...]
    y_train: np.ndarray
    """Each row's class in training, or -1 for a row that is left out of it."""
    slot_pattern: np.ndarray
    slot_fold: np.ndarray
    """Ascending."""
    priors: np.ndarray
    """The baseline's prediction in each fold, for a model that has nothing to learn from."""
    rows: Rows
    real_rows: Rows | None = None
    """The original's rows in the release's labels, which the same models also predict."""

    @cached_property
    def cells(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Training rows by group: its pattern, its label, a table of (group, fold, rows), and its rows."""
        slot, y_train = self.rows.slot[self.y_train >= 0], self.y_train[self.y_train >= 0]
        cell, member = group_rows([slot, y_train])
        slot, y_train = slot[member], y_train[member]
        group, first = group_rows([self.slot_pattern[slot], y_train])
        table = np.stack([group, self.slot_fold[slot], np.bincount(cell, minlength=len(member))])
        return self.slot_pattern[slot[first]], y_train[first], table, np.bincount(group, table[2], len(first))

    @cached_property
    def digest(self) -> str:
        """Covers all that the predictions depend on, but for the model and its settings."""
        digest = hashlib.sha256("\x00".join(self.classes).encode())
        for part in (self.y_train, self.slot_pattern, self.slot_fold, self.rows.slot, self.categorical):
            digest.update(b"%d:" % len(part) + part.astype("<i4").tobytes())
        for numbers in (self.patterns, self.priors):
            digest.update(np.nan_to_num(numbers, nan=-np.inf).astype("<f8").tobytes())
        return digest.hexdigest()


def make_folds(y_true: np.ndarray, count: int, shuffle: bool, seed: int) -> np.ndarray:
    folds = np.empty(len(y_true), np.int32)
    splitter = StratifiedKFold(count, shuffle=shuffle, random_state=seed if shuffle else None)
    for fold, (_, test) in enumerate(splitter.split(y_true, y_true)):
        folds[test] = fold
    return folds


def fold_priors(y_true: np.ndarray, folds: np.ndarray, count: int, classes: int) -> np.ndarray:
    held_out = np.bincount(folds * classes + y_true, minlength=count * classes).reshape(count, classes)
    training = held_out.sum(axis=0) - held_out
    return training / training.sum(axis=1, keepdims=True)


def build_dataset(
    features: Sequence[Feature],
    classes: tuple[str, ...],
    y_train: np.ndarray,
    y_true: np.ndarray,
    folds: np.ndarray,
    priors: np.ndarray,
    y_real: np.ndarray | None = None,
) -> Dataset:
    """With `y_real`, the features and folds run on past `y_true`, over the real rows."""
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
