"""A column as a few levels: its own values, or round bands of its numbers."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from utility_core.fidelity.spread import Spread, step, value_counts
from utility_core.tables.columns import Column

FEW_NUMBERS = 12
"""A column with no more numbers than this has a level for each."""


@dataclass(frozen=True, eq=False)
class Levels:
    names: list[str]
    cuts: np.ndarray | None = None
    """Between the bands. None if each value is a level."""

    def parts(self, spread: Spread) -> sparse.csr_array:
        """Shape (n_labels, n_levels). Each label's share in each level."""
        return spread.over_values() if self.cuts is None else spread.over_cuts(self.cuts)

    def of_labels(self, spread: Spread) -> np.ndarray:
        """Shape (n_labels,). The level that has more than half of each label, or -1."""
        parts, level = self.parts(spread).tocoo(), np.full(len(spread.blank), -1)
        most = parts.data > 0.5 + 1e-9
        level[parts.row[most]] = parts.col[most]
        return level


def levels_of(own: Column) -> Levels:
    """Many numbers make about four bands, cut near their quartiles."""
    if not own.ordered or len(own.distinct) <= FEW_NUMBERS:
        return Levels([own.show(value) for value in own.distinct])
    low, *quartiles, high = quantiles(own, [0.05, 0.25, 0.5, 0.75, 0.95])
    width = round_width(own, (high - low) / 20)
    return bands(own, np.round(np.array(quartiles) / width) * width)


def quantiles(own: Column, shares: list[float]) -> np.ndarray:
    below = np.cumsum(value_counts(own))
    return own.distinct[np.searchsorted(below, below[-1] * np.array(shares))]


def round_width(own: Column, least: float) -> float:
    """The first of 1, 2, 5, 10... that is no less than `least`, nor than the gap between values."""
    least = max(least, step(own) * (1 - 1e-9)) or 1.0
    unit = 10.0 ** math.floor(math.log10(least))
    return next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)


def bands(own: Column, edges: np.ndarray) -> Levels:
    """Bands that start at the round numbers `edges`. The outer two are open, so neither shows an extreme."""
    values, edges = own.distinct, np.unique([float(f"{edge:.12g}") for edge in edges])
    edges = edges[(edges > values[0]) & (edges <= values[-1])]
    if not len(edges):
        return Levels(["any value"], edges)
    shown = [own.show(edge) for edge in edges]
    names = [f"under {shown[0]}", *(f"{a} to under {b}" for a, b in pairwise(shown)), f"{shown[-1]} or more"]
    # A range reaches half a step below its first value, and belongs to that value's band.
    first = values[np.searchsorted(values, edges)]
    return Levels(names, np.where(first - edges < step(own), first, edges) - step(own) / 2)
