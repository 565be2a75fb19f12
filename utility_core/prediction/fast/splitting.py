"""The best split of one node."""

import numpy as np

from utility_core.prediction.fast.bootstrap import uniform
from utility_core.prediction.fast.histograms import (
    FEW_BINS,
    ROW_BITS,
    ROW_MASK,
    Histograms,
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
    left: np.ndarray,
    state: np.uint64,
) -> tuple[np.uint64, float]:
    """Note the split in `tree`. Gives the next random state, and the impurity's decrease or -inf.

    `whole` is the root's weight. `order` holds the features as last shuffled, and `left` is for scratch.
    """
    mass, purity, kinds, min_weight = 0.0, 0.0, 0, growth.min_weight_share * whole
    for k in range(groups.classes):
        mass += tree.totals[node, k]
        purity += _term(tree.totals[node, k], growth.entropy)
        kinds += tree.totals[node, k] > 1e-12 * whole
    enough = tree.rows[node] >= max(growth.min_split, 2 * growth.min_leaf)
    if kinds < 2 or not enough or tree.depth[node] >= growth.max_depth or mass < 2 * min_weight:
        return state, -np.inf
    for f in range(len(order) if node < len(sums.kept) else 0):
        sums.kept[node, f] = -1
    best, varied = -np.inf, False
    for tried in range(len(order)):
        # Constant features use up draws, but drawing goes on until one that varies is found.
        if tried >= growth.features and varied:
            break
        state, draw = uniform(state)
        other = tried + int(draw * (len(order) - tried))
        order[tried], order[other] = order[other], order[tried]
        f, at = order[tried], -1
        if f < 63 and tree.constant[node] >> f & 1:
            continue
        if sums.exact and sums.bin_count[f] <= FEW_BINS:
            at = sums.top[0]
            found = sum_loads(sums, groups.classes, sample, tree, node, f)
        else:
            found = sum_weights(sums, groups, sample, tree, node, f)
        if groups.values[f, sums.present[found - 1]] > groups.values[f, sums.present[0]] + _SAME_VALUE:
            varied = True
        elif f < 63:
            tree.constant[node] |= 1 << f
        best = _try_cuts(sums, at, found, groups, growth, tree, node, f, mass, min_weight, left, best)
    return state, (best - _purity(purity, mass, growth.entropy)) / whole


@step
def _try_cuts(
    sums: Histograms,
    at: int,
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
    """Note any cut of feature `f` that beats `best`. `at` is where its loads are in the pool, or -1."""
    classes, entropy, totals, rows = groups.classes, growth.entropy, tree.totals[node], tree.rows[node]
    below, below_mass, zeros, ones = 0, 0.0, 0.0, 0.0
    for k in range(classes):
        left[k] = 0
    for place in range(found):
        here, one, two = np.uint64(sums.present[place]), 0.0, 0.0
        if classes == 2:  # the usual case, kept in registers
            if at >= 0 and sums.unit:
                cell = np.uint64(at) + here + here
                more_ones = sums.pool[cell + np.uint64(1)] * sums.unit
                more_zeros = (sums.pool[cell] >> ROW_BITS) - more_ones
                below += sums.pool[cell] & ROW_MASK
            elif at >= 0:
                cell = np.uint64(at) + here + here
                zero_load, one_load = sums.pool[cell], sums.pool[cell + np.uint64(1)]
                more_zeros, more_ones = float(zero_load >> ROW_BITS), float(one_load >> ROW_BITS)
                below += (zero_load + one_load) & ROW_MASK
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
