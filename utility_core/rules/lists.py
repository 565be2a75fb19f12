"""Baskets kept in one column of a table, each as a list in a cell."""

import ast
import re
import warnings
from contextlib import suppress
from itertools import chain

import numpy as np
import pandas as pd

from utility_core.errors import InputError, quoted
from utility_core.rules.baskets import Baskets
from utility_core.rules.layout import names_items
from utility_core.tables.table import Table, clean

_SAMPLE = 500
_BRACKETED = re.compile(r"\[.*\]|\{.*\}|c?\(.*\)", re.DOTALL)
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_STRINGS = re.compile(rf"[\s,]*(?:(?:{_STRING.pattern})[\s,]*)*")
_SEVERAL = re.compile(r"(?i)(item|product|article)(s|\(s\)|[\s_]*list)([\s_]*(bought|purchased))?|goods")


def list_column(table: Table, named: str | None = None) -> str | None:
    """The one column that holds lists of items. Ranges such as `[20, 30]` are none."""
    found = [
        name for name in ([table.resolve(named)] if named else table.columns) if _holds_lists(table, name)
    ]
    found = list(filter(names_items, found)) or found
    return found[0] if len(found) == 1 else None


def _holds_lists(table: Table, name: str) -> bool:
    cells = [cell for cell in table.labels(name)[table.codes(name)[:_SAMPLE]] if cell]
    # A stray cell without brackets is a basket of one item.
    if len(lists := list(filter(_BRACKETED.fullmatch, cells))) > 0.8 * len(cells):
        return names_items(name) or all(_STRINGS.fullmatch(_inside(cell)) for cell in lists)
    # One product's name may have a comma too, but most do not.
    listed = sum(bool(re.search("[,;|]", cell)) for cell in cells)
    return bool(_SEVERAL.fullmatch(name)) and listed > len(cells) / 3


def _inside(cell: str) -> str:
    return cell.removeprefix("c")[1:-1] if _BRACKETED.fullmatch(cell) else cell


def _unquoted(string: str) -> str:
    if "\\" in string:
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(string)).encode("utf-16", "surrogatepass").decode("utf-16")
    return string[1:-1]


def from_list_column(table: Table, id_column: str | None, item_column: str | None) -> tuple[Baskets, str]:
    """A basket for each row, or for each value of `id_column`; and the column that held the lists."""
    only = table.columns[0] if len(table.columns) == 1 else None
    if not (name := table.resolve(item_column) if item_column else only or list_column(table)):
        raise InputError(
            f"Which column of '{table.name}' holds the lists? Choose it from {quoted(table.columns, 20)}.",
            "item_column",
        )
    cells = [_inside(cell) for cell in table.labels(name)]
    mark = max(";|,", key=lambda sign: sum(sign in cell for cell in cells[:_SAMPLE]))
    lists = [
        list(map(_unquoted, _STRING.findall(cell))) if _STRINGS.fullmatch(cell) else cell.split(mark)
        for cell in cells
    ]
    lists = [[clean(item) for item in items] for items in lists]
    baskets = [lists[code] for code in table.codes(name)]
    if id_column:
        keys = pd.factorize(table.codes(table.resolve(id_column)))[0]
        groups = np.split(np.argsort(keys, kind="stable"), np.cumsum(np.bincount(keys))[:-1])
        baskets = [list(chain.from_iterable(baskets[row] for row in rows)) for rows in groups]
    return Baskets.from_lists(baskets), name
