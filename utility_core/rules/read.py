"""Any supported file to baskets, with a receipt that says how it was read."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import pandas as pd

from utility_core.errors import InputError, Message, quoted, suggest
from utility_core.rules.baskets import Baskets
from utility_core.rules.choices import LAYOUTS
from utility_core.rules.layout import (
    HEAD_LINES,
    NOTHING,
    Layout,
    counted_layout,
    find_layout,
    head,
    lines_layout,
    pairs_layout,
    split,
)
from utility_core.rules.lines import from_lines, unwrap
from utility_core.rules.lists import from_list_column, list_column
from utility_core.rules.tabular import (
    from_columns,
    from_pairs,
    holds_pairs,
    matrix_doubts,
    pair_columns,
    pairs_doubts,
    sale_doubts,
)
from utility_core.rules.titles import may_be_title, title_lines
from utility_core.rules.wording import counted
from utility_core.tables.codebook.codebook import Codebook, spelled_once
from utility_core.tables.columns.spellings import spelling_key
from utility_core.tables.formats.file_kinds import file_kind
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.separator import (
    SEPARATORS,
    declared_separator,
    find_separator,
    given_separator,
)
from utility_core.tables.formats.source import unpack
from utility_core.tables.formats.text import decode
from utility_core.tables.limits import check_shape
from utility_core.tables.original import check_table
from utility_core.tables.table import ReadOptions, Table, clean

_ONLY_LISTS = re.compile(r'"?\w[\w ()]*"?\n(?:"?[\[{].*[\]}]"?(?:\n+|\Z)){2}')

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
    codebook: Codebook | None = None
    """For a table. Its items keep their codes, as the released file must."""


@dataclass(frozen=True)
class BasketFile:
    name: str
    baskets: Baskets
    options: BasketOptions
    """As they were used: with the layout, separator, encoding and columns that were detected."""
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
        encoding = f" ({self.options.encoding})" if self.options.encoding else ""
        return " ".join([f"Read '{self.name}'{encoding} as {how}: {counts}.", *self.notes])


def _layout(rows: list[list[str]], name: str, options: BasketOptions) -> Layout:
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(f"'{name}' is empty. Give a file with one basket a line, such as 'bread,milk'.")
    if options.layout is not None and options.layout not in LAYOUTS:
        raise InputError(
            f"There is no layout '{options.layout}'. {suggest(options.layout, LAYOUTS)}", "layout"
        )
    named = options.columns or options.id_column
    may_be_lines = options.layout == "lines" or not (options.layout or named or options.item_column)
    if may_be_lines and (found := counted_layout(rows)):
        return found
    if options.layout == "lines":
        return lines_layout(rows)
    if options.item_column:
        return Layout(options.layout or "pairs", header=True)
    if options.layout == "pairs":
        return pairs_layout(rows)
    found = Layout(options.layout, header=True) if options.layout else find_layout(rows, name)
    return Layout("table", header=True) if named and found == Layout("lines") else found


def _from_table(table: Table, layout: str, options: BasketOptions) -> BasketFile:
    if options.codebook:
        declared = options.codebook.resolved(table)
        table = spelled_once(declared.applied(table))
        check_table(table, replace(declared, variables=table.variables), declared.variables)
    guessed = layout == "table" and not (options.layout or options.columns)
    used, doubts = replace(options, layout=layout), []
    open_to_lists = layout in ("table", "pairs") and not (options.layout or options.columns)
    if layout == "lists" or (open_to_lists and list_column(table, options.item_column)):
        baskets, items = from_list_column(table, options.id_column, options.item_column)
        used, notes = replace(options, layout="lists", item_column=items), [f"The lists are in '{items}'."]
    elif layout == "pairs" or (guessed and holds_pairs(table)):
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
    top = table.frame.head(HEAD_LINES).to_numpy().tolist()
    titles = title_lines(top) if with_header else 0
    layout = _layout(rows + top[titles:], table.name, options)
    if layout.kind == "lines":
        layout = replace(layout, header=layout.header and with_header is not None)
        baskets, notes = from_lines(table.frame.to_numpy().tolist()[titles:], layout)
        used = replace(options, layout="lines")
        return BasketFile(table.name, baskets, used, (*_title_notes(titles), *notes), table.reading.warnings)
    return _from_table(with_header() if with_header and layout.header else table, layout.kind, options)


def _read_binary(content: bytes, name: str, options: BasketOptions) -> BasketFile:
    """A workbook, or a format that stores the columns' names."""

    def read(header_row: int | None) -> Table:
        return read_table(content, name=name, options=ReadOptions(sheet=options.sheet, header_row=header_row))

    if file_kind(content) == "workbook":
        return _from_cells(read(0), options, lambda: read(None))
    return _from_cells(read(None), options)


