"""Which of the original's values each cell stands for. A range or a set is spread evenly over them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from utility_core.tables.columns.column import Column
from utility_core.tables.columns.values import matches
from utility_core.tables.release import Release
from utility_core.tables.table import group_rows, random_ranks


@dataclass(frozen=True, eq=False)
class Spread:
    """A column of either table on the original's scale. Every array but `codes` has an entry for each label.

    A label is a number or a range (`low`, `high`), some of the original's values (`members`), `blank`, or
    none of these: then it is `foreign`.
    """

    original: Column
    codes: np.ndarray
    blank: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """A range reaches half a step past its first and last value: whole ages 20 to 29 are 19.5 to 29.5."""
    stated: np.ndarray
    """Shape (2, n_labels). The same ends as a recipient reads them: infinite where open, and not cut off at
    the original's extremes."""
    members: sparse.csr_array
    """Shape (n_labels, n_distinct). A row sums to 1, or is empty."""
    named: np.ndarray
    """Labels such as `Europe`, whose members the cell itself does not list."""
    state: np.ndarray
    """As `Column.state`. A missing code is `blank` to every estimate, as it has no value."""

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.blank))

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.diff(self.members.indptr)

    @cached_property
    def wide(self) -> np.ndarray:
        return (self.low < self.high) | (self.sizes > 1)

    @cached_property
    def open(self) -> np.ndarray:
        """Shape (2, n_labels). The ranges that are open below, and those that are open above."""
        return np.isinf(self.stated)

    @cached_property
    def foreign(self) -> np.ndarray:
        return ~self.blank & np.isnan(self.low) & (self.sizes == 0)

    @cached_property
    def says_nothing(self) -> bool:
        """Whether every cell is blank, or the same range or set over all the values."""
        shown = np.flatnonzero(~self.blank)
        if len(shown) != 1 or not self.wide[shown[0]]:
            return not len(shown)
        values, only = self.original.distinct, shown[0]
        return bool(
            self.sizes[only] == len(values) or self.low[only] < values[0] < values[-1] < self.high[only]
        )

    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Each label's mean, or NaN, and its variance. An open range counts at the end that it states."""
        values = self.original.distinct
        centre = values.mean() if len(values) else 0.0
        first, second = self.members @ (values - centre), self.members @ (values - centre) ** 2
        low, high = np.where(self.open, np.nan, self.stated)
        width = np.nan_to_num(high - low)
        within = np.maximum(width**2 - step(self.original) ** 2, 0) / 12
        mean = np.where(self.sizes > 0, centre + first, np.fmin(low, high) + width / 2)
        return mean, np.where(self.sizes > 1, np.maximum(second - first**2, 0), within)

    def over_cuts(self, cuts: np.ndarray) -> sparse.csr_array:
        """Shape (n_labels, n_cuts + 1). Each label's share below, between and above the sorted `cuts`."""
        labels = np.flatnonzero(~np.isnan(self.low))
        first = np.searchsorted(cuts, self.low[labels], "right")
        spans = np.maximum(np.searchsorted(cuts, self.high[labels], "left") - first, 0) + 1
        label = np.repeat(labels, spans)
        place = np.repeat(first - np.cumsum(spans) + spans, spans) + np.arange(spans.sum())
        edges, low, high = np.r_[-np.inf, cuts, np.inf], self.low[label], self.high[label]
        inside = np.minimum(high, edges[place + 1]) - np.maximum(low, edges[place])
        share = np.divide(inside, high - low, out=np.ones(len(label)), where=low < high)
        numbers = sparse.csr_array((share, (label, place)), shape=(len(self.blank), len(cuts) + 1))
        return numbers + self.over_groups(
            np.searchsorted(cuts, self.original.distinct, "right"), len(cuts) + 1
        )

    def over_groups(self, group: np.ndarray, count: int) -> sparse.csr_array:
        """Shape (n_labels, count). Each label's members, summed by the `group` of each original value."""
        places = (np.arange(len(group)), group)
        return self.members @ sparse.csr_array((np.ones(len(group)), places), shape=(len(group), count))

    def over_values(self) -> sparse.csr_array:
        """Shape (n_labels, n_distinct). A number that the original lacks goes to the nearest that it has."""
        values = self.original.distinct
        return self.over_cuts(values[:-1] / 2 + values[1:] / 2) if self.original.ordered else self.members

    def dealt(self, random: np.random.Generator) -> np.ndarray:
        """Shape (n_rows,). A rank of the original's for each row, or -1. A label's rows cover it evenly."""
        low, high = np.where(self.open.any(axis=0), self.moments()[0], [self.low, self.high])
        shares = replace(self, low=low, high=high).over_values()
        reached = np.append(0, np.cumsum(shares.data))
        start, stop = shares.indptr[self.codes], shares.indptr[self.codes + 1]
        within = (random_ranks(self.codes, random) + 0.5) / self.counts[self.codes]
        place = np.searchsorted(reached, reached[start] + within).clip(start + 1, stop) - 1
        return np.where(start < stop, np.append(shares.indices, -1)[place], -1)


