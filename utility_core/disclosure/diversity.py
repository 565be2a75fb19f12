"""How people and their sensitive values spread within equivalence classes: k, l and t."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from utility_core.errors import InputError
from utility_core.tables.columns.cells import hidden_labels
from utility_core.tables.columns.codes import missing_tokens
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.values import reads_as_number
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.table import group_rows


@dataclass(frozen=True, eq=False)
class Sensitive:
    """A sensitive column, as l and t read it."""

    name: str
    values: np.ndarray
    """Shape (n_rows,). Codes that keep the order of numbers, and `blank` where nothing is recorded."""
    blank: int
    ordered: bool
    ancestors: np.ndarray | None = None
    """Shape (n_levels, n_values). Each value's node at each level of its hierarchy below the root."""

    @classmethod
    def of(cls, column: Column, hierarchy: Hierarchy | None = None) -> "Sensitive":
        """A hierarchy that lacks one of the column's values, as it may for a release's, is not used."""
        # A missing code is a value after all others, unless it only says "unknown", or is a number: most
        # formats get a blank for that, and l must hold in the file as it is written.
        unrecorded = hidden_labels(column) | column.blank | missing_tokens(column.labels)
        if column.coded.any():
            unrecorded[column.coded] |= reads_as_number(column.labels[column.coded])
        states, state = np.unique(column.state[column.coded & ~unrecorded], return_inverse=True)
        blank = len(column.distinct) + len(states)
        codes = np.where(unrecorded, blank, column.rank)
        codes[column.coded & ~unrecorded] += state
        ancestors = None if hierarchy is None else _ancestors(hierarchy, column, codes, blank)
        return cls(column.name, codes[column.codes], blank, column.ordered, ancestors)

    @property
    def t_distance(self) -> str:
        return "hierarchical" if self.ancestors is not None else "ordered" if self.ordered else "equal"

    def counts(
        self,
        group: np.ndarray,
        rows: np.ndarray | slice = slice(None),
        weight: np.ndarray | None = None,
        people: np.ndarray | None = None,
    ) -> "SensitiveCounts":
        """The recorded values of `rows`. `group`, `weight` and `people` have an entry for each of these.

        With `people`, a person counts once in a class, shared out over their values there.
        """
        values, classes = self.values[rows], int(group.max(initial=-1)) + 1
        recorded = values != self.blank
        group, values = group[recorded], values[recorded]
        weight = None if weight is None else weight[recorded]
        most = None
        if people is not None:
            member, example = group_rows([group, people[recorded]])
            weight = (1 if weight is None else weight) / np.bincount(member, weight)[member]
            most = np.bincount(group[example], minlength=classes)
        return SensitiveCounts.of(group, values, weight, classes=classes, most=most, width=self.blank)

    def distance(self, counts: "SensitiveCounts", totals: np.ndarray | None = None) -> np.ndarray:
        """Each class's t: its distance from the counts `totals` (by default, those of all classes)."""
        if self.ancestors is None:
            return counts.distance(self.ordered, totals)
        # Two values are apart by the share of levels at which they differ, so the earth mover's distance
        # is the mean over levels of the distance between equal categories.
        totals = counts.totals() if totals is None else totals
        distances = [
            SensitiveCounts.of(
                counts.group, nodes[counts.value], counts.count, classes=counts.classes
            ).distance(False, np.bincount(nodes, totals))
            for nodes in self.ancestors
        ]
        return np.mean(distances, axis=0)


def _ancestors(hierarchy: Hierarchy, column: Column, codes: np.ndarray, blank: int) -> np.ndarray | None:
    try:
        places = hierarchy.places(column)
    except InputError:
        return None
    place_of, recorded = np.zeros(blank, np.int64), codes != blank
    place_of[codes[recorded]] = places[recorded]
    levels = hierarchy.levels[: -1 if len(hierarchy.levels[-1].categories) == 1 else None]
    # A missing code that is not listed is akin to nothing.
    alone = hierarchy.size + np.arange(blank)
    return np.array([np.where(place_of < 0, alone, level.codes[place_of]) for level in levels], np.int64)


@dataclass(frozen=True, eq=False)
class SensitiveCounts:
    """The count of each sensitive value in each class, sorted by class and then value.

    A class with no recorded value has l = 0 and t = 0.
    """

    group: np.ndarray
    value: np.ndarray
    count: np.ndarray
    classes: int
    width: int
    most: np.ndarray | None = None
    """For each class, the people who have a value: one person's many diagnoses are no diversity."""

    @classmethod
    def of(
        cls,
        group: np.ndarray,
        value: np.ndarray,
        weight: np.ndarray | None = None,
        *,
        classes: int = 0,
        width: int = 0,
        most: np.ndarray | None = None,
    ) -> "SensitiveCounts":
        width = max(width, int(value.max(initial=0)) + 1)
        classes = max(classes, int(group.max(initial=-1)) + 1)
        key = group.astype(np.int64) * width + value
        if classes * width <= 8 * len(key):  # counting every pair then beats sorting
            count = np.bincount(key, weight)
            count = count[pairs := np.flatnonzero(count > 0)]
        else:
            pairs, place = np.unique(key, return_inverse=True)
            count = np.bincount(place, weight)
        return cls(pairs // width, pairs % width, count.astype(np.float64), classes, width, most)

    def _by_class(self, values: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.group, values, self.classes)

    @cached_property
    def sizes(self) -> np.ndarray:
        return self._by_class(self.count)

    @cached_property
    def shares(self) -> np.ndarray:
        return self.count / self.sizes[self.group]

    def distinct(self) -> np.ndarray:
        return self._by_class() if self.most is None else np.minimum(self._by_class(), self.most)

    def entropy_l(self) -> np.ndarray:
        """For each class, e to the power of its entropy: the largest l for which it is entropy l-diverse."""
        found = np.exp(self._by_class(-self.shares * np.log(self.shares))) * (self.sizes > 0)
        return found if self.most is None else np.minimum(found, self.most)

    def totals(self, among: np.ndarray | None = None) -> np.ndarray:
        """The count of each value in the classes `among`; by default, in all."""
        return np.bincount(self.value, self.count * (1 if among is None else among[self.group]), self.width)

    def distance(self, ordered: bool, totals: np.ndarray | None = None) -> np.ndarray:
        """Each class's earth mover's distance from the counts `totals` (by default, those of all classes).

        Categories are all 1 apart. Of m ordered values, neighbours are 1 / (m - 1) apart.
        """
        overall = self.totals() if totals is None else totals
        if not overall.any() or not len(self.group):
            return np.zeros(self.classes)
        overall = overall / overall.sum()
        if not ordered:
            return self._by_class(np.maximum(self.shares - overall[self.value], 0))
        used = overall > 0
        steps = int(used.sum()) - 1
        if not steps:
            return np.zeros(self.classes)
        # A class's cumulative share is flat between its own values, so each stretch is summed at once.
        below = np.cumsum(overall[used])
        area = np.concatenate([[0.0], np.cumsum(below)])
        start = np.maximum(np.cumsum(used) - 1, 0)[self.value]
        last = np.append(self.group[1:] != self.group[:-1], True)
        stop = np.where(last, steps + 1, np.roll(start, -1))
        before = np.cumsum(self.sizes) - self.sizes
        level = (np.cumsum(self.count) - before[self.group]) / self.sizes[self.group]
        cross = np.clip(np.searchsorted(below, level), start, stop)
        gaps = level * (2 * cross - start - stop) + area[start] + area[stop] - 2 * area[cross]
        return np.maximum(self._by_class(gaps + area[start] * np.roll(last, 1)), 0) / steps
