"""A random forest over groups of identical rows, with scikit-learn's meaning of every setting.

A node's best split comes from a histogram of its groups, so nothing is sorted. Each tree predicts the test
patterns as soon as it is grown and is then forgotten.
"""

import heapq
from typing import Any, NamedTuple

import numpy as np
from numba import boolean
from numba.extending import intrinsic

from utility_core.compiled import compiled
from utility_core.prediction.fast.bootstrap import Urn, resample, uniform
from utility_core.prediction.fast.nodes import (
    KEPT_CELLS,
    KEPT_NODES,
    LANES,
    ROW_BITS,
    ROW_MASK,
    load_histogram,
    partition,
)

_SAME_VALUE = 1e-7  # scikit-learn does not split between values this close
_FEW_BINS = 128
_EPSILON = float(np.finfo(float).eps)


class Groups(NamedTuple):
    bins: np.ndarray
    """`bins[f, g]` is the place of group g's value in `values[f]`."""
    values: np.ndarray
    """Shape (n_features, most distinct values)."""
    y_train: np.ndarray
    """Shape (n_groups,). Each group's class; 0 for a regression."""
    share: np.ndarray
    """For a regression, shape (n_groups,): the part of a group's weight that goes to class 1. Else empty."""
    classes: int


class Growth(NamedTuple):
    features: int
    min_leaf: int
    min_split: int
    max_depth: int
    max_leaves: int
    min_weight_share: float
    min_decrease: float
    entropy: bool
    rebalance: bool


def make_groups(train: np.ndarray, y_train: np.ndarray) -> Groups:
    """`y_train` holds classes, or floats from 0 to 1."""
    columns = [np.unique(column, return_inverse=True) for column in train.T]
    values = np.zeros((len(columns), max(len(distinct) for distinct, _ in columns)))
    for place, (distinct, _) in enumerate(columns):
        values[place, : len(distinct)] = distinct
    bins = np.array([inverse for _, inverse in columns], np.uint32)
    if y_train.dtype.kind == "f":
        return Groups(bins, values, np.zeros(len(y_train), np.uint32), y_train, 2)
    return Groups(bins, values, y_train.astype(np.uint32), np.zeros(0), int(y_train.max()) + 1)


@intrinsic
def _lowest_bit(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), generate


