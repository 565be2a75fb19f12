"""Of more synthetic rows than are needed, keep those whose two-way tables come nearest to the original's.

This is balanced sampling by exchange: every row is still a draw from the trees.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from utility_core.anonymization.synthesis.rare_values import Drawn, Source
from utility_core.anonymization.synthesis.sequence import closest_pairs
from utility_core.compiled import compiled
from utility_core.progress import Progress
from utility_core.tables.table import group_rows

_MOST_BANDS = 20
_MOST_LABELS = 300
_NEAR_TARGET, _TARGET_LEVELS = 6, 4
"""Each pair of the columns that go most with the target is matched within the target's levels too."""
_ROWS_FOR_TIES = 4000
_CHANCE = 3
"""In deviations. Without them, unrelated columns of many values outrank related ones of few."""
_COLUMNS_AT_ONCE = 12
_ROUNDS = 8
_MOST_TRIED = 40_000
"""Exchanges in a round. A larger table has less sampling error to take off."""
_BATCH = 1000
"""Exchanges are screened in batches, table by table: a wide table's cells overflow the processor's cache."""


def column_ties(sources: Sequence[Source], random: np.random.Generator, progress: Progress) -> np.ndarray:
    """Shape (n_columns, n_columns). Each pair's chi-squared beyond what chance gives, in a sample."""
    rows = random.permutation(len(sources[0].rank))[:_ROWS_FOR_TIES]
    levels = [
        np.unique(one.levels(_MOST_BANDS)[one.state_rank[rows]], return_inverse=True)[1] for one in sources
    ]
    counts, ties = list(map(np.bincount, levels)), np.zeros((len(sources), len(sources)))
    for a in range(len(sources)):
        progress(a / len(sources), "Finding which columns go together")
        for b in range(a):
            expected = np.outer(counts[a], counts[b]).ravel() / len(rows)
            seen = np.bincount(levels[a] * len(counts[b]) + levels[b], minlength=len(expected))
            freedom = (len(counts[a]) - 1) * (len(counts[b]) - 1)
            ties[a, b] = ((seen - expected) ** 2 / expected).sum() - freedom - _CHANCE * np.sqrt(2 * freedom)
    return ties + ties.T


