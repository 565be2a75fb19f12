"""A random forest over groups of identical rows, with scikit-learn's meaning of every setting.

A node's best split comes from a histogram of its groups, so nothing is sorted. Each tree predicts the test
patterns as soon as it is grown and is then forgotten.
"""

import heapq

import numpy as np

from utility_core.compiled import compiled
from utility_core.prediction.fast.bootstrap import Urn, resample
from utility_core.prediction.fast.histograms import AT_ONCE, ROW_BITS, ROW_MASK, Histograms, make_histograms
from utility_core.prediction.fast.splitting import find_split
from utility_core.prediction.fast.tree import Groups, Growth, Sample, Tree, make_tree, step

_EPSILON = float(np.finfo(float).eps)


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
    count, votes = len(fixed_weight), np.zeros((len(test), groups.classes))
    load, moment = np.zeros(count, np.int64), np.zeros(len(groups.share), np.int64)
    sample = Sample(fixed_weight.copy(), urn.size.copy(), load, moment, np.zeros(count, np.uint32))
    tree = make_tree(2 * min(count, growth.max_leaves), groups.classes)
    sums = make_histograms(groups, 0 if growth.rebalance else urn.draws)
    _grow(sums, groups, growth, sample, tree, urn, seeds, test.T.astype(np.float32, order="C"), votes, stop)
    return votes


@compiled(error_model="numpy")
def _grow(
    sums: Histograms,
    groups: Groups,
    growth: Growth,
    sample: Sample,
    tree: Tree,
    urn: Urn,
    seeds: np.ndarray,
    test_values: np.ndarray,
    votes: np.ndarray,
    stop: np.ndarray,
) -> None:
    drawn, left = np.zeros(len(sample.weight), np.int64), np.zeros(groups.classes)
    tested, spare = np.zeros(len(votes), np.uint32), np.zeros(max(len(votes), len(drawn)), np.uint32)
    order, batch = np.zeros(len(groups.bins), np.int64), np.zeros((2, AT_ONCE), np.int64)
    for state in seeds:
        if stop[0]:
            break
        if urn.draws:
            state = resample(urn, max(growth.min_leaf, growth.min_split), state, drawn, sample.rows)
            _weigh(sample, drawn, groups, growth.rebalance, left)
            for group in range(len(sample.moment)):
                sample.moment[group] = drawn[group] * int(groups.share[group] * (1 / sums.unit))
        whole = _plant(tree, sample, groups, sums.exact)
        for pattern in range(len(tested)):
            tested[pattern] = pattern
        for f in range(len(order)):
            order[f] = f
        tree.test_end[0] = len(tested)

        frontier = [(0.0, 0)]
        frontier.pop()
        examined, made = 0, 1
        while True:
            for node in range(examined, made):
                state, decrease = find_split(
                    sums, groups, growth, sample, tree, node, whole, order, batch, left, state
                )
                if decrease + _EPSILON >= growth.min_decrease:
                    heapq.heappush(frontier, (-decrease, node))
            if not frontier or (made + 1) // 2 >= growth.max_leaves:
                break
            node = heapq.heappop(frontier)[1]
            _divide(sums, tree, node, made, sample, groups, tested, test_values, spare)
            examined, made = made, made + 2
        _vote(tree, made, tested, votes)


@step
def _weigh(sample: Sample, drawn: np.ndarray, groups: Groups, rebalance: bool, sizes: np.ndarray) -> None:
    for group in range(len(drawn)):
        sample.weight[group] = drawn[group]
        sample.load[group] = drawn[group] << ROW_BITS | sample.rows[group]
    if rebalance:
        for k in range(groups.classes):
            sizes[k] = 0
        for group in range(len(drawn)):
            sizes[groups.y_train[group]] += drawn[group]
        for group in range(len(drawn)):
            sample.weight[group] /= max(sizes[groups.y_train[group]], 1.0)


