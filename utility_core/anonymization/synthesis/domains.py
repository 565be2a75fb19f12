"""What values a column takes, found within the budget or declared public, and cut into a few states.

Of a `Column`, only the name, the type and what each cell says by itself may be used here. Its lists of
labels and values, their order and its extremes all depend on who is in the table.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from utility_core.anonymization.synthesis.base import MOST_CODES, precision, scales, value_cells
from utility_core.anonymization.synthesis.budget import Budget
from utility_core.tables.columns import Column
from utility_core.tables.labels import cells, value_text

_ZOOMS = 3
_DAYS_IN_SPAN = 8192
_LARGEST = 1e100
_MOST_KEYS = 20_000


@dataclass(frozen=True, eq=False)
class Labels:
    """Each label is a state. The last state stands for blanks and for all other labels."""

    labels: list[str]

    @property
    def size(self) -> int:
        return len(self.labels) + 1

    def states(self, column: Column) -> np.ndarray:
        """The state of each of the column's distinct cells."""
        return pd.Index(self.labels, dtype="str").get_indexer(column.labels) % self.size

    def cells(self, column: Column, states: np.ndarray, random: np.random.Generator) -> pd.Categorical:
        return cells(states, [*self.labels, ""])

    def to_json(self, column: Column) -> dict[str, Any]:
        return {"categories": len(self.labels)}


@dataclass(frozen=True, eq=False)
class Ranges:
    """Sorted ranges of numbers, of which neighbours share a state. The last state stands for blanks."""

    low: np.ndarray
    high: np.ndarray
    """Both ends belong to a range, and count steps of 1 / `scale`."""
    mass: np.ndarray
    state: np.ndarray
    scale: float = 1.0
    covered: float = math.inf
    """A high estimate of how many rows lie in the ranges."""

    @classmethod
    def of_values(cls, values: np.ndarray, covered: float = math.inf) -> "Ranges":
        return cls(values, values, np.ones(len(values)), np.arange(len(values)), covered=covered)

    @property
    def size(self) -> int:
        return int(self.state.max(initial=-1)) + 2

    def states(self, column: Column) -> np.ndarray:
        """A number outside every range counts as the nearest."""
        values = cell_values(column)
        nearest = np.searchsorted((self.high[:-1] + self.low[1:]) / 2, values * self.scale)
        return np.where(np.isnan(values), self.size - 1, np.append(self.state, 0)[nearest])

    def cells(self, column: Column, states: np.ndarray, random: np.random.Generator) -> pd.Categorical:
        values = np.full(len(states), np.nan)
        for state in range(self.size - 1):
            rows, own = np.flatnonzero(states == state), np.flatnonzero(self.state == state)
            drawn = random.choice(own, len(rows), p=self.mass[own] / self.mass[own].sum())
            steps = np.floor(random.random(len(rows)) * (self.high - self.low + 1)[drawn])
            values[rows] = (self.low[drawn] + steps) / self.scale
        return value_cells(column, np.clip(values, *_limits(column)))

    def to_json(self, column: Column) -> dict[str, Any]:
        ends = np.clip(np.append(self.low[:1], self.high[-1:]) / self.scale, *_limits(column))
        return {"bounds": [value_text(column, end) for end in ends.tolist()] or None}


def _limits(column: Column) -> tuple[float, float]:
    """The first and last day that can be written, or the largest numbers."""
    return (-719_162, 2_932_896) if column.kind == "date" else (-_LARGEST, _LARGEST)


def cell_values(column: Column) -> np.ndarray:
    """Each distinct cell's number. `90+` is 90: `Column.value` would take the other end from the data."""
    low = np.where(np.isinf(column.low), column.high, column.low)
    high = np.where(np.isinf(column.high), low, column.high)
    middle = low / 2 + high / 2
    return np.where(np.isfinite(middle), np.clip(middle, *_limits(column)), np.nan) + 0.0


def queries(column: Column) -> int:
    """The most queries that finding a column's values takes."""
    return 3 + _ZOOMS if column.ordered else 1