def _title_notes(lines: int) -> list[str]:
    return ["A title at the top was left out."] if lines else []


def _read_encoded(content: bytes, name: str, options: BasketOptions) -> BasketFile:
    content, encoding, doubts = decode(content, name, options.encoding)
    check_shape(name, content.count(b"\n"), 1)
    file = _read_text(content, name, replace(options, encoding=encoding))
    return replace(file, warnings=(*doubts, *file.warnings))


def _read_text(content: bytes, name: str, options: BasketOptions) -> BasketFile:
    separator = given_separator(options.separator)
    if separator is not None and separator not in SEPARATORS.values():
        raise InputError(
            f"'{separator}' cannot separate items. {suggest(separator, SEPARATORS)}", "separator"
        )
    declared, content = declared_separator(content)
    text = content.decode().removeprefix("\n" if declared else "")
    separator = separator or (declared if declared in SEPARATORS.values() else None)
    if text.partition("\n")[0].endswith(f",{NOTHING}") and options.layout in (None, "lines"):
        first, *rest = split(text, ",", name)
        baskets, notes = from_lines([first[:-1], *rest], Layout("lines"))
        return BasketFile(name, baskets, replace(options, layout="lines", separator=","), tuple(notes))
    if re.match(r'(?i)\s*(\[\s*[\[{\n]|\{\s*"[^"]*"\s*:|<\?xml|<!doctype|<html|%PDF)', text[:200]):
        raise InputError(f"'{name}' holds no baskets that can be read. Save it as text, one basket a line.")
    if options.layout in (None, "lists") and _ONLY_LISTS.match(text):
        # With no other column, a list's own commas or blanks would pass for the separator.
        how = ReadOptions(separator="\x1f", encoding="utf-8", header_row=1)
        return _from_table(read_table(content, name=name, options=how), "lists", options)
    text, titles = _without_title(unwrap(text), separator, name)
    sample = head(text)
    separator = separator or find_separator(sample.encode(), table=False)
    options = replace(options, separator=separator)
    # The sample may end inside a quoted cell; faults are named when the whole is read.
    rows = split(sample, separator, name, strict=False)
    layout = _layout(rows, name, options)
    if layout.kind != "lines":
        how = ReadOptions(separator=separator, encoding="utf-8", header_row=None if layout.header else 0)
        return _from_table(read_table(text.encode(), name=name, options=how), layout.kind, options)
    baskets, notes = from_lines(split(text, separator, name)[titles:], layout)
    doubt = f"'{name}' may start with a title, which was read as a basket. If so, remove it."
    doubts = (doubt,) if layout == Layout("lines") and may_be_title(rows) else ()
    return BasketFile(
        name, baskets, replace(options, layout="lines"), (*_title_notes(titles), *notes), doubts
    )


def _without_title(text: str, separator: str | None, name: str) -> tuple[str, int]:
    """`text` with its title's lines emptied, so that later ones keep their numbers; and how many they are."""
    sample = head(text)
    # A title may hold a mark that the baskets lack.
    below = sample.split("\n", 3)[-1] if sample.count("\n") > 6 else sample
    count = title_lines(split(sample, separator or find_separator(below.encode(), table=False), name, False))
    return ("\n" * count + unwrap(text.split("\n", count)[-1]) if count else text), count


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
        return (_read_binary if file_kind(file.content) else _read_encoded)(file.content, file.name, options)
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


def read_baskets(
    source: BasketData, options: BasketOptions | None = None, name: str | None = None
) -> BasketFile:
    file = _read(source, options or BasketOptions(), name)
    if options and options.codebook and not file.header:
        raise InputError(
            f"'{file.name}' was read as {LAYOUTS[file.layout]}, so it has no columns for a codebook to "
            "describe. Leave the codebook out, or choose the layout.",
            "codebook",
            "layout",
        )
    items = file.baskets.items
    if not items:
        raise InputError(
            f"'{file.name}' holds no item, read as {LAYOUTS[file.layout]}. Check its layout.", "layout"
        )
    spellings = Counter(map(spelling_key, items))
    if twins := [item for item in items if spellings[spelling_key(item)] > 1]:
        doubt = f"{quoted(twins)} differ only in case, spacing or a full stop, and count as separate items."
        return replace(file, warnings=(*file.warnings, Message(doubt, cells=quoted(twins))))
    return file
