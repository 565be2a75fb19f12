"""The loops over a tree's node, where a forest spends its time.

With a bootstrap, weights are whole numbers. A group's weight and rows then share one integer, its load, and
sums of loads are exact in any order: so a histogram can also be had by taking groups out of a larger one.
Indices are unsigned, which spares numba's test for negative ones.
"""

import numpy as np

from utility_core.compiled import compiled

LANES = 4
ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1


@compiled(inline="always")
def add_loads(
    pool: np.ndarray,
    at: int,
    span: int,
    cells: np.ndarray,
    f: int,
    load: np.ndarray,
    member: np.ndarray,
    start: int,
    end: int,
) -> None:
    """Add `member[start:end]` to the histogram of feature `f` in `pool[at:at + span]`. Spoils what follows."""
    base, width, own, first = np.uint64(at), np.uint64(span), np.uint64(f), np.uint64(start)
    if end - start > 64 + 2 * span:
        # Neighbours often share a cell, and each sum would wait for the last: so they take turns in lanes.
        for cell in range(base + width, base + np.uint64(LANES) * width):
            pool[cell] = 0
        for _ in range((end - start) // LANES):
            for lane in range(np.uint64(LANES)):
                group = member[first + lane]
                pool[base + lane * width + cells[own, group]] += load[group]
            first += np.uint64(LANES)
        for lane in range(np.uint64(1), np.uint64(LANES)):
            for cell in range(base, base + width):
                pool[cell] += pool[cell + lane * width]
    for i in range(first, np.uint64(end)):
        group = member[i]
        pool[base + cells[own, group]] += load[group]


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
