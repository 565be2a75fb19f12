"""Cross-validation folds, and what the baseline predicts in each."""

import numpy as np
import pandas as pd


def most_folds(y_true: np.ndarray, person: np.ndarray | None = None) -> int:
    """How many folds these rows can fill."""
    if person is not None:
        y_true = y_true[np.unique(person, return_index=True)[1]]
    return len(y_true) if y_true.dtype.kind == "f" else int(np.bincount(y_true).max())


def make_folds(
    y_true: np.ndarray, count: int, shuffle: bool, seed: int, person: np.ndarray | None = None
) -> np.ndarray:
    """Shape (n_rows,). As `StratifiedKFold` for classes and `KFold` for floats, which are slow to import.

    With `person`, people are dealt to the folds in place of rows, each by the class of their first row.
    """
    if person is not None:
        person = pd.factorize(person)[0]
        return make_folds(y_true[np.unique(person, return_index=True)[1]], count, shuffle, seed)[person]
    random, folds = np.random.RandomState(seed), np.empty(len(y_true), np.int32)
    if y_true.dtype.kind == "f":
        order = random.permutation(len(y_true)) if shuffle else np.arange(len(y_true))
        folds[order] = np.sort(np.arange(len(y_true)) % count)
        return folds
    # The classes, in order of appearance, are dealt round the folds like one pack of cards.
    label = pd.factorize(y_true)[0]
    by_class = np.argsort(label, kind="stable")
    for places in np.split(np.arange(len(label)), np.cumsum(np.bincount(label))[:-1]):
        dealt = np.sort(places % count)
        folds[by_class[places]] = random.permutation(dealt) if shuffle else dealt
    return folds


def fold_priors(
    y_true: np.ndarray, folds: np.ndarray, count: int, classes: int, weight: np.ndarray | None = None
) -> np.ndarray:
    """Shape (n_folds, n_classes): the classes' shares outside each fold. Without classes, the mean."""
    if classes:
        held_out = np.bincount(folds * classes + y_true, weight, count * classes).reshape(count, classes)
        training = held_out.sum(axis=0) - held_out
        return training / training.sum(axis=1, keepdims=True)
    sums = np.bincount(folds, y_true if weight is None else y_true * weight, count)
    sizes = np.bincount(folds, weight, count)
    return ((sums.sum() - sums) / (sizes.sum() - sizes))[:, None]