@step
def _plant(tree: Tree, sample: Sample, groups: Groups, exact: bool) -> float:
    """Make a root of the groups that were drawn. Gives its weight."""
    size, whole, rows, totals = np.uint64(0), 0.0, 0, tree.totals[0]
    for group in range(len(sample.weight)):
        sample.member[size] = group
        size += np.uint64(sample.weight[group] > 0)
    if len(groups.share):
        ones = 0.0
        for i in range(size):
            g = sample.member[i]
            whole, rows = whole + sample.weight[g], rows + sample.rows[g]
            ones += sample.weight[g] * groups.share[g]
        totals[0], totals[1] = whole - ones, ones
    elif exact and groups.classes <= 8:  # a pass for each class, which the compiler vectorises
        for k in range(groups.classes):
            summed = 0
            for group in range(len(sample.load)):
                summed += sample.load[group] * (groups.y_train[group] == k)
            totals[k] = summed >> ROW_BITS
            whole, rows = whole + totals[k], rows + (summed & ROW_MASK)
    else:
        for k in range(groups.classes):
            totals[k] = 0
        for i in range(size):
            g = sample.member[i]
            whole, rows = whole + sample.weight[g], rows + sample.rows[g]
            totals[groups.y_train[g]] += sample.weight[g]
    tree.end[0], tree.rows[0], tree.constant[0], tree.child[0] = size, rows, 0, 0
    return whole


@step
def _divide(
    sums: Histograms,
    tree: Tree,
    node: int,
    child: int,
    sample: Sample,
    groups: Groups,
    tested: np.ndarray,
    test_values: np.ndarray,
    spare: np.ndarray,
) -> None:
    """Make the node's two children. The test patterns go down the tree as the groups do."""
    f, right, tree.child[node] = tree.feature[node], child + 1, child
    if sums.packed[f]:  # its cells are in the cache already
        last = np.uint32(((tree.cut[node] + 1) << sums.shift) - 1)
        _partition(sample.member, spare, tree.start, tree.end, node, child, sums.cells[f], last)
    else:
        last = np.uint32(tree.cut[node])
        _partition(sample.member, spare, tree.start, tree.end, node, child, groups.bins[f], last)
    _partition(
        tested, spare, tree.test_start, tree.test_end, node, child, test_values[f], tree.threshold[node]
    )
    tree.rows[child], tree.rows[right] = tree.left_rows[node], tree.rows[node] - tree.left_rows[node]
    for own in range(child, child + 2):
        tree.child[own] = 0
        tree.depth[own], tree.constant[own] = tree.depth[node] + 1, tree.constant[node]
    for k in range(groups.classes):
        tree.totals[child, k] = tree.left_totals[node, k]
        tree.totals[right, k] = max(tree.totals[node, k] - tree.left_totals[node, k], 0.0)


@step
def _partition(
    member: np.ndarray,
    spare: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    node: int,
    child: int,
    values: np.ndarray,
    last: float,
) -> None:
    """Give `child` the node's members whose value is at most `last`, and its sibling the rest, in order."""
    middle, moved = np.uint64(start[node]), np.uint64(0)
    for i in range(np.uint64(start[node]), np.uint64(end[node])):
        own = member[i]
        member[middle] = spare[moved] = own
        goes_left = np.uint64(values[own] <= last)
        middle += goes_left
        moved += np.uint64(1) - goes_left
    for j in range(moved):
        member[middle + np.uint64(j)] = spare[j]
    start[child], end[child], start[child + 1], end[child + 1] = start[node], middle, middle, end[node]


@step
def _vote(tree: Tree, nodes: int, tested: np.ndarray, votes: np.ndarray) -> None:
    for node in range(nodes):
        if tree.child[node]:
            continue
        mass = 0.0
        for k in range(votes.shape[1]):
            mass += tree.totals[node, k]
        for k in range(votes.shape[1]):
            vote = tree.totals[node, k] / mass
            for i in range(np.uint64(tree.test_start[node]), np.uint64(tree.test_end[node])):
                votes[tested[i], k] += vote
