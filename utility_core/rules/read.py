"""Any supported file to baskets, with a receipt that says how it was read."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import pandas as pd

from utility_core.errors import InputError, Message, quoted, suggest
from utility_core.rules.baskets import Baskets
from utility_core.rules.layout import (
    HEAD_LINES,
    LAYOUTS,
    NOTHING,
    Layout,
    find_layout,
    find_separator,
    head,
    lines_layout,
    pairs_layout,
    split,
)
from utility_core.rules.lines import from_lines, unwrap
from utility_core.rules.tabular import (
    from_columns,
    from_pairs,
    holds_pairs,
    matrix_doubts,
    pair_columns,
    pairs_doubts,
    sale_doubts,
)
from utility_core.rules.wording import counted
from utility_core.tables.delimited import SEPARATORS
from utility_core.tables.file_kinds import file_kind
from utility_core.tables.limits import check_shape
from utility_core.tables.read import read_table
from utility_core.tables.source import unpack
from utility_core.tables.table import ReadOptions, Table, clean
from utility_core.tables.text import decode

BasketData: TypeAlias = str | os.PathLike[str] | bytes | pd.DataFrame | Iterable[Iterable[Any]]


@dataclass(frozen=True)
class BasketOptions:
    """Overrules the guesses. `None` leaves one to be made."""

    layout: str | None = None
    separator: str | None = None
    id_column: str | None = None
    item_column: str | None = None
    columns: tuple[str, ...] = ()
    encoding: str | None = None
    sheet: str | None = None
    member: str | None = None


@dataclass(frozen=True)
class BasketFile:
    name: str
    baskets: Baskets
    options: BasketOptions
    """As they were used: with the layout, separator and columns that were detected."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    header: tuple[str, ...] = ()
    """The columns, if it is a table."""

    @property
    def layout(self) -> str:
        return self.options.layout or "lines"

    @property
    def separator(self) -> str:
        """What stood between the items of a line, so that a release can be written the same way."""
        return (self.layout == "lines" and self.options.separator) or ","

    @property
    def receipt(self) -> str:
        baskets, how = self.baskets, LAYOUTS[self.layout]
        if self.layout == "lines":
            how += f", split at each {next(word for word, s in SEPARATORS.items() if s == self.separator)}"
        unknown = f", with {counted(baskets.unknown_cells, 'unknown cell')}" if baskets.unknown_cells else ""
        counts = f"{counted(len(baskets), 'basket')} of {counted(len(baskets.items), 'item')}{unknown}"
        return " ".join([f"Read '{self.name}' as {how}: {counts}.", *self.notes])


def _layout(rows: list[list[str]], name: str, options: BasketOptions) -> Layout:
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(f"'{name}' is empty. Give a file with one basket a line, such as 'bread,milk'.")
    if options.layout is not None and options.layout not in LAYOUTS:
        raise InputError(
            f"There is no layout '{options.layout}'. {suggest(options.layout, LAYOUTS)}", "layout"
        )
    if options.layout == "lines":
        return lines_layout(rows)
    if options.item_column:
        return Layout(options.layout or "pairs", header=True)
    if options.layout == "pairs":
        return pairs_layout(rows)
    found = Layout(options.layout, header=True) if options.layout else find_layout(rows, name)
    named = options.columns or options.id_column
    return Layout("table", header=True) if named and found == Layout("lines") else found


def _from_table(table: Table, layout: str, options: BasketOptions) -> BasketFile:
    guessed = layout == "table" and not (options.layout or options.columns)
    used, doubts = replace(options, layout=layout), []
    if layout == "pairs" or (guessed and holds_pairs(table)):
        ids, items = pair_columns(table, options.id_column, options.item_column)
        used = replace(options, layout="pairs", id_column=ids, item_column=items)
        (baskets, notes), doubts = from_pairs(table, ids, items), sale_doubts(table, ids)
    else:
        baskets, notes = from_columns(table, options.id_column, options.columns, layout == "matrix")
        doubts = pairs_doubts(table, options.id_column) + matrix_doubts(table) if guessed else []
    read = table.reading
    return BasketFile(
        table.name, baskets, used, (*read.notes, *notes), (*read.warnings, *doubts), tuple(table.columns)
    )


def _from_cells(
    table: Table, options: BasketOptions, with_header: Callable[[], Table] | None = None
) -> BasketFile:
    """`with_header` is for a sheet, whose header, if it has one, is still among `table`'s rows."""
    rows = [] if with_header else [table.columns]
    layout = _layout(rows + table.frame.head(HEAD_LINES).to_numpy().tolist(), table.name, options)
    if layout.kind == "lines":
        layout = replace(layout, header=layout.header and with_header is not None)
        baskets, notes = from_lines(table.frame.to_numpy().tolist(), layout)
        used = replace(options, layout="lines")
        return BasketFile(table.name, baskets, used, tuple(notes), table.reading.warnings)
    return _from_table(with_header() if with_header and layout.header else table, layout.kind, options)


