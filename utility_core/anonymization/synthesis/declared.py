"""The categories and bounds that a user declares public."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from utility_core.anonymization.synthesis.domains import Labels, Ranges
from utility_core.errors import InputError, quoted
from utility_core.tables.columns import Column
from utility_core.tables.dates import plain_dates
from utility_core.tables.original import Original
from utility_core.tables.table import clean
from utility_core.tables.values import POINT, plain_numbers

Declared = Mapping[str, tuple[str, ...]] | None


def read_declared(
    original: Original, names: list[str], categories: Declared, ranges: Declared
) -> tuple[dict[str, Labels | Ranges], dict[str, list[float]]]:
    """The domains that declared categories give, and the declared bounds, for the columns `names`."""
    domains: dict[str, Labels | Ranges] = {}
    bounds = {}
    for name, texts in (categories or {}).items():
        column = _declared_column(original, name, names, "public_categories")
        if not (labels := sorted(set(map(clean, texts)) - {""})):
            raise InputError(f"'{column.name}' has no public categories. List them.", "public_categories")
        domains[column.name] = (
            Ranges.of_values(np.unique(_values(column, labels, "public_categories")))
            if column.ordered
            else Labels(labels)
        )
    for name, texts in (ranges or {}).items():
        column = _declared_column(original, name, names, "public_bounds")
        if not column.ordered:
            raise InputError(f"'{column.name}' holds categories, so it has no bounds.", "public_bounds")
        ends = _values(column, list(texts), "public_bounds").tolist()
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise InputError(
                f"The bounds of '{column.name}' cannot be {quoted(texts)}. Give the lowest value, then "
                "the highest.",
                "public_bounds",
            )
        bounds[column.name] = ends
    return domains, bounds


def _declared_column(original: Original, name: str, names: list[str], parameter: str) -> Column:
    try:
        name = original.table.resolve(name)
    except InputError as error:
        raise InputError(str(error.message), parameter) from None
    if name not in names:
        raise InputError(
            f"'{name}' is an identifier or key, and is left out. Declare nothing of it.", parameter
        )
    return original.column(name)


def _values(column: Column, texts: list[str], parameter: str) -> np.ndarray:
    labels, dated = pd.Index(texts, dtype="str"), column.kind == "date"
    values = plain_dates(labels, column.days_first) if dated else plain_numbers(labels, POINT)
    if (unread := ~(np.abs(values) < 1e100)).any():
        form = "dates, such as 2024-12-31" if dated else "numbers, such as 17.5"
        raise InputError(f"'{column.name}' cannot hold {quoted(labels[unread])}. Give {form}.", parameter)
    return values
