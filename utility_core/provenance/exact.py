"""Rows that equal the original's cell for cell, and rows that a release repeats."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from utility_core.tables.release import Release
from utility_core.tables.table import group_rows

_FEWEST_ROWS = 10
_FEWEST_BY_CHANCE = 15


@dataclass(frozen=True)
class ExactCopies:
    share: float
    """Of the original's unique rows, those that the release holds exactly."""
    by_chance: float
    """The same for as many other people."""


class Equals:
    """Both tables' rows, numbered so that those which are equal in the columns `names` share a number."""

    def __init__(self, release: Release, names: Sequence[str]) -> None:
        rows = release.original.table.rows
        ranks = [np.zeros(rows + release.table.rows, np.int8)]
        for name in names:
            source, column = release.original.column(name), release.column(name)
            found = pd.Index(source.distinct).get_indexer(column.single_values())
            known = column.missing & (column.state < len(source.missing_codes))
            rank = np.where(known, len(source.distinct) + 1 + column.state, found)
            ranks.append(1 + np.concatenate([source.state_rank[source.codes], rank[column.codes]]))
        pattern, member = group_rows(ranks)
        self.original, self.release = np.split(pattern, [rows])
        self.before, self.after = (
            np.bincount(p, minlength=len(member)) for p in (self.original, self.release)
        )

    def copies(self, holdout: "Equals | None" = None) -> ExactCopies | None:
        """None if the original has no unique row."""
        if not (unique := self.before == 1).any():
            return None
        # Good and Turing: a row that is unique here has the frequency of 2 n2 / n1 rows in the population.
        missed, rows = np.exp(-2 * (self.before == 2).sum() / unique.sum()), len(self.original)
        if holdout:
            missed, rows = np.mean(holdout.after[holdout.before == 1] == 0), len(holdout.release)
        return ExactCopies(
            float(np.mean(self.after[unique] > 0)), float(1 - missed ** (len(self.release) / rows))
        )

    @property
    def overlaps(self) -> bool:
        """Whether clearly over a tenth of the rows are copies. A holdout is then no control."""
        unique, copies = int((self.before == 1).sum()), self.copies()
        if copies is None or unique < _FEWEST_ROWS:
            return False
        margin = 4 * np.sqrt(2 * (copies.by_chance + 1 / unique) / unique)
        least = 0.1 * min(1, len(self.release) / len(self.original))
        return bool(copies.share - copies.by_chance > max(margin, least))

    @property
    def is_subset(self) -> bool:
        """Whether no row is commoner than in the original, where many of a fresh sample's would be."""
        if (self.after > self.before).any():
            return False
        drawn = np.random.default_rng(0).multinomial(len(self.release), self.before / len(self.original))
        unseen = len(self.release) * (self.before == 1).sum() / len(self.original)
        return bool(max((drawn > self.before).sum(), unseen) >= _FEWEST_BY_CHANCE)

    def partners(self) -> np.ndarray:
        """For each row of the release, an equal row of the original, or -1. Equal rows are dealt in turn."""
        turn = _occurrence(self.release) % np.maximum(self.before, 1)[self.release]
        place = (np.cumsum(self.before) - self.before)[self.release] + turn
        rows = np.argsort(self.original, kind="stable")[np.minimum(place, len(self.original) - 1)]
        return np.where(self.before[self.release] > 0, rows, -1)


def whole_repeats(release: Release, names: Sequence[str]) -> np.ndarray | None:
    """As `merged_repeats`, if the table stands several times over and its original does not."""
    table, original = release.table, release.original.table
    group = group_rows([table.codes(name) for name in names])[0]
    counts = np.bincount(group)
    times = int(np.gcd.reduce(counts))
    if times == 1 or (len(counts) < _FEWEST_ROWS and table.rows <= original.rows):
        return None
    before = np.bincount(group_rows([original.codes(name) for name in names])[0])
    times //= int(np.gcd(times, np.gcd.reduce(before)))
    return merged_repeats(group, (counts // times)[group])


def merged_repeats(group: np.ndarray, allowed: np.ndarray) -> np.ndarray | None:
    """Each row's person, where a row's `group` has at most `allowed` people. None if no two rows merge."""
    person, member = group_rows([group, _occurrence(group) % allowed])
    return person if len(member) < len(group) else None


def _occurrence(codes: np.ndarray) -> np.ndarray:
    """How many earlier entries have the same code."""
    return pd.Series(codes).groupby(codes).cumcount().to_numpy()