def calibrated(
    sources: Sequence[Source],
    drawn: Mapping[str, Drawn],
    ties: np.ndarray,
    target: str | None,
    people: np.ndarray,
    fewest: int,
    random: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """As many rows of `drawn` as the original has.

    In each table, the cells of under `fewest` people count as one, so that no small count is reproduced.
    """
    rows = len(people)
    levels, pairs = _variables(sources, drawn, ties, target)
    sizes = levels.max(axis=0).astype(np.int64) + 1
    starts = np.cumsum(np.r_[0, sizes[pairs[:, 0]] * sizes[pairs[:, 1]]])
    tables = np.column_stack([pairs, sizes[pairs[:, 1]], starts[:-1]])
    real, offered = levels[:rows], levels[rows:]
    common = _counts(real[np.unique(people, return_index=True)[1]], tables, starts[-1]) >= fewest
    pooled = common.sum() + np.repeat(np.arange(len(pairs)), np.diff(starts))
    cell = np.where(common, np.cumsum(common) - 1, pooled).astype(np.int32)
    cells = int(common.sum()) + len(pairs)
    wanted = np.bincount(cell, _counts(real, tables, starts[-1]), cells)

    copied, allowed = _copies(sources, drawn, people)
    order = _within_limit(copied, allowed, random)
    held = np.bincount(copied[order[:rows]], minlength=copied.max() + 1)
    excess = np.bincount(cell, _counts(offered[order[:rows]], tables, starts[-1]), cells) - wanted
    # Squares over the expected error stand in for absolute errors.
    state = np.column_stack([excess, 1 / np.sqrt(np.maximum(wanted, fewest))]).astype(np.float32)
    for done in range(_ROUNDS if len(order) > rows else 0):
        progress(done / _ROUNDS, "Matching the original's two-way tables")
        tried = random.integers([0, rows], [rows, len(order)], (min(rows, _MOST_TRIED), 2))
        for batch in np.split(tried, range(_BATCH, len(tried), _BATCH)):
            old, new = (np.ascontiguousarray(offered[side].T) for side in order[batch.T])
            promising = batch[_changes(old, new, tables, cell, state) < 0]
            _exchange(offered, tables, cell, state, order, promising, copied, held, allowed)
    return random.permutation(order[:rows])


def _variables(
    sources: Sequence[Source], drawn: Mapping[str, Drawn], ties: np.ndarray, target: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """The levels of the real rows and then the drawn, (n_rows, n_variables); and the pairs to be matched."""
    rows = len(sources[0].rank)
    bands = int(np.clip(np.sqrt(rows / _MOST_BANDS), 2, _MOST_BANDS))
    coarse, alone = [], []
    for source in sources:
        column, cells = source.column, drawn[source.column.name]
        rank = np.r_[source.state_rank, cells.rank]
        coarse.append(source.levels(bands if column.ordered else _MOST_LABELS).astype(np.int16)[rank])
        alone.append(source.levels(bands**2 // 4 if column.ordered else _MOST_LABELS).astype(np.int16)[rank])
        if column.kind == "date" and not column.date_style.months:
            days = np.r_[column.row_values(), cells.values]
            alone += [
                np.nan_to_num(part + 1).astype(np.int16) for part in (days // 1 % 7, days % 1 * 24 // 1)
            ]
    # A table of one variable is its table with a constant.
    levels = [*coarse, *alone, np.zeros_like(coarse[0])]
    pairs = np.argwhere(closest_pairs(ties).T).tolist()
    pairs += [[single, len(levels) - 1] for single in range(len(coarse), len(levels) - 1)]
    if target and target in drawn:
        place = [source.column.name for source in sources].index(target)
        source, near = sources[place], [other for other in np.argsort(-ties[place]) if other != place]
        within = source.levels(_TARGET_LEVELS).astype(np.int16)[np.r_[source.state_rank, drawn[target].rank]]
        for first, second in combinations(near[:_NEAR_TARGET], 2):
            pairs.append([len(levels), second])
            levels.append(coarse[first] * (within.max() + 1) + within)
    return np.column_stack(levels), np.array(pairs)


def _copies(
    sources: Sequence[Source], drawn: Mapping[str, Drawn], people: np.ndarray
) -> tuple[np.ndarray, int]:
    """For each drawn row, which row that one person alone has it equals (from 1), or 0; and how many may be.

    Another sample of the population would hold some too. Good and Turing's estimate of their number is twice
    the number of rows that two people share. Half of that is allowed, as twins and double entries swell it.
    """
    rows, group = len(people), np.zeros(len(people) + len(next(iter(drawn.values())).rank), np.int32)
    for start in range(0, len(sources), _COLUMNS_AT_ONCE):
        some = sources[start : start + _COLUMNS_AT_ONCE]
        cells = (np.r_[one.state_rank, one.identities(drawn[one.column.name])] for one in some)
        group = group_rows([group, *cells])[0]
    holders = np.bincount(group[group_rows([group[:rows], people])[1]], minlength=group.max() + 1)
    return np.where(holders[group[rows:]] == 1, group[rows:] + 1, 0), int((holders == 2).sum())


def _within_limit(copied: np.ndarray, allowed: int, random: np.random.Generator) -> np.ndarray:
    """A random order in which the copies beyond the limit come last."""
    order = random.permutation(len(copied))
    met, first = np.unique(copied[order], return_index=True)
    beyond = met[met > 0][np.argsort(first[met > 0])][allowed:]
    return order[np.argsort(np.isin(copied[order], beyond), kind="stable")]


@compiled
def _counts(levels: np.ndarray, tables: np.ndarray, size: int) -> np.ndarray:
    counts, variables = np.zeros(size), np.ascontiguousarray(levels.T)
    for first, second, width, start in tables:
        for row in range(len(levels)):
            counts[start + variables[first, row] * width + variables[second, row]] += 1
    return counts


@compiled(inline="always")
def _change(state: np.ndarray, left: int, entered: int) -> float:
    """In the weighted sum of squared excesses, if a row moves from one cell to another."""
    return (left != entered) * (
        state[left, 1] * (1 - 2 * state[left, 0]) + state[entered, 1] * (1 + 2 * state[entered, 0])
    )


@compiled
def _changes(
    old: np.ndarray, new: np.ndarray, tables: np.ndarray, cell: np.ndarray, state: np.ndarray
) -> np.ndarray:
    """What each exchange would change by itself. `old` and `new` have shape (n_variables, n_exchanges)."""
    changes = np.zeros(old.shape[1])
    for first, second, width, start in tables:
        for i in range(len(changes)):
            left = cell[start + old[first, i] * width + old[second, i]]
            changes[i] += _change(state, left, cell[start + new[first, i] * width + new[second, i]])
    return changes


@compiled
def _exchange(
    levels: np.ndarray,
    tables: np.ndarray,
    cell: np.ndarray,
    state: np.ndarray,
    order: np.ndarray,
    tried: np.ndarray,
    copied: np.ndarray,
    held: np.ndarray,
    allowed: int,
) -> None:
    """Swap each `tried` pair of places in `order` if that lowers the weighted sum of squared excesses.

    `state` has each cell's excess and weight, and `held` how often each unique real row is among the kept.
    """
    copies = np.count_nonzero(held[1:])
    left, entered = np.empty(len(tables), np.int32), np.empty(len(tables), np.int32)
    for i in range(len(tried)):
        old, new = order[tried[i, 0]], order[tried[i, 1]]
        more = 0
        if copied[old] != copied[new]:
            more = int(copied[new] > 0 and held[copied[new]] == 0) - int(
                copied[old] > 0 and held[copied[old]] == 1
            )
        if more > 0 and copies >= allowed:
            continue
        change = 0.0
        for t in range(len(tables)):
            first, second, width, start = tables[t, 0], tables[t, 1], tables[t, 2], tables[t, 3]
            a = left[t] = cell[start + levels[old, first] * width + levels[old, second]]
            b = entered[t] = cell[start + levels[new, first] * width + levels[new, second]]
            change += _change(state, a, b)
        if change < 0:
            for t in range(len(tables)):
                state[left[t], 0] -= 1
                state[entered[t], 0] += 1
            held[copied[old]] -= 1
            held[copied[new]] += 1
            copies += more
            order[tried[i, 0]], order[tried[i, 1]] = new, old
