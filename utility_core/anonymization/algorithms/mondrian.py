"""Mondrian: cut the rows in two along their widest column, for as long as both halves keep the guarantee.

All groups are cut at once, a generation at a time, and on the distinct rows only.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

from utility_core.anonymization.distinct_rows import DistinctRows
from utility_core.anonymization.guarantee import TOLERANCE
from utility_core.anonymization.methods.mondrian import Mondrian
from utility_core.anonymization.problem import MethodOutput, Problem
from utility_core.anonymization.states import hidden_states_notes, with_states
from utility_core.tables.columns.cells import ranked_cells
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.labels import SUPPRESSED, cells, range_text, set_text

_CUTS_TRIED = 8
"""In one column, from the median outwards. Only l, t and people refuse a cut that leaves k rows a side."""


def partition(problem: Problem, method: Mondrian) -> MethodOutput:
    kept = problem.kept(method.keep)
    shown, ranks = problem.shown, list(map(ranked_cells, problem.columns))
    distinct = DistinctRows(problem, ranks, shown)
    ranks, pattern, weight = [rank[distinct.example] for rank in ranks], distinct.pattern, distinct.weight
    t = problem.guarantee.t
    stages = _stages(problem, distinct, ranks, kept, t)
    # A person counts once in each class that they are in, so the cuts move the overall distribution.
    while t is not None and t > -TOLERANCE and distinct.people is not None:
        counts = distinct.counts(stages[-1][1])
        excess = distinct.distance(counts, [tally.totals() for tally in counts]).max() - (
            problem.guarantee.t or 0
        )
        if excess <= TOLERANCE:
            break
        t -= max(excess, 0.01)
        stages = _stages(problem, distinct, ranks, kept, t)

    columns, filled, hidden = {}, 0, 0
    for places, group in stages:
        own, own_ranks = [problem.columns[place] for place in places], [ranks[place] for place in places]
        written, states = with_states(own, own_ranks, group, _spanned(own, own_ranks, group), kept)
        hidden += int(weight @ states)
        everyone = np.full(len(shown), group.max() + 1)
        everyone[shown] = group[pattern]
        for column, rank, texts in zip(own, own_ranks, written, strict=True):
            filled += int(weight[(rank == len(column.distinct)) & (texts != "")[group]].sum())
            columns[column.name] = cells(everyone, [*texts, SUPPRESSED])
    note = f"{filled:,} missing cell(s) could not form groups of their own, and show their group's label."
    return MethodOutput(columns, notes=(*[note] * bool(filled), *hidden_states_notes(hidden)))


def _spanned(columns: list[Column], ranks: list[np.ndarray], group: np.ndarray) -> list[np.ndarray]:
    """Each column's label for each group."""
    spanned = []
    for column, rank in zip(columns, ranks, strict=True):
        label, names = (_ranges if column.ordered else _sets)(
            column, np.minimum(rank, len(column.distinct)), group
        )
        spanned.append(np.array(names, object)[label])
    return spanned


def _stages(
    problem: Problem, distinct: DistinctRows, ranks: list[np.ndarray], kept: set[str], t: float | None
) -> list[tuple[list[int], np.ndarray]]:
    """Places of columns, each list with the groups that label them. Each grouping refines the one before.

    Constant columns are cut first, between whole households or people, so that linked rows get one label.
    """
    names, group = problem.original.quasi_identifiers, np.zeros(len(distinct.weight), np.int64)
    overall = [counts.totals() for counts in distinct.counts(group)]
    plan = [(own.columns, own.units[distinct.example]) for own in problem.constants]
    if varying := tuple(name for name in names if name not in problem.tied):
        plan.append((varying, np.arange(len(group))))
    stages, later = [], set(names)
    for now, units in plan:
        later -= set(now)
        _, first, unit = np.unique(units, return_index=True, return_inverse=True)
        places = list(map(names.index, now))
        lines = [(problem.columns[place], ranks[place][first[unit]]) for place in places]
        group = _cut(problem, distinct, lines, group, problem.stage_size(now, later), kept, overall, t)
        stages.append((places, group))
    return stages


def _cut(
    problem: Problem,
    distinct: DistinctRows,
    lines: list[tuple[Column, np.ndarray]],
    group: np.ndarray,
    fewest_rows: int,
    kept: set[str],
    overall: list[np.ndarray],
    t: float | None,
) -> np.ndarray:
    """Each distinct row's group, after cutting `group` along the columns and ranks in `lines`."""
    weight = distinct.weight
    final, finished = np.empty(len(weight), np.int64), 0
    rows = np.argsort(group, kind="stable")
    group = group[rows]
    while len(rows):
        problem.progress(1 - len(rows) / len(final), "Cutting the rows into groups")
        widest, upper = np.zeros(group[-1] + 1), np.zeros(len(rows), bool)
        for column, rank in lines:
            line = _Line(column, rank[rows], group, weight[rows], fewest_rows)
            if column.name in kept:  # a group that still spans all of it is cut there first
                line.width[line.width >= 1] += 2
            open_cuts = line.cuts & (line.width > widest)[line.owner]
            for _ in range(_CUTS_TRIED):
                if not open_cuts.any():
                    break
                cut = line.nearest(open_cuts)
                side, passed = line.place > cut[group], cut >= 0
                open_cuts[cut[passed]] = False
                if overall or distinct.people is not None:
                    tried = passed[group]
                    halves = np.unique(2 * group[tried] + side[tried], return_inverse=True)[1]
                    passing = _passes(distinct, halves, rows[tried], overall, t)
                    passed[passed] = passing.reshape(-1, 2).all(axis=1)
                widest[passed] = line.width[passed]
                upper = np.where(passed[group], side, upper)
                open_cuts &= ~passed[line.owner]
        whole = widest == 0
        done = whole[group]
        final[rows[done]] = finished + (np.cumsum(whole) - 1)[group[done]]
        finished += int(whole.sum())
        group = (2 * (np.cumsum(~whole) - 1)[group] + upper)[~done]
        order = np.argsort(group, kind="stable")
        rows, group = rows[~done][order], group[order]
    return final


