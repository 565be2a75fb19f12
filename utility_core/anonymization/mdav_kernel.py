"""MDAV's compiled loops."""

import numpy as np

from utility_core.compiled import compiled

_MISMATCH = 2.0
"""The squared distance between two categories: the mean one between two values of a standardised number."""


@compiled
def _measure(points: np.ndarray, codes: np.ndarray, row: int, distance: np.ndarray) -> None:
    """Fill in the first rows' squared distances from `row`, or for -1 from their centre."""
    left = len(distance)
    distance[:] = 0
    for column in range(len(points)):
        line = points[column]
        centre = line[row] if row >= 0 else line[:left].mean()
        for other in range(left):
            distance[other] += (line[other] - centre) ** 2
    for column in range(len(codes)):
        kinds = codes[column]
        commonest = kinds[row] if row >= 0 else np.bincount(kinds[:left]).argmax()
        for other in range(left):
            distance[other] += _MISMATCH * (kinds[other] != commonest)


@compiled
def _nearest(distance: np.ndarray, k: int) -> np.ndarray:
    """The places of the k least distances, in rising order of place. Ties go to the lower."""
    best, count = np.empty(k, np.int64), 0
    for other in range(len(distance)):
        if count == k and distance[other] >= distance[best[k - 1]]:
            continue
        place = min(count, k - 1)
        while place > 0 and distance[best[place - 1]] > distance[other]:
            best[place] = best[place - 1]
            place -= 1
        best[place] = other
        count = min(count + 1, k)
    # By hand, as numba takes seconds to compile `np.sort`.
    for end in range(1, k):
        while end > 0 and best[end - 1] > best[end]:
            best[end - 1], best[end] = best[end], best[end - 1]
            end -= 1
    return best


@compiled
def _remove(line: np.ndarray, places: np.ndarray, left: int) -> None:
    """Close the gaps at `places` among the first `left` entries, keeping their order."""
    for gone in range(len(places)):
        stop = places[gone + 1] if gone + 1 < len(places) else left
        for place in range(places[gone] + 1, stop):
            line[place - gone - 1] = line[place]


@compiled
def mdav_groups(points: np.ndarray, codes: np.ndarray, k: int) -> np.ndarray:
    """Each row's group. `points` and `codes` have a line for each column, and are overwritten."""
    left = points.shape[1]
    rows, distance, group, groups = np.arange(left), np.empty(left), np.empty(left, np.int64), 0
    while left >= 2 * k:
        _measure(points, codes, -1, distance[:left])
        # The second group forms around the row farthest from the first's, whose distances are still at hand.
        for _ in range(2 if left >= 3 * k else 1):
            far = distance[:left].argmax()
            _measure(points, codes, far, distance[:left])
            distance[far] = -1
            members = _nearest(distance[:left], k)
            for member in members:
                group[rows[member]] = groups
            for column in range(len(points)):
                _remove(points[column], members, left)
            for column in range(len(codes)):
                _remove(codes[column], members, left)
            _remove(rows, members, left)
            _remove(distance, members, left)
            groups, left = groups + 1, left - k
    for member in range(left):
        group[rows[member]] = groups
    return group
