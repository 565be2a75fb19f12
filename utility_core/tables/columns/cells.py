"""Which cells an observer can tell apart, and which columns were replaced rather than generalised."""

import numpy as np

from utility_core.tables.columns.codes import missing_tokens
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.values import matches
from utility_core.tables.release import Release


def hidden_labels(column: Column) -> np.ndarray:
    """The labels that say nothing. A missing code, or a cell that fits no form of number, says something."""
    hidden = column.blank | (matches(column.labels, r"\*+") & ~column.labels.isin(column.star_values))
    if column.ordered:
        hidden[column.unread] = False
    return hidden


def unrecorded_labels(column: Column) -> np.ndarray:
    """`hidden_labels`, and the words that stand for no value among categories, such as R's `NA`."""
    return hidden_labels(column) | (missing_tokens(column.labels) & ~column.coded)


def label_codes(column: Column, *, tokens: bool = False) -> np.ndarray:
    """A code for each label: 0 for all that are hidden, and one for every spelling of one set.

    Numbers and ranges go by their text, since `[20, 30]` and `[24, 26]` differ but for their midpoints.
    With `tokens`, all `unrecorded_labels` are hidden.
    """
    codes = np.arange(1, len(column.labels) + 1, dtype=np.int32) if column.ordered else column.rank + 1
    codes[column.coded] = (len(column.labels) if column.ordered else len(column.distinct)) + np.arange(
        1, column.coded.sum() + 1
    )
    if column.ordered:
        sets: dict[tuple[float, ...], int] = {}
        for place, members in column.members.items():
            codes[place] = sets.setdefault(members, place + 1)
    return np.where((unrecorded_labels if tokens else hidden_labels)(column), 0, codes).astype(np.int32)


def cell_codes(column: Column, *, tokens: bool = False) -> np.ndarray:
    """`label_codes` for each row."""
    return label_codes(column, tokens=tokens)[column.codes]


def empty_labels(column: Column) -> np.ndarray:
    """The hidden labels that are no stars. An observer can tell the two apart."""
    return hidden_labels(column) & ~matches(column.labels, r"\*+")


def ranked_cells(column: Column) -> np.ndarray:
    """Each row's `state_rank`, with all hidden cells at the blanks' place."""
    return np.where(hidden_labels(column), len(column.distinct), column.state_rank)[column.codes]


def is_replaced(release: Release, name: str) -> bool:
    """Whether a column holds single values that are not the rows' own: means, modes, noise or band codes."""
    column, source = release.column(name), release.original.column(name)
    if source.ordered and not column.ordered:
        return False
    shown = ~column.missing[column.codes]
    value = column.single_values()[column.codes]
    single = ~np.isnan(value)
    if not single.any() or single.sum() < 0.99 * shown.sum():
        return False
    rows = release.pairing.original_rows
    if rows is None:
        return bool(np.isin(value[single], source.distinct).mean() < 0.5)
    return bool((value != source.row_values()[rows])[single].any())
