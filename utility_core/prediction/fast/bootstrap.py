"""A bootstrap over rows, drawn group by group, so that its cost does not grow with the rows.

Independent Poisson counts, given their sum, are multinomial. So each group gets a Poisson count, with means
that sum to a little under the draws wanted, and the shortfall is drawn row by row. The result is exact.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import pdtr

from utility_core.compiled import compiled

_GUIDES = 64


class Urn(NamedTuple):
    draws: int
    """0 for no bootstrap."""
    size: np.ndarray
    """Each group's rows."""
    cumulative: np.ndarray
    """The chance that one draw falls in this group or an earlier one."""
    table: np.ndarray
    """Each group's Poisson table; groups of one mean share it."""
    guide: np.ndarray
    """For each table and 64th of the unit interval, where in `cdf` to start looking."""
    cdf: np.ndarray
    outcome: np.ndarray


def make_urn(size: np.ndarray, weight: np.ndarray, draws: int) -> Urn:
    share = size * weight / (size * weight).sum()
    means, table = np.unique(share * max(0.0, draws - 2 * np.sqrt(draws)), return_inverse=True)
    reach = 8 * np.sqrt(means) + 10
    lowest = np.maximum(means - reach, 0).astype(np.int64)
    lengths = (means + reach).astype(np.int64) - lowest + 1
    ends, owner = np.cumsum(lengths), np.repeat(np.arange(len(means)), lengths)
    outcome = np.arange(ends[-1]) - (ends - lengths - lowest)[owner]
    cdf = pdtr(outcome, means[owner])
    cdf[ends - 1] = 1.0
    marks = 2 * np.arange(len(means))[:, None] + np.arange(_GUIDES) / _GUIDES
    guide = np.searchsorted(2 * owner + cdf, marks - 1e-9)
    cumulative = np.cumsum(share)
    cumulative[-1] = 1.0
    return Urn(draws, size.astype(np.int64), cumulative, table.astype(np.int64), guide, cdf, outcome)


@compiled
def uniform(state: np.uint64) -> tuple[np.uint64, float]:
    """SplitMix64: the next state, and a number in [0, 1)."""
    state += np.uint64(0x9E3779B97F4A7C15)
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@compiled
def resample(urn: Urn, enough: int, state: np.uint64, drawn: np.ndarray, rows: np.ndarray) -> np.uint64:
    """Fill in how often each group is drawn, and how many different rows those are, up to `enough`."""
    draws, size, cumulative, table, guide, cdf, outcome = urn
    total = draws + 1
    while total > draws:
        total = 0
        for group in range(len(size)):
            state, chance = uniform(state)
            place = np.uint64(guide[np.uint64(table[group]), np.uint64(int(chance * _GUIDES))])
            place += np.uint64(cdf[place] <= chance)  # one step without a branch is nearly always enough
            while cdf[place] <= chance:
                place += np.uint64(1)
            drawn[group] = outcome[place]
            total += outcome[place]
    for _ in range(draws - total):
        state, chance = uniform(state)
        first, span = 0, len(size)
        while span > 1:
            half = span // 2
            first += half * (cumulative[np.uint64(first + half - 1)] <= chance)
            span -= half
        drawn[first] += 1
    # Listed first, as a branch on whether each group is one of them would be mispredicted.
    repeated, found = np.empty(len(size), np.uint32), np.uint64(0)
    for group in range(len(size)):
        rows[group], repeated[found] = min(drawn[group], 1), group
        found += np.uint64(min(drawn[group], size[group], enough) > 1)
    for i in range(found):
        own = repeated[i]
        different, most = 1, min(size[own], enough)
        for _ in range(1, drawn[own]):
            state, chance = uniform(state)
            different += chance * size[own] >= different
            if different == most:
                break
        rows[own] = different
    return state
