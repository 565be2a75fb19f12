"""How large a dataset is, in the terms that decide how long a model takes to learn it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from utility_core.prediction.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Size:
    rows: int
    groups: int
    """Rows of one pattern, label and weight count once."""
    classes: int
    """0 for a regression."""
    values: np.ndarray
    """Shape (n_features,). How many different ones each feature has."""
    widths: np.ndarray
    """Shape (n_features,). Each feature's columns when categories are one-hot encoded."""

    @classmethod
    def of(cls, dataset: Dataset) -> "Size":
        values = np.array([len(pd.unique(column)) for column in dataset.patterns.T])
        sizes, widths = dataset.groups.size, np.where(dataset.categorical, values, 1)
        return cls(int(sizes.sum()), len(sizes), len(dataset.classes), values, widths)

    @property
    def outputs(self) -> int:
        return self.classes if self.classes > 2 else 1
