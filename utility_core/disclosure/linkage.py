"""The risk of distorted numbers, where k says nothing: how many rows can be linked to their own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from utility_core.tables.cells import cell_codes
from utility_core.tables.release import Release
from utility_core.tables.table import group_rows

MOST_ROWS_TRIED = 10_000
_APART = 1e6


@dataclass(frozen=True)
class Linkage:
    share: float
    """The expected share of rows whose nearest original row is their own; a tie is broken by lot."""
    undistorted_share: float
    """The same for the original itself. It is below 1 where rows are alike."""
    known_rows: int
    rows_tried: int
    columns: tuple[str, ...]


def measure_linkage(release: Release, names: Sequence[str]) -> Linkage | None:
    """Link by distance in the standardised columns `names`, among rows equal in the untouched ones.

    The observer takes the better of the numbers as they stand and a least-squares map fitted on 2(d + 1)
    known rows. None if the true partners are unknown, or if no other row is left to try.
    """
    from scipy.spatial import KDTree

    original, rows = release.original, release.pairing.original_rows
    if rows is None or not release.pairing.exact:
        return None
    true = np.column_stack([original.column(name).row_values() for name in names])
    seen = np.column_stack([release.column(name).row_values() for name in names])
    centre, scale = np.nanmean(true, axis=0), np.nanstd(true, axis=0)
    true, seen = ((values - centre) / np.where(scale > 0, scale, 1) for values in (true, seen))

    order = np.random.default_rng(0).permutation(np.flatnonzero(~release.blank))
    known = _known_rows(true[rows], order[~np.isnan(seen + true[rows]).any(axis=1)[order]])
    tried = order[~np.isin(order, known)][:MOST_ROWS_TRIED]
    if not len(tried):
        return None
    true, seen = np.nan_to_num(true), np.nan_to_num(seen)
    guesses = [seen[tried]]
    if len(known):
        design = np.column_stack([seen, np.ones(len(seen))])
        guesses.append(design[tried] @ np.linalg.lstsq(design[known], true[rows[known]], rcond=None)[0])

    untouched = [
        cell_codes(original.column(name))
        for name in original.quasi_identifiers
        if name not in names and _is_untouched(release, name, rows, tried)
    ]
    block = group_rows([np.zeros(len(true), np.int8), *untouched])[0]
    pattern, example = group_rows([block, *(np.unique(v, return_inverse=True)[1] for v in true.T)])
    tree = KDTree(np.column_stack([true[example], block[example] * _APART]))
    own = pattern[rows[tried]]
    chance = 1 / np.bincount(pattern)[own]
    nearest = (tree.query(np.column_stack([guess, block[rows[tried]] * _APART]))[1] for guess in guesses)
    share = max(float(np.mean(chance * (found == own))) for found in nearest)
    return Linkage(share, float(chance.mean()), len(known), len(tried), tuple(names))


def _is_untouched(release: Release, name: str, rows: np.ndarray, tried: np.ndarray) -> bool:
    column, own = release.column(name), release.original.column(name)
    return np.array_equal(own.labels.get_indexer(column.labels)[column.codes[tried]], own.codes[rows[tried]])


def _known_rows(true: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Half are chosen in general position: random rows of a column that is mostly 0 would reveal nothing."""
    from scipy.linalg import qr

    needed = true.shape[1] + 1
    if len(candidates) <= needed:
        return candidates[:0]
    pool = candidates[:MOST_ROWS_TRIED]
    pivots = qr(np.column_stack([true[pool], np.ones(len(pool))]).T, mode="r", pivoting=True)[1]
    spanning = pool[pivots[:needed]]
    others = pool[~np.isin(pool, spanning)]
    return np.concatenate([spanning, others[: min(needed, len(others) - 1)]])
