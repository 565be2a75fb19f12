"""One fold of a dataset, in the forms that the two engines take."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from utility_core.prediction.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Split:
    """The training rows, one entry for each pattern and label, and the test patterns.

    Columns with no value in training are gone, and the numeric ones come first.
    """

    train: np.ndarray
    y_train: np.ndarray
    count: np.ndarray
    pattern: np.ndarray
    test: np.ndarray
    categorical: np.ndarray
    columns: np.ndarray
    """Where each column is in the dataset."""

    @property
    def informative(self) -> bool:
        return len(self.train) > 0 and bool((np.nanmin(self.train, 0) < np.nanmax(self.train, 0)).any())

    def imputed(self) -> tuple[np.ndarray, np.ndarray]:
        """Training and test values, with the training rows' mean or mode where one is missing."""
        train, test = self.train.copy(), self.test.copy()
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


def make_split(dataset: Dataset, fold: int) -> Split:
    pattern, y_train, (group, cell_fold, size), total = dataset.cells
    held_out = cell_fold == fold
    count = total - np.bincount(group[held_out], size[held_out], len(total))
    used = count > 0
    train = dataset.patterns[pattern[used]]
    columns = np.flatnonzero(~np.isnan(train).all(axis=0))
    columns = columns[np.argsort(dataset.categorical[columns], kind="stable")]
    test = dataset.patterns[dataset.slot_pattern[dataset.slot_fold == fold]]
    return Split(
        train[:, columns],
        y_train[used],
        count[used],
        pattern[used],
        test[:, columns],
        dataset.categorical[columns],
        columns,
    )


def literal_rows(dataset: Dataset, split: Split, fold: int) -> tuple[np.ndarray, np.ndarray]:
    """The training rows one by one, in the original's order, and their labels."""
    slot = dataset.rows.slot
    used = (dataset.y_train >= 0) & (dataset.slot_fold[slot] != fold)
    return dataset.patterns[:, split.columns][dataset.slot_pattern[slot[used]]], dataset.y_train[used]


@dataclass(frozen=True, eq=False)
class Design:
    """A one-hot design matrix: row i has `value[i, j]` in column `index[i, j]`, ascending in j."""

    index: np.ndarray
    value: np.ndarray
    width: int

    def matrix(self) -> sparse.csr_array:
        rows, each = self.index.shape
        starts = np.arange(rows + 1, dtype=np.int64) * each
        return sparse.csr_array((self.value.ravel(), self.index.ravel(), starts), shape=(rows, self.width))


def one_hot(train: np.ndarray, test: np.ndarray, levels: list[np.ndarray | None]) -> tuple[Design, Design]:
    """Encode each column by its sorted `levels`, or keep it as a number. An unseen value gets no column."""
    designs = []
    for values in (train, test):
        index, value, width = np.empty(values.shape, np.int64), values.copy(order="C"), 0
        for place, known in enumerate(levels):
            index[:, place] = width
            if known is not None:
                level = np.minimum(np.searchsorted(known, values[:, place]), len(known) - 1)
                index[:, place] += level
                value[:, place] = known[level] == values[:, place]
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
