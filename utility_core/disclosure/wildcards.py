"""sdcMicro's reading of a missing cell: it matches any value."""

from itertools import combinations

import numpy as np

from utility_core.errors import InputError
from utility_core.tables.table import group_rows

_MOST_SHAPES = 500


def matching_rows(patterns: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each distinct pattern (a row of codes, 0 for missing), the number of rows that could equal it."""
    shape, example = group_rows(list((patterns > 0).T.astype(np.int8)))
    if len(example) > _MOST_SHAPES:
        raise InputError(
            f"Cells are missing in {len(example):,} different combinations of columns; at most "
            f"{_MOST_SHAPES} can be matched with each other. Count a missing cell as a value of its own."
        )
    members = np.split(np.argsort(shape, kind="stable"), np.cumsum(np.bincount(shape))[:-1])
    total = sizes.astype(np.float64)
    # Two patterns with the same cells missing differ in a cell that both have, so only other shapes can
    # match.
    for one, other in combinations(members, 2):
        shared = (patterns[one[0]] > 0) & (patterns[other[0]] > 0)
        both = patterns[np.concatenate([one, other])][:, shared]
        group = group_rows(list(both.T))[0] if shared.any() else np.zeros(len(both), np.int32)
        left, right = group[: len(one)], group[len(one) :]
        total[one] += np.bincount(right, sizes[other], len(both))[left]
        total[other] += np.bincount(left, sizes[one], len(both))[right]
    return total.astype(sizes.dtype)
