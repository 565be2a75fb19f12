"""Formats 1 and 2 hold baskets, and format 1 hierarchies, as raw files, which were then read otherwise.

That reading guessed code pages in its own way. It took a title for a basket, a count for an item, a list for
one item, a row of labels for data, and two spellings of a label for two groups.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from utility_core.errors import InputError
from utility_core.rules.layout import (
    HEAD_LINES,
    NOTHING,
    Layout,
    find_layout,
    head,
    lines_layout,
    pairs_layout,
    split,
)
from utility_core.rules.lines import from_lines, unwrap
from utility_core.rules.read import BasketFile, BasketOptions, read_baskets
from utility_core.rules.tabular import from_columns, from_pairs, holds_pairs, pair_columns
from utility_core.rules.write import basket_bytes
from utility_core.tables.formats.file_kinds import file_kind
from utility_core.tables.formats.grid import SAMPLE_ROWS, find_header, first_full_row
from utility_core.tables.formats.read import read_table
from utility_core.tables.formats.separator import SEPARATORS, declared_separator
from utility_core.tables.formats.source import unpack
from utility_core.tables.formats.text import decode
from utility_core.tables.hierarchies.hierarchy import Hierarchy
from utility_core.tables.reading import ReadOptions
from utility_core.tables.table import Table
from utility_core.workspace.inputs import BasketSource

_ENCODINGS = (
    *("utf-8", "cp1252", "cp1250", "cp1254", "cp1257", "iso8859_2", "cp850", "mac_roman", "cp1251", "cp1253"),
    *("cp1255", "cp1256", "koi8_r", "cp932", "gb18030", "big5", "cp949", "latin-1"),
)
_UNUSUAL_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]*+[^\x00-\x7f][A-Za-z\x80-\U0010ffff]*")


def earlier_encoding(source: BasketSource, stored: Any) -> BasketSource:
    """With the encoding that spells the items as they are spelt anywhere in `stored`."""
    with suppress(InputError):
        file = unpack(source.content, source.name, source.options.member)
        if not (source.options.encoding or file_kind(file.content)):
            return replace(source, options=replace(source.options, encoding=_encoding(file.content, stored)))
    return source


def earlier_baskets(source: BasketSource) -> BasketSource:
    """`source`, or else its layout declared, or else its baskets written out: whichever reads as it did."""
    try:
        then = earlier_reading(source)
    except InputError:
        return source
    for options in (source.options, then.options):
        with suppress(InputError):
            if read_baskets(source.content, options, source.name).baskets.digest == then.baskets.digest:
                return replace(source, options=options)
    return replace(source, content=basket_bytes(then.baskets, then.separator), options=BasketOptions())


def earlier_reading(source: BasketSource) -> BasketFile:
    name, options = source.name, source.options
    content = unpack(source.content, name, options.member).content
    how = ReadOptions(sheet=options.sheet)
    if kind := file_kind(content):
        table = read_table(content, name=name, options=replace(how, header_row=int(kind != "workbook")))
        rows = body = table.frame.to_numpy().tolist()
        rows = rows if kind == "workbook" else [table.columns, *body]
    else:
        declared, content = declared_separator(decode(content, name, options.encoding).content)
        text = content.decode()
        if text.partition("\n")[0].endswith(f",{NOTHING}") and options.layout in (None, "lines"):
            return read_baskets(source.content, options, name)
        text = unwrap(text)
        separator = SEPARATORS.get(options.separator or "", options.separator) or declared or _separator(text)
        content, options = text.encode(), replace(options, separator=separator)
        how = ReadOptions(separator=separator, encoding="utf-8")
        rows = body = split(text, separator, name, strict=False)
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(f"'{name}' is empty.")
    layout = _layout(rows[:HEAD_LINES], name, options)
    if layout.kind == "lines":
        baskets = from_lines(body, replace(layout, header=layout.header and body is rows))[0]
        return BasketFile(name, baskets, replace(options, layout="lines"))
    if body is rows:
        table = _table(content, name, how, rows[:SAMPLE_ROWS] if layout.header else None)
    if layout.kind == "pairs" or (
        layout.kind == "table" and not (options.layout or options.columns) and holds_pairs(table)
    ):
        ids, items = pair_columns(table, options.id_column, options.item_column)
        baskets, options = from_pairs(table, ids, items)[0], replace(options, layout="pairs")
    else:
        baskets = from_columns(table, options.id_column, options.columns, layout.kind == "matrix")[0]
        options = replace(options, layout=layout.kind)
    return BasketFile(name, baskets, options, header=tuple(table.columns))


def earlier_hierarchy(content: bytes, name: str, stored: Any) -> Hierarchy:
    content = unpack(content, name).content
    text = declared_separator(decode(content, name, _encoding(content, stored)).content)[1].decode()

    def rows(text: str, mark: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True))

    def evenness(mark: str) -> tuple[float, bool]:
        widths = [len(row) for row in rows(text[:100_000], mark) if row]
        usual = max(Counter(width for width in widths if width > 1).values(), default=0)
        return round(min(usual / max(len(widths), 1), 0.5), 1), mark != ","

    return Hierarchy.from_rows(rows(text, max(";\t,|", key=evenness)), name)


def _encoding(content: bytes, stored: Any) -> str | None:
    """None where today's guess does as well as any. A code page changes no number, only the names."""
    with suppress(InputError):
        if decode(content, "").encoding.startswith("utf"):
            return None
    known = {word for text in _texts(stored) if not text.isascii() for word in _UNUSUAL_WORD.findall(text)}

    def shared_words(encoding: str | None) -> int:
        try:
            text = decode(content, "", encoding).content.decode()
        except InputError:
            return -1
        return len(known.intersection(_UNUSUAL_WORD.findall(text)))

    return max((None, *_ENCODINGS), key=shared_words)


def _texts(stored: Any) -> Iterator[str]:
    if isinstance(stored, str):
        yield stored
    elif isinstance(stored, pd.DataFrame):
        for _, column in stored.select_dtypes(exclude="number").items():
            yield from _texts(list(column.astype("str").unique()))
    elif isinstance(stored, Mapping | list | tuple):
        for part in stored.values() if isinstance(stored, Mapping) else stored:
            yield from _texts(part)


def _separator(text: str) -> str:
    lines = [line for line in re.sub(r'"[^"]*"', "_", head(text)).splitlines() if line.strip()]
    users = {mark: sum(mark in line for line in lines) for mark in "\t;,|"}
    best = max(users, key=users.__getitem__)
    return best if users[best] > len(lines) // 100 else " "


def _layout(rows: list[list[str]], name: str, options: BasketOptions) -> Layout:
    if options.layout == "lines":
        return lines_layout(rows)
    if options.item_column:
        return Layout(options.layout or "pairs", header=True)
    if options.layout == "pairs":
        return pairs_layout(rows)
    found = Layout(options.layout, header=True) if options.layout else find_layout(rows, name)
    named = options.columns or options.id_column
    return Layout("table", header=True) if named and found == Layout("lines") else found


def _table(content: bytes, name: str, how: ReadOptions, rows: list[list[str]] | None) -> Table:
    """Under the first full row of `rows`, or with no header. A given header row keeps any labels below it."""
    header_row = 0
    if rows:
        header_row = read_table(content, name=name, options=how).reading.header_row or 1
        header_row += first_full_row(rows) - find_header(rows)
    return read_table(content, name=name, options=replace(how, header_row=header_row))
