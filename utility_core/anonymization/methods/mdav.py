"""MDAV microaggregation: groups of k to 2k - 1 near rows, each published as its centre."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from utility_core.anonymization.method import KAnonymous
from utility_core.anonymization.problem import MethodOutput, Problem
from utility_core.tables.cells import sensitive_codes
from utility_core.tables.columns import Column
from utility_core.tables.labels import SUPPRESSED, cells, rounded, value_text

BLOCK_ROWS = 4000
"""MDAV is quadratic, so a larger table is first cut into blocks of at most this many near rows (or 8k)."""


@dataclass(frozen=True, kw_only=True)
class Mdav(KAnonymous):
    key = "mdav"
    title = "MDAV microaggregation"
    about = "Groups similar rows, and gives each group its mean (for categories, its commonest value)."
    compared = False

    def run(self, problem: Problem) -> MethodOutput:
        return _mdav(problem)


def _mdav(problem: Problem) -> MethodOutput:
    # Here, so that the other methods do not wait for numba's import.
    from utility_core.anonymization.mdav_kernel import mdav_groups

    k, shown = problem.guarantee.k, problem.shown
    rows = int(shown.sum())
    numbers, categories = [], []
    for column in problem.columns:
        if not column.ordered:
            categories.append(sensitive_codes(column)[shown])
            continue
        values = column.row_values()[shown]
        numbers.append(np.nan_to_num((values - np.nanmean(values)) / (np.nanstd(values) or 1)))
        if np.isnan(values).any():
            categories.append(np.isnan(values))
    points, codes = np.array(numbers).reshape(-1, rows), np.array(categories, np.int32).reshape(-1, rows)
    if problem.people is not None:
        # People are grouped, each at the mean of their rows and with their first row's categories.
        _, first, person = np.unique(problem.people[shown], return_index=True, return_inverse=True)
        points = np.array([np.bincount(person, line) for line in points]).reshape(-1, len(first))
        points, codes, rows = points / np.bincount(person), codes[:, first], len(first)

    group, groups, done, blocks = np.empty(rows, np.int64), 0, 0, 0
    for block in _blocks(points, codes, np.arange(rows), max(BLOCK_ROWS, 8 * k)):
        problem.progress(done / rows, "Grouping near rows")
        found = mdav_groups(np.ascontiguousarray(points[:, block]), np.ascontiguousarray(codes[:, block]), k)
        group[block] = found + groups
        groups, done, blocks = groups + int(found.max()) + 1, done + len(block), blocks + 1

    if problem.people is not None:
        group = group[person]
    columns, everyone = {}, np.full(len(shown), groups)
    everyone[shown] = group
    for column in problem.columns:
        centres = (_means if column.ordered else _modes)(column, shown, group)
        columns[column.name] = cells(everyone, [*centres, SUPPRESSED])
    notes = []
    if blocks > 1:
        notes.append(f"The rows were first cut into {blocks:,} blocks of near rows, and grouped within each.")
    if not all(column.ordered for column in problem.columns):
        notes.append(
            "A category is replaced by the commonest in its group, so a few rows show one not their own."
        )
    return MethodOutput(columns, {"blocks": blocks}, notes=tuple(notes))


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
