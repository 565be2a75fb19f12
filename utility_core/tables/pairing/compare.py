"""Which of the original's values each cell of a release could stand for."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from utility_core.tables.columns.column import Column

Treatment = Literal["hidden", "untouched", "generalised", "relabelled", "changed"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """One column of both tables. `low`, `high` and `free` are by release label, in the original's ranks."""

    name: str
    original: Column
    release: Column
    treatment: Treatment
    ranks: np.ndarray
    """The `state_rank` of each original row."""
    low: np.ndarray
    high: np.ndarray
    free: np.ndarray
    """The label says nothing that can be checked: it is blank, or a name unknown to the original."""
    slack: np.ndarray
    """1 for a range, as some hierarchies put a value just outside its label (20 in `10-19`)."""
    is_set: np.ndarray
    set_keys: np.ndarray
    """`label * width + rank`, sorted, for each member of each set of categories."""
    width: int

    @property
    def checkable(self) -> bool:
        return self.treatment in ("untouched", "generalised")

    def fits(self, original_rows: np.ndarray, release_rows: np.ndarray) -> np.ndarray:
        rank, label = self.ranks[original_rows], self.release.codes[release_rows].astype(np.intp)
        inside = (rank >= (self.low - self.slack)[label]) & (rank <= (self.high + self.slack)[label])
        if len(self.set_keys):
            inside &= ~self.is_set[label] | np.isin(label * self.width + rank, self.set_keys)
        return inside | self.free[label]


def compare(name: str, original: Column, release: Column) -> Comparison:
    values, labels = original.distinct, len(release.labels)
    width = original.state_ranks
    slack, is_set, set_keys = np.zeros(labels, np.int32), np.zeros(labels, bool), []
    if release.ordered:
        free = release.missing
        low = np.searchsorted(values, release.low, side="left")
        high = np.searchsorted(values, release.high, side="right") - 1
        slack[release.low < release.high] = 1
        slack[original.labels.get_indexer(release.labels) >= 0] = 0
        # A range that the original has too (a top-coded 80+) is one of its values.
        inherited = (release.low < release.high) & (slack == 0)
        low[inherited] = high[inherited] = np.searchsorted(values, release.value[inherited])
    else:
        low, high, free = np.zeros(labels, np.int64), np.zeros(labels, np.int64), np.ones(labels, bool)
        for place, members in release.members.items():
            ranks = values.searchsorted(members) if original.ordered else [int(m) for m in members]
            low[place], high[place], free[place] = ranks[0], ranks[-1], False
            if len(ranks) > 1:
                is_set[place] = True
                set_keys += [place * width + rank for rank in ranks]
    coded = release.coded & (release.state < len(original.missing_codes))
    low[coded] = high[coded] = len(values) + 1 + release.state[coded]
    free = free & ~coded
    low, high = np.where(free, 0, low), np.where(free, width - 1, high)

    single = ~free & (slack == 0) & ~is_set
    available = np.bincount(original.state_rank, original.counts, width)
    found = single & (low == high)
    asked = np.bincount(low[found], release.counts[found], width)
    treatment: Treatment
    if (release.missing & free).all():
        treatment = "hidden"
    elif (single & ~found).any() or (asked > available).any():
        treatment = "changed"
    elif (free & ~release.missing).any():
        treatment = "relabelled"
    else:
        treatment = "untouched" if (single | free).all() else "generalised"
    return Comparison(
        name,
        original,
        release,
        treatment,
        original.state_rank[original.codes],
        low.astype(np.int32),
        high.astype(np.int32),
        free,
        slack,
        is_set,
        np.sort(np.array(set_keys, np.int64)),
        width,
    )


def as_recoding(column: Comparison) -> Comparison | None:
    """Changed numbers taken as a recoding that keeps their order: rounding, top-coding, band codes, z-scores.

    The release's i-th smallest cell is then the original's i-th smallest, or a later one by as many rows as
    the release hides or lacks.
    """
    source, release = column.original, column.release
    if column.treatment != "changed" or not release.ordered:
        return None
    theirs = np.cumsum(np.bincount(source.rank, source.counts)[: len(source.distinct)])
    sizes = np.bincount(release.rank, release.counts)[: len(release.distinct)]
    ends, hidden = np.cumsum(sizes), theirs[-1] - sizes.sum()
    if hidden < 0 or (hidden == 0 and not np.isin(ends, theirs).all()):
        return None
    low = np.append(np.searchsorted(theirs, ends - sizes, side="right"), 0)[release.rank]
    high = np.append(np.searchsorted(theirs, ends + hidden), column.width - 1)[release.rank]
    low, high = np.where(release.missing, column.low, low), np.where(release.missing, column.high, high)
    return replace(column, treatment="generalised", low=low, high=high, slack=np.zeros_like(column.slack))