@compiled(error_model="numpy")
def grow_forest(
    groups: Groups,
    urn: Urn,
    fixed_weight: np.ndarray,
    growth: Growth,
    seeds: np.ndarray,
    test: np.ndarray,
    stop: np.ndarray,
) -> np.ndarray:
    """Shape (n_test, n_classes). The sum of the probabilities of one tree for each seed."""
    bins, values, y_train, share, classes = groups
    count, width, regression = len(y_train), len(bins), len(share) > 0
    nodes = 2 * min(count, growth.max_leaves)
    votes = np.zeros((len(test), classes))
    drawn, rows, weight = np.zeros(count, np.int64), urn.size.copy(), fixed_weight.copy()
    member, spare = np.zeros(count, np.uint32), np.zeros(count, np.uint32)
    # A node holds member[start:end]; its children are `child` and `child + 1`, or it has none.
    start, end, depth = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    child, feature, cut = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    constant, node_rows = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    threshold, left_rows = np.zeros(nodes), np.zeros(nodes, np.int64)
    totals, left_totals = np.zeros((nodes, classes)), np.zeros((nodes, classes))
    histogram, bin_rows = np.zeros((values.shape[1], classes)), np.zeros(values.shape[1], np.int64)
    occupied, present = np.zeros(values.shape[1] // 64 + 1, np.int64), np.zeros(values.shape[1], np.int64)
    order, left = np.zeros(width, np.int64), np.zeros(classes)
    bin_count = np.zeros(width, np.int64)
    for f in range(width):
        for group in range(count):
            bin_count[f] = max(bin_count[f], bins[f, group] + 1)

    exact = 0 < urn.draws < 2**31 and not (regression or growth.rebalance) and classes * _FEW_BINS <= 2**16
    cells, load = np.zeros((width, count if exact else 0), np.uint16), np.zeros(count, np.int64)
    for f in range(width):
        for group in range(count if exact else 0):
            cells[f, group] = bins[f, group] * classes + y_train[group]
    pool = np.zeros(KEPT_CELLS + LANES * _FEW_BINS * classes, np.int64)
    kept, parent = np.zeros((KEPT_NODES, width), np.int64), np.zeros(nodes, np.int64)
    # The test patterns go down the tree as the groups do.
    tested, test_spare = np.zeros(len(test), np.uint32), np.zeros(len(test), np.uint32)
    test_start, test_end, test_values = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64), test.T.copy()

    for state in seeds:
        if stop[0]:
            break
        if urn.draws:
            state = resample(urn, max(growth.min_leaf, growth.min_split), state, drawn, rows)
            for group in range(count):
                weight[group] = drawn[group]
                load[group] = drawn[group] << ROW_BITS | rows[group]
        if growth.rebalance:
            for k in range(classes):
                left[k] = 0
            for group in range(count):
                left[y_train[group]] += drawn[group]
            for group in range(count):
                weight[group] /= max(left[y_train[group]], 1.0)
        end[0] = node_rows[0] = constant[0] = 0
        for k in range(classes):
            totals[0, k] = 0
        for f in range(width):
            order[f] = f
        size, whole, top = np.uint64(0), 0.0, 0
        for group in range(count):
            member[size] = group
            size += np.uint64(weight[group] > 0)
        for k in range(classes if exact and classes == 2 else 0):
            summed = 0
            for group in range(count):
                summed += load[group] * (y_train[group] == k)
            totals[0, k] = summed >> ROW_BITS
            whole += summed >> ROW_BITS
            node_rows[0] += summed & ROW_MASK
        for i in range(np.uint64(0) if exact and classes == 2 else size):
            g = member[i]
            whole += weight[g]
            totals[0, y_train[g]] += weight[g]
            if regression:
                totals[0, 0] -= weight[g] * share[g]
                totals[0, 1] += weight[g] * share[g]
            node_rows[0] += rows[g]
        for pattern in range(len(test)):
            tested[pattern] = pattern
        test_end[0] = len(test)
        end[0], min_weight = size, growth.min_weight_share * whole

        frontier = [(0.0, 0)]
        frontier.pop()
        examined, made = 0, 1
        while True:
            for node in range(examined, made):
                child[node] = 0
                for f in range(width if node < KEPT_NODES else 0):
                    kept[node, f] = -1
                mass, purity, kinds = 0.0, 0.0, 0
                for k in range(classes):
                    mass += totals[node, k]
                    purity += _term(totals[node, k], growth.entropy)
                    kinds += totals[node, k] > 1e-12 * whole
                enough = node_rows[node] >= max(growth.min_split, 2 * growth.min_leaf)
                if kinds < 2 or not enough or depth[node] >= growth.max_depth or mass < 2 * min_weight:
                    continue
                best, varied = -np.inf, False
                for tried in range(width):
                    # Constant features use up draws, but drawing goes on until one that varies is found.
                    if tried >= growth.features and varied:
                        break
                    state, draw = uniform(state)
                    other = tried + int(draw * (width - tried))
                    order[tried], order[other] = order[other], order[tried]
                    f = order[tried]
                    if f < 63 and constant[node] >> f & 1:
                        continue

                    found, few, at = 0, bin_count[f] <= _FEW_BINS, top
                    if exact and few:
                        top = load_histogram(
                            pool,
                            top,
                            kept,
                            cells,
                            load,
                            member,
                            start,
                            end,
                            parent,
                            node,
                            f,
                            bin_count[f] * classes,
                        )
                        for place in range(bin_count[f]):
                            present[np.uint64(found)] = place
                            if classes == 2:
                                cell = np.uint64(at + 2 * place)
                                found += pool[cell] | pool[cell + np.uint64(1)] != 0
                                continue
                            for k in range(classes):
                                histogram[place, k] = pool[at + place * classes + k] >> ROW_BITS
                                bin_rows[place] += pool[at + place * classes + k] & ROW_MASK
                            found += bin_rows[place] > 0
                    else:
                        for i in range(np.uint64(start[node]), np.uint64(end[node])):
                            g = member[i]
                            b = bins[np.uint64(f), g]
                            if regression:
                                histogram[b, 0] += weight[g] * (1 - share[g])
                                histogram[b, 1] += weight[g] * share[g]
                            else:
                                histogram[b, y_train[g]] += weight[g]
                            bin_rows[b] += rows[g]
                            if not few:
                                occupied[b >> 6] |= 1 << (b & 63)
                        for place in range(bin_count[f] if few else 0):
                            present[found] = place
                            found += bin_rows[place] > 0
                    for word in range(0 if few else (bin_count[f] + 63) >> 6):
                        bits, occupied[word] = occupied[word], 0
                        while bits:
                            present[found] = 64 * word + _lowest_bit(bits)
                            found += 1
                            bits &= bits - 1
                    if values[f, present[found - 1]] > values[f, present[0]] + _SAME_VALUE:
                        varied = True
                    elif f < 63:
                        constant[node] |= 1 << f

                    below, below_mass, zeros, ones = 0, 0.0, 0.0, 0.0
                    for k in range(classes):
                        left[k] = 0
                    for place in range(found):
                        here, one, two = np.uint64(present[place]), 0.0, 0.0
                        if classes == 2:  # the usual case, kept in registers
                            if exact and few:
                                cell = np.uint64(at) + here + here
                                zero_load, one_load = pool[cell], pool[cell + np.uint64(1)]
                                more_zeros, more_ones = (
                                    float(zero_load >> ROW_BITS),
                                    float(one_load >> ROW_BITS),
                                )
                                below += (zero_load + one_load) & ROW_MASK
                            else:
                                more_zeros, more_ones = histogram[here, 0], histogram[here, 1]
                                below += bin_rows[here]
                                histogram[here, 0] = histogram[here, 1] = bin_rows[here] = 0
                            zeros, ones = zeros + more_zeros, ones + more_ones
                            below_mass = below_mass + more_zeros + more_ones
                            left[0], left[1] = zeros, ones
                            one = _term(zeros, growth.entropy) + _term(ones, growth.entropy)
                            two = _term(totals[node, 0] - zeros, growth.entropy)
                            two += _term(totals[node, 1] - ones, growth.entropy)
                        else:
                            below += bin_rows[here]
                            bin_rows[here] = 0
                            for k in range(classes):
                                left[k] += histogram[here, k]
                                below_mass += histogram[here, k]
                                histogram[here, k] = 0
                                one += _term(left[k], growth.entropy)
                                two += _term(totals[node, k] - left[k], growth.entropy)
                        if min(below, node_rows[node] - below) < growth.min_leaf:
                            continue
                        above_mass = mass - below_mass
                        merit = _purity(one, below_mass, growth.entropy)
                        merit += _purity(two, above_mass, growth.entropy)
                        if merit > best and min(below_mass, above_mass) >= min_weight:
                            value, following = values[f, here], values[f, present[place + 1]]
                            if following > value + _SAME_VALUE:
                                best, feature[node], cut[node], left_rows[node] = merit, f, here, below
                                threshold[node] = value / 2 + following / 2
                                for k in range(classes):
                                    left_totals[node, k] = left[k]
                decrease = (best - _purity(purity, mass, growth.entropy)) / whole
                if decrease + _EPSILON >= growth.min_decrease:
                    heapq.heappush(frontier, (-decrease, node))

            examined = made
            if not frontier or (made + 1) // 2 >= growth.max_leaves:
                break
            node = heapq.heappop(frontier)[1]
            f = feature[node]
            middle = partition(
                tested, test_spare, test_start[node], test_end[node], test_values, f, threshold[node]
            )
            test_start[made], test_end[made] = test_start[node], middle
            test_start[made + 1], test_end[made + 1] = middle, test_end[node]
            middle = partition(member, spare, start[node], end[node], bins, f, np.uint32(cut[node]))
            parent[made] = parent[made + 1] = node
            child[node] = made
            start[made], end[made], start[made + 1], end[made + 1] = start[node], middle, middle, end[node]
            node_rows[made], node_rows[made + 1] = left_rows[node], node_rows[node] - left_rows[node]
            depth[made] = depth[made + 1] = depth[node] + 1
            constant[made] = constant[made + 1] = constant[node]
            for k in range(classes):
                totals[made, k] = left_totals[node, k]
                totals[made + 1, k] = max(totals[node, k] - left_totals[node, k], 0.0)
            made += 2

        for node in range(made):
            if child[node]:
                continue
            mass = 0.0
            for k in range(classes):
                mass += totals[node, k]
            for k in range(classes):
                vote = totals[node, k] / mass
                for i in range(np.uint64(test_start[node]), np.uint64(test_end[node])):
                    votes[tested[i], k] += vote
    return votes


@compiled(error_model="numpy")
def _term(mass: float, entropy: bool) -> float:
    if entropy:
        return mass * np.log2(mass) if mass > 0 else 0.0
    return mass * mass


@compiled(error_model="numpy")
def _purity(terms: float, mass: float, entropy: bool) -> float:
    """Minus a node's weight times its impurity, up to a sum that no split changes."""
    return terms - _term(mass, True) if entropy else terms / mass
