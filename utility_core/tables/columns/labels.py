"""Write numbers, dates, ranges and sets so that a release reads back as it was meant."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from utility_core.tables.columns.column import Column

SUPPRESSED = "*"


def value_text(column: Column, value: float) -> str:
    if column.kind == "date":
        return column.date_style.text(value)
    return f"{value + 0.0:.15g}"


def range_text(column: Column, low: float, high: float) -> str:
    """Both ends belong to the range."""
    if column.kind == "date":
        first, last = (column.date_style.text(end, century=True) for end in (low, high))
    else:
        first, last = value_text(column, low), value_text(column, high)
    return value_text(column, low) if first == last else f"[{first}, {last}]"


def set_text(members: Iterable[str]) -> str:
    members = sorted(members)
    return members[0] if len(members) == 1 else "{" + ", ".join(members) + "}"


def rounded(values: np.ndarray, deviation: float) -> np.ndarray:
    """Computed numbers, to a millionth of the column's deviation."""
    return np.round(values, max(0, 6 - math.floor(math.log10(deviation)))) if deviation > 0 else values


def cells(codes: np.ndarray, labels: Iterable[str]) -> pd.Categorical:
    """A column from each row's place in `labels`, which may repeat."""
    place, distinct = pd.factorize(pd.Index(list(labels), dtype="str"))
    return pd.Categorical.from_codes(place[codes], distinct)
