"""The generalisation with the least loss, by branch and bound over the whole lattice.

Columns are given their levels one after another, those still open counting as `*`. Rows that fail k then fail
in every completion, which both rules out whole branches and bounds their loss from below.
"""

import math
from dataclasses import dataclass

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
        self.lattice, self.kind = lattice, kind
        self.rows = float(lattice.weight.sum())
        if self.kind == "entropy":
            self.bits = {
                id(level): conditional_bits(levels[0].code, level.code, lattice.weight)
                for levels in lattice.levels
                for level in levels
            }
            # Knowing which rows are suppressed tells at most this much about a column.
            share = min(max(lattice.allowed / self.rows, 1e-12), 0.5)
            self.slack = -self.rows * (share * math.log2(share) + (1 - share) * math.log2(1 - share))

    def bound(self, chosen: list[Level], out: np.ndarray) -> float:
        kept = np.where(out, 0.0, self.lattice.weight)
        lost = self.rows - kept.sum()
        if self.kind == "discernibility":
            return lost * self.rows + (self.rows - lost) * self.lattice.problem.guarantee.k
        if self.kind == "entropy":
            return sum(max(self.bits[id(level)] - self.slack, 0.0) for level in chosen)
        costs = np.full(len(self.lattice.levels), lost)
        costs[: len(chosen)] += [np.einsum("i,i", level.cost, kept) for level in chosen]
        return float(np.expm1(np.log1p(costs / self.rows).mean()))

    def of(self, node: Node, group: np.ndarray, out: np.ndarray) -> float:
        lattice = self.lattice
        if self.kind == "discernibility":
            sizes = np.bincount(group, np.where(out, 0.0, lattice.weight))
            return float((sizes**2).sum() + lattice.weight[out].sum() * self.rows)
        if self.kind == "entropy":
            return sum(
                conditional_bits(levels[0].code, np.where(out, 0, level.code), lattice.weight)
                for levels, level in zip(lattice.levels, lattice.at(node), strict=True)
            )
        return self.bound(lattice.at(node), out)


def least_loss(lattice: Lattice, kind: str) -> SearchResult:
    loss, width = Loss(lattice, kind), len(lattice.levels)
    # Columns with many values first: they rule out the most.
    order = sorted(range(width), key=lambda column: -len(lattice.levels[column][0].labels))
    budget = MOST_WORK // max(len(lattice.weight), 5000)
    best: tuple[float, int, Node] | None = None
    tried, done = 0, 0.0

    def descend(levels: list[int], chosen: list[Level], group: np.ndarray, share: float) -> None:
        nonlocal best, tried, done
        if len(levels) == width:
            node = tuple(levels[order.index(column)] for column in range(width))
            if lattice.permits(out := lattice.suppressed(node, group)):
                found = loss.of(node, group, out), sum(node), node
                best = min(best or found, found)
            return
        options, branches = lattice.levels[order[len(levels)]], []
        for number in reversed(range(len(options))):
            tried += 1
            if tried % 200 == 0:
                lattice.problem.progress(max(done, tried / budget), "Searching the generalisations")
            finer = group_rows([group, options[number].code])[0]
            if not lattice.permits(out := lattice.surely_suppressed(finer)):
                break
            branches.append((loss.bound([*chosen, options[number]], out), number, finer))
        start = done
        for place, (bound, number, finer) in enumerate(sorted(branches, key=lambda branch: branch[:2])):
            if tried > budget or (best is not None and bound > best[0] * (1 + 1e-12)):
                break
            descend([*levels, number], [*chosen, options[number]], finer, share / len(branches))
            done = start + share * (place + 1) / len(branches)

    descend([], [], np.zeros(len(lattice.weight), np.int32), 1.0)
    return (
        SearchResult(best[2], best[0], tried <= budget)
        if best
        else SearchResult(None, math.inf, tried <= budget)
    )