def _read_binary(content: bytes, name: str, options: BasketOptions) -> BasketFile:
    """A workbook, or a format that stores the columns' names."""

    def read(header_row: int | None) -> Table:
        return read_table(content, name=name, options=ReadOptions(sheet=options.sheet, header_row=header_row))

    if file_kind(content) == "workbook":
        return _from_cells(read(0), options, lambda: read(None))
    return _from_cells(read(None), options)


def _read_text(content: bytes, name: str, options: BasketOptions) -> BasketFile:
    content, _ = decode(content, name, options.encoding)
    check_shape(name, content.count(b"\n"), 1)
    text, separator = content.decode(), SEPARATORS.get(options.separator or "", options.separator)
    if separator is not None and separator not in SEPARATORS.values():
        raise InputError(
            f"'{separator}' cannot separate items. {suggest(separator, SEPARATORS)}", "separator"
        )
    if text.partition("\n")[0].endswith(f",{NOTHING}") and options.layout in (None, "lines"):
        first, *rest = split(text, ",", name)
        baskets, notes = from_lines([first[:-1], *rest], Layout("lines"))
        return BasketFile(name, baskets, replace(options, layout="lines", separator=","), tuple(notes))
    if re.match(r'(?i)\s*(\[\s*[\[{\n]|\{\s*"[^"]*"\s*:|<\?xml|<!doctype|<html|%PDF)', text[:200]):
        raise InputError(f"'{name}' holds no baskets that can be read. Save it as text, one basket a line.")
    if hint := re.match(r'"?sep=([\t;,| ])"?\n', text):
        text, separator = text[hint.end() :], separator or hint[1]
    text = unwrap(text)
    sample = head(text)
    separator = separator or find_separator(sample)
    options = replace(options, separator=separator)
    # The sample may end inside a quoted cell; faults are named when the whole is read.
    layout = _layout(split(sample, separator, name, strict=False), name, options)
    if layout.kind != "lines":
        how = ReadOptions(separator=separator, header_row=None if layout.header else 0)
        return _from_table(read_table(text.encode(), name=name, options=how), layout.kind, options)
    baskets, notes = from_lines(split(text, separator, name), layout)
    titled = re.match(r"(.+\n){1,3}[\t;,|]*\n(.+\n){5}", sample) and not layout.header
    doubt = f"'{name}' may start with a title, which was read as a basket. If so, remove it."
    return BasketFile(
        name, baskets, replace(options, layout="lines"), tuple(notes), (doubt,) if titled else ()
    )


def _read_lists(source: Iterable[Any], name: str) -> BasketFile:
    lists = []
    for number, basket in enumerate(source, start=1):
        if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
            raise InputError(
                f"Basket {number:,} is a {type(basket).__name__}. Give each basket as a list of its items, "
                "such as [['bread', 'milk'], ['tea']]."
            )
        lists.append([clean(str(item)) for item in basket if isinstance(item, str) or not _is_null(item)])
    return BasketFile(name, Baskets.from_lists(lists), BasketOptions("lines"))


def _is_null(item: object) -> bool:
    return pd.isna(item) is True


def _read(source: BasketData, options: BasketOptions, name: str | None) -> BasketFile:
    if isinstance(source, str | os.PathLike | bytes):
        file = unpack(source, name, options.member)
        return (_read_binary if file_kind(file.content) else _read_text)(file.content, file.name, options)
    name = name or "baskets"
    if isinstance(source, pd.DataFrame):
        cells = source.iloc[0].items() if len(source) else ()
        listed = [column for column, cell in cells if pd.api.types.is_list_like(cell)]
        if len(listed) != 1:
            return _from_cells(read_table(source, name=name), options)
        source = source[listed[0]]
    if not isinstance(source, Iterable):
        raise InputError(f"A {type(source).__name__} holds no baskets. Give lists, a data frame or a path.")
    return _read_lists(source.values() if isinstance(source, Mapping) else source, name)


def _spelling(item: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", item).casefold().split()).rstrip(".")


def read_baskets(
    source: BasketData, options: BasketOptions | None = None, name: str | None = None
) -> BasketFile:
    file = _read(source, options or BasketOptions(), name)
    items = file.baskets.items
    if not items:
        raise InputError(
            f"'{file.name}' holds no item, read as {LAYOUTS[file.layout]}. Check its layout.", "layout"
        )
    spellings = Counter(map(_spelling, items))
    if twins := [item for item in items if spellings[_spelling(item)] > 1]:
        doubt = f"{quoted(twins)} differ only in case, spacing or a full stop, and count as separate items."
        return replace(file, warnings=(*file.warnings, Message(doubt, cells=quoted(twins))))
    return file
