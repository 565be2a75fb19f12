"""Rows that belong together, as one person's do. A key is text: `007` is not `7`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from utility_core.tables.columns.codes import is_among
from utility_core.tables.columns.values import MISSING, matches
from utility_core.tables.table import Table, group_rows

_NAMES = r"Na[nt]?|Null"


def unkeyed(labels: pd.Index, missing: tuple[str, ...] = ()) -> np.ndarray:
    """The labels that name nobody. Each is judged alone, as a guarantee may not rest on the other rows."""
    return (matches(labels, MISSING) & ~matches(labels, _NAMES)) | is_among(labels, missing)


def key_texts(labels: pd.Index) -> pd.Index:
    """Keys as another file would have them too: a data frame writes 170 as 170.0 if any key is missing."""
    return labels.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)


def key_codes(
    table: Table, names: Sequence[str], missing: Mapping[str, tuple[str, ...]] | None = None
) -> np.ndarray:
    """Each row's key in those columns together, numbered from 0. A row with none of it has its own number.

    A key that lacks only a part still joins rows: taking two people for one can only understate k.
    """
    parts, alone = [], np.ones(table.rows, bool)
    for name in names:
        codes, labels = table.codes(name), table.labels(name)
        absent = unkeyed(labels, (*table.variable(name).missing, *(missing or {}).get(name, ())))[codes]
        parts.append(np.where(absent, np.int64(len(labels)), codes))
        alone &= absent
    return group_rows([*parts, np.where(alone, 1 + np.arange(table.rows), 0)])[0]


def has_key(table: Table, names: Sequence[str]) -> np.ndarray:
    """The rows that have some part of the key."""
    return np.logical_or.reduce([~unkeyed(table.labels(name))[table.codes(name)] for name in names])


def rows_with_key(table: Table, other: Table, names: Sequence[str]) -> np.ndarray:
    """For each row of `table`, the first row of `other` with the same cells in those columns, or -1."""
    parts = []
    for name in names:
        translated = other.labels(name).get_indexer(table.labels(name))[table.codes(name)]
        parts.append(1 + np.concatenate([other.codes(name), translated]))
    group = group_rows(parts)[0]
    first = np.unique(group, return_index=True)[1][group[other.rows :]]
    return np.where(first < other.rows, first, -1)


def joined(household: np.ndarray, person: np.ndarray | None) -> np.ndarray:
    """Shape (n_rows,). Households numbered from 0, taking as one those between which a person moved."""
    household = pd.factorize(household)[0]
    if person is None:
        return household
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows = len(household)
    links = coo_array((np.ones(rows), (household, rows + pd.factorize(person)[0])), shape=(2 * rows,) * 2)
    return pd.factorize(connected_components(links, directed=False)[1][household])[0]
