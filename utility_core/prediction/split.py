"""One fold of a dataset, in the forms that the two engines take."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from utility_core.prediction.dataset import Dataset, labelled
from utility_core.progress import Cancelled

StopFlag = np.ndarray
"""Shape (1,), boolean. An array, so that a compiled kernel sees another thread set it."""


@dataclass(frozen=True, eq=False)
class Split:
    """The training rows in groups of one pattern, label and weight, and the test patterns.

    Columns with no value in training are gone, and the numeric ones come first.
    """

    train: np.ndarray
    """Shape (n_groups, n_columns). It is stored column by column, as it is read."""
    y_train: np.ndarray
    count: np.ndarray
    weight: np.ndarray
    """Shape (n_groups,), as are `y_train`, `count` and `pattern`. The sample weight of each of its rows."""
    pattern: np.ndarray
    test: np.ndarray
    """Shape (n_test, n_columns)."""
    categorical: np.ndarray
    columns: np.ndarray
    """Shape (n_columns,), as is `categorical`. Where each column is in the dataset."""
    stop: StopFlag

    def raise_if_stopped(self) -> None:
        if self.stop[0]:
            raise Cancelled

    @property
    def informative(self) -> bool:
        return any(np.nanmin(column) < np.nanmax(column) for column in self.train.T)

    def imputed(self) -> tuple[np.ndarray, np.ndarray]:
        """Training and test values, with the training rows' mean or mode where one is missing."""
        train, test = self.train.copy(order="F"), self.test.copy(order="F")
        for place in np.flatnonzero(np.isnan(train).any(axis=0) | np.isnan(test).any(axis=0)):
            known = ~np.isnan(train[:, place])
            values, counts = train[known, place], self.count[known]
            if self.categorical[place]:
                fill = float(np.bincount(values.astype(np.int64), counts).argmax())
            else:
                fill = values[0] if np.ptp(values) == 0 else (values * counts).sum() / counts.sum()
            train[~known, place] = fill
            test[np.isnan(test[:, place]), place] = fill
        return train, test

    def standardised(self) -> tuple[np.ndarray, np.ndarray]:
        """As `imputed`, with each numeric column at a mean of 0 and a deviation of 1 in training."""
        train, test = self.imputed()
        for place in np.flatnonzero(~self.categorical):
            mean = np.average(train[:, place], weights=self.count)
            deviation = np.sqrt(np.average((train[:, place] - mean) ** 2, weights=self.count))
            for values in (train, test):
                values[:, place] = (
                    (values[:, place] - mean) / deviation if deviation > 1e-13 * abs(mean) else 0
                )
        return train, test

    def levels(self, train: np.ndarray) -> list[np.ndarray | None]:
        """For `one_hot`: each categorical column's values."""
        columns = zip(train.T, self.categorical, strict=True)
        return [
            np.flatnonzero(np.bincount(values.astype(np.int64))) if kind else None for values, kind in columns
        ]


def make_split(dataset: Dataset, fold: int, stop: StopFlag | None = None) -> Split:
    pattern, y_train, weight, total, (group, cell_fold, size) = dataset.groups
    held_out = cell_fold == fold
    count = total - np.bincount(group[held_out], size[held_out], len(total))
    used = count > 0
    train = np.asfortranarray(dataset.patterns.take(pattern[used], axis=0))
    columns = np.flatnonzero(~np.isnan(train).all(axis=0))
    columns = columns[np.argsort(dataset.categorical[columns], kind="stable")]
    test = dataset.patterns[dataset.slot_pattern[dataset.slot_fold == fold]]
    return Split(
        train[:, columns],
        y_train[used],
        count[used],
        weight[used],
        pattern[used],
        test[:, columns],
        dataset.categorical[columns],
        columns,
        np.zeros(1, bool) if stop is None else stop,
    )


def training_rows(dataset: Dataset, fold: int) -> np.ndarray:
    return labelled(dataset.y_train) & (dataset.slot_fold[dataset.rows.slot] != fold)


def literal_rows(
    dataset: Dataset, split: Split, fold: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The training rows one by one, in the original's order, with their labels and weights."""
    slot, weight, used = dataset.rows.slot, dataset.train_weight, training_rows(dataset, fold)
    train = dataset.patterns[:, split.columns][dataset.slot_pattern[slot[used]]]
    return train, dataset.y_train[used], None if weight is None else weight[used]


@dataclass(frozen=True, eq=False)
class Design:
    """A one-hot design matrix: row i has `value[i, j]` in column `index[i, j]`, ascending in j."""

    index: np.ndarray
    value: np.ndarray
    width: int

    def matrix(self) -> sparse.csr_array:
        rows, each = self.index.shape
        starts = np.arange(rows + 1, dtype=np.int32 if self.index.size < 2**31 else np.int64) * each
        return sparse.csr_array((self.value.ravel(), self.index.ravel(), starts), shape=(rows, self.width))


def places(known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each value's place among the ascending `known` ones, or -1. All are whole numbers from 0."""
    place = np.full(int(known[-1]) + 2, -1)
    place[known.astype(np.int64)] = np.arange(len(known))
    return place.take(values.astype(np.int64), mode="clip")


def one_hot(train: np.ndarray, test: np.ndarray, levels: list[np.ndarray | None]) -> tuple[Design, Design]:
    """Encode each column by its sorted `levels`, or keep it as a number. An unseen value gets no column."""
    designs = []
    for values in (train, test):
        index, value, width = np.empty(values.shape, np.int32, order="F"), values.copy(order="F"), 0
        for column, known in enumerate(levels):
            if known is None:
                index[:, column] = width
            else:
                level = places(known, values[:, column])
                index[:, column], value[:, column] = width + np.maximum(level, 0), level >= 0
            width += 1 if known is None else len(known)
        designs.append(Design(index, value, width))
    return designs[0], designs[1]


def class_weights(setting: object, y_train: np.ndarray, count: np.ndarray) -> np.ndarray:
    """The weight that scikit-learn's `class_weight` gives each group's rows."""
    if setting is None:
        return np.ones(len(y_train))
    if isinstance(setting, dict):
        return np.array([float(setting.get(k, 1)) for k in range(y_train.max() + 1)])[y_train]
    totals = np.bincount(y_train, count)
    return count.sum() / (np.count_nonzero(totals) * totals[y_train])
