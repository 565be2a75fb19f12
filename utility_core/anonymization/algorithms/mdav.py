"""MDAV microaggregation: groups of k to 2k - 1 near rows, each published as its centre."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from utility_core.anonymization.mdav_kernel import mdav_groups
from utility_core.anonymization.problem import MethodOutput, Problem
from utility_core.anonymization.states import hidden_states_notes, with_states
from utility_core.tables.columns.cells import ranked_cells
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.labels import SUPPRESSED, cells, rounded, value_text
from utility_core.tables.table import group_rows

BLOCK_ROWS = 4000
"""MDAV is quadratic, so a larger table is first cut into blocks of at most this many near rows (or 8k)."""


def microaggregate(problem: Problem) -> MethodOutput:
    k, shown, names = problem.guarantee.k, problem.shown, problem.original.quasi_identifiers
    plan: list[tuple[Sequence[str], np.ndarray | None, int]] = [(names, problem.people, k)]
    if (homes := next(iter(problem.constants), None)) and homes.units is not problem.people:
        # Whole households are grouped by their constant columns first, and people within those groups.
        others = [name for name in names if name not in homes.columns]
        size = problem.stage_size(homes.columns, others) * (int(homes.units.max()) + 1) // len(shown)
        plan = [(homes.columns, homes.units, max(k, size)), *[(others, problem.people, k)] * bool(others)]

    columns, within, hidden, blocks, was_cut = {}, np.zeros(int(shown.sum()), np.int64), 0, 0, False
    for now, units, fewest in plan:
        own = list(map(problem.original.column, now))
        ranks = [ranked_cells(column)[shown] for column in own]
        group, blocks, strata = _groups(problem, own, ranks, units, within, fewest)
        was_cut = blocks > strata
        centres = [np.array((_means if c.ordered else _modes)(c, shown, group), object) for c in own]
        written, states = with_states(own, ranks, group, centres)
        hidden += int(states.sum())
        everyone = np.full(len(shown), group.max() + 1)
        everyone[shown] = group
        for column, texts in zip(own, written, strict=True):
            columns[column.name] = cells(everyone, [*texts, SUPPRESSED])
        within = group_rows([pd.factorize(texts)[0] for texts in written])[0][group]
    notes = hidden_states_notes(hidden)
    if was_cut:
        notes.append(f"The rows were first cut into {blocks:,} blocks of near rows, and grouped within each.")
    if not all(column.ordered for column in problem.columns):
        notes.append(
            "A category is replaced by the commonest in its group, so a few rows show one not their own."
        )
    return MethodOutput(columns, {"blocks": blocks}, notes=tuple(notes))


def _groups(
    problem: Problem,
    columns: list[Column],
    ranks: list[np.ndarray],
    units: np.ndarray | None,
    within: np.ndarray,
    k: int,
) -> tuple[np.ndarray, int, int]:
    """Each shown row's group of k `units` (or rows) of one `within`, and the numbers of blocks and strata."""
    shown, rows = problem.shown, len(within)
    numbers, categories = [], []
    states = np.array([column.state[column.codes[shown]] + 1 for column in columns])
    for column, rank, state in zip(columns, ranks, states, strict=True):
        if not column.ordered:
            categories.append(rank)
            continue
        values = column.row_values()[shown]
        numbers.append(np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1)))
        if np.isnan(values).any():
            categories.append(np.isnan(values) + state)
    points, codes = np.array(numbers).reshape(-1, rows), np.array(categories, np.int32).reshape(-1, rows)
    if units is not None:
        # Each is at the mean of its rows, and has its first row's categories.
        _, first, unit = np.unique(units[shown], return_index=True, return_inverse=True)
        points = np.array([np.bincount(unit, line) for line in points]).reshape(-1, len(first))
        points, codes, rows = points / np.bincount(unit), codes[:, first], len(first)
        states, within = states[:, first], within[first]

    group, groups, done, blocks = np.empty(rows, np.int64), 0, 0, 0
    strata = [own[part] for own in _rows_of_each(within) for part in _strata(states[:, own], k)]
    for block in (block for rows in strata for block in _blocks(points, codes, rows, max(BLOCK_ROWS, 8 * k))):
        problem.progress(done / rows, "Grouping near rows")
        block_points, block_codes = (np.ascontiguousarray(lines[:, block]) for lines in (points, codes))
        found = mdav_groups(block_points, block_codes, min(k, len(block)))
        group[block] = found + groups
        groups, done, blocks = groups + int(found.max()) + 1, done + len(block), blocks + 1
    return group if units is None else group[unit], blocks, len(strata)


def _rows_of_each(group: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(group, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(group[order])) + 1)


def _strata(states: np.ndarray, k: int) -> list[np.ndarray]:
    """The rows of each pattern of missing codes that k share. `states` has the shape (n_columns, n_rows).

    The rare patterns form one stratum or, if they are too few for that, join the one most like them.
    """
    pattern, example = group_rows(list(states))
    sizes = np.bincount(pattern)
    rare, common = sizes[pattern] < k, np.flatnonzero(sizes >= k)
    if 0 < rare.sum() < k and len(common):
        unlike = (states[:, example[common], None] != states[:, None, rare]).sum(axis=(0, 2))
        pattern[rare] = common[unlike.argmin()]
    else:
        pattern[rare] = len(sizes)
    return _rows_of_each(pattern)


def _means(column: Column, shown: np.ndarray, group: np.ndarray) -> list[str]:
    values = column.row_values()[shown]
    means = pd.Series(values).groupby(group).mean().to_numpy()
    means = np.round(means) if column.kind == "date" else rounded(means, float(np.nanstd(values)))
    return ["" if mean != mean else value_text(column, mean) for mean in means.tolist()]


def _modes(column: Column, shown: np.ndarray, group: np.ndarray) -> list[str]:
    missing = len(column.distinct)
    rank = np.minimum(ranked_cells(column)[shown], missing)
    pairs, counts = np.unique(group * (missing + 1) + rank, return_counts=True)
    owner, member = np.divmod(pairs, missing + 1)
    # Missing wins only alone: a group that was missing everywhere would read as suppressed.
    order = np.lexsort((np.where(member == missing, 0, -counts), owner))
    commonest = member[order][np.searchsorted(owner, np.arange(group.max() + 1))]
    return np.array([*column.categories, ""], object)[commonest].tolist()


def _blocks(points: np.ndarray, codes: np.ndarray, rows: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Halve the rows along the column that varies most, between two of its values where that can be."""
    if len(rows) <= most:
        yield rows
        return
    lines = [*points[:, rows], *codes[:, rows]]
    spreads = [line.var() for line in lines[: len(points)]]
    spreads += [1 - ((np.bincount(line) / len(rows)) ** 2).sum() for line in lines[len(points) :]]
    line = lines[int(np.argmax(spreads))]
    order = np.argsort(line, kind="stable")
    edges = np.flatnonzero(np.diff(line[order])) + 1
    edges = edges[(edges >= most // 8) & (edges <= len(rows) - most // 8)]
    cut = edges[np.argmin(np.abs(edges - len(rows) / 2))] if len(edges) else len(rows) // 2
    for half in (order[:cut], order[cut:]):
        yield from _blocks(points, codes, rows[np.sort(half)], most)
