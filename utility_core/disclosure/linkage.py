"""An observer who knows a few rows of distorted numbers: how many others can be linked, or recovered."""

from collections.abc import Sequence

import numpy as np

from utility_core.disclosure.result import Linkage
from utility_core.tables.columns.cells import cell_codes
from utility_core.tables.release import Release
from utility_core.tables.table import group_rows

MOST_ROWS_TRIED = 10_000
_APART = 1e6


def undistorted(seen: np.ndarray, known: np.ndarray, true_known: np.ndarray) -> list[np.ndarray]:
    """The observer's guesses at the true numbers: as they stand, and by a least-squares map.

    `seen` has shape (n_rows, d). The map is fitted on the rows `known`, whose true numbers are `true_known`.
    """
    if not len(known):
        return [seen]
    design = np.column_stack([seen, np.ones(len(seen))])
    return [seen, design @ np.linalg.lstsq(design[known], true_known)[0]]


def recovered(true: np.ndarray, released: np.ndarray, known_rows: int, tolerance: float) -> float:
    """The share of the other rows' cells that someone who knows `known_rows` rows gets nearly right."""
    known, others = np.split(np.random.default_rng(0).permutation(len(true)), [known_rows])
    guesses = undistorted(released, known, true[known])
    return max(float((np.abs(guess - true)[others] <= tolerance).mean()) for guess in guesses)


def measure_linkage(
    release: Release, names: Sequence[str], beside: Sequence[str], most: int = MOST_ROWS_TRIED
) -> Linkage | None:
    """Link by distance in the standardised columns `names`, among rows equal in the untouched of `beside`.

    The observer knows 2(d + 1) rows. None if the true partners are unknown, or no other row is left to try.
    """
    original, rows = release.original, release.pairing.original_rows
    if rows is None or not release.pairing.exact:
        return None
    from scipy.spatial import KDTree

    true = np.column_stack([original.column(name).row_values() for name in names])
    seen = np.column_stack([release.column(name).row_values() for name in names])
    centre, scale = np.nanmean(true, axis=0), np.nanstd(true, axis=0)
    true, seen = ((values - centre) / np.where(scale > 0, scale, 1) for values in (true, seen))

    order = np.random.default_rng(0).permutation(np.flatnonzero(~release.blank))
    known = _known_rows(true[rows], order[~np.isnan(seen + true[rows]).any(axis=1)[order]])
    tried = order[~np.isin(order, known)][:most]
    if not len(tried):
        return None
    true, seen = np.nan_to_num(true), np.nan_to_num(seen)
    guesses = [guess[tried] for guess in undistorted(seen, known, true[rows[known]])]

    untouched = [
        cell_codes(original.column(name))
        for name in beside
        if name not in names and _is_untouched(release, name, rows, tried)
    ]
    block = group_rows([np.zeros(len(true), np.int8), *untouched])[0]
    pattern, example = group_rows([block, *(np.unique(v, return_inverse=True)[1] for v in true.T)])
    tree = KDTree(np.column_stack([true[example], block[example] * _APART]))
    true_pattern = pattern[rows[tried]]
    chance = 1 / np.bincount(pattern)[true_pattern]
    nearest = (tree.query(np.column_stack([guess, block[rows[tried]] * _APART]))[1] for guess in guesses)
    credit = max((chance * (found == true_pattern) for found in nearest), key=np.sum)
    return Linkage(
        share=float(credit.mean()),
        undistorted_share=float(chance.mean()),
        known_rows=len(known),
        rows_tried=len(tried),
        columns=tuple(names),
        alone_share=float(np.mean(credit == 1)),
    )


def _is_untouched(release: Release, name: str, rows: np.ndarray, tried: np.ndarray) -> bool:
    column, source = release.column(name), release.original.column(name)
    return np.array_equal(
        source.labels.get_indexer(column.labels)[column.codes[tried]], source.codes[rows[tried]]
    )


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
