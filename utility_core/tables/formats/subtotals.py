"""The rows that a spreadsheet puts under each group, as `East Total` under the rows of `East`."""

import numpy as np

from utility_core.tables.columns.values import COMMA, POINT, matches, plain_numbers
from utility_core.tables.table import Table

_LABEL = r"(?i)(.{1,60} )?((sub-?)?totals?|sum|result):?|(sub-?)?totals?:? .{1,60}"
_ROUNDING = 1e-3


def subtotal_rows(table: Table, rows: np.ndarray) -> np.ndarray:
    """Those of `rows`. A label is no proof, as `Bilirubin Total` is a test: some column must add up too."""
    for name in table.columns:
        closing = matches(table.labels(name), _LABEL)[table.codes(name)[rows]]
        if 0 < 2 * closing.sum() < len(rows) - 1 and any(
            _adds_up(numbers[table.codes(other)[rows]], closing)
            for other in table.columns
            for numbers in (plain_numbers(table.labels(other), style) for style in (POINT, COMMA))
        ):
            return rows[closing]
    return rows[:0]


def _adds_up(numbers: np.ndarray, closing: np.ndarray) -> bool:
    """Whether each closing row has the sum of the rows since the last one, or of all those above it."""
    stated, running = numbers[closing], np.nancumsum(np.where(closing, 0, numbers))[closing]
    sums = np.array([np.diff(running, prepend=0), running])
    sizes = np.diff(np.flatnonzero(closing), prepend=-1) - 1
    right = np.isclose(sums, stated, rtol=_ROUNDING, atol=0).any(axis=0)
    return bool(right.all() and stated[sizes > 1].any())
