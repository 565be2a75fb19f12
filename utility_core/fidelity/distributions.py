"""A column's distribution in both tables, in bins that show no extreme and no value of a few people."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from utility_core.fidelity.levels import FEW_NUMBERS, Levels, bands, quantiles, round_numbers
from utility_core.fidelity.sample import Sample
from utility_core.fidelity.spread import Spread, shares, state_shares, value_counts
from utility_core.provenance.keys import likely_people, person_key
from utility_core.tables.codebook.codebook import in_declared_order
from utility_core.tables.columns.column import Column

FEWEST_PEOPLE = 10
_MOST_BARS = 15


@dataclass(frozen=True)
class Distribution:
    """The share of all rows under each label."""

    labels: list[str]
    original: list[float]
    release: list[float]


def distribution(original: Sample, release: Sample, name: str) -> Distribution:
    before, after = original.spread(name), release.spread(name)
    column = before.original
    people = _people(original, column)
    if column.ordered and len(column.distinct) > FEW_NUMBERS:
        levels = _bins(column, people[: len(column.distinct)])
        labels, parts = levels.names, [levels.parts(spread) for spread in (before, after)]
    else:
        common = np.argsort(-value_counts(column), kind="stable")[:_MOST_BARS]
        common = common[people[common] >= FEWEST_PEOPLE]
        common = np.sort(common) if column.ordered else common
        if not column.ordered and column.declared.ordered:
            common = common[in_declared_order(column.categories[common], column.declared)]
        labels = [column.show(value) for value in column.distinct[common]]
        parts = [spread.over_values()[:, common] for spread in (before, after)]
    states = np.flatnonzero(people[len(column.distinct) + 1 :] >= FEWEST_PEOPLE)
    labels = [*labels, *(column.declared.shown(column.state_labels()[state]) for state in states)]
    old, new = map(_with_rest, (before, after), parts, (states, states))
    shown = np.r_[np.ones(len(labels), bool), (old + new)[-2:] > 1e-9]
    labels = [label for label, keep in zip([*labels, "(other)", "(blank)"], shown, strict=True) if keep]
    return Distribution(labels, old[shown].round(6).tolist(), new[shown].round(6).tolist())


def _with_rest(spread: Spread, parts: sparse.csr_array, states: np.ndarray) -> np.ndarray:
    """The shares of the parts, of those missing codes, of other values, and of the other missing cells."""
    blank = np.ones(len(spread.blank), bool) if spread.says_nothing else spread.blank
    known, hidden = shares(spread, parts) * (not spread.says_nothing), float(shares(spread, blank))
    coded = state_shares(spread)[1 + states]
    return np.r_[known, coded, max(0.0, 1 - known.sum() - hidden), max(0.0, hidden - coded.sum())]


def _people(sample: Sample, column: Column) -> np.ndarray:
    """By `state_rank`. A person counts once, under the cell of one of their rows."""
    codes = column.codes
    if person_key(sample.original):
        codes = codes[np.unique(likely_people(sample.original), return_index=True)[1]]
    return np.bincount(column.state_rank[codes], minlength=column.state_ranks)


def _bins(column: Column, people: np.ndarray) -> Levels:
    """Bins of one round width, each merged with the next until it holds enough people."""
    low, high = quantiles(column, [0.01, 0.99])
    below, edges, passed = np.r_[0, np.cumsum(people)], [], 0
    for edge in round_numbers(column, low, high, _MOST_BARS):
        under = below[np.searchsorted(column.distinct, edge)]
        if min(under - passed, below[-1] - under) >= FEWEST_PEOPLE:
            edges.append(edge)
            passed = under
    return bands(column, np.array(edges))