def _passes(
    distinct: DistinctRows, group: np.ndarray, rows: np.ndarray, overall: list[np.ndarray], t: float | None
) -> np.ndarray:
    guarantee, counts = distinct.guarantee, distinct.counts(group, rows)
    passed = distinct.sizes(group, rows) >= guarantee.k
    if guarantee.l is not None:
        passed &= distinct.diversity(counts) >= guarantee.l - TOLERANCE
    if t is not None:
        passed &= distinct.distance(counts, overall) <= t + TOLERANCE
    return passed


class _Line:
    """One column's distinct values in every group, lined up so that a cut falls between two neighbours."""

    def __init__(
        self, column: Column, rank: np.ndarray, group: np.ndarray, weight: np.ndarray, k: int
    ) -> None:
        missing = len(column.distinct)
        entries, self.place = np.unique(group * column.state_ranks + rank, return_inverse=True)
        self.owner, value = np.divmod(entries, column.state_ranks)
        value = np.minimum(value, missing)
        count = np.bincount(self.place, weight)
        self.first = np.flatnonzero(np.diff(self.owner, prepend=-1))
        last = np.append(self.first[1:], len(entries)) - 1
        if column.ordered:
            position = np.append(column.distinct, column.distinct[-1])
            self.width = (position[value[last]] - position[value[self.first]]) / (np.ptp(position) or 1)
        else:
            self.width = (last - self.first) / max(missing - 1, 1)
        if not column.ordered or column.coded.any():
            # Categories have no order; the commonest first gives them labels of their own soonest. Of the
            # kinds of missing cell the commonest is last, so that a rare one does not hold it back.
            order = np.lexsort(
                (np.where(value == missing, count, 0 if column.ordered else -count), self.owner)
            )
            self.place, count = np.argsort(order)[self.place], count[order]
        sizes = np.bincount(self.owner, count)
        self.below = np.cumsum(count) - (np.cumsum(sizes) - sizes)[self.owner]
        self.cuts = (self.below >= k) & (sizes[self.owner] - self.below >= k)
        """The entries after which a cut leaves k rows on each side."""
        # Missing cells, which come last, are set apart before anything else.
        mixed = (value[last] == missing) & (last > self.first) & (count[last] >= k)
        self.width[mixed] = 2
        self.ideal = np.where(mixed, sizes - count[last], sizes / 2)

    def nearest(self, allowed: np.ndarray) -> np.ndarray:
        """For each group, the allowed cut that is nearest to its median, or -1."""
        gap = np.where(allowed, np.abs(self.below - self.ideal[self.owner]), np.inf)
        best = np.flatnonzero(allowed & (gap == np.minimum.reduceat(gap, self.first)[self.owner]))
        cut = np.full(len(self.first), -1)
        np.maximum.at(cut, self.owner[best], best)
        return cut


def _ranges(column: Column, rank: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each group's place among the labels, and the labels."""
    missing = len(column.distinct)
    low, high = np.full(group.max() + 1, missing, np.int64), np.zeros(group.max() + 1, np.int64)
    np.minimum.at(low, group, rank.astype(np.int64))
    np.maximum.at(high, group, np.where(rank == missing, 0, rank).astype(np.int64))
    label, pairs = pd.factorize(low * (missing + 1) + high)
    values = column.distinct.tolist()
    ends = (divmod(pair, missing + 1) for pair in pairs.tolist())
    return label, ["" if a == missing else range_text(column, values[a], values[b]) for a, b in ends]


def _sets(column: Column, rank: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, list[str]]:
    missing = len(column.distinct)
    owner, member = np.divmod(np.unique(group.astype(np.int64) * (missing + 1) + rank), missing + 1)
    edges, members = np.searchsorted(owner, np.arange(group.max() + 2)).tolist(), member.tolist()
    found: dict[tuple[int, ...], int] = {}
    label = [found.setdefault(tuple(members[a:b]), len(found)) for a, b in pairwise(edges)]
    names = column.categories.tolist()
    named = ([names[place] for place in places if place != missing] for places in found)
    return np.array(label), [set_text(texts) if texts else "" for texts in named]