def step(column: Column) -> float:
    """The least gap between two values: 1 for ages, and next to nothing for measurements."""
    return float(np.diff(column.distinct).min()) if len(column.distinct) > 1 else 0.0


def value_counts(column: Column) -> np.ndarray:
    """Shape (n_distinct,). The rows that hold each value."""
    return np.bincount(column.rank, column.counts, len(column.distinct) + 1)[:-1]


def quantile_cuts(column: Column, parts: int) -> np.ndarray:
    """Cuts midway between values, into about equally full parts; between all of them if they are few."""
    values = column.distinct
    after = np.arange(len(values) - 1)
    if len(values) > parts:
        below = np.cumsum(value_counts(column))
        reached = np.searchsorted(below, below[-1] * np.arange(1, parts) / parts)
        after = np.unique(np.minimum(reached, len(values) - 2))
    return values[after] / 2 + values[after + 1] / 2


def original_spread(column: Column) -> Spread:
    numbers = column.value if column.ordered else np.full(len(column.labels), np.nan)
    labels = np.flatnonzero(~column.missing & np.isnan(numbers))
    members = _evenly(labels, column.rank[labels], len(column.labels), len(column.distinct))
    stated, named = np.array([numbers, numbers]), np.zeros(len(column.labels), bool)
    return Spread(
        column, column.codes, column.missing, numbers, numbers, stated, members, named, column.state
    )


def release_spread(release: Release, name: str) -> Spread:
    original, released = release.original.column(name), release.column(name)
    count, values = len(released.labels), original.distinct
    places = original.labels.get_indexer(released.labels)
    known = np.where(places >= 0, original.value[places], np.nan)
    blank = released.missing | (matches(released.labels, r"\*+") & np.isnan(known))
    if not release.has(name):
        blank = np.ones(count, bool)
    ends = _ends(released, original, known) if released.ordered else np.full((4, count), np.nan)
    low, high, stated = ends[0], ends[1], ends[2:]

    listed = {place: members for place, members in released.members.items() if not blank[place]}
    label = np.repeat(np.array(list(listed), np.int64), [len(members) for members in listed.values()])
    member = np.array([value for members in listed.values() for value in members])
    rank = np.minimum(np.searchsorted(values, member), len(values) - 1)
    ends[:, label] = np.nan

    named = ~blank & np.isnan(low)
    named[label] = False
    if named.any():
        names, ranks = _meanings(release, name, named, rank)
        label, rank = np.r_[label, names], np.r_[rank, ranks]
    members = _evenly(label, rank, count, len(values))
    return Spread(original, released.codes, blank, low, high, stated, members, named, released.state)


def _evenly(label: np.ndarray, rank: np.ndarray, labels: int, values: int) -> sparse.csr_array:
    share = 1 / np.bincount(label, minlength=labels)[label]
    return sparse.csr_array((share, (label, rank)), shape=(labels, values))


