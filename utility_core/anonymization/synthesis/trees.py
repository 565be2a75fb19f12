"""A tree that learns one column from others, and finds each synthetic row a real donor in its leaf."""

from collections.abc import Mapping, Sequence

import numpy as np

from utility_core.anonymization.problem import Problem
from utility_core.anonymization.synthesis.base import rows_of_each
from utility_core.anonymization.synthesis.rare_values import FEWEST_PEOPLE, Source
from utility_core.provenance.keys import likely_people
from utility_core.tables.table import random_ranks

MOST_CLASSES = 40
"""The commonest labels that a tree tells apart. It takes the rest as one."""
_MOST_FITTED = 50_000
"""Trees learn from a sample of this size, which keeps the time linear. Donors come from all rows."""
_MOST_CUTS = 256
"""Of a number or date. Trying every one of thousands takes twice as long."""
_LEAST_GAIN = 2
"""A cut must gain this many times what a random one does. Cuts by chance teach nothing, and copy rows."""
_WAVES = np.arange(1, 5)
"""A number is learnt as these cosines of its quantile. Its mean alone cannot tell a town of students and
pensioners from one of the middle-aged."""


class Tree:
    """It learns `response`, which is the column of `source` or stands in for it."""

    def __init__(
        self, problem: Problem, source: Source, response: Source, predictors: Sequence[Source], leaf_size: int
    ) -> None:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        random, self._pool = problem.random, source.donors
        self._positions: dict[str, np.ndarray] = {}
        if predictors:
            # With one row of each person, a leaf's size counts people.
            fitted = self._pool[rows_of_each(likely_people(problem.original)[self._pool], 1, random)]
            fitted = random.permutation(fitted)[:_MOST_FITTED]
            y, ordered = _response(source, response, fitted), source.column.ordered
            impurity = y.var(axis=0).mean() if ordered else 1 - ((np.bincount(y) / len(y)) ** 2).sum()
            self._tree = (DecisionTreeRegressor if ordered else DecisionTreeClassifier)(
                min_samples_leaf=leaf_size,
                min_impurity_decrease=_LEAST_GAIN * impurity / len(y),
                random_state=int(random.integers(2**31)),
            )
            self._positions = {other.column.name: _positions(other, fitted, y) for other in predictors}
        real = {other.column.name: other.state_rank for other in predictors}
        if predictors:
            self._tree.fit(self._features({name: ranks[fitted] for name, ranks in real.items()}), y)
        self._real_leaves = self.leaves(real, len(source.rank))[self._pool]

    def _features(self, ranks: Mapping[str, np.ndarray]) -> np.ndarray:
        return np.array([position[ranks[name]] for name, position in self._positions.items()]).T

    def leaves(self, ranks: Mapping[str, np.ndarray], rows: int) -> np.ndarray:
        """`ranks` has each predictor's `state_rank` for these rows."""
        return self._tree.apply(self._features(ranks)) if self._positions else np.zeros(rows, np.int64)

    def donors(self, leaves: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return self._pool[deal(self._real_leaves, leaves, random)]


def deal(real_group: np.ndarray, group: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Deal each group's real rows to its synthetic rows like cards, which adds less noise than free draws."""
    sizes = np.bincount(real_group)
    starts = np.cumsum(sizes) - sizes
    deck = np.empty(len(real_group), np.int64)
    deck[starts[real_group] + random_ranks(real_group, random)] = np.arange(len(deck))
    return deck[starts[group] + random_ranks(group, random) % sizes[group]]


def _response(source: Source, response: Source, rows: np.ndarray) -> np.ndarray:
    """Classes, shape (n_rows,). For numbers, columns: the waves, and a flag for each missing state."""
    rank, missing = source.state_rank[rows], len(source.column.distinct)
    if not source.column.ordered:
        counts = np.bincount(rank, minlength=source.column.state_ranks)
        most = min(MOST_CLASSES, len(rows) // FEWEST_PEOPLE)
        return np.minimum(np.argsort(np.argsort(-counts, kind="stable")), most)[rank]
    number, numbers = response.rank[rows], len(response.column.distinct)
    counts = np.bincount(number, minlength=numbers + 1)[:numbers]
    quantile = (np.cumsum(counts) - counts / 2) / max(counts.sum(), 1)
    waves = np.vstack([np.cos(np.pi * quantile[:, None] * _WAVES) / np.sqrt(_WAVES), 0 * _WAVES])
    return np.column_stack([waves[number], rank[:, None] == np.unique(rank[rank >= missing])])


def _positions(predictor: Source, rows: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A number for each value of a predictor, as the trees only cut numbers.

    Labels are lined up along the first principal component of their mean response (Coppersmith, Hong and
    Hosking), so that one cut parts those that differ most.
    """
    size = predictor.column.state_ranks
    if predictor.column.ordered:
        return predictor.levels(_MOST_CUTS).astype(np.float32)
    seen, label = np.unique(predictor.state_rank[rows], return_inverse=True)
    counts = np.bincount(label)[:, None]
    if y.ndim == 1:
        classes = int(y.max()) + 1
        sums = np.bincount(label * classes + y, minlength=len(seen) * classes).reshape(-1, classes)
    else:
        sums = np.column_stack([np.bincount(label, part) for part in y.T])
    centred = sums / counts - sums.sum(axis=0) / len(rows)
    direction = np.linalg.eigh(centred.T @ (centred * counts))[1][:, -1]
    score = np.zeros(size)
    score[seen] = centred @ direction
    return np.argsort(np.argsort(score, kind="stable")).astype(np.float32)
