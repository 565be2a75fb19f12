"""The categories and bounds that a user declares public, beside a codebook's."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from utility_core.anonymization.methods.dp import Declared
from utility_core.anonymization.synthesis.cells import Cells
from utility_core.errors import InputError, quoted
from utility_core.tables.columns.date_style import declared_date_style
from utility_core.tables.columns.dates import plain_dates
from utility_core.tables.columns.values import POINT, plain_numbers
from utility_core.tables.reading import Kind
from utility_core.tables.table import Table, clean


def with_declared(
    table: Table, columns: Mapping[str, Cells], categories: Declared, bounds: Declared
) -> dict[str, Cells]:
    """What is given here replaces what the codebook says."""
    columns = dict(columns)
    for name, texts in (categories or {}).items():
        cells = _declared_column(table, name, columns, "public_categories")
        if not (labels := sorted(set(map(clean, texts)) - {"", *cells.declared.missing})):
            raise InputError(f"'{cells.name}' has no public categories. List them.", "public_categories")
        if cells.declared.kind in ("numeric", "date"):
            _values(table, cells, cells.declared.kind, labels, "public_categories")
        columns[cells.name] = cells.declaring(replace(cells.declared, categories=tuple(labels)))
    for name, texts in (bounds or {}).items():
        cells = _declared_column(table, name, columns, "public_bounds")
        if cells.declared.kind == "categorical":
            raise no_bounds(cells.name)
        kind = cells.declared.kind or ("numeric" if np.isfinite(_numbers(list(texts))).any() else "date")
        ends = _values(table, cells, kind, list(texts), "public_bounds").tolist()
        if len(ends) != 2 or ends[0] >= ends[1]:
            raise InputError(
                f"The bounds of '{cells.name}' cannot be {quoted(texts)}. Give the lowest value, then "
                "the highest.",
                "public_bounds",
            )
        declared = replace(cells.declared, kind=kind, minimum=ends[0], maximum=ends[1])
        columns[cells.name] = replace(cells, declared=declared)
    return columns


def no_bounds(name: str) -> InputError:
    return InputError(f"'{name}' holds categories, so it has no bounds.", "public_bounds")


def _declared_column(table: Table, name: str, columns: Mapping[str, Cells], parameter: str) -> Cells:
    try:
        name = table.resolve(name)
    except InputError as error:
        raise InputError(str(error.message), parameter) from None
    if name not in columns:
        raise InputError(
            f"'{name}' is an identifier or key, and is left out. Declare nothing of it.", parameter
        )
    return columns[name]


def _numbers(texts: list[str]) -> np.ndarray:
    return plain_numbers(pd.Index(texts, dtype="str"), POINT)


def _values(table: Table, cells: Cells, kind: Kind, texts: list[str], parameter: str) -> np.ndarray:
    labels, dated = pd.Index(texts, dtype="str"), kind == "date"
    style = declared_date_style(cells.name, cells.declared.date_format, table.options.date_order)
    values = plain_dates(labels, style) if dated else _numbers(texts)
    if (unread := np.isnan(values)).any():
        form = "dates, such as 2024-12-31" if dated else "numbers, such as 17.5"
        raise InputError(f"'{cells.name}' cannot hold {quoted(labels[unread])}. Give {form}.", parameter)
    return values
