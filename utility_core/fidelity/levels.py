"""A column as a few levels: its own values, or round bands of its numbers."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from utility_core.fidelity.spread import Spread, step, value_counts
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.dates import date_text

FEW_NUMBERS = 12
"""A column with no more numbers than this has a level for each."""


@dataclass(frozen=True, eq=False)
class Levels:
    names: list[str]
    cuts: np.ndarray | None = None
    """Between the bands. None if each value is a level."""

    def parts(self, spread: Spread) -> sparse.csr_array:
        """Shape (n_labels, n_levels). Each label's share in each level."""
        parts = spread.over_values() if self.cuts is None else spread.over_cuts(self.cuts)
        # An open range has no length but by the original's extreme, so its levels share it equally.
        reached = np.diff(parts.indptr)
        is_open = np.repeat(spread.open.any(axis=0), reached)
        parts.data[is_open] = 1 / np.repeat(reached, reached)[is_open]
        return parts

    def of_labels(self, spread: Spread) -> np.ndarray:
        """Shape (n_labels,). The level that has more than half of each label, or -1."""
        parts, level = self.parts(spread).tocoo(), np.full(len(spread.blank), -1)
        most = parts.data > 0.5 + 1e-9
        level[parts.row[most]] = parts.col[most]
        return level


def levels_of(column: Column) -> Levels:
    """Many numbers make about four bands, cut near their quartiles."""
    if not column.ordered or len(column.distinct) <= FEW_NUMBERS:
        return Levels([column.show(value) for value in column.distinct])
    low, *quartiles, high = quantiles(column, [0.05, 0.25, 0.5, 0.75, 0.95])
    grid = round_numbers(column, low, high, 20)
    return bands(column, grid[np.abs(grid[:, None] - quartiles).argmin(axis=0)])


def quantiles(column: Column, shares: list[float]) -> np.ndarray:
    below = np.cumsum(value_counts(column))
    return column.distinct[np.searchsorted(below, below[-1] * np.array(shares))]


def round_numbers(column: Column, low: float, high: float, most: int) -> np.ndarray:
    """About `most` or fewer, evenly spaced from `low` or less to `high` or more. Dates start a month."""
    least = max((high - low) / most, step(column) * (1 - 1e-9))
    if column.kind != "date" or least < 15:
        width = _round_up(least)
        return np.arange(math.floor(low / width), math.ceil(high / width) + 1) * width
    width = next(
        (months for months in (1, 3, 6) if 31 * months >= least), 12 * int(_round_up(max(1, least / 365)))
    )
    first, last = np.array([low, high]).astype(np.int64).astype("M8[D]").astype("M8[M]").astype(np.int64)
    months = np.arange(first // width, last // width + 2) * width
    return months.astype("M8[M]").astype("M8[D]").astype(np.float64)


def _round_up(least: float) -> float:
    unit = 10.0 ** math.floor(math.log10(least))
    return next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)


def bands(column: Column, edges: np.ndarray) -> Levels:
    """Bands that start at the round numbers `edges`. The outer two are open, so neither shows an extreme."""
    values, edges = column.distinct, np.unique([float(f"{edge:.12g}") for edge in edges])
    edges = edges[(edges > values[0]) & (edges <= values[-1])]
    if not len(edges):
        return Levels(["any value"], edges)
    shown = list(map(date_text if column.kind == "date" else column.show, edges))
    if column.kind == "date":
        ending = next((end for end in ("-01-01", "-01") if all(date.endswith(end) for date in shown)), "")
        shown = [date.removesuffix(ending) for date in shown]
    below, upward = ("before", "later") if column.kind == "date" else ("under", "more")
    names = [f"{below} {shown[0]}", *(f"{a} to {below} {b}" for a, b in pairwise(shown))]
    names.append(f"{shown[-1]} or {upward}")
    # A range reaches half a step below its first value, and belongs to that value's band.
    first = values[np.searchsorted(values, edges)]
    return Levels(names, np.where(first - edges < step(column), first, edges) - step(column) / 2)
