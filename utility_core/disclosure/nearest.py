"""Rows as points (standardised numbers, categories as if one-hot), and the exact search for the nearest."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from utility_core.compiled import compiled
from utility_core.progress import Progress, silent
from utility_core.tables.columns.column import Column
from utility_core.tables.original import Original

_BLOCK = 64
_PAIRS_A_STEP = 200_000_000
MISSING_CODE, _FOREIGN = -1, -2


@dataclass(frozen=True, eq=False)
class Points:
    axes: np.ndarray
    """Shape (n_axes, n_rows)."""
    categorical: np.ndarray
    names: np.ndarray
    """Each axis's column. A column of numbers with missing cells has a second axis, which marks them."""

    def __len__(self) -> int:
        return self.axes.shape[1]

    def take(self, rows: np.ndarray) -> "Points":
        return Points(self.axes[:, rows], self.categorical, self.names)

    def only(self, names: Iterable[str]) -> "Points":
        kept = np.isin(self.names, list(names))
        return Points(self.axes[kept], self.categorical[kept], self.names[kept])

    def shuffled(self) -> "Points":
        """Each column in a random order of its own, so that no row is anybody's."""
        random = np.random.default_rng(0)
        axes = np.empty_like(self.axes)
        for name in dict.fromkeys(self.names.tolist()):
            axes[self.names == name] = self.axes[self.names == name][:, random.permutation(len(self))]
        return Points(axes, self.categorical, self.names)

    def joined(self, other: "Points") -> "Points":
        return Points(np.hstack([self.axes, other.axes]), self.categorical, self.names)

    def distances(self, other: "Points") -> np.ndarray:
        """From each row to the same row of `other`."""
        gaps = self.axes - other.axes
        return np.sqrt(np.where(self.categorical[:, None], 2 * (gaps != 0), gaps**2).sum(axis=0))


