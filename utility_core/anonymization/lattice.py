"""The lattice of full-domain generalisations of one table, worked on its distinct rows."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from utility_core.anonymization.distinct_rows import DistinctRows
from utility_core.anonymization.problem import TOLERANCE, Problem
from utility_core.disclosure.diversity import people_in_classes
from utility_core.errors import InputError, suggest
from utility_core.tables.automatic_hierarchy import build_hierarchy
from utility_core.tables.cells import hidden_labels, label_codes
from utility_core.tables.columns import Column
from utility_core.tables.hierarchy import Hierarchy
from utility_core.tables.labels import SUPPRESSED, cells, set_text
from utility_core.tables.table import group_rows
from utility_core.tables.values import MISSING, matches

Node = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Level:
    """One column at one level. The arrays have an entry for each distinct row."""

    labels: list[str]
    label: np.ndarray
    code: np.ndarray
    """As `label`, but from 1, with 0 for every label that reads as missing."""
    cost: np.ndarray


class Lattice:
    """`max_levels` caps some columns' levels, and `keep` caps others below the level that blanks them.

    With `pooled`, an automatic hierarchy of categories gains a level at which each label has k people.
    """

    def __init__(
        self,
        problem: Problem,
        max_levels: Mapping[str, int] | None = None,
        keep: Iterable[str] = (),
        *,
        pooled: bool = False,
    ) -> None:
        self.problem = problem
        self.hierarchies = {
            c.name: problem.original.hierarchies.get(c.name) or _automatic(c, problem, pooled)
            for c in problem.columns
        }
        self.rows = DistinctRows(problem, [column.codes for column in problem.columns])
        self.pattern, self.weight, example = self.rows.pattern, self.rows.weight, self.rows.example
        self.absent = ~problem.shown[example]
        self.allowed = problem.most_suppressed + self.weight[self.absent].sum()
        """The rows that may be suppressed, with those that have no quasi-identifier anyway."""
        self.levels = [_levels(c, self.hierarchies[c.name], c.codes[example]) for c in problem.columns]
        caps, kept = self._by_column(max_levels or {}, "max_levels"), problem.kept(keep)
        for name, levels in zip(self.hierarchies, self.levels, strict=True):
            del levels[caps.get(name, len(levels)) + 1 :]
            while name in kept and len(levels) > 1 and len(np.setdiff1d(levels[-1].code, 0)) < 2:
                levels.pop()
        self.top: Node = tuple(len(levels) - 1 for levels in self.levels)
        self.size = math.prod(height + 1 for height in self.top)

    def node_of(self, levels: Mapping[str, int]) -> Node:
        """The node with these columns' levels, and 0 for the others."""
        given = self._by_column(levels, "levels")
        for name, top in zip(self.hierarchies, self.top, strict=True):
            if given.get(name, 0) > top:
                raise InputError(
                    f"'{name}' cannot be at level {given[name]}, as it is kept or capped at level {top}.",
                    "levels",
                )
        return tuple(given.get(name, 0) for name in self.hierarchies)

    def _by_column(self, levels: Mapping[str, int], parameter: str) -> dict[str, int]:
        table = self.problem.original.table
        given = {table.resolve(name): level for name, level in levels.items()}
        for name, level in given.items():
            if name not in self.hierarchies:
                hint = suggest(name, self.hierarchies)
                raise InputError(f"'{name}' has a level but is no quasi-identifier. {hint}", parameter)
            if not 0 <= level <= (height := self.hierarchies[name].height):
                raise InputError(
                    f"'{name}' has no level {level}. Its hierarchy has levels 0 to {height}.", parameter
                )
        return given

    def at(self, node: Node) -> list[Level]:
        return [levels[level] for levels, level in zip(self.levels, node, strict=True)]

    def groups(self, node: Node) -> np.ndarray:
        return group_rows([level.code for level in self.at(node)])[0]

    def surely_suppressed(self, group: np.ndarray) -> np.ndarray:
        """The distinct rows that fail k or have too few sensitive values, as in any finer grouping."""
        guarantee = self.problem.guarantee
        failing = self.rows.sizes(group) < guarantee.k
        if guarantee.l is not None:
            for counts in self.rows.counts(group):
                failing |= counts.distinct() < guarantee.l
        return failing[group] | self.absent

    def suppressed(self, node: Node, group: np.ndarray) -> np.ndarray:
        """The distinct rows that are suppressed at `node`, whose classes are `group`."""
        guarantee = self.problem.guarantee
        out = self.surely_suppressed(group) | np.logical_and.reduce([lv.code == 0 for lv in self.at(node)])
        by_entropy = guarantee.l is not None and guarantee.diversity == "entropy"
        if not by_entropy and guarantee.t is None:
            return out
        counts = self.rows.counts(group)
        kept = np.bincount(group, out) == 0
        if by_entropy:
            kept &= self.rows.diversity(counts) >= (guarantee.l or 1) - TOLERANCE
        # Suppressing a class moves the overall distribution, from which the others must keep their distance.
        while guarantee.t is not None and kept.any():
            distance = self.rows.distance(counts, [own.totals(kept) for own in counts])
            far = kept & (distance > guarantee.t + TOLERANCE)
            if not far.any():
                break
            kept &= ~far
        return ~kept[group]

    def permits(self, out: np.ndarray) -> bool:
        return bool(self.weight[out].sum() <= self.allowed and not out.all())

    def columns(self, node: Node) -> dict[str, pd.Categorical]:
        """The released quasi-identifiers."""
        out = self.suppressed(node, self.groups(node))
        return {
            column.name: cells(
                np.where(out, len(lv.labels), lv.label)[self.pattern], [*lv.labels, SUPPRESSED]
            )
            for column, lv in zip(self.problem.columns, self.at(node), strict=True)
        }


