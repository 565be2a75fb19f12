"""Rows that a release repeats more often than the original has them."""

from collections.abc import Sequence

import numpy as np

from utility_core.disclosure.nearest import Points
from utility_core.tables.table import Table, group_rows

_FEWEST_DIFFERENT = 10


def whole_repeats(table: Table, original: Table, names: Sequence[str]) -> np.ndarray | None:
    """As `excess_repeats`, if every row of `table` stands a multiple of some number of times; else None."""
    group = group_rows([table.codes(name) for name in names])[0]
    counts = np.bincount(group)
    times = int(np.gcd.reduce(counts))
    if times == 1 or (len(counts) < _FEWEST_DIFFERENT and table.rows <= original.rows):
        return None
    own = np.bincount(group_rows([original.codes(name) for name in names])[0])
    times //= int(np.gcd(times, np.gcd.reduce(own)))
    return None if times == 1 else _first_twins(group, counts // times)


def excess_repeats(
    table: Table, names: Sequence[str], points: Sequence[Points], unmatched: int | None
) -> np.ndarray:
    """For each row, the row that it repeats in `names`, or else itself.

    `points` holds the original and the release. A row may stand as often as the original has its point, or
    `unmatched` times (None: any number) if the original lacks it.
    """
    group, example = group_rows([table.codes(name) for name in names])
    both = points[0].joined(points[1].take(example))
    point = group_rows([axis.view(np.uint32) for axis in both.axes + np.float32(0)])[0]
    allowed = np.bincount(point[: len(points[0])], minlength=len(both))[point[len(points[0]) :]]
    return _first_twins(group, np.where(allowed > 0, allowed, unmatched or table.rows))


def _first_twins(group: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    order, counts = np.argsort(group, kind="stable"), np.bincount(group)
    start = (np.cumsum(counts) - counts)[group[order]]
    twins = np.empty(len(group), np.int64)
    twins[order] = order[start + (np.arange(len(group)) - start) % allowed[group[order]]]
    return twins
