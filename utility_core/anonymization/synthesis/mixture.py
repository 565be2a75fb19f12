"""A mixture of product distributions, fitted to noisy counts as in RAP (Aydore and others, 2021).

Nothing here sees the original's rows.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from utility_core.anonymization.synthesis import mixture_kernels as kernels
from utility_core.anonymization.synthesis.budget import Noisy

Pair = tuple[int, int]
"""Two columns, the lower first. A column's own counts are its pair with a constant last column."""

_COMPONENTS = 256
_RATE, _WEIGHT_RATE = 0.3, 0.1
"""Adam's step for the logits, and the share of it for the components' weights."""
_LOGIT_RANGE = 18.0
_SWEEPS = 6
_MOST_DRAWS = 2_000_000
_SETTLED_PER_COLUMN = 12
"""Of the tables that were not measured. More would make the time grow with the square of the columns."""


class Tables:
    """Where the cells of some two-way tables lie in one flat array."""

    def __init__(self, pairs: Sequence[Pair], sizes: np.ndarray) -> None:
        self.pairs = np.array(pairs, np.int64).reshape(-1, 2)
        starts, shapes = (np.cumsum(sizes) - sizes)[self.pairs], sizes[self.pairs]
        self.cells = shapes.prod(axis=1)
        self.first = np.cumsum(self.cells) - self.cells
        self.blocks = np.column_stack([starts[:, 0], shapes[:, 0], starts[:, 1], shapes[:, 1], self.first])

    def count(self, states: np.ndarray) -> np.ndarray:
        """`states` has shape (n_columns, n_rows)."""
        counts = np.zeros(self.cells.sum(), np.int32)
        kernels.count_cells(states, self.pairs, self.blocks, counts)
        return counts

    def of(self, cells: np.ndarray, table: int) -> np.ndarray:
        return cells[self.first[table] : self.first[table] + self.cells[table]]

    def links(self, column: int) -> np.ndarray:
        """As `settle_column` takes them."""
        table, side = np.nonzero(self.pairs == column)
        width = self.blocks[table, 3]
        strides = np.where(side == 0, width, 1), np.where(side == 0, 1, width)
        return np.column_stack([self.pairs[table, 1 - side], self.first[table], *strides])