def _ends(released: Column, original: Column, known: np.ndarray) -> np.ndarray:
    """Shape (4, n_labels). `low`, `high` and `stated`. A range that the original has too (80+) is a value."""
    point = np.where(np.isnan(known), released.value, known)
    if not (ranges := (released.low < released.high) & np.isnan(known)).any():
        return np.tile(point, (4, 1))
    values, gap = original.distinct, step(original)
    start, stop = released.spans(values)
    # A range stops a step short of an end that it excludes, as [20, 30) does.
    excludes_low, excludes_high = released.excluded_ends()
    least, most = released.low + gap * excludes_low, released.high - gap * excludes_high
    first, last = values[np.minimum(start, len(values) - 1)], values[stop - 1]
    low = np.maximum(np.where(np.isin(released.low, values), least, released.low), values[0])
    high = np.minimum(np.where(np.isin(released.high, values), most, released.high), values[-1])
    low, high = np.where(first - low < gap, first, low), np.where(high - last < gap, last, high)
    low, high = np.where(low < high, [low, high], first)
    covers = ranges & (stop > start)
    inside = np.where(covers, [low, high], point)
    beyond = [least <= values[0] - gap, most >= values[-1] + gap]
    stated = np.where(ranges & (beyond | ~covers), [least, most], inside)
    half = np.array([[-gap / 2], [gap / 2]])
    inside, stated = (ends + half * (ends[0] < ends[1]) for ends in (inside, stated))
    is_open = ranges & (np.isinf(released.low) | np.isinf(released.high))
    return np.r_[inside, np.where(is_open, [released.low, released.high], stated)]


def _meanings(
    release: Release, name: str, named: np.ndarray, listed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a name and a value under it: by the hierarchy, by the paired rows, or else by elimination."""
    original, released, pairing = release.original.column(name), release.column(name), release.pairing
    values, nothing = len(original.distinct), np.zeros(0, np.int64)
    # With more names than any hierarchy has, each would be "seen" to stand for its own row's value.
    if named.sum() > 2 * values:
        return nothing, nothing
    if hierarchy := release.original.hierarchies.get(name):
        places = original.labels.get_indexer(np.asarray(hierarchy.levels[0]))
        rank = np.tile(np.where(places >= 0, original.rank[places], values), hierarchy.height)
        label = released.labels.get_indexer(np.concatenate([np.asarray(one) for one in hierarchy.levels[1:]]))
        found = (label >= 0) & named[label] & (rank < values)
        if len(np.unique(label[found])) == named.sum():
            label, rank = np.unique([label[found], rank[found]], axis=1)
            return label, rank
    if pairing.original_rows is not None:
        rank = original.rank[original.codes][pairing.original_rows]
        rows = named[released.codes] & (rank < values)
        label, rank = released.codes[rows].astype(np.int64), rank[rows]
        pair, example = group_rows([label, rank])
        label, rank, times = label[example], rank[example], np.bincount(pair)
        if pairing.exact:
            return label, rank
        # Some partners are wrong, so a value goes only with the name that it is most often beside.
        most = np.zeros(values, np.int64)
        np.maximum.at(most, rank, times)
        return label[times == most[rank]], rank[times == most[rank]]
    unlisted = np.setdiff1d(np.arange(values), listed)
    if named.sum() * len(unlisted) > 1_000_000:
        return nothing, nothing
    return np.repeat(np.flatnonzero(named), len(unlisted)), np.tile(unlisted, named.sum())


def distance(before: Spread, after: Spread) -> float:
    """0 to 1. Kolmogorov-Smirnov for numbers and dates, total variation for categories.

    Blank cells count among the rows, so blanking a share of them moves a column by that share, as does
    hiding their missing code.
    """
    original = before.original
    if original.ordered:
        margin = step(original) / 2 or 1e-9 * (abs(original.distinct[0]) or 1.0)
        cuts = np.r_[
            original.distinct[0] - margin, quantile_cuts(original, 200), original.distinct[-1] + margin
        ]
        gaps = shares(before, before.over_cuts(cuts)) - shares(after, after.over_cuts(cuts))
        largest = max(np.abs(np.cumsum(gaps)).max(), np.abs(np.cumsum(gaps[::-1])).max())
        if original.coded.any():
            largest = max(largest, np.abs(state_shares(before) - state_shares(after)).max())
    else:
        old, new = (
            np.r_[shares(one, one.members), state_shares(one), shares(one, one.foreign)]
            for one in (before, after)
        )
        largest = np.abs(old - new).sum() / 2
    return round(float(largest), 12)


def state_shares(spread: Spread) -> np.ndarray:
    """The share of all rows that is plainly blank, and then the share with each of the original's codes."""
    known = len(spread.original.missing_codes)
    place = np.where(spread.state < known, spread.state + 1, 0)
    return np.bincount(place, spread.counts * spread.blank, known + 1) / len(spread.codes)


def shares(spread: Spread, parts: sparse.csr_array | np.ndarray) -> np.ndarray:
    """The share of all rows in each of `parts`, which has shape (n_labels, n_parts)."""
    return spread.counts @ parts / len(spread.codes)
