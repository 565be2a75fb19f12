"""What the methods that invent rows share."""

import numpy as np
import pandas as pd

from utility_core.anonymization.problem import CannotMeet
from utility_core.errors import quoted
from utility_core.tables.columns.column import Column
from utility_core.tables.columns.labels import cells, value_text
from utility_core.tables.original import Original
from utility_core.tables.table import random_ranks

MOST_DECIMALS = 12
"""Only numbers so small that these would leave under six digits get more."""
_DECIMALS = np.r_[:MOST_DECIMALS, MOST_DECIMALS:103:6]
MOST_CODES = 30
"""Numbers that take no more values than this may be codes or classes, with nothing valid between them."""


def columns_to_invent(original: Original) -> tuple[list[Column], list[str]]:
    """Every column but the identifiers and keys, by the roles alone, and a note on the keys."""
    roles = original.roles
    named = (*roles.keys, roles.id_column and original.table.find(roles.id_column))
    keys = [name for name in original.table.columns if name in named and name not in roles.identifiers]
    names = [name for name in original.table.columns if name not in (*keys, *roles.identifiers)]
    if not names:
        raise CannotMeet("Every column is an identifier or a key. Leave at least one to synthesise.")
    note = f"{quoted(keys)} is left out: synthetic rows belong to no person or household."
    return [original.column(name) for name in names], [note] if keys else []


def rows_of_each(people: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """Up to `most` random rows of each person."""
    if np.bincount(people).max() <= most:
        return np.arange(len(people))
    return np.flatnonzero(random_ranks(people, random) < most)


def decimal_steps() -> np.ndarray:
    return 10.0**_DECIMALS


def scales(column: Column) -> np.ndarray:
    """The steps in which a column may be written, as steps to the unit: days or seconds, or decimals."""
    return np.array([1.0, 86_400.0]) if column.kind == "date" else decimal_steps()


def precision(steps: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each value, the place in `steps` of the coarsest that writes it."""
    found = np.full(len(values), len(steps) - 1)
    with np.errstate(over="ignore"):
        for place in reversed(range(len(steps) - 1)):
            counted = values * steps[place]
            enough = (place >= MOST_DECIMALS) & (np.abs(counted) >= 1e5)
            found[(np.round(counted) / steps[place] == values) | enough] = place
    return found


def value_cells(column: Column, values: np.ndarray) -> pd.Categorical:
    """Numbers or dates as text, with NaN as a blank."""
    codes, distinct = pd.factorize(values)
    return cells(codes, [*(value_text(column, value) for value in distinct.tolist()), ""])
