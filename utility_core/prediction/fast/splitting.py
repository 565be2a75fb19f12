"""The best split of one node."""

import numpy as np

from utility_core.prediction.fast.bootstrap import uniform
from utility_core.prediction.fast.histograms import (
    AT_ONCE,
    ROW_BITS,
    ROW_MASK,
    STRIDE,
    Histograms,
    list_loaded,
    sum_loads,
    sum_weights,
)
from utility_core.prediction.fast.tree import Groups, Growth, Sample, Tree, step

_SAME_VALUE = 1e-7  # scikit-learn does not split between values this close


@step
def find_split(
    sums: Histograms,
    groups: Groups,
    growth: Growth,
    sample: Sample,
    tree: Tree,
    node: int,
    whole: float,
    order: np.ndarray,
    batch: np.ndarray,
    left: np.ndarray,
    state: np.uint64,
) -> tuple[np.uint64, float]:
    """Note the split in `tree`. Gives the next random state, and the impurity's decrease or -inf.

    `whole` is the root's weight. `order` holds the features as last shuffled. `batch` and `left` are scratch.
    """
    mass, purity, kinds, min_weight = 0.0, 0.0, 0, growth.min_weight_share * whole
    for k in range(groups.classes):
        mass += tree.totals[node, k]
        purity += _term(tree.totals[node, k], growth.entropy)
        kinds += tree.totals[node, k] > 1e-12 * whole
    enough = tree.rows[node] >= max(growth.min_split, 2 * growth.min_leaf)
    if kinds < 2 or not enough or tree.depth[node] >= growth.max_depth or mass < 2 * min_weight:
        return state, -np.inf
    best, varied, tried, start, end = -np.inf, False, 0, tree.start[node], tree.end[node]
    usual = groups.classes <= 4 and not (growth.entropy or sums.unit or min_weight)
    # Constant features use up draws, but drawing goes on until one that varies is found.
    while tried < len(order) and (tried < growth.features or not varied):
        count, last = 0, min(max(growth.features, tried + 1), len(order))
        while tried < last and count < AT_ONCE:
            state, draw = uniform(state)
            other = tried + int(draw * (len(order) - tried))
            order[tried], order[other] = order[other], order[tried]
            f, tried = order[tried], tried + 1
            if f >= 63 or not tree.constant[node] >> f & 1:
                batch[0, count], count = f, count + 1
        packed = 0
        for place in range(count):
            batch[1, packed] = batch[0, place]
            packed += sums.packed[batch[0, place]]
        if packed:
            sum_loads(sums, sample, start, end, batch[1, :packed])
        packed = 0
        for place in range(count):
            f, row = batch[0, place], -1
            if sums.packed[f]:
                row, packed = packed, packed + 1
                found = list_loaded(sums, groups.classes, sample, start, end, f, row)
            else:
                found = sum_weights(sums, groups, sample, tree, node, f)
            if groups.values[f, sums.present[found - 1]] > groups.values[f, sums.present[0]] + _SAME_VALUE:
                varied = True
            elif f < 63:
                tree.constant[node] |= 1 << f
            if row >= 0 and usual:
                best = _try_usual_cuts(sums, row, found, groups, growth, tree, node, f, mass, best)
            else:
                best = _try_cuts(
                    sums, row, found, groups, growth, tree, node, f, mass, min_weight, left, best
                )
    return state, (best - _purity(purity, mass, growth.entropy)) / whole


@step
def _try_usual_cuts(
    sums: Histograms,
    row: int,
    found: int,
    groups: Groups,
    growth: Growth,
    tree: Tree,
    node: int,
    f: int,
    mass: float,
    best: float,
) -> float:
    """As `_try_cuts`, for Gini's impurity and up to four classes, whose sums stay in registers."""
    loads, shift, totals, classes = (
        sums.loads[row * STRIDE :],
        np.uint64(sums.shift),
        tree.totals[node],
        groups.classes,
    )
    t0, t1 = totals[0], totals[1]
    t2, t3 = totals[2] if classes > 2 else 0.0, totals[3] if classes > 3 else 0.0
    fewest, most, present, values = (
        growth.min_leaf,
        tree.rows[node] - growth.min_leaf,
        sums.present,
        groups.values[f],
    )
    a = b = c = d = 0
    chosen, sides = -1, (0, 0, 0, 0)
    for place in range(found):
        cell = np.uint64(present[place]) << shift
        a, b = a + loads[cell], b + loads[cell + np.uint64(1)]
        loads[cell] = loads[cell + np.uint64(1)] = 0
        w0, w1 = float(a >> ROW_BITS), float(b >> ROW_BITS)
        one, two = w0 * w0 + w1 * w1, (t0 - w0) ** 2 + (t1 - w1) ** 2
        if classes > 2:
            c, d = c + loads[cell + np.uint64(2)], d + loads[cell + np.uint64(3)]
            loads[cell + np.uint64(2)] = loads[cell + np.uint64(3)] = 0
            w2, w3 = float(c >> ROW_BITS), float(d >> ROW_BITS)
            one, two = one + (w2 * w2 + w3 * w3), two + ((t2 - w2) ** 2 + (t3 - w3) ** 2)
        below, below_mass = (a + b + c + d) & ROW_MASK, float((a + b + c + d) >> ROW_BITS)
        merit = one / below_mass + two / (mass - below_mass)
        better = (merit > best) & (below >= fewest) & (below <= most)
        if better and values[present[place + 1]] > values[present[place]] + _SAME_VALUE:
            best, chosen, sides = merit, place, (a, b, c, d)
    if chosen >= 0:
        tree.feature[node], tree.cut[node] = f, present[chosen]
        tree.left_rows[node] = (sides[0] + sides[1] + sides[2] + sides[3]) & ROW_MASK
        tree.threshold[node] = values[present[chosen]] / 2 + values[present[chosen + 1]] / 2
        for k in range(classes):
            tree.left_totals[node, k] = sides[k] >> ROW_BITS
    return best


