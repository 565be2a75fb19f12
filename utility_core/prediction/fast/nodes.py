"""The loops over a tree's node, where a forest spends its time.

With a bootstrap, weights are whole numbers. A group's weight and rows then share one integer, its load, and
sums of loads are exact in any order: so a histogram can also be had by taking groups out of a larger one.
Indices are unsigned, which spares numba's test for negative ones.
"""

import numpy as np

from utility_core.compiled import compiled

ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1


@compiled(inline="always")
def add_loads(
    pool: np.ndarray,
    at: int,
    cells: np.ndarray,
    f: int,
    load: np.ndarray,
    member: np.ndarray,
    start: int,
    end: int,
) -> None:
    """Add the groups `member[start:end]` to the histogram of feature `f` that begins at `pool[at]`."""
    for i in range(np.uint64(start), np.uint64(end)):
        group = member[i]
        pool[np.uint64(at) + cells[np.uint64(f), group]] += load[group]


@compiled(inline="always")
def partition(
    member: np.ndarray, spare: np.ndarray, start: int, end: int, values: np.ndarray, f: int, last: float
) -> int:
    """Move those of `member[start:end]` up to `last` in `values[f]` to the front. Gives where they end."""
    middle, moved = np.uint64(start), np.uint64(0)
    for i in range(np.uint64(start), np.uint64(end)):
        own = member[i]
        member[middle] = spare[moved] = own
        goes_left = np.uint64(values[np.uint64(f), own] <= last)
        middle += goes_left
        moved += np.uint64(1) - goes_left
    for j in range(moved):
        member[middle + np.uint64(j)] = spare[j]
    return np.int64(middle)
