"""The generalisation with the least loss, by branch and bound over the whole lattice.

Columns are given their levels one after another, those still open counting as `*`. Rows that fail k then fail
in every completion, which both rules out whole branches and bounds their loss from below.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from utility_core.anonymization.lattice import Lattice, Level, Node
from utility_core.measures.entropy import conditional_bits
from utility_core.tables.table import group_rows

MOST_WORK = 1_000_000_000
"""Groupings tried, times distinct rows (at least 5,000), after which the best so far is taken."""


@dataclass(frozen=True)
class SearchResult:
    node: Node | None
    loss: float
    optimal: bool


class Loss:
    """The chosen loss, and a lower bound of it where only some columns have their level."""

    def __init__(self, lattice: Lattice, kind: str) -> None:
        from utility_core.anonymization.search_kernel import granularity_bound

        self.lattice, self.kind, self._granularity = lattice, kind, granularity_bound
        self.rows = float(lattice.weight.sum())
        self.first = np.cumsum([0, *map(len, lattice.levels)]).tolist()
        """Where each column's levels start among those of all columns."""
        every = [(levels[0], level) for levels in lattice.levels for level in levels]
        if kind == "entropy":
            # Knowing which rows are suppressed tells at most `slack` about a column.
            share = min(max(lattice.allowed / self.rows, 1e-12), 0.5)
            slack = -self.rows * (share * math.log2(share) + (1 - share) * math.log2(1 - share))
            bits = [conditional_bits(finest.code, level.code, lattice.weight) for finest, level in every]
            self.totals = np.maximum(np.array(bits) - slack, 0)
        elif kind == "granularity":
            self.costs = np.stack([level.cost for _, level in every])
            self.costs *= lattice.weight
            self.totals = self.costs.sum(axis=1)

    def bound(self, chosen: np.ndarray, out: np.ndarray, lost: float) -> float:
        """`chosen` are places among all levels; `out` the distinct rows, of weight `lost`, that must go."""
        if self.kind == "discernibility":
            return lost * self.rows + (self.rows - lost) * self.lattice.problem.guarantee.k
        if self.kind == "entropy":
            return float(self.totals[chosen].sum())
        columns = len(self.lattice.levels)
        return self._granularity(self.costs, self.totals, chosen, columns, out, lost, self.rows)

    def of(self, node: Node, group: np.ndarray, out: np.ndarray) -> float:
        lattice, kept = self.lattice, np.where(out, 0.0, self.lattice.weight)
        lost = self.rows - kept.sum()
        if self.kind == "discernibility":
            return float((np.bincount(group, kept) ** 2).sum() + lost * self.rows)
        if self.kind == "entropy":
            return sum(
                conditional_bits(levels[0].code, np.where(out, 0, level.code), lattice.weight)
                for levels, level in zip(lattice.levels, lattice.at(node), strict=True)
            )
        costs = lost + np.array([np.einsum("i,i", level.cost, kept) for level in lattice.at(node)])
        return float(np.expm1(np.log1p(costs / self.rows).mean()))


class _Classes(NamedTuple):
    """The distinct rows' classes by the columns that have their level, and the rows that already fail."""

    group: np.ndarray
    number: int
    out: np.ndarray
    lost: float


def _splitter(lattice: Lattice) -> Callable[[_Classes, Level], _Classes]:
    # Here, so that the other methods do not wait for numba's import.
    from utility_core.anonymization.search_kernel import refine

    problem, weight, allowed = lattice.problem, lattice.weight, float(lattice.allowed)
    more_than_rows = problem.guarantee.l is not None or problem.people is not None
    widths = {level: int(level.code.max()) + 1 for levels in lattice.levels for level in levels}

    def split(classes: _Classes, level: Level) -> _Classes:
        group, number, code, width = classes.group, classes.number, level.code, widths[level]
        if width == 1:
            return classes
        if number * width > 8 * len(weight):  # too sparse to count every pair
            group, example = group_rows([group, code])
            number, code, width = len(example), np.zeros_like(code), 1
        finer = _Classes(
            *refine(group, number, code, width, weight, lattice.absent, problem.guarantee.k, allowed)
        )
        if more_than_rows and finer.lost <= allowed:
            out = np.flatnonzero(lattice.surely_suppressed(finer.group))
            return finer._replace(out=out, lost=float(weight[out].sum()))
        return finer

    return split


def least_loss(lattice: Lattice, kind: str) -> SearchResult:
    loss, split, width, rows = (
        Loss(lattice, kind),
        _splitter(lattice),
        len(lattice.levels),
        len(lattice.weight),
    )
    # Columns with many values first: they rule out the most.
    order = sorted(range(width), key=lambda column: -len(lattice.levels[column][0].labels))
    budget = MOST_WORK // max(rows, 5000)
    best: tuple[float, int, Node] | None = None
    levels, chosen = [0] * width, np.zeros(width, np.int64)
    tried, done, enough = 0, 0.0, math.inf

    def descend(depth: int, classes: _Classes, share: float) -> None:
        nonlocal best, tried, done, enough
        if depth == width:
            node = tuple(levels)
            if (out := lattice.suppressed_if_permitted(node, classes.group)) is not None:
                found = loss.of(node, classes.group, out), sum(node), node
                best = min(best or found, found)
                enough = best[0] * (1 + 1e-12) + 1e-14
            return
        column, branches, so_far = order[depth], [], chosen[: depth + 1]
        for number in range(lattice.top[column], -1, -1):
            tried += 1
            if tried % (1 + budget // 1000) == 0:
                lattice.problem.progress(max(done, tried / budget), "Searching the generalisations")
            chosen[depth] = loss.first[column] + number
            if (bound := loss.bound(so_far, classes.out, classes.lost)) > enough:
                continue
            finer = split(classes, lattice.levels[column][number])
            if finer.lost > lattice.allowed or len(finer.out) == rows:
                break
            if finer.lost > classes.lost:
                bound = loss.bound(so_far, finer.out, finer.lost)
            branches.append((bound, number, finer))
        start = done
        for place, (bound, number, finer) in enumerate(sorted(branches)):
            if tried > budget or bound > enough:
                break
            levels[column], chosen[depth] = number, loss.first[column] + number
            descend(depth + 1, finer, share / len(branches))
            done = start + share * (place + 1) / len(branches)

    descend(0, _Classes(np.zeros(rows, np.int32), 1, np.zeros(0, np.int64), 0.0), 1.0)
    return SearchResult(best[2] if best else None, best[0] if best else math.inf, tried <= budget)
