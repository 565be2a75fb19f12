"""The two searches of pairing, compiled. An original's row is a point, and a release's row a box."""

import numpy as np

from utility_core.compiled import compiled


@compiled
def _inside(point: np.ndarray, low: np.ndarray, high: np.ndarray, sets: np.ndarray, keys: np.ndarray) -> bool:
    """`sets` is -1, or where the members of the box's set are found in the sorted `keys`."""
    for axis in range(len(point)):
        if point[axis] < low[axis] or point[axis] > high[axis]:
            return False
        if sets[axis] >= 0:
            key = sets[axis] + point[axis]
            first, last = 0, len(keys)
            while first < last:
                middle = (first + last) // 2
                if keys[middle] < key:
                    first = middle + 1
                else:
                    last = middle
            if first == len(keys) or keys[first] != key:
                return False
    return True


@compiled
def follow(
    points: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    sets: np.ndarray,
    keys: np.ndarray,
    boxes: np.ndarray,
    found: np.ndarray,
) -> int:
    """Give each of `boxes` in turn the next point inside it. Returns how many got one."""
    placed = 0
    for row in range(len(points)):
        box = boxes[placed]
        if _inside(points[row], low[box], high[box], sets[box], keys):
            found[placed] = row
            placed += 1
            if placed == len(boxes):
                break
    return placed


@compiled
def claim(
    points: np.ndarray,
    node_low: np.ndarray,
    node_high: np.ndarray,
    leaf_starts: np.ndarray,
    left: np.ndarray,
    taken: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    sets: np.ndarray,
    keys: np.ndarray,
    boxes: np.ndarray,
    cursor: np.ndarray,
    ends: np.ndarray,
    found: np.ndarray,
    patience: int,
) -> None:
    """Fill `found[cursor[box]:ends[box]]` with points inside each box that are not yet taken.

    The points are in the order of a k-d tree whose node i has the children 2i and 2i + 1, and `left[i]`
    points untaken. A search gives up after `patience` nodes in vain, which keeps the whole near-linear.
    """
    leaves = len(leaf_starts) - 1
    stack = np.empty(128, np.int64)
    for box in boxes:
        stack[0], depth, in_vain = 1, 1, 0
        while depth and cursor[box] < ends[box] and in_vain < patience:
            depth -= 1
            node = stack[depth]
            in_vain += 1
            apart = left[node] == 0
            for axis in range(points.shape[1]):
                if apart:
                    break
                apart = node_low[node, axis] > high[box, axis] or node_high[node, axis] < low[box, axis]
            if apart:
                continue
            if node < leaves:
                stack[depth], stack[depth + 1] = 2 * node + 1, 2 * node
                depth += 2
                continue
            before = cursor[box]
            for point in range(leaf_starts[node - leaves], leaf_starts[node - leaves + 1]):
                wanted = cursor[box] < ends[box] and not taken[point]
                if wanted and _inside(points[point], low[box], high[box], sets[box], keys):
                    taken[point] = True
                    found[cursor[box]] = point
                    cursor[box] += 1
                    in_vain = 0
            while node and cursor[box] > before:
                left[node] -= cursor[box] - before
                node //= 2
