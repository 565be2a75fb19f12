"""A table's distinct rows, on which a search tests groupings against k, l and t as they are measured."""

from collections.abc import Sequence

import numpy as np

from utility_core.anonymization.problem import Problem
from utility_core.disclosure.diversity import SensitiveCounts
from utility_core.tables.table import group_rows, people_in_classes

Among = np.ndarray | slice
_ALL = slice(None)


class DistinctRows:
    """The rows `among` that differ in `keys`, in their sensitive values or in their person or household.

    A `group` below numbers the classes of the distinct rows `among`. Results have an entry for each class.
    """

    def __init__(self, problem: Problem, keys: Sequence[np.ndarray], among: Among = _ALL) -> None:
        self.guarantee, self.sensitive = problem.guarantee, problem.sensitive
        keys = [*keys, *(column.values for column in self.sensitive)]
        keys += [] if problem.people is None else [problem.people]
        keys += [constant.units for constant in problem.constants]
        self.pattern, example = group_rows([key[among] for key in keys])
        self.example = np.arange(problem.original.table.rows)[among][example]
        """Shape (n_distinct,). A row of the original for each."""
        self.weight = np.bincount(self.pattern).astype(np.float64)
        self.people = None if problem.people is None else problem.people[self.example]

    def sizes(self, group: np.ndarray, among: Among = _ALL) -> np.ndarray:
        """In people, where they are known."""
        if self.people is None:
            return np.bincount(group, self.weight[among])
        return people_in_classes(group, self.people[among])

    def counts(self, group: np.ndarray, among: Among = _ALL) -> list[SensitiveCounts]:
        """One for each sensitive column."""
        people = None if self.people is None else self.people[among]
        return [
            column.counts(group, self.example[among], self.weight[among], people) for column in self.sensitive
        ]

    def diversity(self, counts: Sequence[SensitiveCounts]) -> np.ndarray:
        """l, of the kind asked for, in the worst column."""
        by_entropy = self.guarantee.diversity == "entropy"
        return np.min([tally.entropy_l() if by_entropy else tally.distinct() for tally in counts], axis=0)

    def distance(self, counts: Sequence[SensitiveCounts], totals: Sequence[np.ndarray]) -> np.ndarray:
        """t in the worst column, from each column's `totals`."""
        each = zip(self.sensitive, counts, totals, strict=True)
        return np.max([column.distance(tally, total) for column, tally, total in each], axis=0)
