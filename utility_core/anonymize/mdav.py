"""MDAV microaggregation: groups of k to 2k - 1 near rows, each published as its centre."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numba import njit

from utility_core.anonymize.job import Job, Outcome
from utility_core.anonymize.labels import SUPPRESSED, cells, rounded, value_text
from utility_core.measures.cells import sensitive_codes
from utility_core.tables.columns import Column

BLOCK_ROWS = 4000
"""MDAV is quadratic, so a larger table is first cut into blocks of at most this many near rows (or 8k)."""
_MISMATCH = 2.0
"""The squared distance between two categories: the mean one between two values of a standardised number."""


def mdav(job: Job) -> Outcome:
    k, shown = job.settings.k, job.shown
    rows = int(shown.sum())
    numbers, categories = [], []
    for column in job.columns:
        if not column.ordered:
            categories.append(sensitive_codes(column)[shown])
            continue
        values = column.row_values()[shown]
        numbers.append(np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1)))
        if np.isnan(values).any():
            categories.append(np.isnan(values))
    points, codes = np.array(numbers).reshape(-1, rows), np.array(categories, np.int32).reshape(-1, rows)

    group, groups, done, blocks = np.empty(rows, np.int64), 0, 0, 0
    for block in _blocks(points, codes, np.arange(rows), max(BLOCK_ROWS, 8 * k)):
        job.progress(done / rows, "Grouping near rows")
        found = _groups(np.ascontiguousarray(points[:, block]), np.ascontiguousarray(codes[:, block]), k)
        group[block] = found + groups
        groups, done, blocks = groups + int(found.max()) + 1, done + len(block), blocks + 1

    columns, everyone = {}, np.full(len(shown), groups)
    everyone[shown] = group
    for column in job.columns:
        centres = (_means if column.ordered else _modes)(column, shown, group)
        columns[column.name] = cells(everyone, [*centres, SUPPRESSED])
    notes = []
    if blocks > 1:
        notes.append(f"The rows were first cut into {blocks:,} blocks of near rows, and grouped within each.")
    if not all(column.ordered for column in job.columns):
        notes.append(
            "A category is replaced by the commonest in its group, so a few rows show one not their own."
        )
    return Outcome(columns, {"blocks": blocks}, notes=tuple(notes))


def _means(column: Column, shown: np.ndarray, group: np.ndarray) -> list[str]:
    values = column.row_values()[shown]
    means = pd.Series(values).groupby(group).mean().to_numpy()
    means = np.round(means) if column.kind == "date" else rounded(means, float(np.nanstd(values)))
    return ["" if mean != mean else value_text(column, mean) for mean in means.tolist()]


def _modes(column: Column, shown: np.ndarray, group: np.ndarray) -> list[str]:
    missing = len(column.distinct)
    pairs, counts = np.unique(group * (missing + 1) + sensitive_codes(column)[shown], return_counts=True)
    owner, member = np.divmod(pairs, missing + 1)
    # Missing wins only alone: a group that was missing everywhere would read as suppressed.
    order = np.lexsort((np.where(member == missing, 0, -counts), owner))
    commonest = member[order][np.searchsorted(owner, np.arange(group.max() + 1))]
    return np.array([*column.categories, ""], object)[commonest].tolist()


def _blocks(points: np.ndarray, codes: np.ndarray, rows: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Halve the rows along the column that varies most, between two of its values where that can be."""
    if len(rows) <= most:
        yield rows
        return
    lines = [*points[:, rows], *codes[:, rows]]
    spreads = [line.var() for line in lines[: len(points)]]
    spreads += [1 - ((np.bincount(line) / len(rows)) ** 2).sum() for line in lines[len(points) :]]
    line = lines[int(np.argmax(spreads))]
    order = np.argsort(line, kind="stable")
    edges = np.flatnonzero(np.diff(line[order])) + 1
    edges = edges[(edges >= most // 8) & (edges <= len(rows) - most // 8)]
    cut = edges[np.argmin(np.abs(edges - len(rows) / 2))] if len(edges) else len(rows) // 2
    for half in (order[:cut], order[cut:]):
        yield from _blocks(points, codes, rows[np.sort(half)], most)


@njit(cache=True, nogil=True)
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


@njit(cache=True, nogil=True)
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


@njit(cache=True, nogil=True)
def _remove(line: np.ndarray, places: np.ndarray, left: int) -> None:
    """Close the gaps at `places` among the first `left` entries, keeping their order."""
    for gone in range(len(places)):
        stop = places[gone + 1] if gone + 1 < len(places) else left
        for place in range(places[gone] + 1, stop):
            line[place - gone - 1] = line[place]


@njit(cache=True, nogil=True)
def _groups(points: np.ndarray, codes: np.ndarray, k: int) -> np.ndarray:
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
