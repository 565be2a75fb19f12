"""A bootstrap over rows, drawn group by group, so that its cost does not grow with the rows.

Independent Poisson counts, given their sum, are multinomial. So each group gets a Poisson count, with means
that sum to a little under the draws wanted, and the shortfall is drawn row by row. The result is exact.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import pdtr

from utility_core.compiled import compiled

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_BATCH, _AT_ONCE = 256, 4


class Urn(NamedTuple):
    draws: int
    """0 for no bootstrap."""
    size: np.ndarray
    """Each group's rows."""
    several: np.ndarray
    """The groups that have more than one."""
    cumulative: np.ndarray
    """The chance that one draw falls in this group or an earlier one."""
    nearest: np.ndarray
    """For each equal part of the unit interval, where in `cumulative` to start looking."""
    table: np.ndarray
    """Each group's Poisson table; groups of one mean share it."""
    guide: np.ndarray
    """For each table and equal part of the unit interval: the outcome, or `~place` to look from in `cdf`."""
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
    parts = 256 if len(means) < 200 else 32
    marks = np.arange(parts) / parts
    place = np.searchsorted(2 * owner + cdf, 2 * np.arange(len(means))[:, None] + marks - 1e-9)
    guide = np.where(cdf[place] >= marks + 1 / parts, outcome[place], ~place)
    cumulative = np.cumsum(share)
    cumulative[-1] = 1.0
    parts = 1 << len(size).bit_length()
    nearest = np.searchsorted(cumulative, np.arange(parts) / parts, side="right").astype(np.uint32)
    several = np.flatnonzero(size > 1).astype(np.uint32)
    return Urn(
        draws,
        size.astype(np.int64),
        several,
        cumulative,
        nearest,
        table.astype(np.uint32),
        guide,
        cdf,
        outcome,
    )


@compiled
def uniform(state: np.uint64) -> tuple[np.uint64, float]:
    """SplitMix64: the next state, and a number in [0, 1)."""
    state += _GAMMA
    bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@compiled(inline="always")
def _fill(chances: np.ndarray, state: np.uint64) -> None:
    """The numbers that follow `state`. None waits for the last, so the compiler makes several at once."""
    for i in range(_BATCH):
        chances[i] = uniform(state + np.uint64(i) * _GAMMA)[1]


@compiled
def resample(urn: Urn, enough: int, state: np.uint64, drawn: np.ndarray, rows: np.ndarray) -> np.uint64:
    """Fill in how often each group is drawn, and how many different rows those are, up to `enough`."""
    draws, size, several, cumulative, nearest, table, guide, cdf, outcome = urn
    chances, total = np.empty(_BATCH), draws + 1
    while total > draws:
        total = 0
        for first in range(0, len(size), _BATCH):
            batch = min(_BATCH, len(size) - first)
            _fill(chances, state)
            state += np.uint64(batch) * _GAMMA
            for i in range(batch):
                own = np.uint64(first + i)
                times = guide[table[own], np.uint64(np.int64(chances[i] * guide.shape[1]))]
                if times < 0:
                    place = ~times
                    while cdf[place] <= chances[i]:
                        place += 1
                    times = outcome[place]
                drawn[own] = times
                total += times
    for _ in range(draws - total):
        state, chance = uniform(state)
        own = np.uint64(nearest[int(chance * len(nearest))])
        own += np.uint64(cumulative[own] <= chance)  # one step without a branch is nearly always enough
        while cumulative[own] <= chance:
            own += np.uint64(1)
        drawn[own] += 1
    for group in range(len(size)):
        rows[group] = min(drawn[group], 1)
    # Listed first, as a branch on whether each group is one of them would be mispredicted.
    repeated, found = np.empty(len(several), np.uint32), np.uint64(0)
    for own in several:
        repeated[found] = own
        found += np.uint64(min(drawn[own], enough) > 1)
    used = _BATCH
    state -= np.uint64(used) * _GAMMA  # it stays just before `chances[0]`
    for i in range(found):
        own = repeated[i]
        different, most, left = 1, min(size[own], enough), drawn[own] - 1
        while (left > 0) & (different < most):
            if used > _BATCH - _AT_ONCE:
                state, used = state + np.uint64(used) * _GAMMA, 0
                _fill(chances, state)
            first = used
            for step in range(_AT_ONCE):  # without a branch, which would be a coin's toss
                wanted = (left > 0) & (different < most)
                different += wanted & (int(chances[np.uint64(first + step)] * size[own]) >= different)
                used, left = used + wanted, left - 1
        rows[own] = different
    return state + np.uint64(used) * _GAMMA
