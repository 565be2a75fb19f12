"""Columns that are the same in all rows of a person or household.

While a key links those rows, a method must treat such cells alike, or one row gives the other away.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from utility_core.tables.columns.cells import cell_codes
from utility_core.tables.keys import joined
from utility_core.tables.original import Original
from utility_core.tables.table import group_rows

CONSTANT_SHARE = 0.9
"""Of the people or households with several rows. A few who moved do not stop a postcode from telling."""


@dataclass(frozen=True, eq=False)
class Constant:
    units: np.ndarray
    """Shape (n_rows,). Each row's person or household, numbered from 0."""
    columns: tuple[str, ...]


def constant_share(units: np.ndarray, cells: np.ndarray) -> float:
    """Of the units with several cells that are not 0, the share in which those agree. 0 if there is none."""
    units, cells = units[cells > 0], cells[cells > 0]
    several = np.bincount(units) > 1
    values = np.bincount(units[group_rows([units, cells])[1]], minlength=len(several))
    return float((values[several] == 1).mean()) if several.any() else 0.0


def constant_columns(original: Original, names: Sequence[str]) -> list[Constant]:
    """Those of `names` that are constant under a key that releases keep: a household's, then a person's."""
    roles, keys = original.roles, []
    staying = set(roles.keys) - set(roles.identifiers)
    if roles.household in staying:
        keys.append(joined(original.households, original.people if roles.person else None))
    if staying & set(roles.person):
        keys.append(original.people)
    found, left = [], list(names)
    for units in keys:
        shares = {name: constant_share(units, cell_codes(original.column(name))) for name in left}
        if columns := tuple(name for name in left if shares[name] >= CONSTANT_SHARE):
            found.append(Constant(units, columns))
            left = [name for name in left if name not in columns]
    return found


def tied_cells(original: Original, constants: Sequence[Constant]) -> dict[str, np.ndarray]:
    """For each constant column, each row's group: the rows of one unit that have the same value."""
    return {
        name: group_rows([constant.units, cell_codes(original.column(name))])[0]
        for constant in constants
        for name in constant.columns
    }


def in_any_row(group: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """The rows whose group has a marked row."""
    return (np.bincount(group, marked) > 0)[group]
