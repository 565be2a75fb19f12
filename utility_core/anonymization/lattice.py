"""The lattice of full-domain generalisations of one table, worked on its distinct rows."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from utility_core.anonymization.distinct_rows import DistinctRows
from utility_core.anonymization.guarantee import TOLERANCE
from utility_core.anonymization.problem import Problem
from utility_core.errors import InputError, suggest
from utility_core.tables.columns.cells import hidden_labels, label_codes
from utility_core.tables.columns.codes import is_among
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.labels import SUPPRESSED, cells, set_text
from utility_core.tables.columns.values import MISSING, also_in, matches
from utility_core.tables.constant import in_any_row
from utility_core.tables.hierarchies.automatic import automatic_hierarchy
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.table import group_rows, people_in_classes

Node = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Level:
    """One column at one level. The arrays have an entry for each distinct row."""

    labels: list[str]
    label: np.ndarray
    code: np.ndarray
    """As `label`, but from 1, with 0 for every label that reads as blank."""
    cost: np.ndarray

    @cached_property
    def blank(self) -> np.ndarray:
        return self.code == 0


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
        self.tied = {name: tied[example] for name, tied in problem.tied.items()}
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

    def suppressed(self, node: Node, group: np.ndarray, most: float = math.inf) -> np.ndarray:
        """The distinct rows suppressed at `node`, whose classes are `group`. Past `most`, only some."""
        levels = dict(zip(self.hierarchies, self.at(node), strict=True))
        out = self.surely_suppressed(group) | np.logical_and.reduce([lv.blank for lv in levels.values()])
        out = self._with_undiverse(group, out, most)
        # A suppressed row could be read off its person's or household's others, so they go too. That can
        # leave their classes too small in turn.
        while self.tied and not out.all():
            linked = [in_any_row(tied, out) & ~levels[name].blank for name, tied in self.tied.items()]
            if not (more := np.logical_or.reduce(linked) & ~out).any():
                break
            out = out | more
            group = group_rows([np.where(out, 0, group + 1)])[0]
            out = self._with_undiverse(group, out | self.surely_suppressed(group), most)
        return out

    def _with_undiverse(self, group: np.ndarray, out: np.ndarray, most: float) -> np.ndarray:
        """`out`, and the classes that fail entropy l or t."""
        guarantee = self.problem.guarantee
        by_entropy = guarantee.l is not None and guarantee.diversity == "entropy"
        if not by_entropy and guarantee.t is None:
            return out
        counts = self.rows.counts(group)
        kept, sizes = np.bincount(group, out) == 0, np.bincount(group, self.weight)
        if by_entropy:
            kept &= self.rows.diversity(counts) >= (guarantee.l or 1) - TOLERANCE
        # Suppressing a class moves the overall distribution, from which the others must keep their distance.
        while guarantee.t is not None and kept.any() and sizes[~kept].sum() <= most:
            distance = self.rows.distance(counts, [tally.totals(kept) for tally in counts])
            far = kept & (distance > guarantee.t + TOLERANCE)
            if not far.any():
                break
            kept &= ~far
        return ~kept[group]

    def permits(self, out: np.ndarray) -> bool:
        return bool(self.weight[out].sum() <= self.allowed and not out.all())

    def suppressed_if_permitted(self, node: Node, group: np.ndarray) -> np.ndarray | None:
        """None if `node` does not meet the settings."""
        out = self.suppressed(node, group, self.allowed)
        return out if self.permits(out) else None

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
    hierarchy = automatic_hierarchy(column)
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
    cells = np.where(hidden, "", np.asarray(column.labels, dtype=object)).tolist()
    same = label_codes(column)
    found = [Level(cells, codes, same[codes], np.zeros(len(codes)))]
    # Spellings that are one value at level 0 (all blank cells, say) must stay together above it.
    place_of = np.full(same.max() + 1, -1)
    np.maximum.at(place_of, same, places)
    places = place_of[same]
    unlisted = places < 0
    for number in range(1, hierarchy.height + 1):
        level = hierarchy.levels[number]
        names = level.categories
        blank = matches(names, MISSING) & ~is_among(names, column.missing_codes)
        if not column.ordered:
            blank &= ~also_in(names, column.categories.drop("*", errors="ignore"))
            blank &= ~matches(names, "(?i)unknown|missing")
        # A cell that the hierarchy does not list is missing, and stays as it is until all others are `*`.
        starred = bool(blank.all())
        texts = np.where(unlisted, "" if starred else cells, np.asarray(names, object)[level.codes[places]])
        shown = np.where(unlisted, column.coded & (not starred), ~blank[level.codes[places]])
        # One sign for all that is hidden, as two would split a class.
        label, labels = pd.factorize(np.where(shown, texts, SUPPRESSED if blank.any() else ""))
        code = np.where(shown, label + 1, 0).astype(np.int32)
        cost = np.where(unlisted, float(starred), hierarchy.costs(number)[places])
        found.append(Level(labels.tolist(), label[codes], code[codes], cost[codes]))
    return found
