"""The pairing of ranks, apart so that numba is loaded only when it runs."""

import numpy as np

from utility_core.compiled import compiled


@compiled
def partners(reach: int, draws: np.ndarray) -> np.ndarray:
    """From the lowest up, each unpaired rank takes a random unpaired one among the next `reach`."""
    size = len(draws)
    partner = np.arange(size)
    free, place = np.arange(size), np.arange(size)  # the window's unpaired ranks, and each one's place there
    count = min(reach, size)
    for rank in range(size):
        if rank + reach < size:
            free[count], place[rank + reach] = rank + reach, count
            count += 1
        if partner[rank] != rank:
            continue
        count -= 1
        free[place[rank]], place[free[count]] = free[count], place[rank]
        if count:
            at = int(draws[rank] * count)
            partner[rank], partner[free[at]] = free[at], rank
            count -= 1
            free[at] = free[count]
            place[free[at]] = at
    return partner
