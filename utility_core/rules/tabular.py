"""Baskets kept as a table: transaction–item pairs, a 0/1 table, or categories."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from utility_core.errors import InputError, quoted
from utility_core.rules.baskets import ONE, UNKNOWN, ZERO, Baskets, read_token
from utility_core.rules.layout import FLAGS, ID_NAME, ITEM_NAME, YES
from utility_core.tables.table import Table

Converted = tuple[Baskets, list[str]]


def _pair_column(table: Table, given: str | None, named: list[str], place: int, flag: str) -> str:
    if given:
        return table.resolve(given)
    if len(named) == 1:
        return named[0]
    if len(table.columns) == 2:
        return table.columns[place]
    raise InputError(
        f"Which column of '{table.name}' holds the {('transactions', 'items')[place]}? "
        f"Choose it ({flag}) from {quoted(table.columns, 20)}."
    )


def from_pairs(table: Table, id_column: str | None, item_column: str | None) -> Converted:
    ids = _pair_column(table, id_column, list(filter(ID_NAME.fullmatch, table.columns)), 0, "--id")
    others = [name for name in table.columns if name != ids]
    named = others if len(others) == 1 else list(filter(ITEM_NAME.fullmatch, others))
    items = _pair_column(table, item_column, named, 1, "--item")
    if items == ids:
        raise InputError(f"'{ids}' cannot hold both the transactions and the items. Choose two columns.")
    if table.labels(ids)[0] == "":
        raise InputError(
            f"Row {np.argmin(table.codes(ids)) + 1:,} of '{table.name}' has no transaction in '{ids}'. "
            "Fill it in, or remove the row."
        )
    rows, distinct = pd.factorize(table.codes(ids))
    meanings = [read_token(label) for label in table.labels(items)]
    baskets = Baskets.from_cells(len(distinct), rows, table.codes(items), meanings)
    return baskets, [f"Transactions are in '{ids}' and items in '{items}'."]


def _item_columns(
    table: Table, id_column: str | None, chosen: Sequence[str], matrix: bool
) -> tuple[list[str], list[str]]:
    if chosen:
        return list(dict.fromkeys(map(table.resolve, chosen))), []
    first = table.columns[0]
    named = first == "column 1" or ID_NAME.fullmatch(first)
    flags = matrix and {label.casefold() for label in table.labels(first)} <= FLAGS
    if not id_column and len(table.labels(first)) == table.rows and (named or matrix) and not flags:
        id_column = first
    if not id_column:
        return table.columns, []
    left_out = table.resolve(id_column)
    return [name for name in table.columns if name != left_out], [f"'{left_out}' names the baskets."]


def _flag(table: Table, column: str, label: str) -> int:
    if label.casefold() not in FLAGS:
        row = np.argmax(table.codes(column) == table.labels(column).get_loc(label)) + 1
        raise InputError(
            f"Row {row:,} of '{table.name}' has '{label}' under '{column}', where a 0/1 table has 0, 1 or ?. "
            "Correct it, choose the columns (--columns), or choose the layout (--layout) table."
        )
    return UNKNOWN if label == "?" else ONE if label.casefold() in YES else ZERO


def from_columns(table: Table, id_column: str | None, chosen: Sequence[str], matrix: bool) -> Converted:
    """An item for each column of a 0/1 table, or for each `column=value` of any other."""
    columns, notes = _item_columns(table, id_column, chosen, matrix)
    rows, codes = [np.empty(0, np.intp)], [np.empty(0, np.int32)]
    meanings: list[tuple[str, int]] = []
    for column in columns:
        own = [
            (column, _flag(table, column, label))
            if matrix
            else (f"{column}={' '.join(label.split())}", ONE if label else ZERO)
            for label in table.labels(column)
        ]
        rows.append(np.flatnonzero(np.array([value for _, value in own])[table.codes(column)]))
        codes.append(table.codes(column)[rows[-1]].astype(np.int32) + len(meanings))
        meanings += own
    return Baskets.from_cells(table.rows, np.concatenate(rows), np.concatenate(codes), meanings), notes