@dataclass(frozen=True, eq=False)
class Finder:
    budget: Budget
    rows: float
    """The noisy row count."""
    rho: float
    delta_share: float
    """What each query may spend."""
    most_states: int

    def labels(self, column: Column, counts: np.ndarray) -> Labels:
        """counts: the rows that hold each of the column's distinct cells."""
        named = ~column.missing
        return Labels(self._common(column.labels[named], counts[named]).index.tolist())

    def numbers(self, column: Column, counts: np.ndarray, bounds: Sequence[float] | None) -> Ranges:
        values = cell_values(column)
        values = values if bounds is None else np.clip(values, bounds[0], bounds[1])
        if (codes := self._codes(values, counts)) is not None:
            return Ranges.of_values(codes.index.to_numpy(float), self._at_most(codes.to_numpy()))
        values, counts = values[~np.isnan(values)], counts[~np.isnan(values)]
        scale = self._scale(column, values, counts, bounds)
        steps = np.round(values * scale)
        if bounds is None:
            ranges = self._magnitudes(steps, counts, _DAYS_IN_SPAN * scale if column.kind == "date" else None)
        else:
            first, last = math.ceil(round(bounds[0] * scale, 6)), math.floor(round(bounds[1] * scale, 6))
            ranges = np.array([[min(first, last), last, self.rows]], float)
        coarse = np.ones(len(ranges), bool)
        for _ in range(_ZOOMS):
            if coarse.any():
                ranges = self._split(ranges, coarse, steps, counts)
            coarse = (ranges[:, 0] < ranges[:, 1]) & (ranges[:, 2] > self.rows / (2 * self.most_states))
        low, high, mass = ranges.T
        return Ranges(low, high, mass, _even_states(mass, self.most_states), scale, self._at_most(mass))

    def _at_most(self, noisy: np.ndarray) -> float:
        """A sum of noisy counts plus its deviation, so that noise alone seldom raises a warning."""
        return noisy.sum() + self.budget.sigma(self.rho) * math.sqrt(len(noisy))

    def _common(self, keys: Any, counts: np.ndarray) -> pd.Series:
        totals = pd.Series(counts).groupby(keys, sort=False).sum()
        return self.budget.common(totals, self.rho, self.delta_share, int(self.rows / _MOST_KEYS))

    def _codes(self, values: np.ndarray, counts: np.ndarray) -> pd.Series | None:
        """The values with their counts, if a few cover nearly all rows."""
        found = self._common(np.where(np.isnan(values), np.inf, values), counts)
        codes = found.drop(np.inf, errors="ignore")
        slack = 0.01 * self.rows + 3 * self.budget.sigma(self.rho) * math.sqrt(len(found) + 1)
        return codes if 0 < len(codes) <= MOST_CODES and self.rows - found.sum() < slack else None

    def _scale(
        self, column: Column, values: np.ndarray, counts: np.ndarray, bounds: Sequence[float] | None
    ) -> float:
        """The finest step that clearly many cells need."""
        steps = scales(column)
        noisy = self.budget.counts(np.bincount(precision(column, values), counts, len(steps)), self.rho)
        needed = np.flatnonzero(noisy.counts > max(4.5 * noisy.sigma, 0.02 * self.rows))
        if len(needed):
            return steps[needed[-1]]
        narrow = bounds is not None and column.kind == "numeric" and bounds[1] - bounds[0] <= 1
        return 100.0 if narrow else 1.0

    def _magnitudes(self, steps: np.ndarray, counts: np.ndarray, span: float | None) -> np.ndarray:
        """Shape (n_ranges, 3): the low, high and mass of the common powers of two, or spans of time.

        Their neighbours join them with no mass: once named, a range needs fewer people to show.
        """
        found = self._common(
            (np.floor(steps / span) if span else np.sign(steps) * np.frexp(steps)[1]) + 0.0, counts
        )
        keys = found.index.to_numpy(float)
        near = np.unique([keys - 1, keys, keys + 1])
        near = near if span or (keys < 0).any() else near[near >= 0]
        if span:
            ends = np.array([near * span, (near + 1) * span - 1])
        else:
            ends = np.sign(near) * [2 ** (np.abs(near) - 1), 2 ** np.abs(near) - 1]
        return np.column_stack([ends.min(axis=0), ends.max(axis=0), found.reindex(near, fill_value=0.0)])

    def _split(
        self, ranges: np.ndarray, coarse: np.ndarray, steps: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """Cut the `coarse` ranges into equal parts, and keep the parts that stand out of the noise."""
        sigma = self.budget.sigma(self.rho)
        parts = []
        for low, high, mass in ranges[coarse]:
            count = np.clip(mass // (6 * max(sigma, 4)), 4 if mass > 0.6 * self.rows else 2, 64)
            width = np.ceil((high - low + 1) / count)
            starts = np.unique(low + width * np.arange(math.ceil((high - low + 1) / width)))
            parts.append(np.column_stack([starts, np.append(starts[1:] - 1, high)]))
        low, high = np.concatenate(parts).T
        part = np.searchsorted(low, steps, "right") - 1
        inside = (part >= 0) & (steps <= high[part])
        noisy = self.budget.counts(np.bincount(part[inside], counts[inside], len(low)), self.rho).counts
        kept = [ranges[~coarse]]
        masses = np.split(noisy, np.cumsum([len(own) for own in parts])[:-1])
        for whole, own, mass in zip(ranges[coarse], parts, masses, strict=True):
            # A faint part counts if a run of such parts ties it to a strong one.
            faint = mass > 1.5 * sigma
            run = np.cumsum(~faint)
            clear = faint & np.isin(run, run[mass > 3.5 * sigma])
            kept.append(np.column_stack([own, mass])[clear] if mass[clear].sum() > whole[2] / 2 else [whole])
        found = np.concatenate(kept)
        found = found[found[:, 2] > 0]
        return found[np.argsort(found[:, 0])]


def _even_states(mass: np.ndarray, most: int) -> np.ndarray:
    """Group neighbours into states of about equal mass. A spike takes one state, and leaves the rest."""
    if len(mass) <= most:
        return np.arange(len(mass))
    weight = mass
    for _ in range(10):
        weight = np.minimum(mass, weight.sum() / most)
    return np.unique((np.cumsum(weight) - weight / 2) * most // weight.sum(), return_inverse=True)[1]