def as_points(original: Original, names: Iterable[str], *others: Callable[[str], Column]) -> list[Points]:
    """The original and each of `others`, in those of `names` where all hold values of the original's kind."""
    axes: list[list[np.ndarray]] = []
    described: list[tuple[str, bool]] = []
    for name in names:
        source = original.column(name)
        columns = [source, *(read(name) for read in others)]
        values = [source.value, *(comparable(column, source) for column in columns[1:])]
        usable = [column.counts[~np.isnan(v)].sum() for column, v in zip(columns, values, strict=True)]
        shown = [column.counts[~column.missing].sum() for column in columns]
        if any(2 * u <= s for u, s in zip(usable, shown, strict=True)) or len(source.distinct) < 2:
            continue
        if any(len(column.distinct) < 2 < len(column.codes) // 10 for column in columns):
            continue
        if source.ordered:
            known = source.row_values()
            centre, scale = np.nanmean(known), np.nanstd(known)
            labelled = [[np.nan_to_num((v - centre) / scale).clip(-1e6, 1e6) for v in values]]
            if any(np.isnan(v).any() for v in values):
                labelled.append([np.isnan(v) * (2 + c.state) for v, c in zip(values, columns, strict=True)])
        else:
            blanks = (np.where(c.blank, MISSING_CODE, _FOREIGN - 1 - c.state) for c in columns)
            labelled = [[np.where(np.isnan(v), blank, v) for v, blank in zip(values, blanks, strict=True)]]
        for place, axis in enumerate(labelled):
            axes.append([v.astype(np.float32)[c.codes] for v, c in zip(axis, columns, strict=True)])
            described.append((name, place > 0 or not source.ordered))
    if not axes:
        return []
    titles, categorical = map(np.array, zip(*described, strict=True))
    return [Points(np.array(table), categorical, titles) for table in zip(*axes, strict=True)]


def comparable(column: Column, source: Column) -> np.ndarray:
    """Each label of a release's column on the scale of the original's, or NaN. A range is its midpoint."""
    if source.ordered:
        return column.value if column.ordered else np.full(len(column.labels), np.nan)
    return source.value if column.labels.equals(source.labels) else column.single_values()


class Neighbours(NamedTuple):
    """For each query."""

    distance: np.ndarray
    row: np.ndarray
    ties: np.ndarray
    """How many rows are as near as the nearest."""
    second: np.ndarray
    """The distance of the next row."""


def nearest(
    queries: Points,
    among: Points,
    owners: tuple[np.ndarray, np.ndarray] | None = None,
    progress: Progress = silent,
    within: np.ndarray | float = np.inf,
) -> Neighbours:
    """`owners` numbers the people of `queries` and of `among`: nobody is their own neighbour.

    Rows farther than `within` are not sought, which is quicker. With none nearer, the distance is infinite.
    """
    order = _nearby_together(among)
    order = np.append(order, np.full(-len(order) % _BLOCK, order[-1]))
    blocks = among.axes[:, order].reshape(len(among.axes), -1, _BLOCK)
    low, high = np.ascontiguousarray(blocks.min(axis=2)), np.ascontiguousarray(blocks.max(axis=2))
    blocks = np.ascontiguousarray(blocks.transpose(1, 0, 2))
    asking, owning = owners or (np.full(len(queries), -1), np.zeros(len(among)))
    asking, owning = asking.astype(np.int64), owning.astype(np.int64)[order]
    points, found = np.ascontiguousarray(queries.axes.T), np.empty((len(queries), 4))
    found[:, 3] = np.square(within) * (1 + 1e-5)
    step = max(1, _PAIRS_A_STEP // len(among))
    for start in range(0, len(queries), step):
        progress(start / len(queries), "Searching for the nearest rows")
        chunk = slice(start, start + step)
        _search(
            points[chunk],
            asking[chunk],
            blocks,
            low,
            high,
            owning,
            len(among),
            among.categorical,
            found[chunk],
        )
    return Neighbours(np.sqrt(found[:, 0]), order[found[:, 1].astype(int)], found[:, 2], np.sqrt(found[:, 3]))


def _nearby_together(points: Points) -> np.ndarray:
    """An order in which runs of rows have small bounding boxes: by categories, then ever finer by numbers."""
    categories = sorted(points.axes[points.categorical], key=np.max)
    numbers = points.axes[~points.categorical]
    key, size = np.zeros(len(points), np.int64), 1
    digits = chain(
        ((axis - _FOREIGN, int(axis.max()) - _FOREIGN + 1) for axis in categories if axis.max() < 50),
        (
            (((axis.clip(-3.99, 3.99) + 4) * 2**bit).astype(np.int32) >> 2 & 1, 2)
            for bit in range(8)
            for axis in numbers
        ),
    )
    for digit, width in digits:
        if size * width >= 1 << 62:
            break
        key, size = key * width + digit.astype(np.int64), size * width
    return np.argsort(key, kind="stable")


@compiled
def _search(
    queries: np.ndarray,
    asking: np.ndarray,
    blocks: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    owning: np.ndarray,
    rows: int,
    categorical: np.ndarray,
    found: np.ndarray,
) -> None:
    """Fill `found` as `Neighbours`, with squared distances. A block whose box is too far is passed over."""
    count, axes, width = blocks.shape
    bound, squares = np.empty(count, np.float32), np.empty(width, np.float32)
    zero, two = np.float32(0), np.float32(2)
    for query in range(len(queries)):
        bound[:] = 0
        for axis in range(axes):
            x, lows, highs = queries[query, axis], low[axis], high[axis]
            if categorical[axis]:
                for block in range(count):
                    bound[block] += two if (x < lows[block]) | (x > highs[block]) else zero
            else:
                for block in range(count):
                    gap = max(lows[block] - x, x - highs[block], zero)
                    bound[block] += gap * gap
        best, second, row, ties = np.inf, found[query, 3], 0, 0
        first = int(np.argmin(bound))
        for step in range(count):
            block = first + step if first + step < count else first + step - count
            if bound[block] > second:
                continue
            squares[:] = 0
            for axis in range(axes):
                x, cells = queries[query, axis], blocks[block, axis]
                if categorical[axis]:
                    for place in range(width):
                        squares[place] += two if cells[place] != x else zero
                else:
                    for place in range(width):
                        squares[place] += (cells[place] - x) * (cells[place] - x)
            for place in range(min(width, rows - block * width)):
                square = squares[place]
                if square > second or owning[block * width + place] == asking[query]:
                    continue
                if square < best:
                    best, second, row, ties = square, min(best, second), block * width + place, 1
                else:
                    second, ties = square, ties + (square == best)
        found[query, 0], found[query, 1], found[query, 2], found[query, 3] = best, row, ties, second