class Mixture:
    """Weighted components, within each of which the columns are independent."""

    def __init__(
        self,
        margins: Sequence[Noisy],
        total: Noisy,
        impossible: Mapping[Pair, np.ndarray],
        random: np.random.Generator,
    ) -> None:
        """`margins` are each column's counts, and `impossible` marks the cells that constraints rule out."""
        self._total, self._impossible, self._random = total, impossible, random
        self.sizes = np.array([*(len(margin.counts) for margin in margins), 1])
        self._starts = np.append(0, np.cumsum(self.sizes))
        self.measured: dict[Pair, Noisy] = {(c, len(margins)): margin for c, margin in enumerate(margins)}
        shares = [np.maximum(margin.counts, margin.sigma / 4) for margin in margins]
        self._independent = np.log(np.concatenate([*(s / s.max() for s in shares), [1]]), dtype="f4")[:, None]
        spread = 0.5 * random.standard_normal((self._starts[-1], _COMPONENTS), np.float32)
        self._logits = self._independent + spread
        self._log_weights = np.zeros(_COMPONENTS, np.float32)
        self._chances, self._weighted = np.empty_like(self._logits), np.empty_like(self._logits)
        self._update()

    @property
    def rows(self) -> float:
        """The best estimate of the row count: every table's sum, weighted by its precision."""
        tables = [self._total, *self.measured.values()]
        weights = [1 / (table.sigma**2 * table.counts.size) for table in tables]
        return max(float(np.average([table.counts.sum() for table in tables], weights=weights)), 1.0)

    @property
    def pairs(self) -> list[Pair]:
        """The tables that were measured, or that have impossible cells."""
        return list({**self.measured, **self._impossible})

    def observe(self, pair: Pair, table: Noisy) -> None:
        self.measured[pair] = table.pooled(self.measured[pair]) if pair in self.measured else table

    def expected(self, tables: Tables) -> np.ndarray:
        """Each cell's share of the rows."""
        shares = np.empty(tables.cells.sum(), np.float32)
        kernels.expect_cells(self._weighted, tables.blocks, shares)
        return shares

    def fit(self, steps: int, prior: float) -> None:
        """Go on from the present fit, towards the greatest likelihood of the noisy counts.

        `prior` weighs the components' divergence from independence against the counts' log likelihood.
        """
        pairs, rows = self.pairs, self.rows
        tables = Tables(pairs, self.sizes)
        shares, weights = np.zeros((2, tables.cells.sum()), np.float32)
        surest = min(table.sigma for table in self.measured.values())
        for place, pair in enumerate(pairs):
            if table := self.measured.get(pair):
                tables.of(shares, place)[:] = table.counts / rows
                tables.of(weights, place)[:] = (rows / table.sigma) ** 2
            if (cells := self._impossible.get(pair)) is not None:
                tables.of(shares, place)[cells] = 0
                tables.of(weights, place)[cells] = (rows / surest) ** 2
        moments = np.zeros((2, *self._logits.shape), np.float32)
        drift, spread = np.zeros((2, _COMPONENTS), np.float32)
        for step in range(steps):
            gradient = np.zeros_like(self._logits)
            kernels.add_gradient(self._weighted, tables.blocks, shares, weights, gradient)
            slope = np.einsum("ik,ik->k", gradient, self._weighted) / 2
            slope += self._weights * (prior * self._log_weights - slope.mean())
            drift += 0.1 * (slope - drift)
            spread += 0.02 * (slope**2 - spread)
            gradient += np.float32(prior) * (self._logits - self._independent)
            unbiased = np.sqrt(1 - 0.98 ** (step + 1)) / (1 - 0.9 ** (step + 1))
            rate = _RATE * unbiased * min(1, (step + 1) / 5, 2 * (1 - step / steps))
            kernels.descend(self._logits, self._chances, gradient, moments, self._starts, rate, _LOGIT_RANGE)
            self._log_weights -= _WEIGHT_RATE * rate * drift / (np.sqrt(spread) + 1e-6)
            self._update()

    def _update(self) -> None:
        np.exp(self._logits, out=self._chances)
        kernels.normalise(self._chances, self._starts)
        self._log_weights -= np.log(np.exp(self._log_weights).mean())
        self._weights = np.exp(self._log_weights)
        # A cell's share is then a plain product of two rows.
        np.multiply(self._chances, np.sqrt(self._weights), out=self._weighted)

    def components(self, rows: int) -> np.ndarray:
        """A component for each of so many rows, as evenly as can be."""
        edges = np.cumsum(self._weights, dtype=float)
        points = (self._random.permutation(rows) + self._random.random()) / rows
        return np.searchsorted(edges[:-1] / edges[-1], points)

    def draw(self, column: int, components: np.ndarray) -> np.ndarray:
        """A state of the column from each of these components."""
        edges = np.cumsum(
            self._chances[self._starts[column] : self._starts[column + 1]].T, axis=1, dtype="f8"
        )
        return kernels.draw_states(
            np.ascontiguousarray(edges), components, self._random.random(len(components))
        )

    def sample(self, components: np.ndarray, pairs: Sequence[Pair]) -> np.ndarray:
        """Shape (n_rows, n_columns). Rows whose two-way tables are nearer the model's than by chance.

        Each cell is drawn again several times from its row's component, and the draw is kept if it helps.
        """
        rows, columns = len(components), len(self.sizes) - 1
        by_column = np.array([*(self.draw(c, components) for c in range(columns)), np.zeros(rows, np.int16)])
        some = self._random.permutation(len(pairs))[: _SETTLED_PER_COLUMN * columns]
        pairs = list(dict.fromkeys([*self.pairs, *(pairs[place] for place in some)]))
        tables, states = Tables(pairs, self.sizes), np.ascontiguousarray(by_column.T)
        expected = rows * self.expected(tables)
        weights = (1 + expected) ** -0.5
        for place, pair in enumerate(pairs):
            if (cells := self._impossible.get(pair)) is not None:
                tables.of(expected, place)[cells], tables.of(weights, place)[cells] = 0, 1e3
        excess = (tables.count(by_column) - expected).astype(np.float32)
        links = [tables.links(column) for column in range(columns)]
        # Chance matters less among many rows.
        for _ in range(min(_SWEEPS, _MOST_DRAWS // rows)):
            for column in range(columns):
                kernels.settle_column(
                    states, column, self.draw(column, components), links[column], excess, weights
                )
        return states[:, :-1]
