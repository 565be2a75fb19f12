"""The inner loops of `mixture.py`.

The states of all columns are numbered in one run, and `chances` has shape (n_states, n_components). A row of
`blocks` is a two-way table: the first state and the number of states of each column, then its first cell.
"""

import numpy as np

from utility_core.compiled import compiled


@compiled
def count_cells(states: np.ndarray, pairs: np.ndarray, blocks: np.ndarray, counts: np.ndarray) -> None:
    """`states` has shape (n_columns, n_rows), and numbers each column's states from 0."""
    for table in range(len(pairs)):
        first, second = states[pairs[table, 0]], states[pairs[table, 1]]
        width, start = blocks[table, 3], blocks[table, 4]
        for row in range(len(first)):
            counts[start + first[row] * width + second[row]] += 1


@compiled(fastmath=True)
def expect_cells(chances: np.ndarray, blocks: np.ndarray, shares: np.ndarray) -> None:
    components = chances.shape[1]
    for first, height, second, width, cell in blocks:
        for i in range(first, first + height):
            for j in range(second, second + width):
                total = np.float32(0)
                for k in range(components):
                    total += chances[i, k] * chances[j, k]
                shares[cell] = total / components
                cell += 1


@compiled(fastmath=True)
def add_gradient(
    chances: np.ndarray, blocks: np.ndarray, shares: np.ndarray, weights: np.ndarray, gradient: np.ndarray
) -> None:
    """That of half the weighted squared distance from `shares`, times the number of components."""
    components = chances.shape[1]
    for first, height, second, width, cell in blocks:
        for i in range(first, first + height):
            for j in range(second, second + width):
                if weights[cell] > 0:
                    total = np.float32(0)
                    for k in range(components):
                        total += chances[i, k] * chances[j, k]
                    pull = np.float32(weights[cell] * (total / components - shares[cell]))
                    for k in range(components):
                        gradient[i, k] += pull * chances[j, k]
                    for k in range(components):
                        gradient[j, k] += pull * chances[i, k]
                cell += 1


@compiled(fastmath=True, error_model="numpy")
def normalise(chances: np.ndarray, starts: np.ndarray) -> None:
    for column in range(len(starts) - 1):
        total = np.zeros(chances.shape[1], np.float32)
        for i in range(starts[column], starts[column + 1]):
            for k in range(len(total)):
                total[k] += chances[i, k]
        for i in range(starts[column], starts[column + 1]):
            for k in range(len(total)):
                chances[i, k] /= total[k]


@compiled(fastmath=True, error_model="numpy")
def descend(
    logits: np.ndarray,
    chances: np.ndarray,
    gradient: np.ndarray,
    moments: np.ndarray,
    starts: np.ndarray,
    rate: float,
    limit: float,
) -> None:
    """A step of Adam through each column's softmax. The largest logit is then 0, and none below -`limit`."""
    components, step, lowest = chances.shape[1], np.float32(rate), np.float32(-limit)
    for column in range(len(starts) - 1):
        mean, top = np.zeros(components, np.float32), np.full(components, -1e9, np.float32)
        for i in range(starts[column], starts[column + 1]):
            for k in range(components):
                mean[k] += chances[i, k] * gradient[i, k]
        for i in range(starts[column], starts[column + 1]):
            first, second, own, chance, pull = (
                moments[0, i],
                moments[1, i],
                logits[i],
                chances[i],
                gradient[i],
            )
            for k in range(components):
                slope = chance[k] * (pull[k] - mean[k])
                first[k] += np.float32(0.1) * (slope - first[k])
                second[k] += np.float32(0.02) * (slope * slope - second[k])
            for k in range(components):
                own[k] -= step * first[k] / (np.sqrt(second[k]) + np.float32(1e-6))
                top[k] = max(top[k], own[k])
        for i in range(starts[column], starts[column + 1]):
            for k in range(components):
                logits[i, k] = max(logits[i, k] - top[k], lowest)


@compiled
def draw_states(edges: np.ndarray, components: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`edges` has each component's cumulative chances, and `points` are uniform between 0 and 1."""
    states = np.zeros(len(components), np.int16)
    for row in range(len(components)):
        own = edges[components[row]]
        point, passed = points[row] * own[-1], 0
        # Counting has no branch to mispredict, so it beats a binary search here.
        for state in range(len(own) - 1):
            passed += own[state] <= point
        states[row] = passed
    return states


@compiled
def settle_column(
    states: np.ndarray,
    column: int,
    proposed: np.ndarray,
    links: np.ndarray,
    excess: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Give each row its proposed state, if that lowers the weighted squares of the cells' `excess`.

    `states` has shape (n_rows, n_columns). A row of `links` is a table that has this column: the other
    column, the first cell, and the strides of this column and of the other.
    """
    for row in range(len(states)):
        old, new = states[row, column], proposed[row]
        if old == new:
            continue
        change = 0.0
        for link in range(len(links)):
            line = links[link, 1] + links[link, 3] * states[row, links[link, 0]]
            left, joined = line + links[link, 2] * old, line + links[link, 2] * new
            change += weights[left] * (1 - 2 * excess[left]) + weights[joined] * (1 + 2 * excess[joined])
        if change < 0:
            states[row, column] = new
            for link in range(len(links)):
                line = links[link, 1] + links[link, 3] * states[row, links[link, 0]]
                excess[line + links[link, 2] * old] -= 1
                excess[line + links[link, 2] * new] += 1
