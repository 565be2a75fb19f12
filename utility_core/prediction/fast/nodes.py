"""The loops over a tree's node, where a forest spends its time.

With a bootstrap, weights are whole numbers. A group's weight and rows then share one integer, its load, and
sums of loads are exact in any order: so a histogram can also be had by taking groups out of a larger one.
Indices are unsigned, which spares numba's test for negative ones.
"""

import numpy as np

from utility_core.compiled import compiled

KEPT_NODES, KEPT_CELLS = 512, 1 << 16  # how much of a tree's top keeps its histograms
LANES = 4
ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1


@compiled(inline="always")
def load_histogram(
    pool: np.ndarray,
    at: int,
    kept: np.ndarray,
    cells: np.ndarray,
    load: np.ndarray,
    member: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    parent: np.ndarray,
    node: int,
    f: int,
    span: int,
) -> int:
    """Put the node's histogram of feature `f` in `pool[at:at + span]`. Gives where the next may begin.

    `cells[f, g]` is group g's place in it, by bin and class. `kept[node, f]` is where one was kept, or -1.
    """
    first, after = start[node], end[node]
    for cell in range(np.uint64(at), np.uint64(at + span)):
        pool[cell] = 0
    # An ancestor's histogram serves if fewer of its groups are outside the node than in it.
    elder, source = node, -1
    while elder and source < 0:
        elder = parent[elder]
        if end[elder] - start[elder] + span > 2 * (after - first):
            break
        source = kept[elder, f] if elder < KEPT_NODES else -1
    if source < 0:
        _add_loads(pool, at, span, cells, f, load, member, first, after)
    else:
        _add_loads(pool, at, span, cells, f, load, member, start[elder], first)
        _add_loads(pool, at, span, cells, f, load, member, after, end[elder])
        for cell in range(np.uint64(span)):
            own = np.uint64(at) + cell
            pool[own] = pool[np.uint64(source) + cell] - pool[own]
    keep = node < KEPT_NODES and at + span <= KEPT_CELLS and after - first > span
    if keep:
        kept[node, f] = at
    return at + span * keep


@compiled(inline="always")
def _add_loads(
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
    """Add `member[start:end]` to that histogram. It spoils the pool beyond it."""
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
