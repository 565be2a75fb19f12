"""How the sensitive values spread within equivalence classes: l-diversity and t-closeness."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class SensitiveCounts:
    """The count of each sensitive value in each class, sorted by class and then value. No class is empty."""

    group: np.ndarray
    value: np.ndarray
    count: np.ndarray

    @classmethod
    def of(cls, group: np.ndarray, value: np.ndarray, weight: np.ndarray | None = None) -> "SensitiveCounts":
        """`group` numbers the classes from 0 without a gap."""
        width = int(value.max()) + 1
        pairs, place = np.unique(group.astype(np.int64) * width + value, return_inverse=True)
        return cls(pairs // width, pairs % width, np.bincount(place, weight).astype(np.float64))

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.group, self.count)

    @cached_property
    def shares(self) -> np.ndarray:
        return self.count / self.sizes[self.group]

    def distinct(self) -> np.ndarray:
        return np.bincount(self.group)

    def entropy_l(self) -> np.ndarray:
        """For each class, e to the power of its entropy: the largest l for which it is entropy l-diverse."""
        return np.exp(np.bincount(self.group, -self.shares * np.log(self.shares)))

    def totals(self, among: np.ndarray) -> np.ndarray:
        """The count of each value in the classes `among`."""
        return np.bincount(self.value, self.count * among[self.group])

    def distance(self, ordered: bool, totals: np.ndarray | None = None) -> np.ndarray:
        """Each class's earth mover's distance from the counts `totals` (by default, those of all classes).

        Categories are all 1 apart. Of m ordered values, neighbours are 1 / (m - 1) apart.
        """
        overall = np.bincount(self.value, self.count) if totals is None else totals
        overall = overall / overall.sum()
        if not ordered:
            return np.bincount(self.group, np.maximum(self.shares - overall[self.value], 0))
        used = overall > 0
        steps = int(used.sum()) - 1
        if not steps:
            return np.zeros(len(self.sizes))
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
        return np.maximum(np.bincount(self.group, gaps) + area[start[np.roll(last, 1)]], 0) / steps
