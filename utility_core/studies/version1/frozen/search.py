"""The original's rows for a release that has no id and not all of its rows in place."""

from dataclasses import dataclass

import numpy as np

from utility_core.compiled import compiled
from utility_core.studies.version1.frozen.compare import Comparison
from utility_core.studies.version1.frozen.table import group_rows

_MOST_AXES = 24
_LEAF = 16
_PATIENCE = 3000
_ANY = np.iinfo(np.int32).max
_KEY_AXES = 2


@dataclass(frozen=True, eq=False)
class Match:
    rows: np.ndarray
    fit: float
    """The share of the rows that are not suppressed which fit their match in every column used."""


class Search:
    """The original's rows as points and the release's distinct rows as boxes.

    The untouched columns are folded into two axes: those that every row shows, and those that all but the
    suppressed rows show. Each other usable column has an axis of its own.
    """

    def __init__(self, columns: list[Comparison], target: Comparison | None, blank: np.ndarray) -> None:
        self.size = len(columns[0].ranks)
        self.blank, self.target = blank, target
        self.keyed: list[Comparison] = []
        self.clashing: list[Comparison] = []
        untouched = [c for c in columns if c.treatment == "untouched"]
        gaps = {c.name: c.free[c.release.codes] for c in untouched}
        everywhere = [c for c in untouched if not gaps[c.name].any()]
        nearly = [c for c in untouched if c not in everywhere and not gaps[c.name][~blank].any()]
        outer = self._extend(
            np.zeros(self.size + len(blank), np.int32), everywhere, np.ones(len(blank), bool)
        )
        self.key = self._extend(outer, nearly, ~blank)
        usable = [c for c in columns if c.treatment not in ("hidden", "changed") and not c.free.all()]
        self.axes = [c for c in usable if c not in self.keyed + self.clashing or c is target][:_MOST_AXES]

        own_outer, own_key = outer[self.size :], np.where(blank, 0, self.key[self.size :] + 1)
        self.box_of, member = group_rows([own_outer, own_key, *(c.release.codes for c in self.axes)])
        self.points = np.column_stack(
            [outer[: self.size], self.key[: self.size], *(c.ranks for c in self.axes)]
        ).astype(np.int32)
        self.box_blank = blank[member]
        labels = [c.release.codes[member].astype(np.int64) for c in self.axes]
        each = list(zip(self.axes, labels, strict=True))

        def matrix(first: np.ndarray, second: np.ndarray, rest: list[np.ndarray], kind: type) -> np.ndarray:
            return np.column_stack([first, second, *rest]).astype(kind)

        key, none = own_key[member] - 1, np.zeros(len(member))
        self.low = matrix(own_outer[member], np.maximum(key, 0), [c.low[x] for c, x in each], np.int32)
        self.high = matrix(
            own_outer[member], np.where(key < 0, _ANY, key), [c.high[x] for c, x in each], np.int32
        )
        self.slack = matrix(none, none, [c.slack[x] for c, x in each], np.int32)
        starts = np.cumsum([0, *(c.width * len(c.low) for c in self.axes)])
        sets = [
            np.where(c.is_set[x], start + x * c.width, -1)
            for (c, x), start in zip(each, starts, strict=False)
        ]
        self.sets = matrix(none - 1, none - 1, sets, np.int64)
        self.set_keys = np.concatenate(
            [
                np.zeros(0, np.int64),
                *(c.set_keys + start for c, start in zip(self.axes, starts, strict=False)),
            ]
        )

    def _extend(self, key: np.ndarray, columns: list[Comparison], shown: np.ndarray) -> np.ndarray:
        """Add each column to the key, unless the release then has rows that the original cannot supply."""
        for column in columns:
            longer, member = group_rows(
                [key, np.concatenate([column.ranks, column.low[column.release.codes]])]
            )
            available = np.bincount(longer[: self.size], minlength=len(member))
            if (np.bincount(longer[self.size :][shown], minlength=len(member)) <= available).all():
                key = longer
                self.keyed.append(column)
            else:
                self.clashing.append(column)
        return key

    @property
    def used(self) -> list[Comparison]:
        return self.keyed + [column for column in self.axes if column not in self.keyed]

    @property
    def unique(self) -> bool:
        """Whether the untouched columns leave no choice for any row that is not suppressed."""
        own = self.key[self.size :][~self.blank]
        return not self.blank.any() and bool((np.bincount(self.key[: self.size])[own] == 1).all())

    @property
    def telling(self) -> bool:
        """Whether fresh rows from the same population would have failed to fit the untouched columns."""
        available = np.bincount(self.key[: self.size])
        drawn = np.random.default_rng(0).multinomial(int((~self.blank).sum()), available / self.size)
        beside_target = any(column is not self.target for column in self.keyed)
        return beside_target and (available > 0).sum() >= 8 and np.maximum(drawn - available, 0).sum() >= 10

    def subsequence(self) -> np.ndarray | None:
        """The original's rows, if the release is they in order with some left out."""
        boxes = (self.points, self.low - self.slack, self.high + self.slack, self.sets, self.set_keys)
        found = np.empty(len(self.box_of), np.int64)
        # Where the rows would fit backwards too, their order shows nothing.
        if follow(*boxes, self.box_of[::-1].copy(), found) > 0.8 * len(found):
            return None
        return found if follow(*boxes, self.box_of, found) == len(found) else None

    def match(self) -> Match | None:
        """A row of the original for each of the release's: narrow boxes first, then on easier terms."""
        order, *tree = _tree(self.points)
        points, taken = self.points[order], np.zeros(self.size, bool)
        sizes = np.bincount(self.box_of)
        ends = np.cumsum(sizes)
        cursor, found = ends - sizes, np.empty(ends[-1], np.int64)
        volume = np.log1p(np.maximum(self.high - self.low, 0).astype(float)).sum(axis=1)
        on_target = [_KEY_AXES + self.axes.index(self.target)] if self.target in self.axes else []
        untouched = [_KEY_AXES + i for i, column in enumerate(self.axes) if column.treatment == "untouched"]
        everything = list(range(points.shape[1]))
        stages = [
            everything,
            everything,
            [0, 1, *untouched, *on_target],
            [0, 1, *on_target],
            [0, *on_target],
            on_target,
        ]
        late = self.box_blank | (self.low[:, on_target] < self.high[:, on_target]).any(axis=1)
        misfits = 0
        for group in (~late, late):
            for stage, axes in enumerate(stages):
                waiting = np.flatnonzero(group & (cursor < ends))
                if stage == 2:
                    misfits += (ends - cursor)[waiting[~self.box_blank[waiting]]].sum()
                if not len(waiting):
                    break
                active, slack = np.isin(everything, axes), self.slack * (stage > 0)
                low = np.where(active, self.low - slack, np.int32(0))
                high = np.where(active, self.high + slack, np.int32(_ANY))
                boxes = (low, high, np.where(active, self.sets, -1), self.set_keys)
                waiting = waiting[np.argsort(volume[waiting], kind="stable")]
                patience = _PATIENCE if stage < 3 else _ANY
                claim(points, *tree, taken, *boxes, waiting, cursor, ends, found, patience)
        if (cursor < ends).any():
            return None
        # Rows that look alike are dealt at random, so that the release's sort order cannot reach the folds.
        dealt = np.random.default_rng(0).permutation(len(found))
        rows = np.empty(len(found), np.int64)
        rows[dealt[np.argsort(self.box_of[dealt], kind="stable")]] = order[found]
        return Match(rows, 1 - misfits / max(1, int((~self.blank).sum())))