def _automatic(column: Column, problem: Problem, pooled: bool) -> Hierarchy:
    hierarchy = build_hierarchy(column)
    if not pooled or column.ordered:
        return hierarchy
    *lower, top = hierarchy.levels
    places = hierarchy.places(column)[column.codes]
    listed, labels = places >= 0, lower[-1]
    label = labels.codes[places[listed]]
    sizes = people_in_classes(label, problem.original.people[listed])
    order, k = np.argsort(sizes, kind="stable"), problem.guarantee.k
    # All labels that are too rare, and then the next rarest until the pool is large enough.
    count = max(int((sizes < k).sum()), int(np.searchsorted(np.cumsum(sizes[order]), k)) + 1)
    if not 1 < count < len(sizes):
        return hierarchy
    rare = np.isin(labels.codes, order[:count])
    name = set_text(np.asarray(lower[0])[rare]) if rare.sum() <= 6 else f"Other ({rare.sum()} values)"
    pool = pd.Categorical(np.where(rare, name, np.asarray(labels)))
    return replace(hierarchy, levels=(*lower, pool, top))


def _levels(column: Column, hierarchy: Hierarchy, codes: np.ndarray) -> list[Level]:
    places, hidden = hierarchy.places(column), hidden_labels(column)
    own = np.where(hidden, "", np.asarray(column.labels, dtype=object)).tolist()
    same = label_codes(column)
    found = [Level(own, codes, same[codes], np.zeros(len(codes)))]
    # Spellings that are one value at level 0 (all missing cells, say) must stay together above it.
    place_of = np.full(same.max() + 1, -1)
    np.maximum.at(place_of, same, places)
    places = place_of[same]
    unlisted = places < 0
    for number in range(1, hierarchy.height + 1):
        level = hierarchy.levels[number]
        names = level.categories
        blank = matches(names, MISSING)
        if not column.ordered:
            blank &= ~names.isin(column.categories.drop("*", errors="ignore"))
            blank &= ~matches(names, "(?i)unknown|missing")
        # A cell that the hierarchy does not list is missing, and stays so until all others are `*`.
        starred = bool(blank.all())
        label = np.where(unlisted, len(names), level.codes[places])
        code = np.where(np.append(blank, True)[label], 0, label + 1).astype(np.int32)
        cost = np.where(unlisted, float(starred), hierarchy.costs(number)[places])
        labels = [*names.tolist(), SUPPRESSED if starred else ""]
        found.append(Level(labels, label[codes], code[codes], cost[codes]))
    return found
