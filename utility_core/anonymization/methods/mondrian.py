"""Mondrian: cut the rows in two along their widest column, for as long as both halves keep the guarantee.

All groups are cut at once, a generation at a time, and on the distinct rows only.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from utility_core.anonymization.distinct_rows import DistinctRows
from utility_core.anonymization.method import KEEP, Diverse
from utility_core.anonymization.problem import TOLERANCE, MethodOutput, Problem
from utility_core.tables.cells import sensitive_codes
from utility_core.tables.columns import Column
from utility_core.tables.labels import SUPPRESSED, cells, range_text, set_text

_CUTS_TRIED = 8
"""In one column, from the median outwards. Only l, t and people refuse a cut that leaves k rows a side."""


@dataclass(frozen=True, kw_only=True)
class Mondrian(Diverse):
    key = "mondrian"
    title = "Mondrian"
    about = "Cuts the rows into groups, and gives each group its own ranges and sets."
    swept_by_default = True

    keep: tuple[str, ...] = KEEP.default(())

    def run(self, problem: Problem) -> MethodOutput:
        return _mondrian(problem, problem.kept(self.keep))


def _mondrian(problem: Problem, kept: set[str]) -> MethodOutput:
    shown, ranks = problem.shown, list(map(sensitive_codes, problem.columns))
    distinct = DistinctRows(problem, ranks, shown)
    ranks, pattern, weight = [rank[distinct.example] for rank in ranks], distinct.pattern, distinct.weight
    t = problem.guarantee.t
    group = _partition(problem, distinct, ranks, kept, t)
    # A person counts once in each class that they are in, so the cuts move the overall distribution.
    while t is not None and t > -TOLERANCE and distinct.people is not None:
        counts = distinct.counts(group)
        excess = distinct.distance(counts, [own.totals() for own in counts]).max() - (
            problem.guarantee.t or 0
        )
        if excess <= TOLERANCE:
            break
        t -= max(excess, 0.01)
        group = _partition(problem, distinct, ranks, kept, t)

    columns, filled = {}, 0
    for column, rank in zip(problem.columns, ranks, strict=True):
        label, texts = (_ranges if column.ordered else _sets)(column, rank, group)
        filled += int(
            weight[(rank == len(column.distinct)) & (np.array(texts, object) != "")[label[group]]].sum()
        )
        codes = np.full(len(shown), len(texts))
        codes[shown] = label[group][pattern]
        columns[column.name] = cells(codes, [*texts, SUPPRESSED])
    note = f"{filled:,} missing cell(s) could not form groups of their own, and show their group's label."
    return MethodOutput(columns, notes=(note,) if filled else ())


def _partition(
    problem: Problem, distinct: DistinctRows, ranks: list[np.ndarray], kept: set[str], t: float | None
) -> np.ndarray:
    """Each distinct row's group."""
    weight = distinct.weight
    final, finished = np.empty(len(weight), np.int64), 0
    rows, group = np.arange(len(weight)), np.zeros(len(weight), np.int64)
    overall = [counts.totals() for counts in distinct.counts(group)]
    while len(rows):
        problem.progress(1 - len(rows) / len(final), "Cutting the rows into groups")
        widest, upper = np.zeros(group[-1] + 1), np.zeros(len(rows), bool)
        for column, rank in zip(problem.columns, ranks, strict=True):
            line = _Line(column, rank[rows], group, weight[rows], problem.guarantee.k)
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
        entries, self.place = np.unique(group * (missing + 1) + rank, return_inverse=True)
        self.owner, value = np.divmod(entries, missing + 1)
        count = np.bincount(self.place, weight)
        self.first = np.flatnonzero(np.diff(self.owner, prepend=-1))
        last = np.append(self.first[1:], len(entries)) - 1
        if column.ordered:
            position = np.append(column.distinct, column.distinct[-1])
            self.width = (position[value[last]] - position[value[self.first]]) / (np.ptp(position) or 1)
        else:
            self.width = (last - self.first) / max(missing - 1, 1)
            # Categories have no order; the commonest first gives them labels of their own soonest.
            order = np.lexsort((np.where(value == missing, 0, -count), self.owner))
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
