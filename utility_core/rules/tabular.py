"""Baskets kept as a table: transaction–item pairs, a 0/1 table, or categories."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from utility_core.errors import InputError, Message, quoted
from utility_core.rules.baskets import ONE, UNKNOWN, ZERO, Baskets, read_token
from utility_core.rules.layout import FLAGS, ID_NAME, ITEM_CODE, ITEM_NAME, SALE_NAME, YES, names_items
from utility_core.tables.columns.values import MISSING, matches
from utility_core.tables.table import Table, group_rows

Converted = tuple[Baskets, list[str]]

_QUANTITY = re.compile(r"(?i)quantity|qty\.?|units")


def _sale_columns(table: Table) -> list[str]:
    """Those that may name a transaction. An invoice comes before the customer who paid it."""
    named = list(filter(ID_NAME.fullmatch, table.columns))
    repeating = [name for name in named if len(table.labels(name)) < table.rows] or named
    return list(filter(SALE_NAME.fullmatch, repeating)) or repeating


def _goods_columns(table: Table, others: list[str]) -> list[str]:
    """Those that may name an item. Beside a code, its title is taken if the two tell the same items apart."""
    named = others if len(others) == 1 else list(filter(names_items, others))
    codes = list(filter(ITEM_CODE.fullmatch, named))
    if len(named) < 2 or len(codes) != 1:
        return list(filter(ITEM_NAME.fullmatch, named)) or named
    count = len(table.labels(codes[0]))
    for name in named:
        pairs = len(group_rows([table.codes(name), table.codes(codes[0])])[1])
        if name != codes[0] and pairs == count == len(table.labels(name)) and table.labels(name)[0]:
            return [name]
    return codes


def holds_pairs(table: Table) -> bool:
    """Whether the header and the whole of the table show that a transaction has several rows."""
    repeats = any(len(table.labels(name)) < table.rows for name in _sale_columns(table))
    return repeats and any(map(names_items, table.columns))


def pairs_doubts(table: Table, id_column: str | None) -> list[str]:
    """For a table that is read a basket a row: the sign that its rows may be the lines of invoices."""
    first = table.codes(table.columns[0])
    runs = 1 + int(np.count_nonzero(np.diff(first)))
    in_runs = max(10, table.rows / 30) < runs == len(table.labels(table.columns[0]))
    suspects = [table.resolve(id_column)] if id_column else _sale_columns(table) + table.columns[:in_runs]
    for name in suspects:
        if len(table.labels(name)) < table.rows:
            doubt = (
                f"Each row of '{table.name}' was read as a basket, though values of '{name}' repeat. If that "
                "column names the transactions, choose it and the column of items."
            )
            return [Message(doubt, "id_column", "item_column")]
    return []


def matrix_doubts(table: Table) -> list[str]:
    """For a table that is read as categories: the sign that it is a 0/1 table with another column or two."""
    flags = [name for name in table.columns if set(table.labels(name)) == {"0", "1"}]
    if len(flags) < max(2, 0.6 * len(table.columns)):
        return []
    doubt = (
        f"Most columns of '{table.name}' hold only 0 and 1, and gave items such as '{flags[0]}=0'. If 0 "
        "means absent, choose the layout matrix and those columns."
    )
    return [Message(doubt, "layout", "columns")]


def sale_doubts(table: Table, ids: str) -> list[str]:
    """For pairs: rows that may be no sale."""
    found = []
    if unnamed := int(matches(table.labels(ids), MISSING)[table.codes(ids)].sum()):
        found.append(
            f"{unnamed:,} row(s) of '{table.name}' have a word for 'unknown' under '{ids}', and were "
            "gathered as if that named a transaction. Correct or remove them."
        )
    for name in filter(_QUANTITY.fullmatch, table.columns):
        amounts = pd.to_numeric(table.labels(name).str.replace(",", "."), errors="coerce")
        if returns := int(np.asarray(amounts <= 0)[table.codes(name)].sum()):
            found.append(
                f"{returns:,} row(s) of '{table.name}' have 0 or less under '{name}', and count as bought. "
                "If they are returns, remove them."
            )
    return found


def _pair_column(table: Table, given: str | None, named: list[str], place: int) -> str:
    if given:
        return table.resolve(given)
    if len(named) == 1:
        return named[0]
    if len(table.columns) == 2:
        return table.columns[place]
    raise InputError(
        f"Which column of '{table.name}' holds the {('transactions', 'items')[place]}? "
        f"Choose it from {quoted(table.columns, 20)}.",
        ("id_column", "item_column")[place],
    )


def pair_columns(table: Table, id_column: str | None, item_column: str | None) -> tuple[str, str]:
    """The column of transactions and the column of items."""
    ids = _pair_column(table, id_column, _sale_columns(table), 0)
    others = [name for name in table.columns if name != ids]
    return ids, _pair_column(table, item_column, _goods_columns(table, others), 1)


def from_pairs(table: Table, ids: str, items: str) -> Converted:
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
    unnamed = [first] if matrix or first == "column 1" else []
    keys = list(filter(ID_NAME.fullmatch, table.columns if matrix else [first])) + unnamed
    for name in keys:
        flags = matrix and {label.casefold() for label in table.labels(name)} <= FLAGS
        if not id_column and len(table.labels(name)) == table.rows and not flags:
            id_column = name
    if not id_column:
        return table.columns, []
    left_out = table.resolve(id_column)
    return [name for name in table.columns if name != left_out], [f"'{left_out}' names the baskets."]


def _flag(table: Table, column: str, label: str) -> int:
    if label.casefold() not in FLAGS:
        row = np.argmax(table.codes(column) == table.labels(column).get_loc(label)) + 1
        raise InputError(
            f"Row {row:,} of '{table.name}' has '{label}' under '{column}', where a 0/1 table has 0, 1 or ?. "
            "Correct it, choose the columns, or choose the layout table.",
            "columns",
            "layout",
        )
    return UNKNOWN if label == "?" else ONE if label.casefold() in YES else ZERO


def from_columns(table: Table, id_column: str | None, chosen: Sequence[str], matrix: bool) -> Converted:
    """An item for each column of a 0/1 table, or for each `column=value` of any other."""
    columns, notes = _item_columns(table, id_column, chosen, matrix)
    rows, codes = [np.empty(0, np.intp)], [np.empty(0, np.int32)]
    meanings: list[tuple[str, int]] = []
    for column in columns:
        named = [
            (column, _flag(table, column, label))
            if matrix
            else (f"{column}={' '.join(label.split())}", ONE if label else ZERO)
            for label in table.labels(column)
        ]
        rows.append(np.flatnonzero(np.array([value for _, value in named])[table.codes(column)]))
        codes.append(table.codes(column)[rows[-1]].astype(np.int32) + len(meanings))
        meanings += named
    return Baskets.from_cells(table.rows, np.concatenate(rows), np.concatenate(codes), meanings), notes
