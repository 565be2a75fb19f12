"""A Bayesian network from noisy counts, after PrivBayes (Zhang and others), and rows drawn from it.

Each column depends on the target and on up to two other columns. A column's last state is its blank.
"""

import math
from collections.abc import Sequence

import numpy as np

from utility_core.anonymization.synthesis.base import random_ranks
from utility_core.anonymization.synthesis.budget import Budget, Noisy
from utility_core.progress import Progress

_MARGINS_SHARE, _CHOICE_SHARE = 0.3, 0.1
"""Of the budget that is left. The rest goes to the chosen tables."""
_MOST_CELLS = 5_000
_NOISE_COST = 0.5
"""What a table's cell costs, in deviations of its noise, against the dependence that it captures."""
_SCORE_PER_ROW = 2.001
"""A row adds 1 to one cell and 1 in all to the expected cells. The rest allows for rounding."""

Family = tuple[int, ...]
"""A column's parents, and then the column."""


class Network:
    def __init__(
        self,
        budget: Budget,
        states: Sequence[np.ndarray],
        sizes: Sequence[int],
        target: int | None,
        progress: Progress,
    ) -> None:
        """states: for each column, shape (n_rows,). Only this constructor sees them."""
        self.sizes, self.progress = sizes, progress
        self._small: list[Family] = [
            (column,)
            if target in (None, column) or sizes[target or 0] * size > _MOST_CELLS
            else (target or 0, column)
            for column, size in enumerate(sizes)
        ]
        left = budget.left
        self._margins = self._measure(budget, states, self._small, _MARGINS_SHARE * left)
        self.families = self._choose(budget, states, target, _CHOICE_SHARE * left)
        """In the order in which the columns are drawn."""
        self._tables = self._measure(budget, states, self.families, budget.left)

    def _shape(self, family: Family) -> tuple[int, int, int]:
        """The states of the target, of the other parents together, and of the column."""
        *target, own = (self.sizes[column] for column in self._small[family[-1]])
        return math.prod(target), math.prod(self.sizes[c] for c in family[len(target) : -1]), own

    def _cells(self, states: Sequence[np.ndarray], columns: Family, rows: int) -> np.ndarray:
        cell = np.zeros(rows, np.int64)
        for column in columns:
            cell = cell * self.sizes[column] + states[column]
        return cell

    def _count(self, states: Sequence[np.ndarray], family: Family) -> np.ndarray:
        shape = self._shape(family)
        cell = self._cells(states, family, len(states[0]))
        return np.bincount(cell, minlength=math.prod(shape)).reshape(shape)

    def _measure(
        self, budget: Budget, states: Sequence[np.ndarray], families: Sequence[Family], rho: float
    ) -> list[Noisy]:
        # These shares give the least total error, as in PrivSyn (Zhang and others).
        shares = np.array([math.prod(self._shape(family)) for family in families]) ** (2 / 3)
        tables = []
        for family, share in zip(families, shares / shares.sum(), strict=True):
            self.progress(0.0, "Counting, with noise")
            tables.append(budget.counts(self._count(states, family), rho * share))
        return tables

    def _choose(
        self, budget: Budget, states: Sequence[np.ndarray], target: int | None, rho: float
    ) -> list[Family]:
        """Add the column and parents that gain most over the target alone, until all columns are in."""
        waiting = [column for column in range(len(self.sizes)) if column != target]
        families = [] if target is None else [self._small[target]]
        sigma = budget.sigma((budget.left - rho) / len(self.sizes))
        shares = [_shares(margin) for margin in self._margins]
        scores = {self._small[column]: 0.0 for column in waiting}
        while waiting:
            candidates = [family for family in scores if family[-1] in waiting]
            if len(candidates) == len(waiting):
                chosen = candidates[0]
            else:
                each = rho / len(self.sizes)
                chosen = candidates[budget.best([scores[own] for own in candidates], _SCORE_PER_ROW, each)]
            families.append(chosen)
            waiting.remove(new := chosen[-1])
            parents = [(new,), *((parent, new) for parent in chosen[:-1] if parent != target)]
            for column in waiting:
                self.progress(len(families) / len(self.sizes), "Choosing which columns depend on which")
                for own in parents:
                    family = (*self._small[column][:-1], *own, column)
                    if (size := math.prod(self._shape(family))) <= _MOST_CELLS:
                        counts = self._count(states, family)
                        gap = np.abs(counts - counts.sum(axis=2, keepdims=True) * shares[column]).sum()
                        scores[family] = float(gap - _NOISE_COST * sigma * size)
        return families

    def draw(self, rows: int, noisy_rows: float, random: np.random.Generator) -> list[np.ndarray]:
        """Each column's states, for `rows` new rows."""
        states = [np.zeros(rows, np.int64) for _ in self.sizes]
        for family, table in zip(self.families, self._tables, strict=True):
            self.progress(1.0, "Drawing the rows")
            shape, column = self._shape(family), family[-1]
            group = self._cells(states, family[:-1], rows)
            sizes = np.bincount(group, minlength=shape[0] * shape[1])
            shares = _shares(_pooled(self._margins[column], table))
            chances = _fitted(table, sizes.reshape(*shape[:2], 1) * noisy_rows / rows, shares)
            # Evenly spaced draws give each group its shares as nearly as whole rows can.
            point = (random_ranks(group, random) + random.random(len(sizes))[group]) / sizes[group]
            edges = np.cumsum(chances.reshape(len(sizes), -1), axis=1)
            edges = (edges / edges[:, -1:] + np.arange(len(sizes))[:, None]).ravel()
            states[column] = np.minimum(
                np.searchsorted(edges, group + point) - group * shape[2], shape[2] - 1
            )
        return states


def _pooled(margin: Noisy, table: Noisy) -> Noisy:
    """Both measurements of a column by target, each weighted by its precision."""
    first, second = 1 / margin.sigma**2, 1 / (table.sigma**2 * table.counts.shape[1])
    counts = first * margin.counts + second * table.counts.sum(axis=1, keepdims=True)
    return Noisy(counts / (first + second), (first + second) ** -0.5)


def _shares(margin: Noisy) -> np.ndarray:
    """Shape (n_target_states, 1, n_states). Blanks that do not stand out of the noise are taken as none."""
    counts = np.maximum(margin.counts, 0)
    overall = np.maximum(margin.counts.sum(axis=0, keepdims=True), margin.sigma / 10)
    if counts.shape[2] > 1 and overall[0, 0, -1] < 4 * margin.sigma * math.sqrt(len(counts)):
        counts[..., -1] = overall[..., -1] = 0
    counts += margin.sigma * overall / overall.sum()
    return counts / counts.sum(axis=2, keepdims=True)


def _fitted(table: Noisy, sizes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The table's shape. Weights for the column's states, for each state of its parents.

    Each noisy cell is shrunk towards what the target alone predicts, the more so the smaller it is beside
    the noise. The cells are then raked to the groups' `sizes` and the column's `shares`.
    """
    expected = np.maximum(sizes, 1e-6) * shares
    gap, noise = table.counts - expected, table.sigma**2
    signal = expected**2 + np.maximum(gap**2 - 9 * noise, 0)
    fitted = np.maximum(expected + gap * signal / (signal + noise), 1e-3 * expected) * (shares > 0)
    for _ in range(20):
        for axis in (1, 2):
            fitted *= expected.sum(axis, keepdims=True) / np.maximum(fitted.sum(axis, keepdims=True), 1e-300)
    return fitted
