"""New numbers or dates in place of a column's own, written as the column writes them."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from utility_core.errors import InputError
from utility_core.recipes.step import Change
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.labels import SUPPRESSED, cells, value_text

Recode = Callable[[np.ndarray], np.ndarray]
"""From values to new ones, with NaN for those that stay as they are written."""


def recoded(column: Column, recode: Recode, sentence: str, *, in_points: bool = False) -> Change:
    """Each distinct value is recoded once, and so are the bounds that a codebook declares.

    `in_points` is for numbers that only a method will read, and writes them with points as methods do.
    """
    values = np.full(len(column.labels), np.nan)
    try:
        with np.errstate(over="raise"):
            values[~column.missing] = recode(column.value[~column.missing])
    except FloatingPointError:
        raise InputError(
            f"Its numbers are out of all scale with those of '{column.name}'. Check them."
        ) from None

    def bound(value: float | None) -> float | None:
        return value if value is None or math.isnan(new := float(recode(np.array([value]))[0])) else new

    declared = column.declared
    variable = replace(declared, minimum=bound(declared.minimum), maximum=bound(declared.maximum))
    variable = replace(variable, decimal=".") if in_points else variable
    new, warnings = with_values(column, values, column.codes, in_points=in_points)
    return Change(column.name, new, sentence, variable, warnings=warnings)


def with_values(
    column: Column,
    values: np.ndarray,
    places: np.ndarray,
    hidden: np.ndarray | None = None,
    *,
    in_points: bool = False,
) -> tuple[pd.Categorical, tuple[str, ...]]:
    """Row i gets `values[places[i]]`, or keeps its cell if that is NaN; and a warning of suppressed cells.

    The `hidden` labels are suppressed, as are those that could not be read: `25O000` would pass untreated.
    """
    hidden = np.zeros(len(column.labels), bool) if hidden is None else hidden.copy()
    hidden[column.unread] = True
    place, distinct = pd.factorize(values)
    texts = [value_text(column, value) for value in distinct.tolist()]
    if column.kind == "numeric" and column.style.decimal == "," and not in_points:
        texts = [text.replace(".", ",") for text in texts]
    kept = len(texts) + np.where(hidden, len(column.labels), np.arange(len(column.labels)))
    new = place[places]
    codes = np.where((new < 0) | hidden[column.codes], kept[column.codes], new)
    count = int(column.counts[hidden].sum())
    warning = f"{count:,} cell(s) of '{column.name}' are no single {column.kind} value, and were suppressed."
    return cells(codes, [*texts, *column.labels.tolist(), SUPPRESSED]), (warning,) * bool(count)


def round_number(size: float) -> float:
    """The least of 1, 2, 5, 10, 20... (and their tenths) that is at least `size`; 1 if that is 0."""
    if not size > 0:
        return 1.0
    power = 10.0 ** math.floor(math.log10(size))
    return next(float(f"{step * power:.1g}") for step in (1, 2, 5, 10) if step * power >= size)


def quantile(column: Column, share: float) -> float:
    """A value of the column; 0 if it has none."""
    values = column.row_values()[~column.missing[column.codes]]
    return float(np.quantile(values, share, method="lower")) if len(values) else 0.0


def number_text(number: float) -> str:
    """For a sentence."""
    return f"{number:,.15g}"