def _tree(points: np.ndarray) -> tuple[np.ndarray, ...]:
    """A balanced k-d tree: the points' order, each node's bounds, the leaves' starts, each node's size."""
    count, axes = points.shape
    levels = max(0, int(np.log2(count / _LEAF)))
    order = np.lexsort((points[:, 1], points[:, 0]))
    low, high = (np.zeros((2 << levels, axes), np.int32) for _ in range(2))
    sizes = np.zeros(2 << levels, np.int64)
    scale = np.maximum(points.max(axis=0), 1)
    for level in range(levels + 1):
        nodes = slice(1 << level, 2 << level)
        starts = (np.arange((1 << level) + 1) * count) >> level
        placed = points[order]
        low[nodes], high[nodes] = (how.reduceat(placed, starts[:-1]) for how in (np.minimum, np.maximum))
        sizes[nodes] = np.diff(starts)
        spread = (high[nodes] - low[nodes]) / scale
        # A node that spans several keys stays sorted by them, since most boxes name one key.
        pure = ~spread[:, :_KEY_AXES].any(axis=1) & spread.any(axis=1)
        if level < levels and pure.any():
            node = np.repeat(np.arange(1 << level), sizes[nodes])
            along = placed[np.arange(count), spread.argmax(axis=1)[node]] * pure[node]
            order = order[np.argsort((node << 32) + along, kind="stable")]
    return order, low, high, starts, sizes


