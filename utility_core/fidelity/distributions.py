"""A column's distribution in both tables, in bins that show no extreme and no value of a few people."""

from typing import Any

import numpy as np

from utility_core.fidelity.levels import FEW_NUMBERS, Levels, bands, quantiles, round_numbers
from utility_core.fidelity.sample import Sample
from utility_core.fidelity.spread import Spread, shares, value_counts
from utility_core.tables.columns import Column

FEWEST_PEOPLE = 10
_MOST_BARS = 15


def distribution(original: Sample, release: Sample, name: str) -> dict[str, Any]:
    """`labels`, and the share of all rows under each in the `original` and in the `release`."""
    before, after = original.spread(name), release.spread(name)
    own = before.own
    people = _people(original, own)
    if own.ordered and len(own.distinct) > FEW_NUMBERS:
        levels = _bins(own, people)
        labels, parts = levels.names, [levels.parts(spread) for spread in (before, after)]
    else:
        common = np.argsort(-value_counts(own), kind="stable")[:_MOST_BARS]
        common = common[people[common] >= FEWEST_PEOPLE]
        common = np.sort(common) if own.ordered else common
        labels = [own.show(value) for value in own.distinct[common]]
        parts = [spread.over_values()[:, common] for spread in (before, after)]
    old, new = (
        _with_rest(spread, own_parts) for spread, own_parts in zip((before, after), parts, strict=True)
    )
    shown = np.r_[np.ones(len(labels), bool), (old + new)[-2:] > 1e-9]
    labels = [label for label, keep in zip([*labels, "(other)", "(blank)"], shown, strict=True) if keep]
    return {
        "labels": labels,
        "original": old[shown].round(6).tolist(),
        "release": new[shown].round(6).tolist(),
    }


def _with_rest(spread: Spread, parts: Any) -> np.ndarray:
    blank = np.ones(len(spread.blank), bool) if spread.says_nothing else spread.blank
    known, hidden = shares(spread, parts) * (not spread.says_nothing), float(shares(spread, blank))
    return np.r_[known, max(0.0, 1 - known.sum() - hidden), hidden]


def _people(sample: Sample, own: Column) -> np.ndarray:
    """Shape (n_distinct,). A person counts once, under the value of one of their rows."""
    if sample.original.roles.person is None:
        return value_counts(own)
    rows = np.unique(sample.original.people, return_index=True)[1]
    return np.bincount(own.rank[own.codes[rows]], minlength=len(own.distinct) + 1)[:-1]


def _bins(own: Column, people: np.ndarray) -> Levels:
    """Bins of one round width, each merged with the next until it holds enough people."""
    low, high = quantiles(own, [0.01, 0.99])
    below, edges, passed = np.r_[0, np.cumsum(people)], [], 0
    for edge in round_numbers(own, low, high, _MOST_BARS):
        under = below[np.searchsorted(own.distinct, edge)]
        if min(under - passed, below[-1] - under) >= FEWEST_PEOPLE:
            edges.append(edge)
            passed = under
    return bands(own, np.array(edges))