@step
def _try_cuts(
    sums: Histograms,
    row: int,
    found: int,
    groups: Groups,
    growth: Growth,
    tree: Tree,
    node: int,
    f: int,
    mass: float,
    min_weight: float,
    left: np.ndarray,
    best: float,
) -> float:
    """Note any cut of feature `f` that beats `best`. `row` is its row of `sums.loads`, or -1."""
    classes, entropy, totals, rows = groups.classes, growth.entropy, tree.totals[node], tree.rows[node]
    below, below_mass, zeros, ones = 0, 0.0, 0.0, 0.0
    loads, shift = sums.loads[max(row, 0) * STRIDE :], np.uint64(sums.shift)
    for k in range(classes):
        left[k] = 0
    for place in range(found):
        here, one, two = np.uint64(sums.present[place]), 0.0, 0.0
        cell = here << shift
        if classes == 2:  # kept in registers
            if row >= 0:
                first, second = loads[cell], loads[cell + np.uint64(1)]
                loads[cell] = loads[cell + np.uint64(1)] = 0
                if sums.unit:
                    more_ones = second * sums.unit
                    more_zeros = (first >> ROW_BITS) - more_ones
                    below += first & ROW_MASK
                else:
                    more_zeros, more_ones = float(first >> ROW_BITS), float(second >> ROW_BITS)
                    below += (first + second) & ROW_MASK
            else:
                more_zeros, more_ones = sums.weight[here, 0], sums.weight[here, 1]
                below += sums.rows[here]
                sums.weight[here, 0] = sums.weight[here, 1] = sums.rows[here] = 0
            zeros, ones, below_mass = (
                zeros + more_zeros,
                ones + more_ones,
                below_mass + more_zeros + more_ones,
            )
            left[0], left[1] = zeros, ones
            one = _term(zeros, entropy) + _term(ones, entropy)
            two = _term(totals[0] - zeros, entropy) + _term(totals[1] - ones, entropy)
        elif row >= 0:
            summed = 0
            for k in range(np.uint64(classes)):
                load, loads[cell + k] = loads[cell + k], 0
                summed += load
                left[k] = own = left[k] + (load >> ROW_BITS)
                one += _term(own, entropy)
                two += _term(totals[k] - own, entropy)
            below, below_mass = below + (summed & ROW_MASK), below_mass + (summed >> ROW_BITS)
        else:
            below += sums.rows[here]
            sums.rows[here] = 0
            for k in range(classes):
                left[k] += sums.weight[here, k]
                below_mass += sums.weight[here, k]
                sums.weight[here, k] = 0
                one += _term(left[k], entropy)
                two += _term(totals[k] - left[k], entropy)
        if min(below, rows - below) < growth.min_leaf:
            continue
        above_mass = mass - below_mass
        merit = _purity(one, below_mass, entropy) + _purity(two, above_mass, entropy)
        if merit > best and min(below_mass, above_mass) >= min_weight:
            value, following = groups.values[f, here], groups.values[f, sums.present[place + 1]]
            if following > value + _SAME_VALUE:
                best, tree.feature[node], tree.cut[node], tree.left_rows[node] = merit, f, here, below
                tree.threshold[node] = value / 2 + following / 2
                for k in range(classes):
                    tree.left_totals[node, k] = left[k]
    return best


@step
def _term(mass: float, entropy: bool) -> float:
    if entropy:
        return mass * np.log2(mass) if mass > 0 else 0.0
    return mass * mass


@step
def _purity(terms: float, mass: float, entropy: bool) -> float:
    """Minus a node's weight times its impurity, up to a sum that no split changes."""
    return terms - _term(mass, True) if entropy else terms / mass