@compiled
def _inside(point: np.ndarray, low: np.ndarray, high: np.ndarray, sets: np.ndarray, keys: np.ndarray) -> bool:
    """`sets` is -1, or where the members of the box's set are found in the sorted `keys`."""
    for axis in range(len(point)):
        if point[axis] < low[axis] or point[axis] > high[axis]:
            return False
        if sets[axis] >= 0:
            key = sets[axis] + point[axis]
            first, last = 0, len(keys)
            while first < last:
                middle = (first + last) // 2
                if keys[middle] < key:
                    first = middle + 1
                else:
                    last = middle
            if first == len(keys) or keys[first] != key:
                return False
    return True


@compiled
def follow(
    points: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    sets: np.ndarray,
    keys: np.ndarray,
    boxes: np.ndarray,
    found: np.ndarray,
) -> int:
    """Give each of `boxes` in turn the next point inside it. Returns how many got one."""
    placed = 0
    for row in range(len(points)):
        box = boxes[placed]
        if _inside(points[row], low[box], high[box], sets[box], keys):
            found[placed] = row
            placed += 1
            if placed == len(boxes):
                break
    return placed


@compiled
def claim(
    points: np.ndarray,
    node_low: np.ndarray,
    node_high: np.ndarray,
    leaf_starts: np.ndarray,
    left: np.ndarray,
    taken: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    sets: np.ndarray,
    keys: np.ndarray,
    boxes: np.ndarray,
    cursor: np.ndarray,
    ends: np.ndarray,
    found: np.ndarray,
    patience: int,
) -> None:
    """Fill `found[cursor[box]:ends[box]]` with points inside each box that are not yet taken.

    The points are in the order of a k-d tree whose node i has the children 2i and 2i + 1, and `left[i]`
    points untaken. A search gives up after `patience` nodes in vain, which keeps the whole near-linear.
    """
    leaves = len(leaf_starts) - 1
    stack = np.empty(128, np.int64)
    for box in boxes:
        stack[0], depth, in_vain = 1, 1, 0
        while depth and cursor[box] < ends[box] and in_vain < patience:
            depth -= 1
            node = stack[depth]
            in_vain += 1
            apart = left[node] == 0
            for axis in range(points.shape[1]):
                if apart:
                    break
                apart = node_low[node, axis] > high[box, axis] or node_high[node, axis] < low[box, axis]
            if apart:
                continue
            if node < leaves:
                stack[depth], stack[depth + 1] = 2 * node + 1, 2 * node
                depth += 2
                continue
            before = cursor[box]
            for point in range(leaf_starts[node - leaves], leaf_starts[node - leaves + 1]):
                wanted = cursor[box] < ends[box] and not taken[point]
                if wanted and _inside(points[point], low[box], high[box], sets[box], keys):
                    taken[point] = True
                    found[cursor[box]] = point
                    cursor[box] += 1
                    in_vain = 0
            while node and cursor[box] > before:
                left[node] -= cursor[box] - before
                node //= 2
