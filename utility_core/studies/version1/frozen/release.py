"""The original under its roles, and a release read in its light."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from utility_core.studies.version1.frozen.columns import Column, original_column
from utility_core.studies.version1.frozen.released import released_column
from utility_core.studies.version1.frozen.reshape import reshape
from utility_core.studies.version1.frozen.table import Table

_MOST_NUMERIC_CLASSES = 30


class Original:
    def __init__(self, table: Table, roles: Mapping[str, Any]) -> None:
        """`roles` are as format 1 stored them."""
        self.table = table
        self.quasi_identifiers = tuple(dict.fromkeys(map(table.resolve, roles["quasi_identifiers"])))
        self.target = roles["target"] and table.resolve(roles["target"])
        self.id_column = roles["id_column"]
        self._kinds = {table.resolve(name): kind for name, kind in roles["kinds"].items()}
        self.column = cache(self._column)

    def _column(self, name: str) -> Column:
        column = original_column(self.table, name, self._kinds.get(name))
        if name == self.target and column.ordered and len(column.distinct) <= _MOST_NUMERIC_CLASSES:
            merged = len(column.distinct) < (~column.missing).sum()
            if merged or len(column.unread) or (column.low < column.high).any():
                return original_column(self.table, name, "categorical")
        return column

    @cached_property
    def blank(self) -> np.ndarray:
        return _all_missing(map(self.column, self.quasi_identifiers))


class Release:
    def __init__(self, table: Table, original: Original) -> None:
        self.table, self.original = reshape(table, original.table), original
        self.column = cache(self._column)

    def _column(self, name: str) -> Column:
        if name in self.table.cells:
            return released_column(self.table, name, self.original.column(name))
        nothing, codes = np.full(1, np.nan), np.zeros(self.table.rows, np.int8)
        kind = self.original.column(name).kind
        return Column(name, kind, codes, pd.Index(["*"], dtype="str"), nothing, nothing, nothing)

    @cached_property
    def blank(self) -> np.ndarray:
        return _all_missing(map(self.column, self.original.quasi_identifiers))


def _all_missing(columns: Iterable[Column]) -> np.ndarray:
    return np.logical_and.reduce([column.missing[column.codes] for column in columns])
