"""A node's weight in each bin and class, which is where a forest spends its time.

With a bootstrap, weights are whole numbers. A group's weight and rows then share one integer, its load, and
sums of loads are exact in any order. One pass over a node's groups sums several features.
Indices are unsigned, which spares numba's test for negative ones.
"""

from typing import NamedTuple

import numpy as np

from utility_core.compiled import lowest_bit
from utility_core.prediction.fast.tree import Groups, Sample, Tree, step

ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1
AT_ONCE = 5
_MOST_CELLS = 1 << 16
_FEW_BINS = 128
# Histograms a multiple of 4 KB apart would compete for the same places in the cache.
STRIDE = _MOST_CELLS + 40


class Histograms(NamedTuple):
    exact: bool
    """Whether weights are whole numbers."""
    unit: float
    """A regression's bin holds a load and a moment, which counts in these. 0 for classes."""
    shift: int
    """A group's cell in a histogram of loads is `(bin << shift) + class`."""
    bin_count: np.ndarray
    packed: np.ndarray
    """Shape (n_features,), as is `bin_count`. Whether the feature is summed as loads."""
    cells: np.ndarray
    """Shape (n_features, n_groups)."""
    loads: np.ndarray
    """`AT_ONCE` rows of `STRIDE` cells, a histogram in each; and then a second copy of them."""
    weight: np.ndarray
    """Shape (n_bins, n_classes), for other features. It, `rows` and `loads` are left at 0 by their reader."""
    rows: np.ndarray
    present: np.ndarray
    """The bins of the histogram in hand that are not empty, ascending."""
    occupied: np.ndarray
    """A bit for each bin, to find those among many."""


def make_histograms(groups: Groups, draws: int) -> Histograms:
    """`draws` is the sum of the weights if they are whole numbers, and otherwise 0."""
    bins, classes = groups.values.shape[1], groups.classes
    exact, shift = 0 < draws < 2**31, max(classes - 1, 1).bit_length()
    bin_count = groups.bins.max(axis=1).astype(np.int64) + 1
    return Histograms(
        exact=exact,
        unit=2.0 ** (int(draws).bit_length() - 62) if len(groups.share) else 0.0,
        shift=shift,
        bin_count=bin_count,
        packed=exact & (bin_count << shift <= _MOST_CELLS),
        cells=((groups.bins << shift) + groups.y_train).astype(np.uint16),
        loads=np.zeros(2 * AT_ONCE * STRIDE, np.int64),
        weight=np.zeros((bins, classes)),
        rows=np.zeros(bins, np.int64),
        present=np.zeros(bins + 1, np.int64),
        occupied=np.zeros(bins // 64 + 1, np.int64),
    )


@step
def sum_weights(sums: Histograms, groups: Groups, sample: Sample, tree: Tree, node: int, f: int) -> int:
    """Fill `weight`, `rows` and `present` for feature `f`. Gives the number of bins present."""
    found, few, regression = 0, sums.bin_count[f] <= _FEW_BINS, len(groups.share) > 0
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
    return found if few else _list_occupied(sums, f)


@step
def sum_loads(sums: Histograms, sample: Sample, start: int, end: int, features: np.ndarray) -> None:
    """Fill a row of `loads` for each of 1 to `AT_ONCE` features, from `member[start:end]`."""
    count, loads, member, cells = len(features), sums.loads, sample.member[start:end], 0
    for f in features:
        cells += sums.bin_count[f] << sums.shift
    # Neighbours often share a cell, and each sum would wait for the last: so they take turns in two copies.
    copy = np.uint64(AT_ONCE * STRIDE if cells < 2 * len(member) else 0)
    # With a constant for the count, the compiler makes a loop without branches for each.
    if count == 1:
        _add_loads(sums, member, sample.load, features, 1, copy)
    elif count == 2:
        _add_loads(sums, member, sample.load, features, 2, copy)
    elif count == 3:
        _add_loads(sums, member, sample.load, features, 3, copy)
    elif count == 4:
        _add_loads(sums, member, sample.load, features, 4, copy)
    else:
        _add_loads(sums, member, sample.load, features, AT_ONCE, copy)
    for row in range(count):
        first, f = np.uint64(row * STRIDE), features[row]
        for cell in range(first, first + np.uint64(sums.bin_count[f] << sums.shift if copy else 0)):
            loads[cell] += loads[copy + cell]
            loads[copy + cell] = 0
        for i in range(len(member) if sums.unit else 0):
            loads[first + np.uint64(1) + sums.cells[f, member[i]]] += sample.moment[member[i]]


@step
def _add_loads(
    sums: Histograms, member: np.ndarray, load: np.ndarray, features: np.ndarray, count: int, copy: np.uint64
) -> None:
    a, b, c = features[0], features[min(1, count - 1)], features[min(2, count - 1)]
    d, e, turn = features[min(3, count - 1)], features[count - 1], np.uint64(0)
    cells = sums.cells[a], sums.cells[b], sums.cells[c], sums.cells[d], sums.cells[e]
    for i in range(len(member)):
        group = member[i]
        own, turn, loads = load[group], turn ^ copy, sums.loads
        for row in range(count):
            loads[turn + np.uint64(row * STRIDE) + cells[row][group]] += own


@step
def list_loaded(
    sums: Histograms, classes: int, sample: Sample, start: int, end: int, f: int, row: int
) -> int:
    """Fill `present` for a row of `loads`. Gives the number of bins present."""
    found, shift, loads = 0, np.uint64(sums.shift), sums.loads[row * STRIDE :]
    if sums.bin_count[f] * classes > 3 * (end - start):
        for i in range(np.uint64(start), np.uint64(end)):
            b = np.uint64(sums.cells[np.uint64(f), sample.member[i]]) >> shift
            sums.occupied[b >> np.uint64(6)] |= 1 << (np.int64(b) & 63)
        return _list_occupied(sums, f)
    for place in range(sums.bin_count[f]):
        cell = np.uint64(place) << shift
        held = loads[cell] | loads[cell + np.uint64(1)]
        if classes > 2:  # the cells come in fours
            held |= loads[cell + np.uint64(2)] | loads[cell + np.uint64(3)]
            for k in range(np.uint64(4), np.uint64(classes)):
                held |= loads[cell + k]
        sums.present[np.uint64(found)] = place
        found += held > 0
    return found


@step
def _list_occupied(sums: Histograms, f: int) -> int:
    found = 0
    for word in range((sums.bin_count[f] + 63) >> 6):
        bits, sums.occupied[word] = sums.occupied[word], 0
        while bits:
            sums.present[np.uint64(found)] = 64 * word + lowest_bit(bits)
            found += 1
            bits &= bits - 1
    return found
