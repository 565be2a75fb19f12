"""The rows that a spreadsheet puts under each group, as `East Total` under the rows of `East`."""

import numpy as np

from utility_core.tables.columns.values import COMMA, POINT, also_in, matches, plain_numbers
from utility_core.tables.table import Table, count_distinct, group_rows

_TOTAL = r"(?i)(sub-?)?totals?:?( .{1,60})?|.{1,60} (sub-?)?total|grand \w+|gesamt\w*"
_ROUNDING = 1e-3


def subtotal_rows(table: Table, rows: np.ndarray) -> np.ndarray:
    """Those of `rows`. A label is no proof, as `Bilirubin Total` is a test: some column must add up too."""
    for name in table.columns:
        closing = _closing_labels(table, name)[table.codes(name)[rows]]
        if not 0 < 2 * closing.sum() < len(rows) - 1:
            continue
        grouped = _closes_groups(table.codes(name)[rows], closing)
        if (grouped or matches(table.labels(name), _TOTAL)[table.codes(name)[rows[closing]]].all()) and any(
            _adds_up(
                plain_numbers(table.labels(other), style)[table.codes(other)[rows]], closing, grouped=grouped
            )
            for other in table.columns
            for style in (POINT, COMMA)
        ):
            return rows[closing]
    return rows[:0]


def _closing_labels(table: Table, name: str) -> np.ndarray:
    """Those that speak of a total, or that stand once and add a word to another, in whatever language."""
    labels = table.labels(name)
    closing = matches(labels, _TOTAL)
    longer = np.flatnonzero(matches(labels, r".{1,60} [^\s\d]+"))
    if len(longer := longer[np.bincount(table.codes(name))[longer] == 1]):
        closing[longer] |= also_in(labels[longer].str.replace(r" \S+$", "", regex=True), labels)
    return closing


def _closes_groups(codes: np.ndarray, closing: np.ndarray) -> bool:
    """Whether the other rows come in several runs, each with its own label and a closing row below."""
    run, label = np.cumsum(closing)[~closing], codes[~closing]
    runs = count_distinct(run)
    return bool(closing[-1] and 1 < runs == count_distinct(label) == len(group_rows([run, label])[1]))


def _adds_up(numbers: np.ndarray, closing: np.ndarray, *, grouped: bool) -> bool:
    """Whether each closing row has the sum of the rows since the last one, or of all those above it.

    Any row has the mean of a constant column, so a mean or a count will do only where the rows are `grouped`.
    """
    stated, counted = numbers[closing], ~closing & ~np.isnan(numbers)
    running = np.cumsum([np.where(counted, numbers, 0), counted], axis=1)[:, closing]
    sums, counts = np.stack([np.diff(running, prepend=0), running], axis=1)
    figures = (sums, sums / np.maximum(counts, 1), counts) if grouped else (sums,)
    right = any(np.isclose(figure, stated, rtol=_ROUNDING, atol=0).any(axis=0).all() for figure in figures)
    return bool(right and stated[counts[0] > 1].any())
