"""Fellegi and Sunter's model of record linkage, with Winkler's weights for the frequency of each value.

In a true pair, a column's two cells are equal, near or unrelated, with chances m. In a random pair they are
equal or near with chances u, which follow from how common the value is. A pair weighs the sum over the
columns of log(m / u). Its cost is what it weighs less than a perfect pair would.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from utility_core.tables.columns.column import Column
from utility_core.tables.pairing.compare import compare

EQUAL, NEAR, UNRELATED = range(3)
_NOWHERE = 1e9
_EDGES = np.arange(0.25, 4, 0.5)
_SLICES = -np.diff(np.exp(-(np.append(0, _EDGES + 0.25) ** 2) / 2))
"""A bell curve as a stack of boxes: their half widths in deviations, and their heights."""
_PRIOR_PAIRS = 2
_EM_STEPS = 6


@dataclass(frozen=True, eq=False)
class Cells:
    """Rows of one table, on the scales of the original. Each array has shape (n_columns, n_rows)."""

    low: np.ndarray
    high: np.ndarray
    """The first and last of the original's `state_rank`s that the cell can stand for."""
    value: np.ndarray
    """A number in deviations of the original; NaN for a category or a missing cell."""
    rank: np.ndarray
    """Its quantile in its own table, scaled to a deviation of 1."""

    @classmethod
    def of(cls, columns: Sequence[Column], original: Sequence[Column]) -> "Cells":
        arrays = np.full((4, len(columns), len(columns[0].codes)), np.nan, np.float32)
        for place, (column, source) in enumerate(zip(columns, original, strict=True)):
            low = high = source.state_rank
            if column is not source:
                comparison = compare(source.name, source, column)
                low, high = comparison.low, comparison.high
            arrays[:2, place] = low[column.codes], high[column.codes]
            if column.ordered and source.ordered and len(source.distinct) > 1 and len(column.distinct):
                known = source.row_values()
                value = ((column.value - np.nanmean(known)) / np.nanstd(known)).clip(-1e6, 1e6)
                counts = np.bincount(column.rank, column.counts)[: len(column.distinct)]
                quantile = np.append((np.cumsum(counts) - counts / 2) / counts.sum(), np.nan)
                arrays[2:, place] = value[column.codes], 12**0.5 * quantile[column.rank][column.codes]
        return cls(*arrays)

    def __len__(self) -> int:
        return self.low.shape[1]

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter((self.low, self.high, self.value, self.rank))

    def take(self, rows: np.ndarray) -> "Cells":
        """`rows` has shape (n,), or (n_columns, n) to take each column's cells from rows of its own."""
        return Cells(*(np.take_along_axis(array, np.atleast_2d(rows), axis=1) for array in self))

    def only(self, columns: Sequence[int]) -> "Cells":
        if list(columns) == list(range(len(self.low))):
            return self
        return Cells(*(array[list(columns)] for array in self))

    def where(self, kept: np.ndarray, others: "Cells") -> "Cells":
        return Cells(*(np.where(kept, mine, theirs) for mine, theirs in zip(self, others, strict=True)))

    def position(self, by_rank: np.ndarray) -> np.ndarray:
        return np.where(by_rank[:, None], self.rank, self.value)

    @cached_property
    def key(self) -> np.ndarray:
        """The one value that a cell stands for, or -1."""
        return np.where(self.low == self.high, self.low, np.float32(-1))

    @cached_property
    def numeric(self) -> np.ndarray:
        """For each column, whether it shows any number."""
        return ~np.isnan(self.value).all(axis=1)

    @cached_property
    def _sorted(self) -> list[np.ndarray]:
        return [np.sort(array, axis=1) for array in (self.key, self.value, self.rank)]

    def share_equal(self, others: "Cells") -> np.ndarray:
        """u for each cell of `others`: the share of these rows that equal it."""
        return np.array(list(map(_share_between, self._sorted[0], others.low, others.high)))

    def share_near(self, column: int, by_rank: bool, position: np.ndarray, scale: float) -> np.ndarray:
        """u for each position: the mean over these rows of a bell curve that is 1 there."""
        order, reach = np.argsort(position), (scale * _EDGES[:, None]).astype(np.float32)
        shares = np.empty(len(position))
        cells = self._sorted[1 + by_rank][column]
        shares[order] = _SLICES @ _share_between(cells, position[order] - reach, position[order] + reach)
        return shares


