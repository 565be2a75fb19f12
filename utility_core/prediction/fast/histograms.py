"""A node's weight in each bin and class, which is where a forest spends its time.

With a bootstrap, weights are whole numbers. A group's weight and rows then share one integer, its load, and
sums of loads are exact in any order: so a histogram can also be had by taking groups out of a larger one.
Indices are unsigned, which spares numba's test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import boolean
from numba.extending import intrinsic

from utility_core.prediction.fast.tree import Groups, Sample, Tree, step

ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1
FEW_BINS = 128
_KEPT_NODES, _KEPT_CELLS = 512, 1 << 16  # how much of a tree's top keeps its histograms
_LANES = 4


class Histograms(NamedTuple):
    exact: bool
    """Whether features of few bins are summed as loads."""
    unit: float
    """A regression's bin holds a load and a moment, which counts in these. 0 for classes."""
    bin_count: np.ndarray
    """Shape (n_features,)."""
    present: np.ndarray
    """The latest histogram's bins that are not empty, ascending."""
    weight: np.ndarray
    """Shape (n_bins, n_classes). It and `rows` are left at 0 by whoever reads them."""
    rows: np.ndarray
    occupied: np.ndarray
    """A bit for each bin, for features that have many."""
    cells: np.ndarray
    """Shape (n_features, n_groups). A group's place in a histogram of loads, by bin and class."""
    pool: np.ndarray
    """Histograms of loads, one after another."""
    top: np.ndarray
    """Shape (1,). Where in `pool` the next begins."""
    kept: np.ndarray
    """Shape (n_kept_nodes, n_features). Where in `pool` a node's histogram is, or -1."""


def make_histograms(groups: Groups, draws: int) -> Histograms:
    """`draws` is the sum of the weights if they are whole numbers, and otherwise 0."""
    (width, bins), classes = groups.values.shape, groups.classes
    exact = 0 < draws < 2**31 and classes * FEW_BINS <= 2**16
    return Histograms(
        exact=exact,
        unit=2.0 ** (int(draws).bit_length() - 62) if len(groups.share) else 0.0,
        bin_count=groups.bins.max(axis=1).astype(np.int64) + 1,
        present=np.zeros(bins, np.int64),
        weight=np.zeros((bins, classes)),
        rows=np.zeros(bins, np.int64),
        occupied=np.zeros(bins // 64 + 1, np.int64),
        cells=(groups.bins * classes + groups.y_train if exact else np.zeros((0, 0))).astype(np.uint16),
        pool=np.zeros(_KEPT_CELLS + _LANES * FEW_BINS * classes, np.int64),
        top=np.zeros(1, np.int64),
        kept=np.zeros((_KEPT_NODES, width), np.int64),
    )


@step
def sum_weights(sums: Histograms, groups: Groups, sample: Sample, tree: Tree, node: int, f: int) -> int:
    """Fill `weight`, `rows` and `present` for feature `f`. Gives the number of bins present."""
    found, few, regression = 0, sums.bin_count[f] <= FEW_BINS, len(groups.share) > 0
    for i in range(np.uint64(tree.start[node]), np.uint64(tree.end[node])):
        g = sample.member[i]
        b = groups.bins[np.uint64(f), g]
        if regression:
            sums.weight[b, 0] += sample.weight[g] * (1 - groups.share[g])
            sums.weight[b, 1] += sample.weight[g] * groups.share[g]
        else:
            sums.weight[b, groups.y_train[g]] += sample.weight[g]
        sums.rows[b] += sample.rows[g]
        if not few:
            sums.occupied[b >> 6] |= 1 << (b & 63)
    for place in range(sums.bin_count[f] if few else 0):
        sums.present[found] = place
        found += sums.rows[place] > 0
    for word in range(0 if few else (sums.bin_count[f] + 63) >> 6):
        bits, sums.occupied[word] = sums.occupied[word], 0
        while bits:
            sums.present[found] = 64 * word + _lowest_bit(bits)
            found += 1
            bits &= bits - 1
    return found


@step
def sum_loads(sums: Histograms, classes: int, sample: Sample, tree: Tree, node: int, f: int) -> int:
    """As `sum_weights`, by way of loads. Those of two classes are left in `pool`, at the old top."""
    pool, at, span = sums.pool, sums.top[0], sums.bin_count[f] * classes
    first, after = tree.start[node], tree.end[node]
    for cell in range(np.uint64(at), np.uint64(at + span)):
        pool[cell] = 0
    # An ancestor's histogram serves if fewer of its groups are outside the node than in it.
    elder, source = node, -1
    while elder and source < 0:
        elder = tree.parent[elder]
        if tree.end[elder] - tree.start[elder] + span > 2 * (after - first):
            break
        source = sums.kept[elder, f] if elder < _KEPT_NODES else -1
    if source < 0:
        _add_loads(sums, span, f, sample, first, after)
    else:
        _add_loads(sums, span, f, sample, tree.start[elder], first)
        _add_loads(sums, span, f, sample, after, tree.end[elder])
        for cell in range(np.uint64(span)):
            own = np.uint64(at) + cell
            pool[own] = pool[np.uint64(source) + cell] - pool[own]
    if node < _KEPT_NODES and at + span <= _KEPT_CELLS and after - first > span:
        sums.kept[node, f], sums.top[0] = at, at + span

    found = 0
    for place in range(sums.bin_count[f]):
        sums.present[np.uint64(found)] = place
        if classes == 2:
            pair = np.uint64(at + 2 * place)
            found += (pool[pair] | pool[pair + np.uint64(1)]) > 0
            continue
        summed = 0
        for k in range(classes):
            load = pool[np.uint64(at + place * classes + k)]
            sums.weight[place, k] = load >> ROW_BITS
            summed += load
        sums.rows[place] = summed & ROW_MASK
        found += summed > 0
    return found


@step
def _add_loads(sums: Histograms, span: int, f: int, sample: Sample, start: int, end: int) -> None:
    """Add `member[start:end]` to the histogram at the pool's top. It spoils the pool beyond it."""
    pool, cells, load, member = sums.pool, sums.cells, sample.load, sample.member
    base, width, own, first = np.uint64(sums.top[0]), np.uint64(span), np.uint64(f), np.uint64(start)
    regression = sums.unit > 0
    if end - start > 64 + 2 * span:
        # Neighbours often share a cell, and each sum would wait for the last: so they take turns in lanes.
        for cell in range(base + width, base + np.uint64(_LANES) * width):
            pool[cell] = 0
        for _ in range((end - start) // _LANES):
            for lane in range(np.uint64(_LANES)):
                group = member[first + lane]
                place = base + lane * width + cells[own, group]
                pool[place] += load[group]
                if regression:
                    pool[place + np.uint64(1)] += sample.moment[group]
            first += np.uint64(_LANES)
        for lane in range(np.uint64(1), np.uint64(_LANES)):
            for cell in range(base, base + width):
                pool[cell] += pool[cell + lane * width]
    for i in range(first, np.uint64(end)):
        group = member[i]
        place = base + cells[own, group]
        pool[place] += load[group]
        if regression:
            pool[place + np.uint64(1)] += sample.moment[group]


@intrinsic
def _lowest_bit(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), generate
