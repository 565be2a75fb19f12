"""What the forest's kernels share: the training groups, the settings, and the arrays of a growing tree."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from utility_core.compiled import compiled

step = compiled(error_model="numpy", forceinline=True, _nrt=False)
"""For a part of a kernel that allocates nothing, and so need not count references to its arrays."""


class Groups(NamedTuple):
    bins: np.ndarray
    """`bins[f, g]` is the place of group g's value in `values[f]`."""
    values: np.ndarray
    """Shape (n_features, most distinct values)."""
    y_train: np.ndarray
    """Shape (n_groups,). Each group's class; 0 for a regression."""
    share: np.ndarray
    """For a regression, shape (n_groups,): the part of a group's weight that goes to class 1. Else empty."""
    classes: int


class Growth(NamedTuple):
    features: int
    min_leaf: int
    min_split: int
    max_depth: int
    max_leaves: int
    min_weight_share: float
    min_decrease: float
    entropy: bool
    rebalance: bool


def make_groups(train: np.ndarray, y_train: np.ndarray) -> Groups:
    """`y_train` holds classes, or floats from 0 to 1."""
    columns = [pd.factorize(column, sort=True)[::-1] for column in train.T]
    values = np.zeros((len(columns), max(len(distinct) for distinct, _ in columns)))
    for place, (distinct, _) in enumerate(columns):
        values[place, : len(distinct)] = distinct
    bins = np.array([inverse for _, inverse in columns], np.uint32)
    if y_train.dtype.kind == "f":
        return Groups(bins, values, np.zeros(len(y_train), np.uint32), y_train, 2)
    return Groups(bins, values, y_train.astype(np.uint32), np.zeros(0), int(y_train.max()) + 1)


class Tree(NamedTuple):
    """Each array has a row for each node."""

    start: np.ndarray
    end: np.ndarray
    """A node holds the groups `Sample.member[start:end]`."""
    test_start: np.ndarray
    test_end: np.ndarray
    """Its test patterns, likewise."""
    child: np.ndarray
    """Its children are `child` and `child + 1`; 0 for a leaf."""
    depth: np.ndarray
    rows: np.ndarray
    constant: np.ndarray
    """A bit for each of the first 63 features that is known not to vary in it."""
    feature: np.ndarray
    cut: np.ndarray
    """Its best split: the last bin on the left."""
    left_rows: np.ndarray
    threshold: np.ndarray
    totals: np.ndarray
    left_totals: np.ndarray
    """Shape (n_nodes, n_classes), as `totals`."""


def make_tree(nodes: int, classes: int) -> Tree:
    wholes, totals = np.zeros((11, nodes), np.int64), np.zeros((2, nodes, classes))
    return Tree._make([*wholes, np.zeros(nodes), *totals])


class Sample(NamedTuple):
    """One tree's draw. Each array has the shape (n_groups,)."""

    weight: np.ndarray
    rows: np.ndarray
    load: np.ndarray
    """Both in one integer, where weights are whole numbers."""
    moment: np.ndarray
    """For a regression, the weight times `Groups.share`, counted in `Histograms.unit`. Else empty."""
    member: np.ndarray
    """The groups that were drawn, node by node."""
