"""The inner step of the full-domain search, compiled."""

import numpy as np

from utility_core.compiled import compiled


@compiled
def refine(
    group: np.ndarray,
    classes: int,
    code: np.ndarray,
    width: int,
    weight: np.ndarray,
    absent: np.ndarray,
    k: int,
    allowed: float,
) -> tuple[np.ndarray, int, np.ndarray, float]:
    """Split each class by `code`: the new classes, their count, the rows that must go, and their weight.

    group, code, weight, absent: shape (n_distinct,). `group` is below `classes`, and `code` below `width`.
    Where the weight is over `allowed`, the arrays may be empty.
    """
    sizes, step = np.zeros(classes * width), np.uint64(width)
    for row in range(len(group)):  # unsigned, which spares the test for a negative index
        sizes[np.uint64(group[row]) * step + np.uint64(code[row])] += weight[row]
    number, found, lost = np.empty(len(sizes), np.int32), 0, 0.0
    for slot in range(len(sizes)):
        number[slot] = found
        found += sizes[slot] > 0
        lost += sizes[slot] if sizes[slot] < k else 0.0
    if lost > allowed:
        return np.empty(0, np.int32), 0, np.empty(0, np.int64), lost
    finer, out, count, lost = np.empty(len(group), np.int32), np.empty(len(group), np.int64), 0, 0.0
    for row in range(len(group)):
        key = np.uint64(group[row]) * step + np.uint64(code[row])
        finer[row] = number[key]
        if sizes[key] < k or absent[row]:
            out[count] = row
            count, lost = count + 1, lost + weight[row]
    return finer, found, out[:count], lost


@compiled
def granularity_bound(
    costs: np.ndarray,
    totals: np.ndarray,
    chosen: np.ndarray,
    columns: int,
    out: np.ndarray,
    lost: float,
    rows: float,
) -> float:
    """The granularity loss if the levels `chosen` hold, the rows `out` are suppressed, and no more is lost.

    costs: shape (n_levels, n_distinct), weighted. totals: shape (n_levels,), their sums.
    """
    logs = (columns - len(chosen)) * np.log1p(lost / rows)
    for level in chosen:
        cost = totals[level] + lost
        for row in out:
            cost -= costs[level, row]
        logs += np.log1p(cost / rows)
    return np.expm1(logs / columns)
