"""How many of the original's people have a near copy in a table that cannot be paired with it.

A person is hit if a row is under half as far from them as the nearest other person. People with close
look-alikes are hit by chance too often to tell, so the share is estimated among the others. The chance of
a hit comes from the original alone, by taking each person's nearest neighbour for a fresh row.
"""

from dataclasses import dataclass

import numpy as np

from utility_core.disclosure.nearest import Points, nearest
from utility_core.measures.measure import Interval
from utility_core.progress import Progress, part, silent

MOST_PEOPLE = 3000
Z = 1.96
_RATIO = 0.5
_LOW_CHANCE = 0.03
_LEFT_OUT = (0, 0.2, 0.4, 0.6)
"""The shares of people, those with the closest look-alikes, that are tried for leaving out."""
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


def sample_people(people: np.ndarray, most: int = MOST_PEOPLE) -> np.ndarray:
    """One row each of at most `most` people, the same every time."""
    order = np.random.default_rng(0).permutation(len(people))
    return order[np.sort(np.unique(people[order], return_index=True)[1])[:most]]


def find_copies(original: Points, table: Points, people: np.ndarray, progress: Progress = silent) -> Copies:
    """`table` has its repeats merged, and `people` numbers the person of each of the original's rows."""
    rows = sample_people(people)
    queries = original.take(rows)
    others = nearest(queries, original, (people[rows], people), part(progress, 0, 2))
    found = nearest(queries, table, progress=part(progress, 1, 2))
    hit = found.distance < _RATIO * others.distance
    mock_hit = others.distance < _RATIO * others.second

    for cut in np.quantile(others.distance, _LEFT_OUT, method="lower") * np.sign(_LEFT_OUT):
        apart = others.distance > cut
        count, mock_hits = int(apart.sum()), int(mock_hit[others.second > cut].sum())
        if mock_hits <= _LOW_CHANCE * count:
            break
    most = min(1.0, len(table) / len(original))
    if count < _FEWEST:
        return Copies(Interval(0.0, 0.0, 1.0), False, len(rows), rows[:0], rows[:0])

    # Junk rows are far from everyone and hit nobody, so the rows that could hit by chance are counted by
    # how often one is nearer than the nearest other person.
    gaps = (others.distance - found.distance)[~hit & (others.distance > 0)]
    nearer = (np.sign(gaps).sum() + len(gaps) + 1) / (2 * len(gaps) + 2)
    hits = int(hit[apart].sum())
    share = 0.0
    for _ in range(3):
        fresh = min(nearer / (1 - nearer), max(0.0, len(table) / len(original) - share))
        missed = max(np.exp(-fresh * mock_hits / count), 1e-6)
        share = 1 - (1 - hits / count) / missed
    rate = (hits + 2) / (count + 4)
    # Neighbours come in pairs, which doubles the variance of their count.
    error = np.sqrt(
        rate * (1 - rate) / count / missed**2 + ((1 - share) * fresh / count) ** 2 * 2 * mock_hits
    )
    low, estimate, high = np.clip([share - Z * error, share, share + Z * error], 0, most).tolist()
    telling = bool(Z * error <= _WIDEST and missed > 0.5) or low > _WIDEST
    reach = np.quantile(found.distance[hit & apart], 0.95) if hits else -1
    copied = found.distance <= reach
    interval = Interval(estimate, low, high) if telling else Interval(estimate, 0.0, 1.0)
    return Copies(interval, telling, len(rows), rows[copied], found.row[copied])
