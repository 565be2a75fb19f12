"""The exact search for the rows that agree best. It is apart, so that numba loads only when it is needed."""

import numpy as np

from utility_core.compiled import compiled

_BLOCK = 128


def cheapest(terms: np.ndarray, cells: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each query, the `count` lowest costs in rising order, their rows, and how many rows tie for first.

    `cells` has shape (n_columns, 2, n_rows): a key and a position. `terms` has shape (n_queries, n_columns,
    6): the lowest and highest key that cost nothing, a position, the cost `near + slope * gap ** 2` of any
    other key, and the cost `far` that this never exceeds.
    """
    rows = cells.shape[2]
    heaviest = np.argsort(-terms[:, :, 5].mean(axis=0), kind="stable")
    # Rows that are alike share a block, which can then be given up after a few columns.
    coarse = [column for column in heaviest if cells[column, 0].max() < 50][:6]
    order = np.lexsort([cells[heaviest[0], 1], *cells[coarse[::-1], 0]])
    order = np.resize(order, rows + -rows % _BLOCK)
    columns = [*coarse, *(column for column in heaviest if column not in coarse)]
    blocks = cells[columns][:, :, order].reshape(len(cells), 2, -1, _BLOCK).transpose(2, 0, 1, 3)
    costs = np.full((len(terms), count), np.inf, np.float32)
    found, ties = np.zeros(costs.shape, np.int64), np.zeros(len(terms), np.int64)
    blocks, terms = np.ascontiguousarray(blocks), np.ascontiguousarray(terms[:, columns])
    low, high = (np.ascontiguousarray(end(blocks[:, :, 0], axis=2).T) for end in (np.min, np.max))
    _search(terms, blocks, low, high, rows, costs, found, ties)
    return costs.astype(float), order[found], ties


@compiled(fastmath={"nnan", "nsz"})
def _search(
    terms: np.ndarray,
    blocks: np.ndarray,
    lowest: np.ndarray,
    highest: np.ndarray,
    rows: int,
    costs: np.ndarray,
    found: np.ndarray,
    ties: np.ndarray,
) -> None:
    count, columns, _, width = blocks.shape
    total, bound, zero = np.empty(width, np.float32), np.empty(count, np.float32), np.float32(0)
    for query in range(len(terms)):
        best, best_rows = costs[query], found[query]
        bound[:] = 0
        for column in range(columns):
            low, high, least = terms[query, column, 0], terms[query, column, 1], terms[query, column, 3]
            for block in range(count):
                bound[block] += (
                    least if (high < lowest[column, block]) | (low > highest[column, block]) else zero
                )
        first = int(np.argmin(bound))
        for step in range(count):
            block = first + step if first + step < count else first + step - count
            if bound[block] > best[-1]:
                continue
            total[:], hopeful = 0, False
            for column in range(columns):
                low, high, at = terms[query, column, 0], terms[query, column, 1], terms[query, column, 2]
                near, slope, far = terms[query, column, 3], terms[query, column, 4], terms[query, column, 5]
                if near < far:
                    for place in range(width):
                        key, gap = blocks[block, column, 0, place], blocks[block, column, 1, place] - at
                        cost = min(far, near + slope * gap * gap)
                        total[place] += zero if (low <= key) & (key <= high) else cost
                else:
                    for place in range(width):
                        key = blocks[block, column, 0, place]
                        total[place] += zero if (low <= key) & (key <= high) else far
                # A look costs as much as a column. The first ones are mostly alike within a block.
                if (column > 4 and column % 4 == 3) or column == columns - 1:
                    worst, hopeful = best[-1], False
                    for place in range(width):
                        hopeful |= total[place] <= worst
                    if not hopeful:
                        break
            for place in range(min(width, rows - block * width) if hopeful else 0):
                cost, rank = total[place], len(best) - 1
                if cost <= best[0]:
                    ties[query] = ties[query] + 1 if cost == best[0] else 1
                if cost < best[rank]:
                    while rank and cost < best[rank - 1]:
                        best[rank], best_rows[rank] = best[rank - 1], best_rows[rank - 1]
                        rank -= 1
                    best[rank], best_rows[rank] = cost, block * width + place
