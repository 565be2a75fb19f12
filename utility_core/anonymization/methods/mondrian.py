"""Mondrian: cut the rows in two along their widest column, for as long as both halves keep the guarantee.

All groups are cut at once, a generation at a time, and on the distinct rows only.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from utility_core.anonymization.method import Diverse
from utility_core.anonymization.problem import TOLERANCE, MethodOutput, Problem
from utility_core.disclosure.diversity import SensitiveCounts
from utility_core.tables.cells import sensitive_codes
from utility_core.tables.columns import Column
from utility_core.tables.labels import SUPPRESSED, cells, range_text, set_text
from utility_core.tables.table import group_rows

_CUTS_TRIED = 8
"""In one column, from the median outwards. Only l and t can refuse a cut that leaves k rows on each side."""


@dataclass(frozen=True, kw_only=True)
class Mondrian(Diverse):
    key = "mondrian"
    title = "Mondrian"
    about = "Cuts the rows into groups, and gives each group its own ranges and sets."
    swept_by_default = True

    def run(self, problem: Problem) -> MethodOutput:
        return _mondrian(problem)


def _mondrian(problem: Problem) -> MethodOutput:
    shown = problem.shown
    ranks = [sensitive_codes(column)[shown] for column in problem.columns]
    values = problem.sensitive[0][shown]
    pattern, example = group_rows([*ranks, values])
    ranks, weight = [rank[example] for rank in ranks], np.bincount(pattern)
    group = _partition(problem, ranks, values[example], weight)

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
    problem: Problem, ranks: list[np.ndarray], values: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """Each distinct row's group."""
    final, finished = np.empty(len(weight), np.int64), 0
    rows, group = np.arange(len(weight)), np.zeros(len(weight), np.int64)
    overall = np.bincount(values, weight)
    while len(rows):
        problem.progress(1 - len(rows) / len(final), "Cutting the rows into groups")
        widest, upper = np.zeros(group[-1] + 1), np.zeros(len(rows), bool)
        for column, rank in zip(problem.columns, ranks, strict=True):
            line = _Line(column, rank[rows], group, weight[rows], problem.guarantee.k)
            open_cuts = line.cuts & (line.width > widest)[line.owner]
            for _ in range(_CUTS_TRIED):
                if not open_cuts.any():
                    break
                cut = line.nearest(open_cuts)
                side, passed = line.place > cut[group], cut >= 0
                open_cuts[cut[passed]] = False
                if len(overall) > 1:
                    tried = passed[group]
                    halves = np.unique(2 * group[tried] + side[tried], return_inverse=True)[1]
                    spread = SensitiveCounts.of(halves, values[rows][tried], weight[rows][tried])
                    passed[passed] = _is_diverse(problem, spread, overall).reshape(-1, 2).all(axis=1)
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


def _is_diverse(problem: Problem, spread: SensitiveCounts, overall: np.ndarray) -> np.ndarray:
    guarantee = problem.guarantee
    diversity = spread.entropy_l() if guarantee.diversity == "entropy" else spread.distinct()
    passed = diversity >= (guarantee.l or 1) - TOLERANCE
    if guarantee.t is not None:
        passed &= spread.distance(problem.sensitive[1], overall) <= guarantee.t + TOLERANCE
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
