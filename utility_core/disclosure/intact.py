"""The columns that a copy left as they were. They show it up where the others hide it from the search."""

import numpy as np

from utility_core.disclosure.nearest import Points
from utility_core.tables.table import group_rows

_FEWEST_COLUMNS = 3
_LEAST_GAIN = 0.1
"""The share of people that leaving columns out must add. It is high, as many sets of columns are tried."""
_STILL_MATCHED = 0.9
_FEWEST_BY_CHANCE = 15


def intact_columns(original: Points, table: Points, rows: np.ndarray) -> list[str] | None:
    """Most columns, if many more of the original's `rows` have an exact copy in them than in all columns."""
    names = list(dict.fromkeys(original.names.tolist()))
    if len(names) <= _FEWEST_COLUMNS:
        return None
    true, shown = _hashes(original, names), _hashes(table, names)

    def matched(own: np.ndarray, among: np.ndarray, times: int = 1) -> float:
        among = np.sort(among)
        return float(np.mean(among.searchsorted(own[rows], "right") - among.searchsorted(own[rows]) >= times))

    def beyond_chance(columns: list[int]) -> float:
        own = true[columns].sum(axis=0)
        return matched(own, shown[columns].sum(axis=0)) - matched(own, own, 2)

    def grown(order: list[int]) -> list[int]:
        columns, own, other = order[:1], true[order[0]], shown[order[0]]
        share = matched(own, other)
        for column in order[1:]:
            if (still := matched(own + true[column], other + shown[column])) > _STILL_MATCHED * share:
                columns, share = [*columns, column], still
                own, other = own + true[column], other + shown[column]
        return columns

    # A changed column stands out once the columns before it tell people apart, so the finest go first.
    finest = sorted(range(len(names)), key=lambda column: -len(np.unique(true[column, rows])))
    kept = [column for column in finest if matched(true[column], shown[column]) > _LEAST_GAIN]
    sets = [grown(kept[start:] + kept[:start]) for start in range(min(3, len(kept)))]
    all_true, all_shown = true.sum(axis=0), shown.sum(axis=0)
    odd = max(finest, key=lambda column: matched(all_true - true[column], all_shown - shown[column]))
    sets.append([column for column in finest if column != odd])
    # Synthesis may hand on the real values of a column or two, without the rest of the row.
    sets = [columns for columns in sets if len(columns) >= max(_FEWEST_COLUMNS, len(names) / 2)]
    best = max(sets, key=beyond_chance)
    if beyond_chance(best) < max(0, beyond_chance(finest)) + _LEAST_GAIN:
        return None
    return [names[column] for column in best]


def _hashes(points: Points, names: list[str]) -> np.ndarray:
    """Shape (n_names, n_rows). Rows that agree in some columns have the same sum over them."""
    hashes = np.zeros((len(names), len(points)), np.uint64)
    for place, (name, axis) in enumerate(zip(points.names, points.axes, strict=True)):
        bits = (axis + np.float32(0)).view(np.uint32).astype(np.uint64) + np.uint64(place << 32)
        for odd in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
            bits *= np.uint64(odd)
            bits ^= bits >> np.uint64(31)
        hashes[names.index(name)] += bits
    return hashes


def has_own_categories(original: Points, table: Points) -> bool:
    """Whether no combination of categories is commoner than in the original, as many would be by chance."""
    both = original.joined(table)
    if not both.categorical.any():
        return False
    cell = group_rows([axis.astype(np.int64) - int(axis.min()) for axis in both.axes[both.categorical]])[0]
    true, shown = (np.bincount(side, minlength=cell.max() + 1) for side in np.split(cell, [len(original)]))
    drawn = np.random.default_rng(0).multinomial(len(table), true / true.sum())
    return bool((shown <= true).all() and (drawn > true).sum() >= _FEWEST_BY_CHANCE)


def is_wider(original: Points, table: Points) -> bool:
    """Whether at least half of the columns of numbers vary clearly more, as added noise leaves them."""
    true, shown = (np.square(side.axes[~side.categorical], dtype=float) for side in (original, table))
    error = true.std(axis=1) * np.sqrt(1 / len(original) + 1 / len(table))
    wider = shown.mean(axis=1) - true.mean(axis=1) > 3 * error
    return bool(wider.any() and wider.mean() >= 0.5)