def _share_between(cells: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return np.maximum(cells.searchsorted(high, "right") - cells.searchsorted(low), 1) / len(cells)


@dataclass(frozen=True, eq=False)
class Model:
    m: np.ndarray
    """Shape (n_columns, 3): the chances of EQUAL, NEAR and UNRELATED in a true pair."""
    scale: np.ndarray
    """The deviation of the gap between near cells."""
    by_rank: np.ndarray
    """Whether nearness is that of ranks, as after rank swapping or rescaling, and not of values."""

    @classmethod
    def of_near_copies(cls, cells: Cells) -> "Model":
        """Where fitting starts: categories are kept, and numbers are kept or have 5% noise."""
        m = np.where(cells.numeric[:, None], [0.1, 0.89, 0.01], [0.99, 0, 0.01])
        return cls(m, np.full(len(m), 0.05), np.zeros(len(m), bool))

    @classmethod
    def of_heavy_changes(cls, cells: Cells) -> "Model":
        """From too little noise EM would fit the nearest strangers, so it starts from much."""
        near = cls.of_near_copies(cells)
        return cls(0.9 * near.m + [0, 0, 0.1], 6 * near.scale, ~near.by_rank)

    def only(self, columns: Sequence[int]) -> "Model":
        return Model(self.m[list(columns)], self.scale[list(columns)], self.by_rank[list(columns)])

    def fitted(
        self, queries: Cells, among: Cells, rows: np.ndarray, weight: np.ndarray | None = None
    ) -> "Model":
        """By EM. Query i and row `rows[i]` of `among` are a true pair with chance `weight[i]`."""
        partners, weight = among.take(rows), np.ones(len(rows)) if weight is None else weight
        equal = ((queries.low <= partners.key) & (partners.key <= queries.high)) / among.share_equal(queries)
        start = Model.of_near_copies(queries)
        m, scales, by_rank = start.m.copy(), self.scale.copy(), self.by_rank.copy()
        for column, prior in enumerate(start.m):
            numeric, fits = prior[NEAR] > 0, []
            shown = ~np.isnan(queries.value[column]) | ~numeric
            for ranked in (False, True)[: 1 + numeric]:
                at, theirs = ((c.rank if ranked else c.value)[column, shown] for c in (queries, partners))
                squares = np.nan_to_num(at - theirs, nan=_NOWHERE).astype(float) ** 2
                moved = weight[shown] * ((equal[column, shown] == 0) & (squares < _NOWHERE))
                chances, scale = (self.m[column] + prior) / 2, _deviation(squares, moved, self.scale[column])
                ratios = np.array([equal[column, shown], np.zeros(len(at)), np.ones(len(at))])
                for step in range(_EM_STEPS):
                    if numeric and step % 2 == 0:
                        bell = np.exp(-np.minimum(squares / (2 * scale**2), 50))
                        ratios[NEAR] = bell / among.share_near(column, ranked, at, scale)
                    likelihood = chances @ ratios
                    levels = chances[:, None] * ratios / likelihood * weight[shown]
                    chances = (levels.sum(axis=1) + _PRIOR_PAIRS * prior) / (levels.sum() + _PRIOR_PAIRS)
                    if step % 2 and levels[NEAR].sum() > 1:
                        scale = max(np.sqrt(np.average(squares, weights=levels[NEAR])), 1e-4)
                fits.append((weight[shown] @ np.log(likelihood), not ranked, scale, chances))
            _, by_value, scales[column], m[column] = max(fits, key=lambda fit: fit[:2])
            by_rank[column] = not by_value
        return Model(m, scales, by_rank)

    def search(
        self, queries: Cells, among: Cells, count: int, u_from: Cells | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each query, the `count` lowest costs in rising order, and their rows of `among`."""
        return self._cheapest(self._terms(queries, u_from or among), among, count)[:2]

    def fit_best(self, queries: Cells, among: Cells, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """For query i: whether no row costs less than `rows[i]`, a cheapest row, and how many tie."""
        terms, partners = self._terms(queries, among), among.take(rows)
        least, found, ties = self._cheapest(terms, among, 1)
        low, high, at, near, slope, far = terms.T
        gap = np.nan_to_num(partners.position(self.by_rank), nan=_NOWHERE) - at
        equal = (low <= partners.key) & (partners.key <= high)
        costs = np.where(equal, 0, np.minimum(far, near + slope * gap * gap)).sum(axis=0)
        return costs <= least[:, 0] * (1 + 1e-5), found[:, 0], ties

    def _cheapest(
        self, terms: np.ndarray, among: Cells, count: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        from utility_core.provenance.search import cheapest

        position = np.nan_to_num(among.position(self.by_rank), nan=_NOWHERE)
        return cheapest(terms, np.stack([among.key, position], axis=1), count)

    def _terms(self, queries: Cells, among: Cells) -> np.ndarray:
        at = queries.position(self.by_rank)
        equal, near, unrelated = self.m.T[:, :, None]
        # Noise leaves a missing cell as it is.
        equal, near = (equal + near * np.isnan(at)) / among.share_equal(queries), near * ~np.isnan(at)
        for column in np.flatnonzero(near.any(axis=1)).tolist():
            near[column] /= among.share_near(column, self.by_rank[column], at[column], self.scale[column])
        perfect = np.log(equal + near + unrelated)
        costs = (
            perfect - np.log(near + unrelated),
            0.5 / self.scale[:, None] ** 2,
            perfect - np.log(unrelated),
        )
        terms = np.broadcast_arrays(queries.low, queries.high, np.nan_to_num(at), *costs)
        return np.array(terms, np.float32).transpose(2, 1, 0)


def _deviation(squares: np.ndarray, weight: np.ndarray, otherwise: float) -> float:
    """Of a normal gap, from its median, which unrelated cells do not move far."""
    if weight.sum() < 1:
        return otherwise
    order = np.argsort(squares)
    median = squares[order[np.searchsorted(np.cumsum(weight[order]), weight.sum() / 2)]]
    return max(1.48 * float(np.sqrt(median)), 1e-4)
