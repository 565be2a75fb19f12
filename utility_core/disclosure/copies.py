"""How many of the original's people have a near copy in a table that cannot be paired with it.

A person is hit if a row is far nearer to them than any other person is. People with close look-alikes are
hit by chance too often to tell, so the share is estimated among the others. The chance of a hit is the
higher of two: that of a fresh sample, for which each person's nearest neighbour stands in, and that of the
table with each column shuffled, as invented rows also fill gaps that real people leave.
"""

from dataclasses import dataclass

import numpy as np

from utility_core.disclosure.nearest import Neighbours, Points, nearest
from utility_core.measures.measure import Interval
from utility_core.progress import Progress, part, silent

MOST_PEOPLE = 5000
Z = 1.96
_RATIOS = (0.02, 0.15, 0.25, 0.5)
"""How much nearer a row must be: a tight test is surer of exact copies, and a loose one sees noised ones."""
_LEFT_OUT = (0, 0.2, 0.4, 0.6)
"""The shares of people, those with the closest look-alikes, that are tried for leaving out."""
_LOW_CHANCE, _MOST_CHANCE = 0.02, 0.3
_CHANCE_DOUBT = 0.5
"""A table need be like neither model, so the chance may be this much higher again."""
_FEWEST = 20
_WIDEST = 0.2


@dataclass(frozen=True, eq=False)
class Copies:
    share: Interval
    telling: bool
    """False if copies cannot be told from chance. The interval is then all that is possible."""
    people_tried: int
    rows: np.ndarray
    """The sampled rows of the original that seem to have a copy."""
    partners: np.ndarray
    """The copy of each."""


@dataclass(frozen=True)
class _Test:
    share: Interval
    reach: float
    """How far the copies that it found are from their people."""


def sample_people(people: np.ndarray, most: int = MOST_PEOPLE) -> np.ndarray:
    """One row each of at most `most` people, the same every time."""
    order = np.random.default_rng(0).permutation(len(people))
    return order[np.sort(np.unique(people[order], return_index=True)[1])[:most]]


def find_copies(
    original: Points, table: Points, people: np.ndarray, progress: Progress = silent, unmerged: int = 0
) -> Copies:
    """`people` numbers the person of each original row. `table` had `unmerged` rows, with its repeats."""
    rows = sample_people(people)
    queries = original.take(rows)
    others = nearest(queries, original, (people[rows], people), part(progress, 0, 3))
    found = nearest(queries, table, None, part(progress, 1, 3), np.maximum(others.distance, _RATIOS[-1]))
    shuffled = nearest(queries, table.shuffled(), None, part(progress, 2, 3), _RATIOS[-1] * others.distance)
    sizes = len(table) / len(original), max(unmerged, len(table)) / len(original)
    exact, near, noised, loose = (
        _test(r, others, found.distance, shuffled.distance, *sizes) for r in _RATIOS
    )
    # Among look-alikes only `near` stands out from chance, but elsewhere it misses some noised copies.
    best = None
    for test in filter(None, (exact, max(noised, near, key=_beyond_chance), loose)):
        if best is None or test.share.low > _beyond_chance(best):
            best = test
    # That no copy is exact is no reassurance.
    if best is None or not (best.share.low or noised):
        return Copies(Interval(0.0, 0.0, 1.0), False, len(rows), rows[:0], rows[:0])
    high = max(test.share.high for test in (exact, near, noised, loose) if test)
    share = Interval(best.share.estimate, best.share.low, high)
    copied = found.distance <= best.reach
    return Copies(share, True, len(rows), rows[copied], found.row[copied])


def _beyond_chance(test: _Test | None) -> float:
    return test.share.estimate if test and test.share.low else 0.0


def _test(
    ratio: float, others: Neighbours, found: np.ndarray, shuffled: np.ndarray, size: float, unmerged: float
) -> _Test | None:
    """None if it cannot tell. The sizes are the table's rows for each row of the original."""
    hit, shuffled_hit = found < ratio * others.distance, shuffled < ratio * others.distance
    fresh_hit = others.distance < ratio * others.second
    for cut in np.where(_LEFT_OUT, np.quantile(others.distance, _LEFT_OUT, method="lower"), 0):
        apart = others.distance > cut
        count, hits = int(apart.sum()), int(hit[apart].sum())
        fresh_hits, shuffled_hits = int(fresh_hit[others.second > cut].sum()), int(shuffled_hit[apart].sum())
        if max(fresh_hits, shuffled_hits) <= _LOW_CHANCE * count:
            break
    if count < max(_FEWEST, 0.05 * len(hit)):
        return None

    # Junk rows are far from everyone and hit nobody, so the rows that are like fresh ones are counted by
    # how often one is nearer than the nearest other person.
    gaps = (others.distance - found)[~hit & (others.distance > 0)]
    nearer = (np.sign(gaps).sum() + len(gaps) + 1) / (2 * len(gaps) + 2)
    share = 0.0
    for _ in range(3):
        as_fresh = min(nearer / (1 - nearer), max(0.0, unmerged - share))
        as_shuffled = max(0.0, 1 - share / size)
        # Each model's chance of a hit, and the variance of its rate. Neighbours come in pairs.
        (least, _), (chance, variance) = sorted(
            [
                (1 - np.exp(-as_fresh * fresh_hits / count), 2 * fresh_hits * (as_fresh / count) ** 2),
                (as_shuffled * shuffled_hits / count, shuffled_hits * (as_shuffled / count) ** 2),
            ]
        )
        if chance > _MOST_CHANCE:
            return None
        share = max(0.0, excess := (hits / count - chance) / (1 - chance))
    rate = (hits + 2) / (count + 4)
    margin = Z * np.sqrt(rate * (1 - rate) / count / (1 - chance) ** 2 + (1 - share) ** 2 * variance)
    low = excess - margin - _CHANCE_DOUBT * chance / (1 - chance) * (1 - share)
    if margin > _WIDEST and low <= 0.5:
        return None
    high = max(0.0, (hits / count - least) / (1 - least)) + margin
    reach = float(np.quantile(found[hit & apart], 0.95)) if hits else -1.0
    return _Test(Interval(*np.clip([share, low, high], 0, min(1.0, size)).tolist()), reach)
