"""Missing codes in the methods that give all rows of a group the same cells."""

from collections.abc import Collection, Sequence

import numpy as np

from utility_core.tables.columns.column import Column
from utility_core.tables.columns.labels import SUPPRESSED


def hiding_sign(column: Column) -> str:
    """Among ratings in stars, a star would read as one."""
    return "" if column.star_values else SUPPRESSED


def with_states(
    columns: Sequence[Column],
    ranks: Sequence[np.ndarray],
    group: np.ndarray,
    texts: Sequence[np.ndarray],
    kept: Collection[str] = (),
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each column's cell for each group, and for each row the number of its missing codes that are hidden.

    `ranks` are the rows' `ranked_cells`, and `texts` what each group's values give ("" if it has none). A
    group shows a code that all its rows have. If only some have it, neither the code nor a value is true of
    all, so the cell is suppressed, unless the column is `kept` or the group would then show nothing.
    """
    groups = len(texts[0])
    cells, mixed, hidden = [], [], np.zeros(len(group), np.int64)
    for column, rank, text in zip(columns, ranks, texts, strict=True):
        state = np.maximum(rank - len(column.distinct), 0)  # from 1, with 0 for none
        least, most = np.full(groups, column.state_ranks), np.zeros(groups, np.int64)
        np.minimum.at(least, group, state)
        np.maximum.at(most, group, state)
        cells.append(np.where(text == "", np.array(["", *column.state_labels()], object)[most], text))
        mixed.append((least < most) & (column.name not in kept))
        hidden += (state > 0) & (least < most)[group]
    shows = np.logical_or.reduce([(shown != "") & ~mix for shown, mix in zip(cells, mixed, strict=True)])
    each = zip(columns, cells, mixed, strict=True)
    return [np.where(mix & shows, hiding_sign(column), shown) for column, shown, mix in each], hidden


def hidden_states_notes(count: int) -> list[str]:
    note = f"{count:,} missing code(s) are hidden, as too few rows share them to form groups of their own."
    return [note] if count else []
